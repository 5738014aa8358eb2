package ring

import (
	"slices"
	"strconv"

	"peerscope/tui/draw"
)

// A shape places the nodes of a small network, and draws a hop between two.
type shape struct {
	at  func(node int) draw.Point
	hop func(from, to int, s draw.Style)
}

func (way route) draw(c draw.Canvas) {
	var s shape
	switch way.Shape {
	case "tree", "xor":
		s = treeShape(c)
	case "hypercube":
		s = cubeShape(c)
	case "butterfly":
		s = way.butterflyShape(c)
	default:
		s = ringShape(c)
	}
	for i := range way.path[1:] {
		s.hop(way.path[i], way.path[i+1], draw.Warn)
	}
	known := way.Links(0)
	for node := range smallNodes {
		label, style := strconv.Itoa(node), draw.Muted
		switch {
		case node == way.failed:
			label, style = "✕"+label, draw.Bad|draw.Bold
		case slices.Contains(way.path, node):
			label, style = "["+label+"]", draw.Warn|draw.Bold
		case slices.Contains(known, node):
			label, style = "("+label+")", draw.Accent
		}
		x, y := s.at(node).Cell()
		width := draw.Width(label)
		c.Text(max(min(x-(width-1)/2, c.W-width), 0), y, style, label)
	}
}

func ringShape(c draw.Canvas) shape {
	ring := c.Ring(0)
	ring.Outline(draw.Faint)
	turn := func(node int) float64 { return float64(node) / smallNodes }
	return shape{
		func(node int) draw.Point { return ring.At(turn(node)) },
		func(from, to int, s draw.Style) { ring.Hop(turn(from), turn(to), s) },
	}
}

// column spreads places from 0 to 15 over the width of c.
func column(c draw.Canvas, place float64) float64 {
	return 3 + place*float64(2*c.W-8)/(smallNodes-1)
}

// treeShape has the nodes as leaves, on two rows so that their labels fit, and the hops as swings below them.
func treeShape(c draw.Canvas) shape {
	p, leaves := c.Plotter(), c.H*3/5-1
	fork := func(depth, branch int) draw.Point {
		span := float64(int(smallNodes) >> depth)
		return draw.Point{X: column(c, (float64(branch)+0.5)*span-0.5), Y: float64(depth*leaves) + 1}
	}
	at := func(node int) draw.Point {
		return draw.Point{X: column(c, float64(node)), Y: float64(4*(leaves+node%2) + 2)}
	}
	for depth := 1; depth <= 4; depth++ {
		for branch := range 1 << depth {
			p.Line(fork(depth-1, branch/2), fork(depth, branch), draw.Faint)
		}
	}
	for branch, digits := range []string{"0…", "1…"} {
		p.Label(fork(1, branch), draw.Plain, digits)
	}
	for branch, digits := range []string{"00…", "01…", "10…", "11…"} {
		p.Label(fork(2, branch), draw.Plain, digits)
	}
	return shape{at, func(from, to int, s draw.Style) {
		a, b := at(from), at(to)
		a.Y, b.Y = a.Y+2, b.Y+2
		room := p.H - max(a.Y, b.Y)
		p.Curve(a, draw.Point{X: (a.X + b.X) / 2, Y: max(a.Y, b.Y) + room*(0.6+2*a.Distance(b)/p.W)*0.85}, b, s)
	}}
}

// cubeShape has two cubes side by side. The links between them, which flip the first digit, are drawn only on a route.
func cubeShape(c draw.Canvas) shape {
	p := c.Plotter()
	at := func(node int) draw.Point {
		digit := func(bit int) float64 { return float64(node >> bit & 1) }
		x := 0.04 + 0.54*digit(3) + 0.25*digit(0) + 0.12*digit(2)
		y := 0.33 + 0.66*digit(1) - 0.33*digit(2)
		return draw.CellCentre(int(x*float64(c.W)), int(y*float64(c.H-1)+0.5))
	}
	for node := range smallNodes {
		for _, bit := range []int{1, 2, 4} {
			if node&bit == 0 {
				p.Line(at(node), at(node|bit), draw.Faint)
			}
		}
	}
	return shape{at, func(from, to int, s draw.Style) {
		bend := at(from).Toward(at(to), 0.5)
		if from^to == 8 {
			bend.Y += p.H / 3 // past the nodes between
		}
		p.Curve(at(from), bend, at(to), s)
	}}
}

// butterflyShape has a row for each level.
func (way route) butterflyShape(c draw.Canvas) shape {
	const levels = 4
	p := c.Plotter()
	at := func(node int) draw.Point {
		return draw.Point{X: column(c, float64(node)), Y: float64(4*(way.Level(node)*(c.H-1)/(levels-1)) + 2)}
	}
	for node := range smallNodes {
		for _, other := range way.Links(node) {
			if way.Level(other) == way.Level(node)+1 {
				p.Dotted(at(node), at(other), draw.Faint)
			}
		}
	}
	return shape{at, func(from, to int, s draw.Style) { p.Line(at(from), at(to), s) }}
}
