// Package tickets is the screen of the ticket ring, and its pane of the Overview.
package tickets

import (
	"fmt"
	"slices"

	"peerscope/tickets"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
)

// Screen is the Tickets screen.
var Screen = screen.DefineTracing(
	screen.Info{
		Name: "Tickets", Protocol: "tickets",
		About: "The rule: one owner for a ticket, whatever fails. K crashes a member, i cuts it off, and N steps through its exclusion.",
		Words: words,
		Pane:  screen.DefinePane("tickets", capturePane, drawPane),
	},
	filter, capture,
	func() screen.View[query, snapshot] { return &view{} },
)

var words = []screen.Word{
	{Term: "ticket", Meaning: "A right to act, of which there are only a few. No two peers may hold the same one at once"},
	{Term: "member", Meaning: "The owner of a ticket. It also manages the free tickets up to the next member, its successor"},
	{Term: "witness", Meaning: "One of 2k+1 peers that keep a member's record, and renew its lease with an ALIVE for each beat"},
	{Term: "lease", Meaning: "A member may use its ticket only while the ALIVEs of most of its witnesses still count. Otherwise it is suspended"},
	{Term: "exclusion", Meaning: "How a member takes over the tickets of a silent successor, once most of that one's witnesses have confirmed"},
	{Term: "fence", Meaning: "A witness's promise to renew a member's lease no more. It confirms when the last one has run out"},
	{Term: "stranded", Meaning: "Out of use until the cluster is refounded, in a new epoch, as nobody can prove the old owner gone"},
	{Term: "L, R", Meaning: "The members before it: as its predecessor told it, and as it tells its successor"},
	{Term: "steps", Meaning: "The messages that matter, of the selected ticket's member and its predecessor. In the picture, peers with no ticket stand inside the ring"},
}

type view struct {
	cursor  draw.Cursor
	cluster int
	page    page
}

type page int

const (
	ticketsPage page = iota
	chartsPage
	ringPage
	pages
)

func (v *view) Query() query { return query{v.cluster, v.cursor.Index} }

// Choices implements screen.Chooser.
func (v *view) Choices(*snapshot) []screen.Choice {
	return []screen.Choice{
		screen.Page(&v.page, "tickets", "charts", "ring"),
		screen.WholeNumber("cluster", "The number of the cluster on show.", &v.cluster),
		screen.WholeNumber("ticket", "The selected ticket.", &v.cursor.Index),
	}
}

func (s *summary) title() string {
	title := "Tickets"
	if s.clusters > 1 {
		title += fmt.Sprintf(" of cluster %d", s.number)
	}
	if s.epoch > 0 {
		title += fmt.Sprintf(", epoch %d", s.epoch)
	}
	return title
}

func (s *summary) note() string {
	return fmt.Sprintf("%d of %d owned", s.counts[tickets.Owned], len(s.tickets))
}

func drawPane(c draw.Canvas, s *snapshot) {
	if height := min(len(s.tickets), 32) + 4; c.H >= height+10 && c.W >= 60 {
		s.drawPlots(c.Below(height), 2, min(2, (c.H-height)/10))
		c = c.Sub(0, 0, c.W, height)
	}
	c = c.Pane(s.title(), s.note())
	lines := 1
	if c.H > 5 && c.H != len(s.tickets)+1 {
		lines = 2
	}
	parts := c.Rows(draw.Flex(1), lines)
	if parts[0].H >= len(s.tickets) {
		table := s.table(parts[0], nil)
		for i := range table.Columns {
			table.Columns[i].Title = ""
		}
		parts[0].Table(table)
	} else {
		s.drawGrid(parts[0])
	}
	s.status.draw(parts[1])
}

func (v *view) Draw(c draw.Canvas, s *snapshot) {
	v.cursor.Move(0, len(s.tickets))
	switch {
	case v.page == chartsPage:
		s.drawPlots(c, 2, 2)
	case c.W >= 110 && c.H >= 26 && v.page == ticketsPage:
		v.drawAll(c, s)
	default:
		v.drawFew(c, s)
	}
}

