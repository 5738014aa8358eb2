package draw

// Flex is a size for Cols and Rows: a share, by weight, of what the fixed sizes leave.
func Flex(weight int) int { return -weight }

// Cols splits c side by side. A size is a number of cells or a Flex.
func (c Canvas) Cols(sizes ...int) []Canvas {
	parts, x := make([]Canvas, len(sizes)), 0
	for i, w := range divide(c.W, sizes) {
		parts[i] = c.Sub(x, 0, w, c.H)
		x += w
	}
	return parts
}

// Rows splits c from top to bottom. A size is a number of cells or a Flex.
func (c Canvas) Rows(sizes ...int) []Canvas {
	parts, y := make([]Canvas, len(sizes)), 0
	for i, h := range divide(c.H, sizes) {
		parts[i] = c.Sub(0, y, c.W, h)
		y += h
	}
	return parts
}

func divide(total int, sizes []int) []int {
	out, weights := make([]int, len(sizes)), 0
	for i, size := range sizes {
		if size < 0 {
			weights -= size
		} else {
			out[i] = min(size, total)
			total -= out[i]
		}
	}
	for i, size := range sizes {
		if size < 0 {
			out[i] = total * -size / weights
			total, weights = total-out[i], weights+size
		}
	}
	return out
}

// Tile returns the i-th rectangle, in reading order, of an even grid over c.
func (c Canvas) Tile(i, cols, rows int) Canvas {
	cols, rows = max(cols, 1), max(rows, 1)
	col, row := i%cols, i/cols
	x, y := col*c.W/cols, row*c.H/rows
	return c.Sub(x, y, (col+1)*c.W/cols-x, (row+1)*c.H/rows-y)
}

// Inset returns c without a margin of x columns and y rows on each side.
func (c Canvas) Inset(x, y int) Canvas { return c.Sub(x, y, c.W-2*x, c.H-2*y) }

// Below returns c without its first n rows.
func (c Canvas) Below(n int) Canvas { return c.Sub(0, n, c.W, c.H-n) }

// Row returns the line y of c.
func (c Canvas) Row(y int) Canvas { return c.Sub(0, y, c.W, 1) }

// Middle returns at most w by h cells in the centre of c.
func (c Canvas) Middle(w, h int) Canvas {
	w, h = min(w, c.W), min(h, c.H)
	return c.Sub((c.W-w)/2, (c.H-h)/2, w, h)
}

// Pane frames c and returns the inside, 4 columns and 2 rows smaller.
// The note stands at the right of the title if it fits.
func (c Canvas) Pane(title, note string) Canvas {
	inside, _ := c.pane(Border, Bold, title, note)
	return inside
}

// PaneWithPen is a Pane with a pen that goes on after its title.
func (c Canvas) PaneWithPen(title string) (inside Canvas, afterTitle Pen) {
	return c.pane(Border, Bold, title, "")
}

// FocusedPane is a Pane that stands out as the one that the keys act on.
func (c Canvas) FocusedPane(title, note string) Canvas {
	inside, _ := c.pane(Accent.Dim(), Accent|Bold, title, note)
	return inside
}

func (c Canvas) pane(line, heading Style, title, note string) (inside Canvas, afterTitle Pen) {
	if c.W < 4 || c.H < 2 {
		return Canvas{}, Pen{}
	}
	c = c.placePane(title)
	for _, y := range [...]int{0, c.H - 1} {
		c.Row(y).Fill(line, '─')
	}
	for _, x := range [...]int{0, c.W - 1} {
		c.Sub(x, 0, 1, c.H).Fill(line, '│')
	}
	c.Set(0, 0, line, '╭')
	c.Set(c.W-1, 0, line, '╮')
	c.Set(0, c.H-1, line, '╰')
	c.Set(c.W-1, c.H-1, line, '╯')
	top, x := c.Sub(1, 0, c.W-2, 1), 0
	if title != "" {
		x = top.Text(0, 0, heading, " "+title+" ")
	}
	if note != "" && x+Width(note)+3 <= top.W {
		top.Right(0, Muted, " "+note+" ")
	}
	return c.Inset(2, 1), top.At(x, 0)
}

// Heading writes a title and a rule on the first row and returns the canvas below.
func (c Canvas) Heading(title string) Canvas {
	c.At(0, 0).Put(Bold, title).Put(Plain, " ").Rest().Fill(Border, '─')
	return c.Below(1)
}
