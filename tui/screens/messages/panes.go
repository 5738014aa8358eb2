package messages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
)

// scope says in a few words which messages are shown.
func (s *snapshot) scope() string {
	f := &s.log.Filter
	var names []string
	for i, l := range s.lanes {
		if i < s.chosen || f.Among && l.peer != world.None {
			names = append(names, l.name)
		}
	}
	slices.SortFunc(names, compareNames)
	names = slices.Compact(names)
	text := strings.TrimSpace(f.Protocol + " messages")
	text = strings.ToUpper(text[:1]) + text[1:]
	switch {
	case f.Peers.Len() == 0:
	case len(names) == 0:
		text += " of peers that are gone"
	case f.Among:
		text += " among " + strings.Join(names, " ")
	default:
		text += " of " + names[0]
	}
	if f.Kinds != "" {
		text += ": " + f.Kinds
	}
	if f.Story {
		text += ", without routine"
	}
	return text
}

func (v *view) drawLog(c draw.Canvas, s *snapshot) {
	c = c.FocusedPane(s.scope(), fmt.Sprintf("%d in flight", len(s.rows)-s.flying))
	remark := s.log.Missing
	if len(s.unknown) > 0 {
		remark = "No peer is called " + strings.Join(s.unknown, " or ") + "."
	}
	if len(s.rows) == 0 {
		c.Notice("No messages", cmp.Or(remark, "None in the last few cycles. N steps to the next, and / changes the filter."))
		return
	}
	if remark != "" {
		c.Text(0, c.H-1, draw.Warn, remark)
		c = c.Sub(0, 0, c.W, c.H-1)
	}
	page := max(c.H-1, 1)
	if !v.pinned {
		v.cursor.ScrollTo(s.flying + page/4 - page)
	}
	const leastLog, gutter = 36, 2
	width := max(min(c.W-gutter-leastLog, c.W*9/20), 0)
	columns := []draw.Column{
		{Width: width}, {Title: "ms", Right: true, Width: 5}, {Title: "kind", Width: 15, Grow: c.W < 100},
		{Title: "from", Right: true}, {Title: "to", Right: true},
	}
	if c.W >= 100 {
		columns = append(columns, draw.Column{Title: "what it says, or changed", Grow: true, Width: 10})
	}
	c.Table(draw.Table{Columns: columns, Gap: 1 + min(c.W/140, 1), Rows: len(s.rows), Cursor: &v.cursor, Row: s.row})
	top := v.cursor.Top()
	d := newDiagram(s, width, s.rows[top:min(top+page, len(s.rows))], v.selected(s))
	d.draw(c.Sub(gutter, 0, width, c.H), top, v.cursor.Index)
	v.lanes = d.lanes
}

func (s *snapshot) row(i int) []draw.Cell {
	r, log := s.rows[i], s.log
	kind, text, ink := r.Kind, draw.Cell{Text: cmp.Or(r.Sentence, r.Detail), Style: draw.Muted}, draw.Plain
	if log.Filter.Protocol == "" {
		text.Text = r.Protocol + ": " + text.Text
	}
	switch {
	case trace.Died(r):
		kind += " ✕ " + string(r.Fate)
	case r.Fate == node.InFlight:
		ink, text.Style = draw.Faint, draw.Faint
	case len(r.Changes) > 0:
		text = draw.Cell{Text: trace.Changes(r), Style: draw.Good}
	}
	style := trace.Style(r)
	if r.Fate == node.InFlight {
		style = style.Dim()
	}
	return []draw.Cell{
		{}, {Text: draw.Fixed(log.Millis(r.Arrived), 0), Style: cmp.Or(ink, draw.Muted)}, {Text: kind, Style: style},
		{Text: log.Name(r.From), Style: ink}, {Text: log.Name(r.To), Style: ink}, text,
	}
}