func (v *view) drawAll(c draw.Canvas, s *snapshot) {
	lower := min(max(2*s.config.K+7, 11), 13, c.H*2/5)
	rows := c.Rows(draw.Flex(1), 1, lower, 0)
	if c.H >= 40 {
		rows = c.Rows(max(20, c.H/2-1), 1, lower, draw.Flex(1))
	}
	top, middle := rows[0].Cols(draw.Flex(1), min(c.W*2/5, 56)), rows[2].Cols(draw.Flex(4), draw.Flex(4), draw.Flex(5))
	v.drawTable(top[0], s)
	s.drawRing(top[1])
	s.status.draw(rows[1].Inset(1, 0))
	s.drawMember(middle[0])
	s.drawExclusion(middle[1])
	s.log.DrawSteps(middle[2], noSteps)
	if rows[3].H >= 7 {
		s.drawPlots(rows[3], 3, 1)
	}
}

// drawFew gives the ring and the steps their room while messages are followed.
func (v *view) drawFew(c draw.Canvas, s *snapshot) {
	rows := c.Rows(draw.Flex(1), 1)
	columns := rows[0].Cols(draw.Flex(4), draw.Flex(3))
	side := columns[1].Rows(draw.Flex(1), draw.Flex(1))
	if v.page == ringPage || s.log.Within {
		s.drawRing(columns[0])
	} else {
		v.drawTable(columns[0], s)
	}
	if s.log.Within {
		side = columns[1].Rows(draw.Flex(3), draw.Flex(2))
		s.log.DrawSteps(side[0], noSteps)
	} else {
		s.drawMember(side[0])
	}
	s.drawExclusion(side[1])
	s.status.draw(rows[1].Inset(1, 0))
}

const noSteps = "Press K to crash the selected member, and then N for each message that follows."

func (v *view) drawTable(c draw.Canvas, s *snapshot) {
	inside := c.FocusedPane(s.title(), s.note())
	if inside.H > len(s.tickets)+1 && inside.W >= 72 {
		drawLegend(inside.Row(inside.H - 1))
	}
	inside.Table(s.table(inside, &v.cursor))
}

func (v *view) Keys(s *snapshot) []screen.Key {
	// Until the snapshot has caught up with the cursor, it shows another member.
	absent := !s.member.alive || s.query != v.Query()
	return slices.Concat(screen.CursorKeys(&v.cursor, len(s.tickets), "ticket"), []screen.Key{
		{Names: "K", Changes: true, Label: "kill", Help: "Crash the member that owns or manages the ticket",
			Off: absent, Do: screen.Send(world.Event{Do: "kill"}.On(s.member.peer))},
		{Names: "i", Changes: true, Label: "isolate", Help: "Cut that member off from everyone",
			Off: absent, Do: screen.Send(world.Event{Do: "isolate"}.On(s.member.peer))},
		{Names: "H", Changes: true, Label: "heal", Help: "End every isolation and partition", Off: !s.partitioned,
			Do: screen.Send(world.Event{Do: "heal"})},
		{Names: "R", Changes: true, Help: "Stop every peer of the cluster, then found it in a new epoch",
			Do: screen.Send(world.Event{Do: tickets.Refound, Value: s.number})},
		{Names: "v", Label: [...]string{"charts", "ring", "tickets"}[v.page], Help: "Switch between the tickets, the charts and the ring",
			Do: func(screen.UI, int) { v.page = (v.page + 1) % pages }},
		{Names: "A", Changes: true, Help: "Run gossip, causal delivery or no application", Do: func(ui screen.UI, _ int) {
			all := []string{tickets.NoApplication, tickets.Gossip, tickets.Causal}
			ui.Send(screen.Set("tickets.application", all[(slices.Index(all, s.settings.Application)+1)%len(all)]))
		}},
		{Names: "[ ]", Changes: true, Help: "Halve or double the demand for tickets", Do: func(ui screen.UI, which int) {
			ui.Send(screen.Set("tickets.demand", [...]float64{s.settings.Demand / 2, min(100, max(0.125, 2*s.settings.Demand))}[which]))
		}},
		{Names: "left right", Label: "cluster", Help: "Show the previous or next cluster", Off: s.clusters < 2,
			Do: func(_ screen.UI, which int) { v.cluster = screen.Rotate(s.number, which, s.clusters) }},
	})
}
