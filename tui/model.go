// Package tui is the terminal interface: a bubbletea model that shows a live
// session through a row of screens.
package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/tui/screens"
	"peerscope/world"
)

// Options adapt the interface to where it is shown.
type Options struct {
	// Save stores a run's scenario file, and tells the user in a sentence what became of it.
	Save func(name string, file []byte) (report string, err error)
	// Suspend, if set, answers ctrl+z.
	Suspend tea.Cmd
	// Role, if set, stands in the header with the number of viewers.
	Role string
	// Fork, if set, lets the user play with a private copy of the session, under these limits.
	Fork *live.Options
	// Lesson, if set, opens at once, unless a class is in one or has left it.
	Lesson *Lesson
	// FrameGap is the least time between the session's frames. Keys do not wait for it.
	FrameGap time.Duration
}

// Model is one user's interface. Close it when its program has ended.
type Model struct {
	options Options
	shared  *live.Viewer
	fork    *live.Viewer // of the private copy, which is kept while the user is away from it
	viewer  *live.Viewer // home or fork
	frame   live.Frame

	tabs       []tab
	current    int
	variant    int // of a race, which the screens show
	dialog     dialog
	prompt     *prompt
	quitting   *quitQuestion
	queuedKeys []keystroke // yet to be answered
	lastSearch string      // by the last /
	zoom       draw.Zoom
	panes      []string // the titles that the screen last drew
	zoomed     int      // which of those filled it, counting from 1
	message    message
	notices    int  // of the session's, already shown
	started    bool // a world has been shown

	pendingSelection map[string]string // a selection that is yet to be made
	progress         lessonProgress
	otherProgress    lessonProgress // in the private copy while the class is shown, and the reverse
	messagesToStep   int            // for the step on show
	answers          map[int]bool   // by step, whether the first one given was right
	presentation     *presentation  // the last that was presented or followed
	leading          bool           // a presenter whose view the class follows
	strayed          bool           // a viewer who has stopped following

	width, height int
	appearance    appearance
	cells         draw.Frame
	drawn         *draw.Frame // cells, or the frame that was last given to Paint
	content       string
	awaited       map[*live.Viewer]bool // those from which a frameMsg is on its way
	animating     bool                  // an animateMsg is on its way
	commands      []tea.Cmd             // for Update to return
}

// A message replaces the screen's explanation for a few seconds.
type message struct {
	text   string
	style  draw.Style
	serial int
}

type (
	frameMsg   struct{ from *live.Viewer }
	expiredMsg struct{ serial int }
	animateMsg struct{}
)

const (
	messageTime  = 4 * time.Second
	animationGap = 40 * time.Millisecond
)

// New returns an interface that shows a viewer's session.
func New(viewer *live.Viewer, options Options) *Model {
	m := &Model{options: options, shared: viewer, viewer: viewer, frame: viewer.Frame(), awaited: map[*live.Viewer]bool{}, answers: map[int]bool{}}
	m.notices = m.frame.Notices
	if !m.frame.Ready {
		m.notices = 0
	}
	m.tabs = newTabs(m, screens.All())
	if options.Lesson != nil && !viewer.ReadOnly() && m.frame.Presentation == nil {
		m.lead()
		m.startLesson(options.Lesson)
	}
	m.watch()
	return m
}

// Close leaves the session, and ends the private copy if there is one.
func (m *Model) Close() {
	m.closeFork()
	m.shared.Leave()
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.awaitFrame()) }

func (m *Model) awaitFrame() tea.Cmd {
	viewer, gap := m.viewer, m.options.FrameGap
	if m.awaited[viewer] {
		return nil
	}
	m.awaited[viewer] = true
	return func() tea.Msg {
		time.Sleep(gap)
		if !viewer.Wait() {
			return nil
		}
		return frameMsg{viewer}
	}
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case frameMsg:
		delete(m.awaited, msg.from)
		m.addCommand(m.awaitFrame())
	case tea.KeyPressMsg:
		m.queueKey(keystroke{name: keyName(msg), text: msg.Text})
	case tea.MouseClickMsg:
		m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		m.wheel(msg.Mouse())
	case tea.PasteMsg:
		if m.prompt != nil {
			m.prompt.input.Insert(msg.Content)
		}
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.EnvMsg:
		m.appearance.readEnvironment(msg.Getenv)
	case tea.BackgroundColorMsg:
		m.appearance.lightBackground = !msg.IsDark()
	case tea.ColorProfileMsg:
		m.appearance.profile = msg.Profile
	case expiredMsg:
		if msg.serial == m.message.serial {
			m.message.text = ""
		}
	case animateMsg:
		m.animating = false
	case runMsg:
		m.writeRun(msg)
	case settledMsg:
		m.saveAndQuit()
	}
	m.refresh()
	m.answerKeys()
	m.redraw()
	commands := m.commands
	m.commands = nil
	return m, tea.Batch(commands...)
}

