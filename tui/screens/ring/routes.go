package ring

import (
	"fmt"
	"strconv"
	"strings"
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
	way := route{Network: smallNetworks()[shape], to: r.destination(), failed: -1}
	way.path = way.Route(0, way.to)
	if r.blocked && len(way.path) > 2 {
		way.failed = way.path[1]
		way.path = way.Route(0, way.to, way.failed)
	}
	return way
}

func (way route) outcome() (string, draw.Style) {
	if way.path[len(way.path)-1] != way.to {
		return "stuck", draw.Bad
	}
	return draw.Plural(len(way.path)-1, "hop"), draw.Good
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
	pane, way := c.Pane, r.routeThrough(shape)
	if shape == r.shape {
		pane = c.FocusedPane
	}
	outcome, _ := way.outcome()
	way.draw(pane(fmt.Sprintf("%s, as in %s", way.Shape, geometry.Shapes[shape].Example), outcome))
}

func (way route) distanceLeft(node int) string {
	return strconv.Itoa((way.to - node + smallNodes) % smallNodes)
}

// wrongDigits marks the binary digits in which a node differs from the destination.
func (way route) wrongDigits(node int) string {
	return strings.NewReplacer("1", "x", "0", "·").Replace(fmt.Sprintf("%04b", node^way.to))
}

// drawHops lists the route's nodes, with how far each is from the destination.
func (way route) drawHops(c draw.Canvas) {
	title, left := "wrong", way.wrongDigits
	if way.Shape == "ring" || way.Shape == "butterfly" {
		title, left = "to go", way.distanceLeft
	}
	c = c.Table(draw.Table{
		Columns: []draw.Column{{Title: "node", Right: true}, {Title: "digits"}, {Title: title, Right: true}},
		Rows:    len(way.path),
		Row: func(i int) []draw.Cell {
			node := way.path[i]
			return []draw.Cell{{Text: strconv.Itoa(node), Style: draw.Warn | draw.Bold}, {Text: fmt.Sprintf("%04b", node)}, {Text: left(node), Style: draw.Muted}}
		},
	})
	outcome, style := way.outcome()
	if way.failed >= 0 {
		outcome += fmt.Sprintf(", without node %d", way.failed)
	}
	c = c.Wrap(style|draw.Bold, outcome)
	if c.H > 5 {
		c = c.Below(1)
	}
	c.Wrap(draw.Muted, rules[way.Shape])
}

func (r *routesView) keys() []screen.Key {
	turn := func(value *int, n int) func(screen.UI, int) {
		return func(_ screen.UI, which int) { *value = screen.Rotate(*value, which, n) }
	}
	return []screen.Key{
		{Names: "left right", Label: "geometry", Help: "Among the routes, show the previous or next geometry",
			Do: turn(&r.shape, len(geometry.Shapes))},
		{Names: "up down", Label: "goal", Help: "Route to the previous or next node", Do: turn(&r.further, smallNodes-1)},
		{Names: "enter", Label: "fail", Help: "Fail the node of the first hop, or bring it back",
			Do: func(screen.UI, int) { r.blocked = !r.blocked }},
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
