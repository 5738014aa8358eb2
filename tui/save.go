package tui

import (
	"fmt"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/world"
)

type (
	// runMsg carries a run from the session's goroutine, to be saved.
	runMsg struct {
		run  *world.Scenario
		from *live.Viewer
	}
	// settledMsg says that the changes which stood between the user and quitting are made.
	settledMsg struct{}
)

func (m *Model) save() {
	from := m.viewer
	m.requestRun(from, func(run *world.Scenario) tea.Msg { return runMsg{run, from} })
}

// requestRun sends a message once the session has done all that was asked so far.
func (m *Model) requestRun(from *live.Viewer, message func(*world.Scenario) tea.Msg) {
	runs, done := make(chan *world.Scenario, 1), from.Session().Done()
	if !m.succeeded(from.RequestRun(func(s *world.Scenario) { runs <- s })) {
		return
	}
	m.addCommand(func() tea.Msg {
		select {
		case run := <-runs:
			return message(run)
		case <-done:
			return nil
		}
	})
}

func (m *Model) writeRun(msg runMsg) {
	report, err := m.options.Save(FileName(msg.run), msg.run.TOML())
	if !m.succeeded(err) {
		return
	}
	m.showUntilKey(report, draw.Good)
	if msg.from == m.privateViewer() { // a class's run stays unsaved, as its presenter's copy may never arrive
		msg.from.Session().MarkSaved(msg.run)
	}
}

// FileName names a saved run. It keeps only letters and digits of a scenario's name,
// which may come from a stranger's file.
func FileName(run *world.Scenario) string {
	words := strings.FieldsFunc(run.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := strings.Join(words, "-")
	if name == "" {
		name = "run"
	}
	return fmt.Sprintf("%.40s-%d.toml", name, run.Cycles)
}

// privateViewer returns the viewer of the session that ends with this model, if there is one. A class's goes on.
func (m *Model) privateViewer() *live.Viewer {
	if m.options.Fork != nil {
		return m.fork
	}
	return m.joined
}

// Unsaved returns the runs that Close would lose, unless the user chose to discard
// them. Whoever runs the model keeps them if it ends without a question, as on a signal.
func (m *Model) Unsaved() []*world.Scenario {
	if m.privateViewer() == nil || m.quitting != nil && m.quitting.discard {
		return nil
	}
	runs, _ := m.privateViewer().Session().Unsaved()
	return runs
}
