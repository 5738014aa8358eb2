package clusters

import (
	"cmp"
	"fmt"
	"slices"

	"peerscope/tui/draw"
	"peerscope/world"
)

func (s *snapshot) clusterCount() string {
	if !s.overlay {
		return ""
	}
	total := 0
	for _, t := range s.types {
		total += t.Clusters
	}
	return draw.Count(total) + " for " + draw.Plural(len(s.types), "type")
}

// drawTypes lists the types.
func drawTypes(c draw.Canvas, s *snapshot, cursor *draw.Cursor) {
	count := func(n int, known bool) string {
		if !known {
			return draw.Dash
		}
		return draw.Number(float64(n))
	}
	c.Table(draw.Table{
		Columns: []draw.Column{
			{Title: "type"}, {Title: "peers", Right: true}, {Title: "clusters", Right: true},
			{Title: "hyphae", Right: true}, {Title: "queue", Grow: true},
		},
		Gap: 1 + min(c.W/44, 1), Rows: len(s.types), Cursor: cursor,
		Row: func(serviceType int) []draw.Cell {
			t, whole := s.types[serviceType], draw.Good
			if t.Clusters != 1 {
				whole = draw.Warn
			}
			return []draw.Cell{
				typeCell(serviceType), {Text: count(t.Peers, true)},
				{Text: count(t.Clusters, s.overlay), Style: whole}, {Text: count(t.Superpeers, s.tiered)},
				s.queueCell(serviceType),
			}
		},
	})
}

func typeCell(serviceType int) draw.Cell {
	return draw.Cell{Text: world.TypeName(serviceType), Style: draw.Hue(serviceType) | draw.Bold}
}

// queueCell shows a type's queues, longest first, on the same scale as all other types'.
func (s *snapshot) queueCell(serviceType int) draw.Cell {
	return draw.Cell{Paint: func(c draw.Canvas) {
		c.Levels(draw.Hue(serviceType).Dim(), draw.Resample(s.types[serviceType].waits, c.W), s.longestWait)
	}}
}

// members returns the pictured peers, hyphae first.
func (s *snapshot) members() []node {
	members := slices.Clone(s.nodes)
	slices.SortFunc(members, func(a, b node) int {
		return cmp.Or(cmp.Compare(b.role, a.role), cmp.Compare(a.peer.Slot(), b.peer.Slot()))
	})
	return members
}

func drawMembers(c draw.Canvas, s *snapshot, members []node, cursor *draw.Cursor) {
	c.Table(draw.Table{
		Columns: []draw.Column{{Title: "peer"}, {Title: "state", Width: 11}, {Title: "cap.", Right: true}, {Title: "queue", Right: true}, {Width: 4, Grow: true}},
		Gap:     1 + min(c.W/44, 1), Rows: len(members), Cursor: cursor,
		Row: func(i int) []draw.Cell {
			n := members[i]
			return []draw.Cell{
				{Text: n.peer.String(), Style: draw.Bold}, {Text: string(glyph(n.role)) + " " + s.state(n.role), Style: draw.Hue(n.serviceType)},
				{Text: draw.Number(n.capacity)}, {Text: draw.Number(float64(n.queued))},
				{Paint: func(c draw.Canvas) { c.Meter(draw.Hue(n.serviceType), float64(n.queued)/n.capacity/s.longestWait) }},
			}
		},
	})
}

func drawInspector(c draw.Canvas, s *snapshot) {
	in := s.inspected
	if in == nil {
		c.Pane("Peer", "").Notice("Gone", "It has left or crashed. The arrows select another.")
		return
	}
	c = c.FocusedPane(in.peer.String(), "type "+world.TypeName(in.serviceType))
	c.At(0, 0).Put(draw.Hue(in.serviceType)|draw.Bold, string(glyph(in.role))+" "+s.state(in.role)).
		Put(draw.Muted, "  capacity ").Put(draw.Bold, draw.Number(in.capacity))
	pen := c.At(0, 1).Put(draw.Muted, "queue ").Put(draw.Bold, draw.Count(in.queued))
	if in.queued > 0 {
		pen.Put(draw.Muted, ", oldest ").Put(draw.Bold, draw.Plural(in.oldestWait, "cycle"))
	}
	gap := min(c.H/16, 1)
	parts := c.Below(2+gap).Rows(draw.Flex(1), min(len(in.rules), max(c.H-6, 1))+min(len(in.rules), 1))
	drawLinks(parts[0].Heading(draw.Plural(in.degree, "link")), in)
	parts[1].Heading("Last rules, by cycle").Table(draw.Table{
		Columns: []draw.Column{{Right: true}, {}, {Grow: true, Width: 12}}, Rows: min(len(in.rules), parts[1].H-1),
		Row: func(i int) []draw.Cell {
			f := in.rules[i]
			return []draw.Cell{{Text: draw.Count(f.Cycle), Style: draw.Faint}, {Text: f.Rule.String(), Style: draw.Info}, {Text: f.Rule.About(), Style: draw.Muted}}
		},
	})
}

// drawLinks lists neighbours as the peer knows them, with a cross on those that are in truth gone.
func drawLinks(c draw.Canvas, in *inspection) {
	pen := c.At(0, 0)
	for _, l := range in.links {
		mark, style := glyph(l.Role()), draw.Hue(int(l.Type))
		if !l.open {
			mark, style = '✕', draw.Bad
		}
		text := fmt.Sprintf("%c%v", mark, l.Peer)
		if int(l.Type) != in.serviceType {
			text += ":" + world.TypeName(int(l.Type))
		}
		if pen.X > 0 && pen.X+draw.Width(text) > c.W && pen.Y < c.H-1 {
			pen = c.At(0, pen.Y+1)
		}
		pen = pen.Put(style, text+" ")
	}
}
