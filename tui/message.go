package tui

import (
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
)

// A message to the user stands in place of the screen's explanation.
type message struct {
	text   string
	style  draw.Style
	serial int
}

type expiredMsg struct{ serial int }

const messageTime = 4 * time.Second

// Say implements screen.UI.
func (m *Model) Say(text string) { m.showBriefly(text, draw.Accent) }

func (m *Model) showUntilKey(text string, style draw.Style) {
	m.message = message{text, style, m.message.serial + 1}
}

func (m *Model) showBriefly(text string, style draw.Style) {
	m.showUntilKey(text, style)
	m.sendAfter(messageTime, expiredMsg{m.message.serial})
}

func (m *Model) sendAfter(d time.Duration, msg tea.Msg) {
	m.addCommand(tea.Tick(d, func(time.Time) tea.Msg { return msg }))
}

// succeeded shows an error, if there is one.
func (m *Model) succeeded(err error) bool {
	if err != nil {
		m.showBriefly(m.errorText(err), draw.Bad)
	}
	return err == nil
}

func (m *Model) errorText(err error) string {
	if errors.Is(err, live.ErrReadOnly) && m.options.Fork != nil {
		return "Only a presenter can do that. Press F for a private copy to play with."
	}
	return err.Error()
}

// announce shows a notice until the next key, since the user may have looked away.
func (m *Model) announce(n live.Notice) {
	switch {
	case n.Kind == live.Stepped && m.showsMessages(): // the screen tells of it
	case n.Kind == live.Stepped:
		m.showUntilKey(n.Text, draw.Accent)
	case n.Kind == live.Alert:
		m.showUntilKey(n.Text, draw.Warn)
	case n.Kind == live.Noted:
		m.showUntilKey("Note: "+n.Text+".", draw.Warn)
	case m.viewer.ReadOnly():
		m.showUntilKey("From the presenter: "+n.Text, draw.Accent)
	case n.Kind == live.Changed: // the key has said so already
	default:
		m.showUntilKey(n.Text+". u undoes, U redoes.", draw.Accent)
	}
}

// withScreenNames calls the peers in a text what the screen on show calls them.
func (m *Model) withScreenNames(text string) string {
	if t, ok := m.tabs[m.current].(*screenTab); ok {
		if namer, names := t.snapshot.(screen.Namer); names {
			return screen.Rename(text, namer.NameOf)
		}
	}
	return text
}

// messageHeight returns the lines that the message, or a prompt's refusal, gets in a window.
func (m *Model) messageHeight(window draw.Canvas) int {
	const most = 3
	text := m.withScreenNames(m.message.text)
	if m.prompt != nil {
		text = m.prompt.refusal
	}
	return min(len(draw.Lines(text, window.W-2)), most)
}

// drawMessage reports whether there was one.
func (m *Model) drawMessage(c draw.Canvas) bool {
	switch {
	case m.prompt != nil && m.prompt.refusal != "":
		c.Wrap(draw.Bad, m.prompt.refusal)
	case m.prompt != nil:
		c.Text(0, c.H-1, draw.Muted, "enter accepts, esc cancels")
	case m.message.text != "":
		c.Wrap(m.message.style|draw.Bold, m.withScreenNames(m.message.text))
	default:
		return false
	}
	return true
}
