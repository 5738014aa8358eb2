package tui

import (
	tea "charm.land/bubbletea/v2"

	"peerscope/tui/draw"
)

// A keyTarget is a place on the screen where a click presses a key.
type keyTarget string

func (m *Model) click(mouse tea.Mouse) {
	if m.drawn == nil || m.prompt != nil || mouse.Button != tea.MouseLeft {
		return
	}
	m.lead()
	switch target := m.drawn.At(mouse.X, mouse.Y).(type) {
	case keyTarget:
		m.queueKey(tea.KeyPressMsg{Text: string(target)})
	case draw.Row:
		m.selectRow(target)
	case choiceTarget:
		if !m.viewer.ReadOnly() && m.progress.lesson != nil && m.progress.asking() && int(target) < len(m.progress.scene().Choices) {
			m.progress.choice = int(target)
			m.reveal()
		}
	case draw.PaneTitle:
		m.stopFollowing()
		if m.zoom == (draw.Zoom{}) {
			m.zoom.Nth = int(target)
		} else {
			m.zoom = draw.Zoom{}
		}
	}
}

func (m *Model) wheel(mouse tea.Mouse) {
	switch {
	case m.prompt != nil:
	case mouse.Button == tea.MouseWheelUp:
		m.queueKey(tea.KeyPressMsg{Code: tea.KeyUp})
	case mouse.Button == tea.MouseWheelDown:
		m.queueKey(tea.KeyPressMsg{Code: tea.KeyDown})
	}
}

func (m *Model) toggleMouse() {
	m.appearance.noMouse = !m.appearance.noMouse
	if m.appearance.noMouse {
		m.Say("The mouse is off, so your terminal can select text.")
	} else {
		m.Say("The mouse is on: click tabs, rows, keys and titles, or turn the wheel.")
	}
}
