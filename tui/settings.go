package tui

import (
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
	"peerscope/world/scenario"
)

// settings is the dialog that lists every setting. It changes the run, or makes a rival for it.
type settings struct {
	m      *Model
	cursor draw.Cursor
	filter string
	// forRival makes the new value a variant in a race, and leaves the run alone.
	forRival bool
}

// editable is false for the settings that mean nothing here, or take effect only when a file is loaded.
func editable(key string) bool {
	return key != "about" && key != "cycles" && !scenario.ReadsFile(key) && !scenario.IsData(key)
}

func (m *Model) newSettings() dialog { return &settings{m: m} }

func (d *settings) list() []world.Setting {
	return slices.DeleteFunc(d.m.frame.Settings.Settings(), func(s world.Setting) bool {
		return !editable(s.Key) || !strings.Contains(strings.ToLower(s.Key+" "+s.Help), d.filter)
	})
}

// valueText gives words without the quotes that TOML would put around them.
func valueText(s world.Setting) string {
	if word, ok := s.Value().(string); ok {
		return word
	}
	if words, ok := s.Value().([]string); ok && len(words) > 0 {
		return strings.Join(words, ",")
	}
	return strings.Join(strings.Fields(s.Text()), " ")
}

func (d *settings) draw(c draw.Canvas) {
	list, title, note := d.list(), "Settings", "↻ starts the run again"
	if d.forRival {
		title, note = "Race against one changed setting", ""
	}
	if d.filter != "" {
		title += " matching " + d.filter
	}
	inside := dialogBox(c, 130, 36, title, note)
	if len(list) == 0 {
		inside.Notice("No setting matches", "Press / to search again.")
		return
	}
	d.cursor.Move(0, len(list))
	selected := list[d.cursor.Index]
	lines := len(draw.Lines(selected.Help, inside.W)) + len(draw.Lines(allowedValues(selected), inside.W))
	rows, detail := withDetail(inside, max(lines, 3), selected.Key)
	rows.Table(draw.Table{
		Columns: []draw.Column{{Width: 28}, {Width: 14}, {Width: 1}, {Grow: true, Width: 12}}, Rows: len(list), Cursor: &d.cursor,
		Row: func(i int) []draw.Cell {
			restart := "↻"
			if list[i].Live || d.forRival {
				restart = ""
			}
			value := func(c draw.Canvas) { c.Text(0, 0, draw.Accent|draw.Bold, valueText(list[i])) }
			return []draw.Cell{{Text: list[i].Key}, {Paint: value}, {Text: restart, Style: draw.Faint}, {Text: list[i].Help, Style: draw.Muted}}
		},
	})
	detail.Wrap(draw.Plain, selected.Help).Wrap(draw.Muted, allowedValues(selected))
}

func allowedValues(s world.Setting) string {
	if len(s.Choices) > 0 {
		return "One of: " + strings.Join(s.Choices, ", ")
	}
	return s.Range()
}

func (d *settings) keys() []screen.Key {
	list := d.list()
	return append(screen.CursorKeys(&d.cursor, len(list), "setting"),
		screen.Key{Names: "enter", Label: "change", Help: "Type a new value", Off: d.cursor.Index >= len(list),
			Do: screen.Do(func() { d.edit(list[d.cursor.Index]) })},
		screen.Key{Names: "/", Label: "search", Help: "Show only the settings that mention a word", Do: screen.Do(d.search)},
	)
}

func (d *settings) search() {
	d.m.Ask("Search", d.filter, func(text string) error {
		d.filter, d.cursor = strings.ToLower(text), draw.Cursor{}
		return nil
	})
}

// suggestion offers the next choice, if there are few, so that enter twice switches.
func suggestion(s world.Setting) string {
	choices := s.Choices
	if _, isBool := s.Value().(bool); isBool {
		choices = []string{"false", "true"}
	}
	if len(choices) == 0 {
		return valueText(s)
	}
	return choices[(slices.Index(choices, valueText(s))+1)%len(choices)]
}

func (d *settings) edit(setting world.Setting) {
	m, key := d.m, setting.Key
	m.Ask(key, suggestion(setting), func(text string) error {
		s := m.viewer.Scenario()
		if d.forRival {
			s = m.frame.Variants[0].Clone()
		}
		if err := s.SetText(key, text); err != nil {
			return err
		}
		changed, _ := s.Setting(key) // it was just set
		switch {
		case d.forRival:
			s.Name = key[strings.LastIndexByte(key, '.')+1:] + " " + valueText(changed)
			return m.addRivals(s)
		case setting.Live:
			return m.send(screen.Set(key, changed.Value()))
		case changed.Text() == setting.Text():
			return nil
		}
		return m.load("a new run with "+key+" "+valueText(changed), s)
	})
}
