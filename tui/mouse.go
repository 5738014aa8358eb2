package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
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
		m.queueKey(keystroke{name: string(target)})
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
	name := map[tea.MouseButton]string{tea.MouseWheelUp: "up", tea.MouseWheelDown: "down"}[mouse.Button]
	if name != "" && m.prompt == nil {
		m.queueKey(keystroke{name: name})
	}
}

// listKey returns the key that moves over the list which the arrows now drive.
func listKey(keys []screen.Key) (key screen.Key, exists bool) {
	if i := slices.IndexFunc(keys, func(k screen.Key) bool { return k.Cursor != nil && !k.Off }); i >= 0 {
		return keys[i], true
	}
	return key, false
}

// selectRow arrives from the row above, so that the screen does all that it does for an arrow.
func (m *Model) selectRow(row draw.Row) {
	if key, ok := listKey(m.localKeys()); ok && key.Cursor == row.Cursor {
		row.Cursor.Index = row.Index - 1
		m.useLocalKey(key, 1)
	}
}

// withFind adds the key / to a list that has none of its own.
func (m *Model) withFind(keys []screen.Key) []screen.Key {
	list, ok := listKey(keys)
	if !ok || slices.ContainsFunc(keys, func(k screen.Key) bool { return k.Names == "/" }) {
		return keys
	}
	return append(keys, screen.Key{Names: "/", Label: "find", Help: "Find the next " + list.Label + " that mentions a word", Do: do(func() {
		m.Ask("Find", m.lastSearch, func(text string) error {
			index, found := list.Cursor.Find(text)
			if !found {
				return fmt.Errorf("no %s mentions %q", list.Label, strings.ToLower(text))
			}
			m.lastSearch = text
			m.selectRow(draw.Row{Cursor: list.Cursor, Index: index})
			return nil
		})
	})})
}

// zoomNext enlarges one pane after another, and then shows them all again.
func (m *Model) zoomNext() {
	m.stopFollowing()
	m.zoom = draw.Zoom{Nth: (m.zoomed + 1) % (len(m.panes) + 1)}
	m.zoomed = m.zoom.Nth
}

func (m *Model) unzoom() {
	m.stopFollowing()
	m.zoom = draw.Zoom{}
}

func (m *Model) toggleMouse() {
	m.appearance.noMouse = !m.appearance.noMouse
	if m.appearance.noMouse {
		m.Say("The mouse is off, so your terminal can select text.")
	} else {
		m.Say("The mouse is on: click tabs, rows, keys and titles, or turn the wheel.")
	}
}