func (s *snapshot) drawMessage(c draw.Canvas, r *node.Record) {
	if r == nil {
		c.Pane("Message", "")
		return
	}
	note := fmt.Sprintf("%s, %s ms", r.Fate, draw.Number(s.log.Millis(r.Arrived-r.Sent)))
	if r.Kind == node.Timer {
		note = "set " + draw.Number(s.log.Millis(r.Arrived-r.Sent)) + " ms before"
	}
	c = s.log.DrawSentence(c.Pane(r.Kind, note), r)
	if c.H > 1 && r.Kind != node.Timer {
		c.Text(0, c.H-1, draw.Muted, fmt.Sprintf("%s, %d bytes, sent at %.0f ms", r.Protocol, r.Bytes, s.log.Millis(r.Sent)))
	}
}

// A line of a peer's state is a field or, with no name, the heading of a protocol.
type line struct {
	node.Field
	was     string
	changed bool
}

// lines puts first what the last message changed, if not all fits.
func (in *inspection) lines(room int) []line {
	var lines []line
	for _, state := range in.states {
		if len(in.states) > 1 {
			lines = append(lines, line{Field: node.Field{Value: state.Protocol}})
		}
		for _, f := range state.Fields {
			l := line{Field: f}
			if in.last != nil && (state.Protocol == in.last.Protocol || state.Protocol == "peer") {
				// A message outside the filter may have changed it again since.
				if i := slices.IndexFunc(in.last.Changes, func(c node.Change) bool { return c.Name == f.Name && c.After == f.Value }); i >= 0 {
					l.was, l.changed = cmp.Or(in.last.Changes[i].Before, "none"), true
				}
			}
			lines = append(lines, l)
		}
	}
	if len(lines) > room && slices.ContainsFunc(lines[room:], func(l line) bool { return l.changed }) {
		changed := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return !l.changed })
		lines = slices.Concat(changed, slices.DeleteFunc(lines, func(l line) bool { return l.changed }))
	}
	return lines
}

func (s *snapshot) drawPeer(c draw.Canvas) {
	in, title, note := &s.inspected, "State of "+s.inspected.name, ""
	switch {
	case in.peer == world.None:
		title = "State"
	case s.log.Ahead:
		note = "at the cycle's end"
	case slices.ContainsFunc(in.lines(0), func(l line) bool { return l.changed }):
		note = "● by " + in.last.Kind
	}
	c = c.Pane(title, note)
	switch {
	case in.peer == world.None || c.Empty():
		return
	case !in.alive:
		c.Notice("Gone", "")
		return
	case len(in.states) == 0:
		c.Notice("No nodes", "Its protocol plays all peers itself.")
		return
	}
	const leastColumn = 40
	across := max(c.W/leastColumn, 1)
	lines := in.lines(across * c.H)
	across = min(across, (len(lines)+c.H-1)/c.H)
	if more := len(lines) - across*c.H; more > 0 {
		lines = append(lines[:across*c.H-1], line{Field: node.Field{Value: fmt.Sprintf("and %d more; z zooms", more+1)}})
	}
	for i, part := range slices.Collect(slices.Chunk(lines, c.H)) {
		tile := c.Tile(i, across, 1)
		drawLines(tile.Sub(0, 0, tile.W-2*min(across-1-i, 1), tile.H), part)
	}
}

func drawLines(c draw.Canvas, lines []line) {
	width := 0
	for _, l := range lines {
		width = min(max(width, draw.Width(l.Name)), c.W/2)
	}
	for y, l := range lines {
		if l.Name == "" {
			c.Text(0, y, draw.Accent, l.Value)
			continue
		}
		c.Sub(0, y, width, 1).Text(0, 0, draw.Muted, l.Name)
		pen := c.Sub(width+1, y, c.W-width-1, 1).At(0, 0)
		if l.changed {
			pen.Put(draw.Good|draw.Bold, "● "+cmp.Or(l.Value, "none")).Put(draw.Muted, "  was "+l.was)
		} else {
			pen.Put(draw.Plain, cmp.Or(l.Value, "none"))
		}
	}
}
