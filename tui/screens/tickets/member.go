package tickets

import (
	"fmt"
	"slices"

	"peerscope/tickets"
	"peerscope/tickets/ring"
	"peerscope/tui/draw"
	"peerscope/world"
)

type witnessLook struct {
	style draw.Style
	mark  string
	word  string
}

func (w witness) look() witnessLook {
	switch {
	case w.dead:
		return witnessLook{draw.Bad, "✕", "dead"}
	case w.cut && !w.fencing:
		return witnessLook{draw.Bad, "/", "cut off"}
	case w.forgot:
		return witnessLook{draw.Bad, "✕", "forgot it"}
	case w.fencing:
		return witnessLook{draw.Info, "⊘", "fences it"}
	case w.lease == 0:
		return witnessLook{draw.Warn, "?", "no ALIVE"}
	}
	return witnessLook{draw.Good, "✓", "ALIVE"}
}

func (s *snapshot) drawMember(c draw.Canvas) {
	m := &s.member
	if m.peer == world.None {
		c.Pane("Member", "")
		return
	}
	size := len(s.tickets)
	c = c.Pane("Member "+m.peer.String(), span(int(m.Record.Ticket), m.Record.Size(size), size))
	roomy := c.H >= len(m.witnesses)+4
	verdictLines := 2
	if roomy {
		verdictLines = 1
	}
	parts := c.Rows(verdictLines, 1, 1, draw.Flex(1))
	m.verdict().draw(parts[0])
	for i, set := range [...]struct {
		name, meaning string
		peers         []world.Peer
	}{{"L ", "  received from its predecessor", m.l}, {"R ", "  sent to its successor", m.r}} {
		pen := parts[1+i].At(0, 0).Put(draw.Accent|draw.Bold, set.name).Put(draw.Plain, names(set.peers))
		if pen.Rest().W >= len(set.meaning) {
			pen.Put(draw.Faint, set.meaning)
		}
	}
	if roomy {
		s.drawWitnesses(parts[3])
		return
	}
	symbols := make([]draw.Symbol, len(m.witnesses))
	for i, w := range m.witnesses {
		symbols[i] = draw.Symbol{Glyph: w.look().mark, Style: w.look().style, Meaning: w.peer.String()}
	}
	parts[3].Text(0, 0, draw.Muted, "witnesses")
	parts[3].Sub(10, 0, parts[3].W-10, parts[3].H).Legend(symbols...)
}

func (s *snapshot) drawWitnesses(c draw.Canvas) {
	c.Table(draw.Table{
		Rows:    len(s.member.witnesses),
		Columns: []draw.Column{{Title: "witness"}, {Title: "", Width: 11}, {Title: "lease left", Grow: true}},
		Row: func(i int) []draw.Cell {
			w := s.member.witnesses[i]
			look := w.look()
			return []draw.Cell{
				{Text: w.peer.String()}, {Text: look.mark + " " + look.word, Style: look.style},
				{Paint: func(c draw.Canvas) { c.Meter(look.style, w.lease/s.config.Lease) }},
			}
		},
	})
}

// shownExclusion picks the exclusion of the selected member, or else the latest.
func (s *snapshot) shownExclusion() *tickets.Exclusion {
	for i, x := range slices.Backward(s.exclusions) {
		if x.Target == s.member.Record.Member {
			return &s.exclusions[i]
		}
	}
	for i, x := range slices.Backward(s.exclusions) {
		if x.Died > 0 || x.Confirmed > 0 {
			return &s.exclusions[i]
		}
	}
	return nil
}

func (s *snapshot) drawExclusion(c draw.Canvas) {
	x := s.shownExclusion()
	begun := x != nil && x.Target == s.member.Record.Member
	if !begun && s.faults[s.member.peer] != 0 && s.member.State != ring.Stranded {
		c.Pane("Exclusion of "+s.member.peer.String(), "").Notice("Not begun", "Its predecessor has yet to miss it.")
		return
	}
	if x == nil {
		c.Pane("Exclusion", "").Notice("None yet", "Press K to crash the selected member, or i to isolate it.")
		return
	}
	note := ""
	if x.Reclaimed && x.Died > 0 {
		note = draw.Plural(x.Ended-x.Died+1, "cycle")
	}
	c = c.Pane("Exclusion of "+x.Target.Peer.String(), note)
	all := steps(x, len(s.tickets))
	width := len(fmt.Sprint(s.cycle))
	for y, step := range all[max(0, len(all)-c.H):] {
		when := fmt.Sprint(step.cycle)
		if step.cycle == 0 {
			when, step.style = "·", draw.Faint
		}
		c.Sub(0, y, width, 1).Right(0, draw.Muted, when)
		step.draw(c.Sub(width+1, y, c.W-width-1, 1))
	}
}
