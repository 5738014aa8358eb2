package tui

import (
	"strconv"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
	"peerscope/world/node"
)

// tracingTab returns the screen whose messages N and B step through: the one on show or, if that has none, Messages.
func (m *Model) tracingTab() *screenTab {
	if t, ok := m.tabs[m.current].(*screenTab); ok && m.runs(t.about.Protocol) {
		if _, traces := t.request().Probe.(live.Tracer); traces {
			return t
		}
	}
	return m.tabs[len(m.tabs)-1].(*screenTab)
}

func (m *Model) stepMessage(_ screen.UI, which int) {
	m.succeeded(m.viewer.StepMessage(m.tracingTab().request(), -screen.Sign(which)))
}

// elapsed says how far into its cycle the moment on show lies, if not at the end.
func (m *Model) elapsed() string {
	if !m.frame.Within {
		return ""
	}
	return " +" + strconv.FormatInt(m.frame.Elapsed.Milliseconds(), 10) + " ms"
}

// SendBefore implements screen.UI.
func (m *Model) SendBefore(arrival node.Mark, words string, e world.Event) {
	if m.succeeded(m.viewer.SendBefore(words, e, arrival, m.variant)) {
		m.show(words+". u undoes it.", draw.Accent)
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
