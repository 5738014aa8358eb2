package tickets

import (
	"peerscope/tickets/ring"
	"peerscope/world"
)

// State is what has become of a ticket.
type State uint8

// The states of a ticket.
const (
	Free       State = iota
	Owned            // by a leased member
	Passing          // between two members, in a join or a graceful leave
	Suspended        // its coordinator runs, but has no lease
	Reclaiming       // its coordinator is gone
	Stranded
)

func (s State) String() string {
	return [...]string{"free", "owned", "changing hands", "suspended", "being reclaimed", "stranded"}[s]
}

// A Ticket is one ticket at one moment.
type Ticket struct {
	// Coordinator owns the ticket if Own is set, and otherwise manages it.
	Coordinator world.Peer
	Own         bool
	State       State
}

// TimelineCycles is how far back a cluster remembers who owned what.
const TimelineCycles = 256

// Ranges returns the ring in ticket order.
func (c *Cluster) Ranges() []ring.Range { return c.monitor.Ranges }

// Past returns the tickets as they were after one of the last TimelineCycles cycles.
func (c *Cluster) Past(cycle int) []Ticket {
	return c.timeline[cycle%TimelineCycles*len(c.Tickets):][:len(c.Tickets)]
}

// updateTickets brings Tickets and the timeline up to date.
func (c *Cluster) updateTickets() {
	c.monitor.Refresh(&c.t.ringEnv, c.t)
	c.endSilentExclusions()
	for i := range c.Tickets {
		c.Tickets[i] = Ticket{State: Stranded} // unless the cluster has been founded
	}
	for i := range c.monitor.Ranges {
		c.markRange(&c.monitor.Ranges[i])
	}
	clear(c.counts[:])
	for _, ticket := range c.Tickets {
		c.counts[ticket.State]++
	}
	if c.counts[Stranded] > 0 {
		c.StrandedFor++
	} else {
		c.StrandedFor = 0
	}
	copy(c.Past(c.t.cycle), c.Tickets)
}

func (c *Cluster) markRange(r *ring.Range) {
	state := [...]State{ring.Held: Free, ring.Suspended: Suspended, ring.Reclaiming: Reclaiming, ring.Stranded: Stranded}[r.State]
	if r.Passing && state != Stranded {
		state = Passing
	}
	for ticket := range r.Record.Span(len(c.Tickets)).All {
		c.Tickets[ticket] = Ticket{Coordinator: r.Record.Member.Peer, State: state}
	}
	own := &c.Tickets[r.Record.Ticket]
	own.Own = true
	if state == Free {
		own.State = Owned
	}
}

// Count is the number of tickets in a state.
func (c *Cluster) Count(state State) int { return c.counts[state] }

// RangeAt returns the range that a ticket lies in, or nil if the cluster has no ring.
func (c *Cluster) RangeAt(ticket int) *ring.Range {
	for i := range c.monitor.Ranges {
		if r := &c.monitor.Ranges[i]; r.Record.Covers(int32(ticket)) {
			return r
		}
	}
	return nil
}

func (c *Cluster) rangeOf(member ring.ID) *ring.Range {
	for i := range c.monitor.Ranges {
		if r := &c.monitor.Ranges[i]; r.Record.Member == member {
			return r
		}
	}
	return nil
}

// follow takes in one of a node's reports.
func (c *Cluster) follow(r *report) {
	t, note := c.t, r.Note
	switch note.Event {
	case ring.Granted:
		c.monitor.Add(r.snapshot)
		t.notes[r.member.Peer.Slot()].grants++
		t.metrics.granted.Add(1)
		c.servedAt = t.cycle
	case ring.Committed, ring.Proposed:
		c.monitor.Add(r.snapshot)
	case ring.HandedOver:
		t.metrics.returned.Add(1)
	case ring.Suspected:
		c.beginExclusion(r.member, note.Other)
	case ring.Reclaimed:
		c.countReclaim(note.Other)
		c.continueExclusion(r.member, note)
	default:
		c.continueExclusion(r.member, note)
	}
}

func (c *Cluster) countReclaim(from ring.ID) {
	m := c.t.metrics
	m.reclaimed.Add(1)
	if last, dead := c.lastCycleOf(from); dead {
		m.reclaimTimes.Add(float64(c.t.cycle-last), 1)
	} else if c.t.w.Alive(from.Peer) {
		m.excludedAlive.Add(1)
	}
}
