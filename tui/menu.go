package tui

import (
	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// A menu is a dialog that lists things by name, and does one of them on enter.
type menu struct {
	title, note string
	// noun is what an item is, and verb the footer's word for enter.
	noun, verb string
	items      []menuItem
	cursor     draw.Cursor
}

type menuItem struct {
	name, about string
	choose      func()
}

func (d *menu) draw(c draw.Canvas) {
	const widest, margins, detailLines = 120, 6, 2
	names, abouts := 0, 0
	for _, item := range d.items {
		names, abouts = max(names, draw.Width(item.name)), max(abouts, draw.Width(item.about))
	}
	width := max(names+abouts+margins, draw.Width(d.title+d.note)+margins)
	// Where the rows are cut short, the selected one stands in full below.
	cut, height := width > min(widest, c.W-4), len(d.items)
	if cut {
		height += detailLines + 1
	}
	rows := dialogBox(c, min(width, widest), height, d.title, d.note)
	if cut {
		selected := d.items[d.cursor.Index]
		list, detail := withDetail(rows, detailLines, selected.name)
		detail.Wrap(draw.Plain, selected.about)
		rows = list
	}
	rows.Table(draw.Table{
		Columns: []draw.Column{{Width: names}, {Grow: true, Width: 10}}, Rows: len(d.items), Cursor: &d.cursor,
		Row: func(i int) []draw.Cell {
			return []draw.Cell{{Text: d.items[i].name, Style: draw.Bold}, {Text: d.items[i].about, Style: draw.Muted}}
		},
	})
}

func (d *menu) keys() []screen.Key {
	return append(screen.CursorKeys(&d.cursor, len(d.items), d.noun),
		screen.Key{Names: "enter", Label: d.verb, Help: "Choose the selected " + d.noun, Do: screen.Do(d.items[d.cursor.Index].choose)})
}
