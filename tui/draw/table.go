package draw

import (
	"cmp"
	"slices"
	"strings"
)

// A Column of a table is as wide as its title and its visible cells, and at least Width.
type Column struct {
	Title string
	Style Style // of the title; Plain means Muted
	Width int
	Right bool // align to the right, as for numbers
	Grow  bool // be Width wide plus a share of the spare room, cutting what is longer
}

// A Cell of a table holds text, or paints itself.
type Cell struct {
	Text  string
	Style Style
	Paint func(Canvas)
}

// A Table shows the rows that fit and asks only for those. Columns that do not
// fit are dropped from the right, so put the most important first.
type Table struct {
	Columns []Column
	Rows    int
	Row     func(i int) []Cell
	Gap     int     // between columns; 2 if unset
	Cursor  *Cursor // if set, the table marks this row and scrolls to it
}

// A Cursor is a selected row. The zero value selects the first.
type Cursor struct {
	Index     int
	top, page int
	// These are of the table that was last drawn with it.
	rows int
	row  func(i int) []Cell
}

// Move selects the row that is by rows further on, stopping at the ends of n rows.
func (c *Cursor) Move(by, n int) { c.Index = max(min(c.Index+by, n-1), 0) }

// Page returns how many rows were last visible.
func (c *Cursor) Page() int { return max(c.page, 1) }

// Top returns the first row that was last visible.
func (c *Cursor) Top() int { return c.top }

// ScrollTo asks for a row to be the first visible, as far as the selected one stays in sight.
func (c *Cursor) ScrollTo(top int) { c.top = top }

// Find returns the next row with a cell that is a text or, failing that, the next that mentions it, in any letter case.
func (c *Cursor) Find(text string) (index int, found bool) {
	text = strings.ToLower(text)
	for _, matches := range [...]func(Cell) bool{
		func(cell Cell) bool { return strings.EqualFold(strings.TrimSpace(cell.Text), text) },
		func(cell Cell) bool { return strings.Contains(strings.ToLower(cell.Text), text) },
	} {
		for n := range c.rows {
			index = (c.Index + 1 + n) % c.rows
			if cells := c.row(index); slices.ContainsFunc(cells, matches) {
				return index, true
			}
		}
	}
	return 0, false
}

func (c *Cursor) reveal(n, page int) {
	c.Move(0, n)
	c.page = page
	c.top = max(min(c.top, c.Index, n-page), c.Index-page+1, 0)
}

// Table draws a table, with a row of titles unless no column has one, and
// returns the canvas below it.
func (c Canvas) Table(t Table) Canvas {
	header := 0
	for _, col := range t.Columns {
		if col.Title != "" {
			header = 1
		}
	}
	page, top, gutter := max(min(c.H-header, t.Rows), 0), 0, 0
	if t.Cursor != nil {
		t.Cursor.reveal(t.Rows, max(page, 1))
		t.Cursor.rows, t.Cursor.row = t.Rows, t.Row
		top, gutter = t.Cursor.top, 2
		for y := range page {
			c.Row(header + y).SetTarget(Row{t.Cursor, top + y})
		}
	}
	rows := make([][]Cell, page)
	for i := range rows {
		rows[i] = t.Row(top + i)
	}
	body := c.Sub(gutter, 0, c.W-gutter, c.H)
	if page < t.Rows {
		c.Sub(c.W-1, header, 1, page).scrollbar(top, t.Rows)
		body = body.Sub(0, 0, body.W-2, body.H)
	}
	if t.Cursor != nil && page > 0 {
		selected := c.Sub(0, header+t.Cursor.Index-top, gutter+body.W, 1)
		selected.Shade(Selected)
		selected.Set(0, 0, Accent, '▸')
	}
	x, gap := 0, cmp.Or(t.Gap, 2)
	for i, w := range columnWidths(t.Columns, rows, body.W, gap) {
		column := body.Sub(x, 0, w, body.H)
		column.Sub(0, 0, w, header).cell(t.Columns[i], Cell{Text: t.Columns[i].Title, Style: cmp.Or(t.Columns[i].Style, Muted)})
		for y, row := range rows {
			if i < len(row) {
				column.Row(header+y).cell(t.Columns[i], row[i])
			}
		}
		x += w + gap
	}
	return c.Below(header + page)
}

// columnWidths returns the widths of the columns that fit.
func columnWidths(columns []Column, rows [][]Cell, room, gap int) []int {
	var widths []int
	growing := 0
	for i, col := range columns {
		w := max(col.Width, Width(col.Title))
		for _, row := range rows {
			if i < len(row) && !col.Grow {
				w = max(w, Width(row[i].Text))
			}
		}
		if w > room && i > 0 {
			break
		}
		widths = append(widths, min(w, room))
		room -= widths[i] + gap
		if col.Grow {
			growing++
		}
	}
	room += gap
	for i := range widths {
		if columns[i].Grow {
			widths[i] += room / growing
			room, growing = room-room/growing, growing-1
		}
	}
	return widths
}

func (c Canvas) cell(col Column, cell Cell) {
	switch {
	case cell.Paint != nil:
		cell.Paint(c)
	case col.Right:
		c.Right(0, cell.Style, cell.Text)
	default:
		c.Text(0, 0, cell.Style, cell.Text)
	}
}

func (c Canvas) scrollbar(top, rows int) {
	c.Fill(Border, '│')
	thumb := max(c.H*c.H/rows, 1)
	c.Sub(0, top*(c.H-thumb)/(rows-c.H), 1, thumb).Fill(Muted, '┃')
}
