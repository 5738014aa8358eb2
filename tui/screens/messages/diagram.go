package messages

import (
	"cmp"
	"slices"

	"peerscope/tui/draw"
	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
)

// A diagram has a lane for each peer, and a row for each row of the log. Time runs
// down by messages, not evenly, so it reads the same with any delay or none.
type diagram struct {
	*snapshot
	lanes []lane
	// others is true if a last lane stands for all peers that have none.
	others  bool
	spacing int
	// level is true where so few rows show that slanting arrows would be a tangle.
	level bool
}

const othersName = "rest"

// newDiagram gives lanes to the chosen peers, to the ends of the selected message, and then to whoever is in sight.
func newDiagram(s *snapshot, width int, visible []*node.Record, selected *node.Record) diagram {
	inSight := map[world.Peer]bool{}
	for _, r := range visible {
		inSight[r.From], inSight[r.To] = true, true
	}
	d := diagram{snapshot: s}
	for i, l := range s.lanes {
		if i < s.chosen || inSight[l.peer] {
			d.lanes = append(d.lanes, l)
		}
	}
	if !fit(d.lanes, width) {
		rank := func(l lane) int {
			if selected != nil && (l.peer == selected.From || l.peer == selected.To) {
				return 0
			}
			return 1
		}
		slices.SortStableFunc(d.lanes, func(a, b lane) int { return rank(a) - rank(b) })
		for len(d.lanes) > 0 && !fit(append(slices.Clip(d.lanes), lane{name: othersName}), width) {
			d.lanes = d.lanes[:len(d.lanes)-1]
		}
		d.others = true
	}
	slices.SortFunc(d.lanes, func(a, b lane) int { return compareNames(a.name, b.name) })
	if s.chosen == 1 { // in the middle, its arrows cross the fewest others
		if at := d.laneOf(s.lanes[0].peer); at < len(d.lanes) {
			d.lanes = slices.Delete(d.lanes, at, at+1)
			d.lanes = slices.Insert(d.lanes, (len(d.lanes)+1)/2, s.lanes[0])
		}
	}
	count := len(d.lanes)
	if d.others {
		count++
	}
	d.spacing = width / max(count, 1)
	return d
}

// fit reports whether evenly spaced lanes have room for their names.
func fit(lanes []lane, width int) bool {
	longest := 2
	for _, l := range lanes {
		longest = max(longest, draw.Width(l.name))
	}
	return len(lanes)*(longest+1) <= width
}

// compareNames puts shorter names first, and so numbers in order.
func compareNames(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

func (d *diagram) laneOf(p world.Peer) int {
	if i := slices.IndexFunc(d.lanes, func(l lane) bool { return l.peer == p }); i >= 0 {
		return i
	}
	return len(d.lanes)
}

func (d *diagram) column(lane int) int { return lane*d.spacing + d.spacing/2 }

// draw paints the names on the first row of c, and below them the rows from top on.
func (d *diagram) draw(c draw.Canvas, top, selected int) {
	body := c.Below(1)
	for i, l := range d.lanes {
		style, stroke := draw.Bold, '│'
		if !l.alive {
			style, stroke = draw.Bad, '╎'
		}
		if l.peer == d.inspected.peer {
			style |= draw.Reverse
		}
		d.drawLane(c, i, style, l.name, stroke, top)
	}
	if d.others {
		d.drawLane(c, len(d.lanes), draw.Muted, othersName, '║', top)
	}
	spanned := 0.0
	for i := top; i < min(len(d.rows), top+body.H); i++ {
		spanned += float64(i) - d.rowAt(d.rows[i].Sent, i)
	}
	d.level = body.H < 14 && (spanned > 2.5*float64(body.H) || d.spacing < 6)
	// A message that arrives below the last row may have been sent in sight.
	const mostBelow = 40
	end := min(len(d.rows), top+body.H+mostBelow)
	for i := top; i < end; i++ {
		if i != selected {
			d.drawArrow(body, i, top, trace.Style(d.rows[i]).Dim())
		}
	}
	if selected < len(d.rows) {
		d.drawArrow(body, selected, top, trace.Style(d.rows[selected])|draw.Bold)
	}
}

func (d *diagram) drawLane(c draw.Canvas, lane int, style draw.Style, name string, stroke rune, top int) {
	x := d.column(lane)
	c.Text(max(x-draw.Width(name)/2, 0), 0, style, name)
	for y := range c.H - 1 {
		if top+y == d.flying && stroke == '│' {
			stroke = '┊' // what lies ahead
		}
		c.Set(x, y+1, draw.Border, stroke)
	}
}

// rowAt returns the place of a time among the rows before one, in rows.
func (d *diagram) rowAt(t node.Time, before int) float64 {
	after, _ := slices.BinarySearchFunc(d.rows[:before], t+1, func(r *node.Record, t node.Time) int { return cmp.Compare(r.Arrived, t) })
	if after == 0 {
		return -1
	}
	from, to := d.rows[after-1].Arrived, d.rows[after].Arrived
	return float64(after-1) + min(float64(t-from)/float64(max(to-from, 1)), 1)
}

func (d *diagram) drawArrow(c draw.Canvas, i, top int, style draw.Style) {
	r, y, plot := d.rows[i], i-top, c.Plotter()
	from, to, bright := d.column(d.laneOf(r.From)), d.column(d.laneOf(r.To)), trace.Style(r)|draw.Bold
	if from == to {
		c.Set(to, y, bright, '◆')
		return
	}
	way, head, hollowHead, end := 1, '►', '▻', to-1
	if to < from {
		way, head, hollowHead, end = -1, '◄', '◅', to+1
	}
	switch r.Fate {
	case node.Lost, node.Severed:
		head, end = '✕', from+way*max((to-from)*way*2/3, 1)
	case node.Dead:
		head, end = '✕', to
	}
	start, tip := draw.CellCentre(from, 0), draw.CellCentre(end, y)
	start.Y += 4 * (d.rowAt(r.Sent, i) - float64(top))
	come := 1.0
	if r.Fate == node.InFlight {
		come, head = d.log.Progress(r), hollowHead
	}
	switch {
	case d.level || r.Sent == r.Arrived:
		reached, stroke := from+int(come*float64(end-from)), '─'
		for x := from + way; x != end && from != end; x += way {
			c.Set(x, y, style, stroke)
			if x == reached {
				c.Set(x, y, bright, '•')
				stroke = '┄'
			}
		}
		c.Set(from, y, style, '○')
	case r.Fate == node.InFlight:
		at := start.Toward(tip, come)
		plot.Dotted(at, tip, style)
		plot.Line(start, at, style)
		plot.Mark(at, bright, '•')
	default:
		plot.Line(start, tip, style)
	}
	c.Set(end, y, bright, head)
	if len(r.Changes) > 0 {
		c.Set(to, y, draw.Good|draw.Bold, '●')
	}
}