func (m *Model) addCommand(command tea.Cmd) { m.commands = append(m.commands, command) }

// refresh takes the session's latest frame.
func (m *Model) refresh() {
	m.frame = m.viewer.Frame()
	m.variant = min(m.variant, len(m.frame.Variants)-1)
	m.started = m.started || m.frame.Begun
	if m.frame.Err != nil && !m.started {
		m.addCommand(tea.Quit)
	}
	if m.frame.Notices != m.notices {
		m.notices = m.frame.Notices
		m.announce(m.frame.Notice)
	}
	for _, t := range m.tabs {
		t.update()
	}
	m.followPresentation()
	m.applySelection()
	m.stepLessonMessages()
}

// announce shows a notice until the next key, since the user may have looked away.
func (m *Model) announce(n live.Notice) {
	style := draw.Accent
	switch watching := m.viewer.ReadOnly(); {
	case n.Kind == live.Stepped && m.tracingTab() == m.tabs[m.current]:
		return // the screen tells of it
	case n.Kind == live.Stepped:
	case n.Kind == live.Alert:
		style = draw.Warn
	case n.Kind == live.Noted:
		n.Text, style = "Note: "+n.Text+".", draw.Warn
	case watching:
		n.Text = "From the presenter: " + n.Text
	case n.Kind == live.Changed:
		return // the key has said so already
	default:
		n.Text += ". u undoes, U redoes."
	}
	m.message = message{n.Text, style, m.message.serial + 1}
}

func (m *Model) watch() {
	var standby []live.Request
	for i, t := range m.tabs {
		if i != m.current {
			standby = append(standby, t.requests()...)
		}
	}
	m.viewer.Watch(append(m.tabs[m.current].requests(), live.Request{Probe: captionProbe{}}), standby)
	m.present()
}

func (m *Model) redraw() {
	m.draw(m.cells.Reset(m.width, m.height))
	if m.width > 0 {
		m.drawn = &m.cells
	}
	m.content = m.cells.Render(m.appearance.theme())
	m.watch() // after drawing, since a view may fit its query to the room that it got
	if m.animated(&m.cells) && !m.animating {
		m.animating = true
		m.addCommand(tea.Tick(animationGap, func(time.Time) tea.Msg { return animateMsg{} }))
	}
}

// View implements tea.Model.
func (m *Model) View() tea.View {
	view := tea.NewView(m.content)
	view.AltScreen = true
	if !m.appearance.noMouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	// With this a terminal names the key that ctrl+c is on, whatever the keyboard's alphabet.
	view.KeyboardEnhancements.ReportAlternateKeys = true
	return view
}

// Say implements screen.UI.
func (m *Model) Say(text string) { m.show(text, draw.Accent) }

func (m *Model) show(text string, style draw.Style) {
	m.message = message{text, style, m.message.serial + 1}
	expired := expiredMsg{m.message.serial}
	m.addCommand(tea.Tick(messageTime, func(time.Time) tea.Msg { return expired }))
}

// succeeded shows an error, if there is one.
func (m *Model) succeeded(err error) bool {
	if err != nil {
		m.show(m.errorText(err), draw.Bad)
	}
	return err == nil
}

// Send implements screen.UI.
func (m *Model) Send(events ...world.Event) { m.succeeded(m.send(events...)) }

func (m *Model) send(events ...world.Event) error {
	var words []string
	for _, e := range events {
		words = append(words, screen.Describe(e, m.frame.Settings.Peers))
	}
	text := strings.Join(words, ", ")
	if err := m.viewer.Send(text, events...); err != nil {
		return err
	}
	if m.frame.Furthest > m.frame.Cycle {
		text += "; a new future starts here, and u brings back the old one"
	}
	m.Say(text)
	return nil
}

// Pause implements screen.UI.
func (m *Model) Pause() { _ = m.viewer.Run(false) } // a viewer who may not simply sees it run on

// Ask implements screen.UI.
func (m *Model) Ask(question, initial string, answer func(string) error) {
	m.prompt = &prompt{question: question, answer: answer}
	m.prompt.input.Offer(initial)
}

// Viewer returns the model's hold on the session that it shows, which may be a fork.
func (m *Model) Viewer() *live.Viewer { return m.viewer }
