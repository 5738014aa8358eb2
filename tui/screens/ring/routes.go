package ring

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"peerscope/chord/geometry"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// The routes page draws each geometry on a network small enough to take in.
const (
	smallNodes       = 16
	firstDestination = 13
)

var smallNetworks = sync.OnceValue(func() (all []*geometry.Network) {
	for _, shape := range geometry.Shapes {
		n, _ := geometry.Build(geometry.Options{Shape: shape.Name, Nodes: smallNodes, Even: true, Rules: geometry.Textbook, Seed: 1}) // all are valid
		all = append(all, n)
	}
	return all
})

// rules says in plain words how each geometry links and routes.
var rules = map[string]string{
	"tree":      "A node knows one node in each other branch. Every hop must fix the first wrong digit.",
	"hypercube": "A node knows those that differ from it in one digit. A hop may fix any wrong digit.",
	"ring":      "A node knows those 1, 2, 4 and 8 ahead. A hop may go any way clockwise, short of passing the goal.",
	"butterfly": "A node has a level and few links. A route climbs, comes down by halving steps, then walks.",
	"xor":       "The tree's links, but a hop may fix a later digit if the first is out of reach.",
	"hybrid":    "The tree's links and rule, but when stuck, a hop may move closer on the ring.",
}

// routesView is the state of the routes page.
type routesView struct {
	shape   int
	further int  // the destination lies this far beyond the first
	blocked bool // the node of the first hop has failed
}

// A route is a message's way from node 0 through one of the small networks.
type route struct {
	*geometry.Network
	to, failed int // failed is -1 if none has
	path       []int
}

func (r routesView) destination() int { return (firstDestination-1+r.further)%(smallNodes-1) + 1 }

func (r routesView) routeThrough(shape int) route {
	j := route{Network: smallNetworks()[shape], to: r.destination(), failed: -1}
	j.path = j.Route(0, j.to)
	if r.blocked && len(j.path) > 2 {
		j.failed = j.path[1]
		j.path = j.Route(0, j.to, j.failed)
	}
	return j
}

func (j route) outcome() (string, draw.Style) {
	if j.path[len(j.path)-1] != j.to {
		return "stuck", draw.Bad
	}
	return draw.Plural(len(j.path)-1, "hop"), draw.Good
}

func (r routesView) draw(c draw.Canvas) {
	parts := c.Rows(draw.Flex(1), 1)
	parts[1].Inset(1, 0).Legend(
		draw.Symbol{Glyph: "⠒⠒", Style: draw.Warn, Meaning: "route"}, draw.Symbol{Glyph: "[3]", Style: draw.Warn | draw.Bold, Meaning: "on the route"},
		draw.Symbol{Glyph: "(3)", Style: draw.Accent, Meaning: "known to node 0"}, draw.Symbol{Glyph: "✕", Style: draw.Bad, Meaning: "failed"},
	)
	columns := parts[0].Cols(draw.Flex(1), min(28, c.W/2))
	if c.W >= 150 && c.H >= 30 {
		for shape := range geometry.Shapes {
			r.drawPicture(columns[0].Tile(shape, 2, 3), shape)
		}
	} else {
		r.drawPicture(columns[0], r.shape)
	}
	r.routeThrough(r.shape).drawHops(columns[1].Pane(fmt.Sprint("From 0 to ", r.destination()), ""))
}

func (r routesView) drawPicture(c draw.Canvas, shape int) {
	pane, j := c.Pane, r.routeThrough(shape)
	if shape == r.shape {
		pane = c.FocusedPane
	}
	outcome, _ := j.outcome()
	j.draw(pane(fmt.Sprintf("%s, as in %s", j.Shape, geometry.Shapes[shape].Example), outcome))
}

// drawHops writes the nodes in binary, with the digits that are still wrong as a row of marks.
func (j route) drawHops(c draw.Canvas) {
	byDigits := !slices.Contains([]string{"ring", "butterfly"}, j.Shape)
	c = c.Table(draw.Table{
		Columns: []draw.Column{{Title: "node", Right: true}, {Title: "digits"}, {Title: map[bool]string{true: "wrong", false: "to go"}[byDigits], Right: true}},
		Rows:    len(j.path),
		Row: func(i int) []draw.Cell {
			node := j.path[i]
			left := strconv.Itoa((j.to - node + smallNodes) % smallNodes)
			if byDigits {
				left = ""
				for bit := smallNodes / 2; bit > 0; bit /= 2 {
					left += map[bool]string{true: "x", false: "·"}[(node^j.to)&bit != 0]
				}
			}
			return []draw.Cell{{Text: strconv.Itoa(node), Style: draw.Warn | draw.Bold}, {Text: fmt.Sprintf("%04b", node)}, {Text: left, Style: draw.Muted}}
		},
	})
	outcome, style := j.outcome()
	if j.failed >= 0 {
		outcome += fmt.Sprintf(", without node %d", j.failed)
	}
	if c = c.Wrap(style|draw.Bold, outcome); c.H > 5 {
		c = c.Below(1)
	}
	c.Wrap(draw.Muted, rules[j.Shape])
}

func (r *routesView) keys() []screen.Key {
	turn := func(value *int, n int) func(screen.UI, int) {
		return func(_ screen.UI, which int) { *value = (*value + n + screen.Sign(which)) % n }
	}
	return []screen.Key{
		{Names: "left right", Label: "geometry", Help: "Among the routes, show the previous or next geometry", Do: turn(&r.shape, len(geometry.Shapes))},
		{Names: "up down", Label: "goal", Help: "Route to the previous or next node", Do: turn(&r.further, smallNodes-1)},
		{Names: "enter", Label: "fail", Help: "Fail the node of the first hop, or bring it back", Do: func(screen.UI, int) { r.blocked = !r.blocked }},
	}
}

func (r *routesView) choices() []screen.Choice {
	var shapes, goals []string
	for _, shape := range geometry.Shapes {
		shapes = append(shapes, shape.Name)
	}
	for further := range smallNodes - 1 {
		goals = append(goals, strconv.Itoa(routesView{further: further}.destination()))
	}
	return []screen.Choice{
		screen.OneOf("geometry", "Among the routes, the name of the geometry.", &r.shape, shapes...),
		screen.OneOf("goal", "The node that the route leads to, from 1 to 15.", &r.further, goals...),
		screen.Either("first_hop", "One of alive, failed.", &r.blocked, "alive", "failed"),
	}
}
