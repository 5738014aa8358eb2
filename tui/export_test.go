package tui

import (
	"fmt"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/tui/screen"
	"peerscope/world/scenario"
)

// screenGroups returns each screen's keys, whether or not its protocol runs.
func (m *Model) screenGroups() []keyGroup {
	var groups []keyGroup
	for _, t := range m.tabs {
		keys := t.keys()
		if s, ok := t.(*screenTab); ok {
			keys = s.instance.Keys(nil)
		}
		if len(keys) > 0 {
			groups = append(groups, keyGroup{t.info().Name + " screen", m.withFind(keys)})
		}
	}
	return groups
}

// KeyReference returns the manual's tables of keys.
func (m *Model) KeyReference() string {
	var out strings.Builder
	dialogs := []keyGroup{{"Chooser", m.withFind(m.newChooser().keys())}, {"Settings list", m.newSettings().keys()}}
	for _, group := range slices.Concat(m.globalGroups(), m.screenGroups(), dialogs) {
		fmt.Fprintf(&out, "\n### %s\n\n| Key | Action |\n|---|---|\n", group.title)
		for _, key := range group.keys {
			if key.Names == "pgup pgdown" && strings.HasPrefix(key.Help, "Move by a page") || key.Names == "home end" || key.Label == "find" {
				continue // the manual gives these once, for every list
			}
			names := strings.Fields(key.Names)
			if strings.HasPrefix(key.Names, "1 2 3") {
				names = []string{keyText(key.Names)}
			}
			fmt.Fprintf(&out, "| `%s` | %s |\n", strings.Join(names, "` `"), key.Help)
		}
	}
	return out.String()
}

// LessonReference returns the manual's tables of a step's keys, and of what each screen can select.
func (m *Model) LessonReference() string {
	var out strings.Builder
	out.WriteString("\n### A step\n\nThe keys act in this order.\n\n| Key | Meaning |\n|---|---|\n")
	for _, key := range tomlfile.Settings("", &scenario.Step{}) {
		fmt.Fprintf(&out, "| `%s` | %s |\n", key.Key, key.Help)
	}
	out.WriteString("\n### What select takes\n\nAn empty text, as in `key = \"\"`, goes back to how the screen opens.\n\n| `screen` | Key | Meaning |\n|---|---|---|\n")
	for _, t := range m.tabs {
		name, choices := "`"+strings.ToLower(t.info().Name)+"`", t.choices()
		if len(choices) == 0 {
			fmt.Fprintf(&out, "| %s | | Nothing. |\n", name)
		}
		for _, choice := range choices {
			fmt.Fprintf(&out, "| %s | `%s` | %s |\n", name, choice.Name, choice.Help)
			name = ""
		}
	}
	return out.String()
}

// KeyNames returns the keys that work everywhere, and those of each screen.
func (m *Model) KeyNames() (global []string, byScreen map[string][]string) {
	names := func(keys []screen.Key) (all []string) {
		for _, key := range keys {
			all = append(all, strings.Fields(key.Names)...)
		}
		return all
	}
	byScreen = map[string][]string{}
	for _, group := range m.screenGroups() {
		byScreen[group.title] = names(group.keys)
	}
	return names(m.globalKeys()), byScreen
}

// ScreenKeys returns the keys of each screen.
func (m *Model) ScreenKeys() map[string][]screen.Key {
	keys := map[string][]screen.Key{}
	for _, group := range m.screenGroups() {
		keys[group.title] = group.keys
	}
	return keys
}

// Screens returns the screens' names in the order of their tabs.
func (m *Model) Screens() (names []string) {
	for _, t := range m.tabs {
		names = append(names, t.info().Name)
	}
	return names
}
