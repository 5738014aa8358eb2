package draw

import (
	"slices"
	"strconv"
	"strings"
)

// A Terminal remembers what a distant terminal shows, so that a frame costs only
// the cells that changed. That terminal must not wrap lines. The zero value
// starts by clearing the screen.
type Terminal struct {
	w, h  int
	theme Theme
	shown []cell
	// changed lists cells by index, in reading order.
	changed []int32
	// next chains the changes that have the same style, and lastOf has each chain's end.
	next   []int32
	lastOf map[Style]int32

	out    strings.Builder
	pen    Style
	cursor int // a cell's index, or lost
}

const (
	lost       = -1 // a cursor whose place is unknown
	endOfChain = -1
)

// Forget makes the next Update paint everything.
func (t *Terminal) Forget() { t.shown = nil }

// Update returns the escape sequences that make the terminal show f.
func (t *Terminal) Update(f *Frame, theme Theme) string {
	last := t.out.Len()
	t.out.Reset()
	t.out.Grow(last + last/4)
	afresh := t.shown == nil || t.w != f.w || t.h != f.h || t.theme != theme
	if afresh {
		t.w, t.h, t.theme = f.w, f.h, theme
		t.pen, t.cursor = Plain, lost
		t.shown, t.lastOf = slices.Repeat([]cell{{glyph: ' '}}, len(f.cells)), map[Style]int32{}
		t.out.WriteString("\x1b[m\x1b[2J")
	}
	t.compare(f)
	p := theme.palette()
	if !afresh {
		t.putByStyle(p)
		return t.out.String()
	}
	for _, i := range t.changed {
		t.put(int(i), p)
	}
	return t.out.String()
}

// putByStyle paints one style at a time, since a move is shorter than a change of colour.
func (t *Terminal) putByStyle(p *palette) {
	var starts []int32
	t.next = slices.Grow(t.next[:0], len(t.changed))[:len(t.changed)]
	clear(t.lastOf)
	for k, i := range t.changed {
		style := t.shown[i].style
		if last, seen := t.lastOf[style]; seen {
			t.next[last] = int32(k)
		} else {
			starts = append(starts, int32(k))
		}
		t.lastOf[style], t.next[k] = int32(k), endOfChain
	}
	for _, k := range starts {
		for ; k != endOfChain; k = t.next[k] {
			t.put(int(t.changed[k]), p)
		}
	}
}

// compare takes over f's cells, and lists those that look different.
func (t *Terminal) compare(f *Frame) {
	t.changed = t.changed[:0]
	for i, c := range f.cells {
		if c == t.shown[i] && t.theme.Depth < Colours16 && !t.theme.NoBraille {
			continue
		}
		c = cell{t.theme.glyph(c.glyph), t.theme.style(c)}
		if c.blank() {
			c.style = Plain
		}
		if c != t.shown[i] && c.glyph != covered {
			t.changed = append(t.changed, int32(i))
		}
		t.shown[i] = c
	}
}

func (t *Terminal) put(i int, p *palette) {
	t.move(i)
	if s := t.shown[i].style; s != t.pen {
		t.restyle(s, p)
	}
	t.out.WriteRune(t.shown[i].glyph)
	t.cursor = i + 1
	// Terminals disagree on where the cursor is after the last column or a wide glyph.
	if t.cursor%t.w == 0 || t.shown[t.cursor].glyph == covered {
		t.cursor = lost
	}
}

func (t *Terminal) restyle(s Style, p *palette) {
	if ink := p.ink[s&inkMask]; t.theme.Depth < Colours16 && s&^inkMask == t.pen&^inkMask && ink != "" {
		t.out.WriteString("\x1b[")
		t.out.WriteString(ink[1:])
		t.out.WriteByte('m')
	} else {
		p.write(&t.out, s)
	}
	t.pen = s
}

// move takes the cursor to a cell by the shortest of a few ways.
func (t *Terminal) move(to int) {
	x, y, gap := to%t.w, to/t.w, to-t.cursor
	switch {
	case t.cursor != lost && gap == 0:
	case t.cursor == lost || gap < 0 || gap > x:
		t.control(y+1, ';')
		t.number(x + 1)
		t.out.WriteByte('H')
	case gap <= 3 && t.canRetype(t.shown[t.cursor:to]):
		for _, c := range t.shown[t.cursor:to] {
			t.out.WriteByte(byte(c.glyph))
		}
	case gap == 1:
		t.out.WriteString("\x1b[C")
	default:
		t.control(gap, 'C')
	}
}

// canRetype reports whether the pen would leave the cells as they are, at a byte each.
func (t *Terminal) canRetype(cells []cell) bool {
	return !slices.ContainsFunc(cells, func(c cell) bool {
		return c.glyph < ' ' || c.glyph > '~' || c.style != t.pen && (!c.blank() || t.pen&paperMask != 0)
	})
}

func (t *Terminal) control(n int, final byte) {
	t.out.WriteString("\x1b[")
	t.number(n)
	t.out.WriteByte(final)
}

func (t *Terminal) number(n int) {
	var digits [20]byte
	t.out.Write(strconv.AppendInt(digits[:0], int64(n), 10))
}
