package tui

import (
	"slices"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// A keyGroup is a section of the help and of the manual.
type keyGroup struct {
	title string
	keys  []screen.Key
}

func (m *Model) globalGroups() []keyGroup {
	return []keyGroup{{"Time", m.timeKeys()}, {"World", m.worldKeys()}, {"View", m.viewKeys()}}
}

// glossary lists words as the help lists keys.
func glossary(words []screen.Word) keyGroup {
	group := keyGroup{title: "Words"}
	for _, word := range words {
		group.keys = append(group.keys, screen.Key{Names: word.Term, Help: word.Meaning})
	}
	return group
}

// help is the dialog that explains a screen's words and lists the keys.
type help struct {
	m   *Model
	top int
}

// A helpLine is a heading, a key with its text, prose or, if empty, a gap.
type helpLine struct{ heading, key, text, prose string }

const helpKeyWidth = 15

func helpLines(width int, groups ...keyGroup) []helpLine {
	var lines []helpLine
	for _, group := range groups {
		lines = append(lines, helpLine{heading: group.title})
		for _, key := range group.keys {
			name := key.Names
			if key.Do != nil {
				name = keyText(name)
			}
			for _, text := range draw.Lines(key.Help, width-helpKeyWidth) {
				lines, name = append(lines, helpLine{key: name, text: text}), ""
			}
		}
		lines = append(lines, helpLine{})
	}
	return lines[:len(lines)-1]
}

func noteLines(width int, notes []string) []helpLine {
	if len(notes) == 0 {
		return nil
	}
	lines := []helpLine{{heading: "Notes on this run"}}
	for _, note := range notes {
		bullet := "• "
		for _, text := range draw.Lines(note, width-2) {
			lines, bullet = append(lines, helpLine{prose: bullet + text}), "  "
		}
	}
	return append(lines, helpLine{})
}

func (h *help) draw(c draw.Canvas) {
	const columnWidth, gap = 70, 4
	current := h.m.tabs[h.m.current]
	width, global := min(columnWidth, c.W-4), h.m.globalGroups()
	info := current.info()
	own := []helpLine{{heading: info.Name}}
	for _, text := range draw.Lines(info.About, width) {
		own = append(own, helpLine{prose: text})
	}
	for _, group := range []keyGroup{glossary(info.Words), {"Keys of the lesson", h.m.progressKeys()}, {"Keys of this screen", h.m.withFind(current.keys())}} {
		if len(group.keys) > 0 {
			own = slices.Concat(own, []helpLine{{}}, helpLines(width, group))
		}
	}
	columns := [][]helpLine{own, helpLines(width, global...)}
	if c.W < 2*columnWidth+gap+4 {
		columns = [][]helpLine{slices.Concat(columns[0], []helpLine{{}}, columns[1])}
	}
	columns[0] = append(noteLines(width, h.m.frame.Notes), columns[0]...)
	height := max(len(columns[0]), len(columns[len(columns)-1]))
	note := ""
	if height > c.H-2 {
		note = "↑↓ for more"
	}
	inside := dialogBox(c, len(columns)*(width+gap)-gap, height, "Help", note)
	h.top = max(min(h.top, height-inside.H), 0)
	for i, lines := range columns {
		column := inside.Sub(i*(width+gap), -h.top, width, height)
		for y, line := range lines {
			line.draw(column.Row(y))
		}
	}
}

func (line helpLine) draw(c draw.Canvas) {
	switch {
	case line.heading != "":
		c.Heading(line.heading)
	case line.prose != "":
		c.Text(0, 0, draw.Muted, line.prose)
	default:
		c.Text(0, 0, draw.Accent|draw.Bold, line.key)
		c.Text(helpKeyWidth, 0, draw.Plain, line.text)
	}
}

func (h *help) keys() []screen.Key {
	scroll := func(lines int) func(screen.UI, int) {
		return func(_ screen.UI, which int) { h.top += lines * screen.Sign(which) }
	}
	return []screen.Key{
		{Names: "up down", Label: "scroll", Help: "Scroll", Do: scroll(1)},
		{Names: "pgup pgdown", Help: "Scroll faster", Do: scroll(12)},
	}
}
