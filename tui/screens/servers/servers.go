// Package servers is the screen of the virtual servers, and its pane of the Overview.
package servers

import (
	"slices"
	"strconv"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/vservers"
	"peerscope/world"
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
	half := func(c draw.Canvas) []draw.Canvas { return c.Cols(draw.Flex(1), draw.Flex(1)) }
	v.roomy = c.W >= 120 && c.H >= 34
	if v.shown(s) == ringPage {
		v.drawSmall(parts[0], s, log)
		return
	}
	if v.roomy {
		rows := parts[0].Rows(draw.Flex(5), draw.Flex(5), len(draw.Lines(longestExplanation, c.W-2)), draw.Flex(4))
		top, middle := half(rows[0]), half(rows[1])
		bottom := rows[3].Cols(draw.Flex(4), draw.Flex(4), 38)
		s.drawHeat(top[0])
		s.drawHistogram(top[1].Pane("Peers by utilization", s.tail()))
		v.drawLog(middle[0], s, log)
		v.drawEdge(middle[1], rows[2].Inset(1, 0), log)
		s.drawTransfers(bottom[0])
		s.drawHistory(bottom[1])
		s.drawCosts(bottom[2])
		return
	}
	const leastTop = 6
	rows := parts[0].Rows(draw.Flex(4), draw.Flex(5), 0)
	if v.shown(s) == decisionsPage && len(log) > 0 {
		rows = parts[0].Rows(draw.Flex(2), draw.Flex(3), len(draw.Lines(longestExplanation, c.W-2)))
	}
	if rows[0].H < leastTop {
		rows = parts[0].Rows(0, draw.Flex(1), rows[2].H)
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

func (v *view) drawSmall(c draw.Canvas, s *snapshot, log []vservers.Decision) {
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

var betas = []float64{0, 0.5, 0.8, 0.9, 0.95, 0.99, 0.999}

// nextBeta returns the listed value below or above beta.
func nextBeta(beta float64, up bool) float64 {
	i, listed := slices.BinarySearch(betas, beta)
	switch {
	case !up:
		i--
	case listed:
		i++
	}
	return betas[min(max(i, 0), len(betas)-1)]
}

func (v *view) Keys(s *snapshot) []screen.Key {
	log := v.decisions(s)
	moves := screen.CursorKeys(&v.cursor, len(log), "decision")
	for i, key := range moves {
		moves[i].Off = len(log) == 0 || v.shown(s) != decisionsPage
		moves[i].Do = func(ui screen.UI, which int) {
			if v.frozen != nil {
				key.Do(ui, which)
			}
			v.frozen = log
		}
	}
	follow := func() { v.frozen, v.cursor = nil, draw.Cursor{} }
	set := func(ui screen.UI, key string, value any) {
		ui.Send(world.Event{Do: "set", Key: "vservers." + key, Value: value})
	}
	return append(moves, []screen.Key{
		{Names: "esc", Label: "follow", Help: "Follow the newest decisions again", Off: v.frozen == nil, Do: func(screen.UI, int) { follow() }},
		{Names: "[ ]", Changes: true, Label: "beta", Help: "Lower or raise beta; 0 turns the edge rule off",
			Do: func(ui screen.UI, which int) { set(ui, "beta", nextBeta(s.settings.Beta, which == 1)) }},
		{Names: "( )", Changes: true, Label: "scheme", Help: "Use the previous or next scheme", Do: func(ui screen.UI, which int) {
			all := vservers.Schemes()
			now := slices.IndexFunc(all, func(scheme vservers.Scheme) bool { return scheme.Name == s.settings.Scheme })
			set(ui, "scheme", all[(now+len(all)+screen.Sign(which))%len(all)].Name)
		}},
		{Names: "v", Label: "view", Help: "Switch between the ring of a small table, the decisions and the transfers", Off: len(v.pages(s)) < 2,
			Do: func(screen.UI, int) {
				pages := v.pages(s)
				v.page = pages[(slices.Index(pages, v.shown(s))+1)%len(pages)]
			}},
		{Names: "W", Label: "held", Help: "List only the held decisions, or all again", Off: v.shown(s) != decisionsPage, Do: func(screen.UI, int) {
			v.onlyHeld = !v.onlyHeld
			follow()
		}},
		{Names: "S", Changes: true, Label: "split", Help: "Turn the splitting of heavy servers on or off",
			Do: func(ui screen.UI, _ int) { set(ui, "split", !s.settings.Split) }},
		{Names: "D", Changes: true, Label: "steer", Help: "Turn the steering of joins and departures on or off",
			Do: func(ui screen.UI, _ int) { set(ui, "steer", !s.settings.Steer) }},
		{Names: "O", Changes: true, Label: "pull", Help: "Turn the pulling of load by light peers on or off",
			Do: func(ui screen.UI, _ int) { set(ui, "pull", !s.settings.Pull) }},
	}...)
}
