// Package servers is the screen of the virtual servers, and its pane of the Overview.
package servers

import (
	"slices"
	"strconv"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/vservers"
)

// Screen is the Servers screen.
var Screen = screen.Define(
	screen.Info{
		Name: "Servers", Protocol: "vservers",
		About: "Overloaded peers hand over virtual servers, unless either side will probably have changed first. Try ], ) and v.",
		Words: []screen.Word{
			{Term: "server", Meaning: "A virtual server: one range of the ring, with the objects in it. A peer hosts several, and can hand one over"},
			{Term: "utilization", Meaning: "A peer's load over its capacity. Above upper it is overloaded, and below lower it is underloaded"},
			{Term: "over, under", Meaning: "By how many average objects the sender is overloaded, and the receiver underloaded"},
			{Term: "edge", Meaning: "The time until either of the two no longer is, and the transfer has lost its point"},
			{Term: "beta", Meaning: "How sure a sender must be that the edge outlasts the transfer. Otherwise it holds the server back"},
			{Term: "safe for", Meaning: "How long the edge lasts with the chance beta"},
			{Term: "stale", Meaning: "A transfer whose edge has passed. Its bandwidth counts as lost"},
			{Term: "p99.9", Meaning: "The utilization that only one peer in a thousand exceeds"},
			{Term: "LMR", Meaning: "Load movement ratio: the load that was moved, over all stored load"},
		},
		Pane: screen.DefinePane("vservers", summarise, drawPane),
	},
	capture,
	func() screen.View[struct{}, snapshot] { return &view{} },
)

type page int

const (
	ringPage page = iota // only for a small table
	decisionsPage
	transfersPage
)

// pages lists those that differ, for this table and window.
func (v *view) pages(s *snapshot) []page {
	pages := []page{ringPage, decisionsPage, transfersPage}
	if v.roomy {
		pages = pages[:2]
	}
	if s.hosts == nil {
		pages = pages[1:]
	}
	return pages
}

func (v *view) shown(s *snapshot) page {
	pages := v.pages(s)
	return min(max(v.page, pages[0]), pages[len(pages)-1])
}

// Choices implements screen.Chooser.
func (v *view) Choices(*snapshot) []screen.Choice {
	decision := screen.WholeNumber("decision", "The selected decision, counting from 1 for the newest. Selecting one freezes the list.", &v.wanted)
	if v.frozen != nil {
		decision.Value = strconv.Itoa(v.cursor.Index + 1)
	}
	set := decision.Set
	decision.Set = func(text string) error {
		v.frozen, v.cursor = nil, draw.Cursor{}
		return set(text)
	}
	return []screen.Choice{
		screen.Page(&v.page, "ring", "decisions", "transfers"),
		screen.Either("list", "One of all, held.", &v.onlyHeld, "all", "held"), decision,
	}
}

type view struct {
	cursor draw.Cursor
	// frozen is the log as it was when the viewer began to select from it.
	frozen    []vservers.Decision
	wanted    int // a decision to freeze at, counting from 1
	onlyHeld  bool
	page      page
	roomy     bool // the decisions and the transfers both fit
	quantiles quantileCache
}

func (v *view) Query() struct{} { return struct{}{} }

func (v *view) decisions(s *snapshot) []vservers.Decision {
	if v.frozen != nil {
		return v.frozen
	}
	return slices.DeleteFunc(slices.Clone(s.decisions), func(d vservers.Decision) bool {
		return v.onlyHeld && d.Outcome != vservers.Held
	})
}

func (v *view) Draw(c draw.Canvas, s *snapshot) {
	log := v.decisions(s)
	if v.wanted > 0 && len(log) > 0 {
		v.frozen, v.cursor.Index, v.wanted = log, v.wanted-1, 0
	}
	v.cursor.Move(0, len(log))
	parts := c.Rows(draw.Flex(1), 1)
	s.drawRules(parts[1].Inset(1, 0))
	v.roomy = c.W >= 120 && c.H >= 34
	switch {
	case v.shown(s) == ringPage:
		v.drawRingPage(parts[0], s, log)
	case v.roomy:
		v.drawAll(parts[0], s, log)
	default:
		v.drawFew(parts[0], s, log)
	}
}

func (v *view) drawAll(c draw.Canvas, s *snapshot, log []vservers.Decision) {
	rows := c.Rows(draw.Flex(5), draw.Flex(5), len(draw.Lines(longestExplanation, c.W-2)), draw.Flex(4))
	top, middle := rows[0].Cols(draw.Flex(1), draw.Flex(1)), rows[1].Cols(draw.Flex(1), draw.Flex(1))
	bottom := rows[3].Cols(draw.Flex(4), draw.Flex(4), 38)
	s.drawHeat(top[0])
	s.drawHistogram(top[1].Pane("Peers by utilization", s.tail()))
	v.drawLog(middle[0], s, log)
	v.drawEdge(middle[1], rows[2].Inset(1, 0), log)
	s.drawTransfers(bottom[0])
	s.drawHistory(bottom[1])
	s.drawCosts(bottom[2])
}

// drawFew has the decisions or the transfers, under the peers if there is room.
func (v *view) drawFew(c draw.Canvas, s *snapshot, log []vservers.Decision) {
	const leastTop = 6
	rows := c.Rows(draw.Flex(4), draw.Flex(5), 0)
	if v.shown(s) == decisionsPage && len(log) > 0 {
		rows = c.Rows(draw.Flex(2), draw.Flex(3), len(draw.Lines(longestExplanation, c.W-2)))
	}
	if rows[0].H < leastTop {
		rows = c.Rows(0, draw.Flex(1), rows[2].H)
	}
	top, bottom := rows[0].Cols(draw.Flex(1), draw.Flex(1)), rows[1].Cols(draw.Flex(3), draw.Flex(2))
	s.drawHeat(top[0])
	s.drawHistogram(top[1].Pane("Utilization", s.tail()))
	if v.shown(s) == transfersPage {
		s.drawTransfers(bottom[0])
		s.drawCosts(bottom[1])
	} else {
		v.drawLog(bottom[0], s, log)
		v.drawEdge(bottom[1], rows[2].Inset(1, 0), log)
	}
}

func (v *view) drawRingPage(c draw.Canvas, s *snapshot, log []vservers.Decision) {
	columns := c.Cols(draw.Flex(1), draw.Flex(1))
	s.drawRing(columns[0])
	if c.H < 28 {
		s.drawHosts(columns[1])
		return
	}
	rows := columns[1].Rows(len(s.hosts)+10, draw.Flex(1))
	s.drawHosts(rows[0])
	v.drawEdge(rows[1], draw.Canvas{}, log)
}
