// Package draw paints text, panes, charts and tables on a grid of terminal cells.
//
// Everything draws on a [Canvas], a clipped rectangle of a [Frame], so nothing
// needs a bounds check and any size, even zero, is safe. A [Style] names a
// colour by its meaning; the [Theme] picks the real one when the frame is
// rendered. A missing value is NaN throughout: a dash in text, a gap in a chart.
package draw

import (
	"image"
	"strings"
)

type cell struct {
	glyph rune
	style Style
}

// covered stands in the cell under the right half of a wide glyph.
const covered rune = -1

// A Frame is a screenful of cells. The zero value is ready for Reset.
type Frame struct {
	w, h     int
	cells    []cell
	moving   bool
	rendered int // bytes in the last rendering, to size the next
	targets  []target
	panes    []string
	zoom     zoom
}

// Reset blanks the frame, gives it a size and returns a canvas over all of it.
func (f *Frame) Reset(w, h int) Canvas {
	f.w, f.h, f.moving = max(w, 0), max(h, 0), false
	f.targets = f.targets[:0]
	if cap(f.cells) < f.w*f.h {
		f.cells = make([]cell, f.w*f.h)
	}
	f.cells = f.cells[:f.w*f.h]
	for i := range f.cells {
		f.cells[i] = cell{glyph: ' '}
	}
	return Canvas{W: f.w, H: f.h, frame: f, clip: image.Rect(0, 0, f.w, f.h)}
}

// Moving reports whether something on the frame has called Animate.
func (f *Frame) Moving() bool { return f.moving }

// Render returns the frame as lines of text with the theme's escape sequences.
func (f *Frame) Render(t Theme) string { return f.render(t, true) }

// String returns the frame's text without styles.
func (f *Frame) String() string { return f.render(Theme{}, false) }

func (f *Frame) render(t Theme, styled bool) string {
	var out strings.Builder
	p := t.palette()
	out.Grow(f.rendered + f.rendered/8)
	for y := range f.h {
		if y > 0 {
			out.WriteByte('\n')
		}
		row := f.cells[y*f.w : (y+1)*f.w]
		for len(row) > 0 && row[len(row)-1].blank() {
			row = row[:len(row)-1]
		}
		current := Plain
		for _, c := range row {
			if c.glyph == covered {
				continue
			}
			c.style = t.style(c)
			// A blank looks the same in any ink, so it need not end a run.
			if styled && c.style != current && (!c.blank() || current&paperMask != 0) {
				p.write(&out, c.style)
				current = c.style
			}
			out.WriteRune(t.glyph(c.glyph))
		}
		if current != Plain {
			p.write(&out, Plain)
		}
	}
	f.rendered = out.Len()
	return out.String()
}

func (c cell) blank() bool { return c.glyph == ' ' && c.style&paperMask == 0 }

// A Canvas is a rectangle of a frame with its own origin at the top left.
// Whatever falls outside it is dropped.
type Canvas struct {
	W, H   int
	frame  *Frame
	origin image.Point
	clip   image.Rectangle
}

// Sub returns the part of c that starts at x, y and is w by h cells.
func (c Canvas) Sub(x, y, w, h int) Canvas {
	c.W, c.H = max(w, 0), max(h, 0)
	c.origin = c.origin.Add(image.Pt(x, y))
	c.clip = c.clip.Intersect(image.Rectangle{Min: c.origin, Max: c.origin.Add(image.Pt(c.W, c.H))})
	return c
}

// Empty reports whether c has no cells.
func (c Canvas) Empty() bool { return c.W == 0 || c.H == 0 }

// Animate asks to be drawn again soon, even if the world stands still.
func (c Canvas) Animate() {
	if c.frame != nil {
		c.frame.moving = true
	}
}

// index returns the place of a cell in the frame, or -1 if it is clipped.
func (c *Canvas) index(x, y int) int {
	p := c.origin.Add(image.Pt(x, y))
	if !p.In(c.clip) {
		return -1
	}
	return p.Y*c.frame.w + p.X
}

// Set puts one narrow glyph in a cell. Use Text for what a user typed.
// A style without a background keeps the cell's.
func (c Canvas) Set(x, y int, s Style, glyph rune) { c.set(x, y, s, glyph) }

func (c *Canvas) set(x, y int, s Style, glyph rune) {
	i := c.index(x, y)
	if i < 0 {
		return
	}
	cells := c.frame.cells
	// Overwriting either half of a wide glyph removes the other.
	if cells[i].glyph == covered {
		cells[i-1].glyph = ' '
	}
	if i+1 < len(cells) && cells[i+1].glyph == covered {
		cells[i+1].glyph = ' '
	}
	if s&backMask == 0 {
		s |= cells[i].style & backMask
	}
	cells[i] = cell{glyph, s}
}

// Blank reports whether a cell is inside c and holds nothing but a space or dots.
func (c Canvas) Blank(x, y int) bool {
	i := c.index(x, y)
	return i >= 0 && (c.frame.cells[i].glyph == ' ' || isBraille(c.frame.cells[i].glyph))
}

// Fill puts the same narrow glyph in every cell.
func (c Canvas) Fill(s Style, glyph rune) {
	for y := range c.H {
		for x := range c.W {
			c.set(x, y, s, glyph)
		}
	}
}

// Clear blanks c, background included.
func (c Canvas) Clear() {
	c.Fill(Plain, ' ')
	c.restyle(func(Style) Style { return Plain })
}

// Shade gives every cell a background colour and keeps its text.
func (c Canvas) Shade(colour Style) { c.restyle(func(s Style) Style { return s.On(colour) }) }

// Fade dims all that is drawn on c, so that a dialog stands out over it.
func (c Canvas) Fade() {
	c.restyle(func(Style) Style { return Border })
	c.SetTarget(nil)
}

func (c Canvas) restyle(change func(Style) Style) {
	for y := c.clip.Min.Y; y < c.clip.Max.Y; y++ {
		row := c.frame.cells[y*c.frame.w:][c.clip.Min.X:c.clip.Max.X]
		for x := range row {
			row[x].style = change(row[x].style)
		}
	}
}
