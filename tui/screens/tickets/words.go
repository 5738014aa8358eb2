package tickets

import (
	"fmt"
	"slices"

	"peerscope/tickets"
	"peerscope/tickets/ring"
	"peerscope/tui/draw"
	"peerscope/world"
	"peerscope/world/node"
)

// A sentence is a line of the cluster's story, with what to add where there is room.
type sentence struct {
	style        draw.Style
	text, detail string
}

func say(style draw.Style, format string, args ...any) sentence {
	return sentence{style: style, text: fmt.Sprintf(format, args...)}
}

func (s sentence) and(detail string) sentence {
	s.detail = detail
	return s
}

func (s sentence) draw(c draw.Canvas) {
	if full := s.text + " " + s.detail; len(draw.Lines(full, c.W)) <= c.H {
		s.text = full
	}
	if c.H == 1 {
		c.Text(0, 0, s.style, s.text)
	} else {
		c.Wrap(s.style, s.text)
	}
}

// status picks the most important thing that is going on.
func status(w *world.World, t *tickets.Protocol, c *tickets.Cluster, s *summary) sentence {
	const recent = 15
	violations, _ := w.Violations()
	if i := slices.IndexFunc(violations, func(v world.Violation) bool { return v.Protocol == tickets.Spec.Name }); i >= 0 {
		return say(draw.Bad|draw.Bold, "Broken in cycle %d, %s", violations[i].Cycle, violations[i].Text)
	}
	silent := c.Unanswered()
	switch {
	case w.Cycle() == 0:
		return say(draw.Muted, "The founder starts in the first cycle.")
	case len(c.Ranges()) == 0 || len(w.Live()) == 0:
		return say(draw.Muted, "The cluster has no members.").and("It needs a peer, and then a refounding.")
	case c.Phase != tickets.Running && len(silent) > 0:
		return say(draw.Warn, "Refounding waits for %s.", draw.Plural(len(silent), "peer")).
			and(fmt.Sprintf("%v is running and has not answered, so it may still hold a ticket.", silent[0]))
	case s.counts[tickets.Stranded] > 0:
		return strandedStatus(t, c, s)
	}
	for _, x := range slices.Backward(s.exclusions) {
		if x.Ended == 0 && (x.Died > 0 || x.Confirmed > 0) {
			return say(draw.Info, "%v is excluding %v: %d confirmed, %d needed", x.Excluder.Peer, x.Target.Peer, x.Confirmed, x.Needed)
		}
	}
	for _, ticket := range s.tickets {
		p := ticket.Coordinator
		switch {
		case s.faults[p] == crashed:
			return say(draw.Warn, "%v is gone.", p).and("Its predecessor will miss it, and exclude it.")
		case s.faults[p] == cutOff && ticket.State == tickets.Owned:
			return say(draw.Warn, "%v is cut off from its witnesses.", p).and("It keeps its ticket until its lease runs out.")
		}
	}
	if n := s.counts[tickets.Suspended]; n > 0 {
		return say(draw.Warn, "%s suspended.", draw.Plural(n, "ticket")).and("A member that misses a majority of its witnesses stops by itself.")
	}
	for _, x := range slices.Backward(s.exclusions) {
		if x.Reclaimed && s.cycle-x.Ended < recent {
			return say(draw.Good, "%v reclaimed %s from %v", x.Excluder.Peer, span(x.Ticket, x.Tickets, len(s.tickets)), x.Target.Peer)
		}
	}
	if s.waiting > 0 {
		return say(draw.Muted, "%s waiting for a ticket", draw.Plural(s.waiting, "peer"))
	}
	return say(draw.Muted, "Everyone who wants a ticket has one")
}

