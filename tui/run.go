package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"peerscope/internal/safefile"
	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/world"
)

// redrawsPerSecond bounds how long a finished frame waits for the terminal.
const redrawsPerSecond = 120

// Run shows a scenario on this process's terminal until the user quits.
// Saved runs go to the working directory.
func Run(ctx context.Context, scenario *world.Scenario, paused bool) error {
	session, err := live.Start(scenario, live.Options{Paused: paused})
	if err != nil {
		return err
	}
	defer session.Close()
	m := New(session.Join(false), Options{Save: saveFile})
	defer m.Close()
	if _, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(redrawsPerSecond)).Run(); err != nil {
		return errors.Join(ctx.Err(), err)
	}
	if !m.started {
		return m.frame.Err
	}
	return nil
}

func saveFile(name string, file []byte) (string, error) {
	return safefile.CreateNumbered(name, safefile.Bytes(file))
}

// recordedMsg carries a run from the session's goroutine, to be saved.
type recordedMsg struct{ run *world.Scenario }

func (m *Model) save() {
	recorded, done := make(chan *world.Scenario, 1), m.viewer.Session().Done()
	if !m.succeeded(m.viewer.Record(m.variant, func(s *world.Scenario) { recorded <- s })) {
		return
	}
	m.later(func() tea.Msg {
		select {
		case run := <-recorded:
			return recordedMsg{run}
		case <-done:
			return nil
		}
	})
}

func (m *Model) store(msg recordedMsg) {
	if msg.run == nil {
		m.succeeded(errors.New("there is no run to save"))
		return
	}
	if m.options.Save == nil {
		m.later(tea.SetClipboard(string(msg.run.TOML())))
		m.Say("Sent the run to your terminal's clipboard. Paste it into a .toml file.")
		return
	}
	if where, err := m.options.Save(fileName(msg.run), msg.run.TOML()); m.succeeded(err) {
		m.message = message{"Saved as " + where, draw.Good, m.message.serial + 1}
	}
}

// fileName keeps only letters and digits of a scenario's name, which may come from a stranger's file.
func fileName(run *world.Scenario) string {
	words := strings.FieldsFunc(run.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := strings.Join(words, "-")
	if name == "" {
		name = "run"
	}
	return fmt.Sprintf("%.40s-%d.toml", name, run.Cycles)
}

// toggleFork moves to a private copy of the present moment, or back.
func (m *Model) toggleFork() {
	if m.viewer != m.home {
		m.closeFork()
		m.Say("Back with everyone.")
	} else {
		fork, err := m.home.Session().Fork(*m.options.Fork)
		if !m.succeeded(err) {
			return
		}
		m.home.Watch(nil, nil)
		m.viewer = fork.Join(false)
		m.Say("This copy is yours alone: space runs it, and F goes back.")
	}
	m.notices = m.viewer.Frame().Notices
	m.later(m.awaitFrame())
}

func (m *Model) closeFork() {
	if m.viewer != m.home {
		m.viewer.Session().Close()
		m.viewer = m.home
	}
}

func (m *Model) explain(err error) string {
	if errors.Is(err, live.ErrReadOnly) && m.options.Fork != nil {
		return "Only a presenter can do that. Press F for a private copy to play with."
	}
	return err.Error()
}
