// Package tuitest drives the whole interface in tests, without a terminal.
package tuitest

import (
	"strconv"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"peerscope/presets"
	"peerscope/tui"
	"peerscope/tui/live"
)

// A UI is an interface under test. After each key it waits for the simulation.
type UI struct {
	Model    *tui.Model
	t        testing.TB
	messages chan tea.Msg
}

// Start opens a preset, changed by settings of the form "key=value", paused at 80x24.
func Start(t testing.TB, preset string, settings ...string) *UI {
	t.Helper()
	return Open(t, Session(t, live.Options{Paused: true}, preset, settings...).Join(false), tui.Options{})
}

// Session starts a preset, changed by settings, and closes it when the test ends.
func Session(t testing.TB, options live.Options, preset string, settings ...string) *live.Session {
	t.Helper()
	scenario, err := presets.Load(preset)
	if err == nil {
		err = presets.Apply(scenario, settings...)
	}
	if err != nil {
		t.Fatal(err)
	}
	session, err := live.Start(scenario, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

// Open shows a viewer's session at 80x24.
func Open(t testing.TB, viewer *live.Viewer, options tui.Options) *UI {
	if options.Save == nil {
		options.Save = func(name string, _ []byte) (string, error) { return "Saved as " + name, nil }
	}
	ui := &UI{tui.New(viewer, options), t, make(chan tea.Msg, 64)}
	t.Cleanup(ui.Model.Close)
	return ui.Resize(80, 24)
}

// Resize changes the size of the window.
func (ui *UI) Resize(w, h int) *UI { return ui.Send(tea.WindowSizeMsg{Width: w, Height: h}) }

// Press presses keys, named as in a screen.Key, with spaces between.
func (ui *UI) Press(keys string) *UI {
	for name := range strings.FieldsSeq(keys) {
		ui.Send(Key(name))
	}
	return ui
}

// Key returns the press of a key.
func Key(name string) tea.KeyPressMsg {
	if code, special := specialKeys[name]; special {
		return tea.KeyPressMsg{Code: code}
	}
	if letter, withCtrl := strings.CutPrefix(name, "ctrl+"); withCtrl {
		return tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl}
	}
	return tea.KeyPressMsg{Text: name} // a key's text is its name, which serves for the other special keys too
}

var specialKeys = map[string]rune{
	"space": tea.KeySpace, "enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "backspace": tea.KeyBackspace,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	"home": tea.KeyHome, "end": tea.KeyEnd, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
}

// Answer types a line into the open prompt and presses enter.
func (ui *UI) Answer(text string) *UI { return ui.Send(tea.PasteMsg{Content: text}).Press("enter") }

// Send delivers a message and waits for its effects.
func (ui *UI) Send(msg tea.Msg) *UI {
	ui.update(msg)
	// Drawing a snapshot may change the query, which needs another snapshot.
	for range 2 {
		if err := ui.Model.Viewer().Settle(); err != nil {
			ui.t.Fatal(err)
		}
		ui.update(nil)
	}
	return ui
}

func (ui *UI) update(msg tea.Msg) {
	_, command := ui.Model.Update(msg)
	ui.run(command)
	ui.Model.View()
}

func (ui *UI) run(command tea.Cmd) {
	if command == nil {
		return
	}
	go func() {
		select {
		case ui.messages <- command():
		default: // nobody awaits it
		}
	}()
}

// Text returns the screen without its styles.
func (ui *UI) Text() string { return ansi.Strip(ui.Model.View().Content) }

// Shows fails the test unless the screen has each text.
func (ui *UI) Shows(texts ...string) *UI {
	ui.t.Helper()
	for _, text := range texts {
		if screen := ui.Text(); !strings.Contains(screen, text) {
			ui.t.Fatalf("no %q on the screen:\n%s", text, screen)
		}
	}
	return ui
}

// StepUntil presses N, at most so often, until the screen or the step's own words have a text.
func (ui *UI) StepUntil(text string, most int) *UI {
	ui.t.Helper()
	for range most {
		ui.Press("N")
		if strings.Contains(ui.Model.Viewer().Frame().Notice.Text, text) || strings.Contains(ui.Text(), text) {
			return ui
		}
	}
	return ui.Shows(text)
}

// Await is Shows for what takes time, such as a save or a running world.
func (ui *UI) Await(text string) *UI {
	ui.t.Helper()
	return ui.Until(strconv.Quote(text), func() bool { return strings.Contains(ui.Text(), text) })
}

// Until lets the interface work until something has happened.
func (ui *UI) Until(what string, happened func() bool) *UI {
	ui.t.Helper()
	for began := time.Now(); !happened(); {
		if time.Since(began) > 30*time.Second {
			ui.t.Fatalf("waited in vain for %s:\n%s", what, ui.Text())
		}
		select {
		case msg := <-ui.messages:
			batch, _ := msg.(tea.BatchMsg)
			for _, command := range batch {
				ui.run(command)
			}
			ui.update(msg)
		case <-time.After(5 * time.Millisecond):
			ui.update(nil)
		}
	}
	return ui
}