func strandedStatus(t *tickets.Protocol, c *tickets.Cluster, s *summary) sentence {
	ranges := c.Ranges()
	i := slices.IndexFunc(ranges, func(r ring.Range) bool { return r.Cause == ring.LostWitnesses })
	why := "no member can reclaim them"
	if i >= 0 {
		r := &ranges[i]
		why = fmt.Sprintf("%v has %d of %d witnesses", r.Record.Member.Peer, r.Able, r.Record.Witnesses.Len())
	}
	remedy := "R on the Tickets screen refounds."
	if after := t.Settings().RefoundAfter; after > 0 {
		remedy = "Refounding in " + draw.Plural(max(0, after-c.StrandedFor), "cycle") + "."
	}
	return say(draw.Bad, "%d stranded: %s.", s.counts[tickets.Stranded], why).and(remedy)
}

// verdict explains the state of a member's range.
func (m *member) verdict() sentence {
	need := ring.Majority(len(m.witnesses))
	switch {
	case m.Cause == ring.LostWitnesses:
		return say(draw.Bad, "Stranded: too few witnesses are left.").and("Nobody can prove that its lease has ended.")
	case m.Cause == ring.NoRescuer:
		return say(draw.Bad, "Stranded behind its predecessor,").and("which alone could free it and is stuck itself.")
	case m.Passing && m.alive:
		return say(draw.Muted, "Changing hands.")
	case m.State == ring.Reclaiming && m.running:
		return say(draw.Info, "Fenced, and being excluded.")
	case m.State == ring.Reclaiming || !m.alive:
		return say(draw.Info, "Gone.").and(fmt.Sprintf("Its predecessor needs %d confirmations to take over.", need))
	case m.State == ring.Suspended:
		return say(draw.Warn, "Suspended:").and(fmt.Sprintf("fewer than %d witnesses answer.", need))
	}
	return say(draw.Good, "Its lease holds while %d witnesses answer.", need)
}

// span names a range of tickets.
func span(first, count, size int) string {
	if count == 1 {
		return "ticket " + tickets.Span(first, count, size)
	}
	return "tickets " + tickets.Span(first, count, size)
}

func names(peers []world.Peer) string {
	if len(peers) == 0 {
		return draw.Dash
	}
	return node.Names(peers)
}

// A step is one line of an exclusion. Cycle is 0 while it lies ahead.
type step struct {
	cycle int
	sentence
}

func steps(x *tickets.Exclusion, size int) []step {
	p, q := x.Excluder.Peer, x.Target.Peer
	var all []step
	if x.Died > 0 {
		all = append(all, step{x.Died, say(draw.Bad, "%v crashes", q)})
	}
	all = append(all, step{x.Suspected, say(draw.Warn, "%v misses %v", p, q).and("and asks its witnesses to fence it")})
	// Confirmations of one cycle share a line.
	confirmations := x.Confirmations[:x.Confirmed]
	for i := 0; i < len(confirmations); {
		var peers []world.Peer
		cycle := confirmations[i].Cycle
		for ; i < len(confirmations) && confirmations[i].Cycle == cycle; i++ {
			peers = append(peers, confirmations[i].Witness)
		}
		all = append(all, step{cycle, say(draw.Info, "%d confirmed, %d needed", i, x.Needed).and("(" + names(peers) + ")")})
	}
	if x.Ended > 0 && !x.Reclaimed {
		return append(all, step{x.Ended, say(draw.Warn, "%v gives up", p).and("and the fences are void")})
	}
	if x.Surrendered > 0 {
		all = append(all, step{x.Surrendered, say(draw.Info, "%v surrenders", q).and("as it has long had no lease")})
	} else if x.Confirmed < x.Needed {
		all = append(all, step{0, say(draw.Plain, "%d must confirm", x.Needed).and("once their last ALIVE has run out")})
	}
	return append(all,
		step{x.Decided, say(draw.Info, "%v proposes", p).and("the larger range to its own witnesses")},
		step{x.Ended, say(draw.Good, "%v has %s", p, span(x.Ticket, x.Tickets, size))})
}
