// Package ring is the screen of Chord and the routing geometries, and the ring's pane of the Overview.
package ring

import (
	"peerscope/chord"
	"peerscope/chord/geometry"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/tui/trace"
	"peerscope/world"
)

// Screen is the Ring screen.
var Screen = screen.DefineTracing(
	screen.Info{
		Name: "Ring", Protocol: "chord",
		About: "/ follows a key hop by hop. J joins a node and K crashes one; N then steps through what follows. P cuts the ring, and v shows charts and geometries.",
		Words: words,
		Pane:  screen.DefinePane("chord", captureOutline, drawPane),
	},
	filter, capture,
	func() screen.View[query, snapshot] {
		return &view{study: studyKey{rules: geometry.Textbook}, tenths: firstTenths}
	},
)

var words = []screen.Word{
	{Term: "node", Meaning: "A peer's place on the circle, named by its identifier: a number or, on a wide ring, its first hex digits"},
	{Term: "key, k54", Meaning: "The identifier of something stored. The first node at or after it owns it. It is written beside its holder, and further copies in brackets"},
	{Term: "next, before", Meaning: "The successors and the predecessor that a node knows: its neighbours clockwise, and the one behind it"},
	{Term: "finger", Meaning: "A shortcut to the first node at or after a start that lies 1, 2, 4, 8 and so on ahead"},
	{Term: "right, wrong", Meaning: "The verdict of an observer who sees everything. No node knows it. Correct is the share of right successors"},
	{Term: "iterative", Meaning: "The asker puts its question to each node in turn. In a recursive lookup each node passes it on, and the owner replies"},
	{Term: "◉, *", Meaning: "The selected node, and a message on its way. An arrow is the message that has just arrived"},
	{Term: "stabilize", Meaning: "A node's periodic question to its successor, by which it learns of newcomers and deaths"},
	{Term: "cut, side", Meaning: "No message passes between the sides of a partition"},
	{Term: "loopy", Meaning: "The successors go round the circle more than once. Further laps, and separate rings, are drawn inside"},
	{Term: "steps", Meaning: "The messages that matter: all but routine upkeep that changes nothing. On a large ring, only those of the selected node and its two neighbours"},
}

type page int

const (
	ringPage page = iota
	chartsPage
	geometryPage
	routesPage
	pages
)

type view struct {
	page    page
	query   query
	keyName string // what the traced key is the hash of, if anything
	shown   int    // steps of the traced lookup
	study   studyKey
	tenths  int // the share of failed nodes among the geometries
	routes  routesView
}

func (v *view) Query() query {
	if v.page == geometryPage {
		return query{study: v.study}
	}
	return v.query
}

func (v *view) Draw(c draw.Canvas, s *snapshot) {
	if s.query == v.query && v.query.newcomer && s.selected.Joining {
		v.selectNode(s.selected.ID)
	}
	switch {
	case v.page == routesPage:
		v.routes.draw(c)
	case s.study != nil && (v.page != geometryPage || s.study.studyKey == v.study):
		s.study.draw(c, v.tenths)
	case v.page == geometryPage:
		c.Notice("Measuring six geometries", "")
	case s.total == 0:
		c.Notice("No nodes", "Every peer is gone. Press J to add one.")
	case v.page == chartsPage:
		s.drawCharts(c)
	case c.W >= 140 && c.H >= 34:
		columns := c.Cols(draw.Flex(1), 76)
		rows := columns[1].Rows(max(20, min(c.H-20, len(s.selected.Fingers)+7)), draw.Flex(1))
		v.drawRing(columns[0], s)
		tiles := rows[0].Cols(33, draw.Flex(1))
		v.drawDetails(tiles[0], tiles[1], s)
		s.drawCharts(rows[1])
	default:
		columns := c.Cols(draw.Flex(1), min(max(36, c.W*3/8), c.W/2))
		v.drawRing(columns[0], s)
		node := min(len(s.selected.Fingers)+7, c.H/2)
		switch {
		case c.H >= 26: // there is room for both
		case s.query.tracing:
			node = min(node, c.H-11)
		case s.log.Within:
			node = 5
		default:
			node = c.H
		}
		rows := columns[1].Rows(max(node, 0), draw.Flex(1))
		v.drawDetails(rows[0], rows[1], s)
	}
}

// drawDetails draws a node's tables, and a lookup or the story.
func (v *view) drawDetails(node, rest draw.Canvas, s *snapshot) {
	if !s.query.tracing {
		s.drawNode(node, &s.selected, nil)
		if !rest.Empty() {
			s.log.DrawSteps(rest, "Press J to add a node or K to crash one, and then N for each message that follows. Below one cycle a second (-), messages are seen to travel.")
		}
		return
	}
	l, title, routing := s.lookupOf(&s.trace, v.shown), "Key "+s.format(s.trace.Key), s.settings.Routing
	if v.keyName != "" {
		title += " = SHA-1(" + v.keyName + ")"
	}
	if s.recursive && !l.recursive {
		routing = "iterative retry"
	}
	s.drawDecider(node, l)
	s.drawLookup(rest.FocusedPane(title, routing), l)
}

func (v *view) selectNode(id chord.ID) {
	v.query.anchor, v.query.anchored = id, true
	v.query.offset, v.query.newcomer = 0, false
}

func (s *snapshot) drawCharts(c draw.Canvas) {
	s.drawHops(c.Tile(0, 2, 2))
	s.drawKeysPerPeer(c.Tile(1, 2, 2))
	s.drawHealth(c.Tile(1, 1, 2))
}

func (v *view) drawRing(c draw.Canvas, s *snapshot) {
	note, _ := s.shape()
	if s.sides < 2 { // across a cut, a successor that is right is of no use
		note += ", " + draw.Percent(s.health.Correct) + " correct"
	}
	c = c.FocusedPane(draw.Plural(s.total, "node"), note)
	rows := c.Rows(draw.Flex(1), 1)
	p := s.picture(rows[0], true)
	l := s.lookupOf(&s.trace, v.shown)
	switch {
	case s.query.tracing:
		p.drawPath(l)
	case !s.log.Within:
		p.drawFingers(&s.selected)
	}
	p.drawLinks()
	if !s.query.tracing {
		s.log.DrawMoving(trace.Picture{Plot: p.Plotter, Centre: &p.Centre, Place: func(peer world.Peer) (draw.Point, bool) {
			id, known := s.places[peer]
			return p.trackOf(id).At(id.Turn()), known
		}})
	}
	p.drawNodes()
	if s.query.tracing {
		p.markPath(l)
	} else {
		p.markSelected(&s.selected)
	}
	if !s.query.tracing && !s.log.Within {
		p.markFingers(&s.selected)
	}
	p.drawLabels()
	p.drawKeys(s.stores)
	const roomForEach = 10
	pen, legend := rows[1].At(0, 0), s.legend()
	if s.sides < 2 && c.W >= roomForEach*(len(legend)+1) {
		pen = pen.Put(draw.Muted, "successor ")
	}
	pen.Rest().Legend(legend...)
}
