package draw

import "math"

// A Point is a place among the dots of a Plotter. Y grows downward.
type Point struct{ X, Y float64 }

// Polar returns the point at a distance from p, a share of a turn clockwise from the top.
func (p Point) Polar(turn, distance float64) Point {
	sin, cos := math.Sincos(2 * math.Pi * turn)
	return Point{p.X + distance*sin, p.Y - distance*cos}
}

// Toward returns the point a share of the way from p to q.
func (p Point) Toward(q Point, share float64) Point {
	return Point{p.X + (q.X-p.X)*share, p.Y + (q.Y-p.Y)*share}
}

// Along returns the point a share of the way along a curve from p to q that bends toward a third point.
func (p Point) Along(bend, q Point, share float64) Point {
	return p.Toward(bend, share).Toward(bend.Toward(q, share), share)
}

// Distance returns how far q is from p.
func (p Point) Distance(q Point) float64 { return math.Hypot(q.X-p.X, q.Y-p.Y) }

// Cell returns the column and row that hold p.
func (p Point) Cell() (x, y int) { return int(math.Floor(p.X / 2)), int(math.Floor(p.Y / 4)) }

// CellCentre returns the point in the middle of a cell.
func CellCentre(x, y int) Point { return Point{float64(2*x + 1), float64(4*y + 2)} }

// A Plotter draws with braille dots, 2 across and 4 down in a cell, which makes
// them about as wide as high. Dots never cover text, and a cell takes the
// colour of its last dot: draw what matters most last.
type Plotter struct {
	W, H   float64 // in dots
	canvas Canvas
}

// Plotter returns a plotter over c.
func (c Canvas) Plotter() Plotter { return Plotter{float64(2 * c.W), float64(4 * c.H), c} }

const braille = 0x2800

var dotBits = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

func isBraille(r rune) bool { return r&^0xff == braille }

// Dot sets one dot.
func (p Plotter) Dot(at Point, s Style) { p.dot(at, s) }

func (p *Plotter) dot(at Point, s Style) {
	if !(at.X >= 0 && at.X < p.W && at.Y >= 0 && at.Y < p.H) {
		return
	}
	x, y := int(at.X), int(at.Y)
	i := p.canvas.index(x/2, y/4)
	if i < 0 {
		return
	}
	c := &p.canvas.frame.cells[i]
	if c.glyph == ' ' {
		c.glyph = braille
	}
	if isBraille(c.glyph) {
		*c = cell{c.glyph | dotBits[y%4][x%2], s | c.style&backMask}
	}
}

// steps returns how many dots a stroke of some length gets. It is bounded, so
// that a wild coordinate costs no more than a long line.
func (p *Plotter) steps(length float64) int {
	if missing(length) {
		return 0
	}
	return int(min(math.Ceil(length), 8*(p.W+p.H))) + 1
}

// Line draws a straight line.
func (p Plotter) Line(from, to Point, s Style) { p.line(from, to, s, 1) }

// Dotted draws every third dot of a straight line.
func (p Plotter) Dotted(from, to Point, s Style) { p.line(from, to, s, 3) }

func (p *Plotter) line(from, to Point, s Style, stride int) {
	from, to = from.snapped(), to.snapped()
	n := p.steps(max(math.Abs(to.X-from.X), math.Abs(to.Y-from.Y)))
	for i := 0; i < n; i += stride {
		p.dot(from.Toward(to, float64(i)/float64(max(n-1, 1))), s)
	}
}

func (p Point) snapped() Point { return Point{math.Floor(p.X) + 0.5, math.Floor(p.Y) + 0.5} }

// Curve draws a line that bends toward a third point.
func (p Plotter) Curve(from, bend, to Point, s Style) {
	// Joining points a few dots apart keeps the stroke one dot thin.
	n, last := p.steps((from.Distance(bend)+bend.Distance(to))/2), from
	for i := range n {
		next := from.Along(bend, to, float64(i+1)/float64(n))
		p.line(last, next, s, 1)
		last = next
	}
}

