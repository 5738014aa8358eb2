package tui

import (
	"fmt"
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// listKey returns the key that moves over the list which the arrows now drive.
func listKey(keys []screen.Key) (key screen.Key, exists bool) {
	if i := slices.IndexFunc(keys, func(k screen.Key) bool { return k.Cursor != nil && !k.Off }); i >= 0 {
		return keys[i], true
	}
	return key, false
}

// selectRow acts as the down arrow from the row above, so that the screen reacts as it does to that key.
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
	return append(keys, screen.Key{Names: "/", Label: "find", Help: "Find the next " + list.Label + " that mentions a word", Do: screen.Do(func() {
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
