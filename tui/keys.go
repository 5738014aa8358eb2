package tui

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui/screen"
)

// aliases apply to keys that nothing else takes.
var aliases = map[string]string{"h": "left", "j": "down", "k": "up", "l": "right", "L": ">", "=": "+", "_": "-"}

// cyrillic serves terminals that do not say which Latin letter shares the key.
var cyrillic = map[string]string{"ctrl+с": "ctrl+c", "ctrl+я": "ctrl+z"}

// keyName goes by a key's place on the keyboard only if its letter is not Latin.
func keyName(key tea.KeyPressMsg) string {
	if key.Code < unicode.MaxASCII {
		key.BaseCode = 0
	}
	return cmp.Or(cyrillic[key.String()], key.String())
}

func (m *Model) press(key keystroke) {
	name := key.name
	switch {
	case name == "ctrl+c":
		m.addCommand(tea.Quit) // whoever runs the model keeps what is unsaved
	case name == "ctrl+z":
		m.suspend()
	case m.quitting != nil:
		m.dispatch(m.quitting.keys(), name)
	case m.prompt != nil:
		m.editPrompt(key.KeyPressMsg)
	default:
		m.message.text = ""
		if !m.handleKey(name) {
			m.handleKey(aliases[name])
		}
	}
}

// handleKey gives a key to the lesson, the screen or the whole interface, and reports whether one took it.
func (m *Model) handleKey(name string) bool {
	if m.dispatch(m.lessonKeys(), name) {
		return true
	}
	if key, which, found := findKey(m.localKeys(), name); found {
		m.useLocalKey(key, which)
		return true
	}
	return m.dispatch(m.globalKeys(), name)
}

func (m *Model) useLocalKey(key screen.Key, which int) {
	if m.dialog == nil && !key.Changes {
		m.stopFollowing()
	}
	key.Do(m, which)
}

func (m *Model) suspend() {
	if m.options.Suspend == nil {
		m.Say("There is no shell here to go back to. q quits, and u undoes.")
		return
	}
	m.addCommand(m.options.Suspend)
}

func (m *Model) dispatch(keys []screen.Key, name string) bool {
	key, which, found := findKey(keys, name)
	if found {
		key.Do(m, which)
	}
	return found
}

func findKey(keys []screen.Key, name string) (key screen.Key, which int, found bool) {
	for _, key := range keys {
		if which := slices.Index(strings.Fields(key.Names), name); which >= 0 && !key.Off {
			return key, which, true
		}
	}
	return key, 0, false
}

func hasKey(keys []screen.Key, name string) bool {
	_, _, found := findKey(keys, name)
	return found
}

// localKeys returns those of the open dialog or, without one, of the screen.
func (m *Model) localKeys() []screen.Key {
	if m.quitting != nil {
		return m.quitting.keys()
	}
	if m.dialog == nil {
		return m.withFind(m.tabs[m.current].keys())
	}
	return append(m.withFind(m.dialog.keys()), screen.Key{Names: "esc", Label: "close", Help: "Close this", Do: screen.Do(m.closeDialog)})
}
