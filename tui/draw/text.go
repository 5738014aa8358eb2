package draw

import (
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/clipperhouse/displaywidth"

	"peerscope/internal/table"
)

// printable returns the glyph that stands for r and its width. Control
// characters become visible, so no text can command the terminal; marks that
// take no cell are dropped.
func printable(r rune) (rune, int) {
	switch {
	case r >= ' ' && r <= '~', r >= '─' && r <= '◿' && r != '◽' && r != '◾':
		return r, 1
	case r == '\t' || r == '\n':
		return ' ', 1
	case unicode.IsControl(r), unicode.In(r, unicode.Regional_Indicator, unicode.Zl, unicode.Zp):
		return unicode.ReplacementChar, 1
	case unicode.In(r, unicode.M, unicode.Cf):
		return r, 0
	}
	return r, displaywidth.Rune(r)
}

// Width returns the number of cells that text takes.
func Width(text string) int {
	total := 0
	for _, r := range text {
		_, w := printable(r)
		total += w
	}
	return total
}

// Shorten fits a name into a width. It cuts from the middle, since names often begin alike and differ at their ends.
func Shorten(name string, width int) string {
	name = table.Printable(name)
	over := Width(name) - width
	if over <= 0 || width < 8 {
		return ansi.Truncate(name, width, "…")
	}
	head := ansi.Truncate(name, width/3, "")
	return ansi.Truncate(head+ansi.TruncateLeft(name, Width(head)+over+1, "…"), width, "")
}

// Text writes one line from x, y and returns the column after it.
// Text that passes the right edge ends in an ellipsis.
func (c Canvas) Text(x, y int, s Style, text string) int {
	start := x
	for _, r := range text {
		glyph, w := printable(r)
		switch {
		case w == 0:
			continue
		case x+w > c.W:
			if start < c.W && r != ' ' {
				c.set(c.W-1, y, s, '…')
				return c.W
			}
		case w == 1:
			c.set(x, y, s, glyph)
		case c.index(x, y) >= 0 && c.index(x+1, y) >= 0:
			c.set(x, y, s, glyph)
			c.set(x+1, y, s, covered)
		}
		x += w
	}
	return x
}

// Right writes one line that ends at the right edge and returns its first column.
func (c Canvas) Right(y int, s Style, text string) int {
	x := max(c.W-Width(text), 0)
	c.Text(x, y, s, text)
	return x
}

// Centre writes one line midway between the edges.
func (c Canvas) Centre(y int, s Style, text string) {
	c.Text(max(c.W-Width(text), 0)/2, y, s, text)
}

// A Pen writes a line in several styles:
//
//	c.At(0, y).Put(Bold, "200").Put(Muted, " peers")
type Pen struct {
	X, Y   int
	canvas Canvas
}

// At returns a pen that starts at x, y.
func (c Canvas) At(x, y int) Pen { return Pen{x, y, c} }

// Put writes text and returns the pen that continues after it.
func (p Pen) Put(s Style, text string) Pen {
	p.X = p.canvas.Text(p.X, p.Y, s, text)
	return p
}

// Rest returns what is left of the pen's line.
func (p Pen) Rest() Canvas { return p.canvas.Sub(p.X, p.Y, p.canvas.W-p.X, 1) }

// Lines breaks text at spaces and newlines into lines of at most width cells.
func Lines(text string, width int) []string {
	if text == "" || width < 1 {
		return nil
	}
	visible := strings.Map(func(r rune) rune {
		if r != '\n' {
			r, _ = printable(r)
		}
		return r
	}, text)
	return strings.Split(lipgloss.Wrap(visible, width, ""), "\n")
}

// Wrap writes a paragraph from the top and returns the canvas below it.
func (c Canvas) Wrap(s Style, text string) Canvas {
	lines := Lines(text, c.W)
	for y, line := range lines {
		if y == c.H-1 && y < len(lines)-1 {
			line += " …"
		}
		c.Text(0, y, s, line)
	}
	return c.Below(len(lines))
}

// Notice centres a headline and a paragraph, for a place with nothing else to show.
func (c Canvas) Notice(headline, text string) {
	lines := Lines(text, min(c.W, 60))
	y := max(c.H-len(lines)-2, 0) / 2
	c.Centre(y, Bold, headline)
	if c.H > len(lines)+1 {
		y++
	}
	for i, line := range lines {
		c.Centre(y+1+i, Muted, line)
	}
}

// A Fact is a labelled value.
type Fact struct {
	Label, Value string
	Style        Style
}

// Facts lists one fact a line in aligned columns and returns the canvas below.
func (c Canvas) Facts(facts ...Fact) Canvas {
	labels := 0
	for _, f := range facts {
		labels = max(labels, Width(f.Label))
	}
	for y, f := range facts {
		c.Text(0, y, Muted, f.Label)
		c.Text(labels+2, y, f.Style, f.Value)
	}
	return c.Below(len(facts))
}

// A Symbol is an entry of a legend.
type Symbol struct {
	Glyph   string
	Style   Style
	Meaning string
}

// Legend explains symbols on as many lines as they need and returns the canvas below.
func (c Canvas) Legend(symbols ...Symbol) Canvas {
	pen := c.At(0, 0)
	for _, s := range symbols {
		if pen.X > 0 && pen.X+Width(s.Glyph)+1+Width(s.Meaning) > c.W {
			pen = c.At(0, pen.Y+1)
		}
		pen = pen.Put(s.Style, s.Glyph).Put(Muted, " "+s.Meaning)
		pen.X += 2
	}
	return c.Below(pen.Y + 1)
}

var bigGlyphs = map[rune][3]string{
	'0': {"┏━┓", "┃ ┃", "┗━┛"}, '1': {"╺┓ ", " ┃ ", "╺┻╸"}, '2': {"┏━┓", "┏━┛", "┗━╸"},
	'3': {"╺━┓", " ━┫", "╺━┛"}, '4': {"╻ ╻", "┗━┫", "  ╹"}, '5': {"┏━╸", "┗━┓", "╺━┛"},
	'6': {"┏━╸", "┣━┓", "┗━┛"}, '7': {"╺━┓", "  ┃", "  ╹"}, '8': {"┏━┓", "┣━┫", "┗━┛"},
	'9': {"┏━┓", "┗━┫", "╺━┛"}, '–': {"   ", "╺━╸", "   "}, '.': {" ", " ", "▪"},
}

// Big writes a number in digits three rows high and returns the column after it.
// Other characters keep their size and sit on the baseline.
func (c Canvas) Big(x, y int, s Style, number string) int {
	for _, r := range number {
		rows, ok := bigGlyphs[r]
		if !ok {
			rows[2] = string(r)
		}
		for i, row := range rows {
			c.Text(x, y+i, s, row)
		}
		x += Width(rows[2])
	}
	return x
}
