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

// help is the dialog that lists the keys.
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
			name := keyText(key.Names)
			for _, text := range draw.Lines(key.Help, width-helpKeyWidth) {
				lines, name = append(lines, helpLine{key: name, text: text}), ""
			}
		}
		lines = append(lines, helpLine{})
	}
	return lines[:len(lines)-1]
}

func (h *help) draw(c draw.Canvas) {
	const columnWidth, gap = 70, 4
	current := h.m.tabs[h.m.current]
	width, global := min(columnWidth, c.W-4), h.m.globalGroups()
	own := helpLines(width, keyGroup{current.info().Name, current.keys()})
	for i, text := range draw.Lines(current.info().About, width) {
		own = slices.Insert(own, 1+i, helpLine{prose: text})
	}
	columns := [][]helpLine{helpLines(width, global...), own}
	if c.W < 2*columnWidth+gap+4 {
		if len(current.keys()) > 0 {
			slices.Reverse(columns) // else a small terminal hides the screen's keys below the familiar ones
		}
		columns = [][]helpLine{slices.Concat(columns[0], []helpLine{{}}, columns[1])}
	}
	height := max(len(columns[0]), len(own))
	note := ""
	if height > c.H-2 {
		note = "↑↓ for more"
	}
	inside := box(c, len(columns)*(width+gap)-gap, height, "Help", note)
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
