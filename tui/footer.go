package tui

import (
	"cmp"
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// The footer keeps the most important keys that fit. Those that footerImportance
// does not list have these values or, if they are global, 0.
const screenKeyImportance, lessonKeyImportance = 5, 10

var footerImportance = map[string]int{
	"?": 9, "q": 8, "f": 8, "F": 7, "backspace": 6, "space": 6, "N B": 6, "esc": 6,
	"T": 4, "n": 4, "x": 4, "c C": 3, "< >": 3, "u": 2, "p": 2, "b": 1, "z": 1,
}

func (m *Model) drawFooter(c draw.Canvas) {
	if m.prompt != nil {
		m.prompt.draw(c)
		return
	}
	var items []barItem
	lesson, local := m.lessonKeys(), m.localKeys()
	for _, key := range m.offered(lesson, nil) {
		items = append(items, keyItem(key, draw.Good, cmp.Or(footerImportance[key.Names], lessonKeyImportance)))
	}
	for _, key := range m.offered(local, lesson) {
		items = append(items, keyItem(key, draw.Info, screenKeyImportance))
	}
	for _, key := range m.offered(m.usefulGlobalKeys(), slices.Concat(lesson, local)) {
		items = append(items, keyItem(key, draw.Accent, footerImportance[key.Names]))
	}
	const gap = 2
	drawBar(c, fitting(items, c.W, gap), gap)
}

func (m *Model) usefulGlobalKeys() []screen.Key {
	switch {
	case m.quitting != nil:
		return nil
	case m.dialog != nil, m.viewer.ReadOnly():
		return m.viewKeys()
	}
	return slices.DeleteFunc(m.globalKeys(), func(key screen.Key) bool {
		return key.Names == "b" && m.frame.Cycle == 0 || key.Names == "u" && !m.frame.Undoable
	})
}

// offered returns the keys that have a label, that this user can press now, and that no earlier key hides.
func (m *Model) offered(keys, earlier []screen.Key) []screen.Key {
	return slices.DeleteFunc(slices.Clone(keys), func(key screen.Key) bool {
		if key.Label == "" || key.Off || key.Changes && m.viewer.ReadOnly() {
			return true
		}
		return slices.ContainsFunc(strings.Fields(key.Names), func(name string) bool { return hasKey(earlier, name) })
	})
}

// keyItem shows a key with its label. A click presses the last of its names.
func keyItem(key screen.Key, style draw.Style, importance int) barItem {
	names := strings.Fields(key.Names)
	item := badge(importance, style, keyText(key.Names)).between("", " "+key.Label)
	item.target = keyTarget(names[len(names)-1])
	return item
}

var arrows = map[string]string{"up down": "↑↓", "left right": "←→", "up": "↑", "down": "↓", "left": "←", "right": "→"}

// keyText shortens a Key's names for display: "c/C", "↑↓", "1-9".
func keyText(names string) string {
	switch {
	case arrows[names] != "":
		return arrows[names]
	case len(names) > 3 && strings.HasPrefix(digits, names):
		return "1-" + names[len(names)-1:]
	case strings.ContainsAny(names, "[{(</"):
		return names // a slash would read as one of the keys
	}
	return strings.ReplaceAll(names, " ", "/")
}