// Arc draws part of a circle, clockwise between two shares of a turn from the top.
func (p Plotter) Arc(centre Point, radius, from, to float64, s Style) {
	if to < from {
		to++
	}
	n := p.steps(2 * 2 * math.Pi * radius * (to - from))
	for i := range n {
		// One dot to a column where the circle is flat, and to a row where it is
		// steep, so that any number of arcs add up to the same thin circle.
		at := centre.Polar(from+(to-from)*float64(i)/float64(max(n-1, 1)), radius)
		across := func(along, side float64) float64 {
			return math.Copysign(math.Sqrt(max(radius*radius-along*along, 0)), side)
		}
		dx, dy, dot := at.X-centre.X, at.Y-centre.Y, at.snapped()
		if math.Abs(dx) < math.Abs(dy) {
			at.Y = centre.Y + across(dot.X-centre.X, dy)
		} else {
			at.X = centre.X + across(dot.Y-centre.Y, dx)
		}
		p.dot(at, s)
	}
}

// Circle draws a whole circle.
func (p Plotter) Circle(centre Point, radius float64, s Style) { p.Arc(centre, radius, 0, 1, s) }

// Mark puts a narrow glyph in the cell that holds a point.
func (p Plotter) Mark(at Point, s Style, glyph rune) {
	x, y := at.Cell()
	p.canvas.set(x, y, s, glyph)
}

// Label centres text on a point, moved as needed to stay on the canvas. It
// writes nothing, and reports false, if that would cover or touch other text.
func (p Plotter) Label(at Point, s Style, text string) bool {
	x, y := at.Cell()
	w := Width(text)
	x = max(min(x-w/2, p.canvas.W-w), 0)
	for i := max(x-1, 0); i <= min(x+w, p.canvas.W-1); i++ {
		if !p.canvas.Blank(i, y) {
			return false
		}
	}
	p.canvas.Text(x, y, s, text)
	return true
}

// A Ring is a circle whose places are shares of a turn, clockwise from the top.
type Ring struct {
	Plotter Plotter
	Centre  Point
	Radius  float64
}

// Ring returns the largest ring that fits c with room outside it for labels
// of labelWidth cells, or for none if that is 0.
func (c Canvas) Ring(labelWidth int) Ring {
	p := c.Plotter()
	across, down := p.W/2-1, p.H/2-2
	if labelWidth > 0 {
		across, down = across-float64(2*labelWidth+3), down-4
	}
	const inset = 0.01 // keeps a mark at the very bottom in the cell of the ring's own dots
	return Ring{p, Point{p.W / 2, p.H / 2}, max(min(across, down)-inset, 0)}
}

// Scaled returns a ring around the same centre with its radius multiplied.
func (r Ring) Scaled(factor float64) Ring {
	r.Radius *= factor
	return r
}

// At returns the point of a place on the ring.
func (r Ring) At(turn float64) Point { return r.Centre.Polar(turn, r.Radius) }

// Outline draws the whole ring.
func (r Ring) Outline(s Style) { r.Arc(0, 1, s) }

// Arc draws the ring clockwise from one place to another.
func (r Ring) Arc(from, to float64, s Style) { r.Plotter.Arc(r.Centre, r.Radius, from, to, s) }

// Hop joins two places by a curve that bows inward, so that short hops show too.
func (r Ring) Hop(from, to float64, s Style) {
	a, b := r.At(from), r.At(to)
	depth := 0.1 + a.Distance(b)/(2*r.Radius+1)*0.7
	r.Plotter.Curve(a, a.Toward(b, 0.5).Toward(r.Centre, depth), b, s)
}

// Mark puts a narrow glyph on the ring.
func (r Ring) Mark(turn float64, s Style, glyph rune) { r.Plotter.Mark(r.At(turn), s, glyph) }

// Label writes text just outside a place, as Plotter.Label does.
func (r Ring) Label(turn float64, s Style, text string) bool {
	at, outward, w := r.Centre.Polar(turn, r.Radius+4), math.Sin(2*math.Pi*turn), Width(text)
	at.X += outward * float64(w+1)
	// On the row of the place's own mark it must keep clear of that, or it would be left out.
	x, y := at.Cell()
	markX, markY := r.At(turn).Cell()
	switch {
	case y == markY && outward > 0:
		at = CellCentre(max(x, markX+2+w/2), y)
	case y == markY:
		at = CellCentre(min(x, markX-1-w+w/2), y)
	}
	return r.Plotter.Label(at, s, text)
}
