// Package tui is the terminal interface: a bubbletea model that shows a live
// session through a row of screens.
package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screens"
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
	// Shared is true on a server, where each frame takes time from other users.
	Shared bool
}

// Model is one user's interface. Close it when its program has ended.
type Model struct {
	options Options
	joined  *live.Viewer // of the session that the model was made for
	fork    *live.Viewer // of the private copy, which is kept while the user is away from it
	viewer  *live.Viewer // joined or fork
	frame   live.Frame

	tabs       []tab
	current    int
	variant    int // of a race, which the screens show
	dialog     dialog
	dialogKey  string // which opened it
	prompt     *prompt
	quitting   *quitQuestion
	queuedKeys []keystroke // yet to be answered
	lastSearch string      // what / last looked for
	zoom       draw.Zoom
	panes      []string // the titles that the screen last drew
	zoomed     int      // which of those filled it, counting from 1
	message    message
	notices    int  // of the session's, already shown
	started    bool // a world has been shown

	// pendingSelection is a lesson's or a presenter's, until a snapshot has come in which it can be made.
	pendingSelection map[string]string
	lessonState
	classState

	width, height int
	appearance    appearance
	cells         draw.Frame
	drawn         *draw.Frame // cells, or the frame that was last given to Paint
	content       string
	awaited       map[*live.Viewer]bool // those from which a frameMsg is on its way
	animating     bool                  // an animateMsg is on its way
	commands      []tea.Cmd             // for Update to return
}

type (
	frameMsg   struct{ from *live.Viewer }
	animateMsg struct{}
)

const (
	animationGap = 40 * time.Millisecond
	// sharedFrameGap bounds the work that one viewer's keys can make for all the others. Keys do not wait for it.
	sharedFrameGap = 10 * time.Millisecond
)

// New returns an interface that shows a viewer's session.
func New(viewer *live.Viewer, options Options) *Model {
	m := &Model{options: options, joined: viewer, viewer: viewer, frame: viewer.Frame(), awaited: map[*live.Viewer]bool{}}
	m.answers = map[int]bool{}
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
	m.joined.Leave()
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.awaitFrame()) }

func (m *Model) awaitFrame() tea.Cmd {
	viewer, shared := m.viewer, m.options.Shared
	if m.awaited[viewer] {
		return nil
	}
	m.awaited[viewer] = true
	return func() tea.Msg {
		if shared {
			time.Sleep(sharedFrameGap)
		}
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
		m.queueKey(msg)
	case tea.MouseClickMsg:
		m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		m.wheel(msg.Mouse())
	case tea.PasteMsg:
		if m.prompt != nil {
			m.prompt.edit(msg, true)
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

// watch tells the session which snapshots the screens need.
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
		m.sendAfter(animationGap, animateMsg{})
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

// Viewer returns the viewer of the session on show, which may be a fork.
func (m *Model) Viewer() *live.Viewer { return m.viewer }

// A Painting describes a frame that Paint drew.
type Painting struct {
	Theme draw.Theme
	// Complete is false while part of the screen waits for the simulation.
	Complete bool
	// Animated asks for another frame soon, even if nothing happens.
	Animated bool
	// Mouse asks the terminal for clicks and the wheel.
	Mouse bool
}

// Paint draws the present, for a caller that keeps the screen itself. Such a
// caller sends the model no window size, so that Update draws nothing and frames
// can be skipped for free.
func (m *Model) Paint(f *draw.Frame, width, height int) Painting {
	m.refresh()
	m.draw(f.Reset(width, height))
	m.watch()
	m.drawn = f
	return Painting{Theme: m.appearance.theme(), Complete: m.frame.Ready && m.hasSnapshots(), Animated: m.animated(f), Mouse: !m.appearance.noMouse}
}

// animated reports whether a picture is still moving, and needs frames for that. A fast run brings enough
// of its own. One that lags gets more only on a machine that is not shared, where they cannot slow it further.
func (m *Model) animated(f *draw.Frame) bool {
	lagging := m.frame.Rate > 0 && m.frame.Rate <= 7
	fast := m.frame.Running && m.frame.Speed >= 10
	return f.Moving() && (!fast || lagging && !m.options.Shared)
}
