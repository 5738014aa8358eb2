package tickets

import (
	"slices"

	"peerscope/tickets/ring"
	"peerscope/world"
)

// An Exclusion is the course of one attempt, for the screen. Its times are cycles, 0 for what has not happened.
type Exclusion struct {
	Excluder, Target ring.ID
	Ticket, Tickets  int // the target's range
	Needed           int // confirmations

	Died, Suspected, Decided, Ended int
	Surrendered                     int  // when the target fenced itself, in place of its witnesses
	Reclaimed                       bool // false if it was abandoned
	Confirmations                   [2*ring.MaxK + 1]Confirmation
	Confirmed                       int
}

// A Confirmation is one witness's part in an exclusion.
type Confirmation struct {
	Witness world.Peer
	Cycle   int
}

const keptExclusions = 16

// exclusionLog is the observer's record of the attempts to exclude members.
type exclusionLog struct {
	// Exclusions holds the latest, oldest first.
	Exclusions []Exclusion

	deaths []death // of members that are still in the ring, or may enter it
}

type death struct {
	member    ring.ID
	lastCycle int
}

func (c *Cluster) noteDeath(member ring.ID) {
	// Joiners that die unadmitted are never reclaimed, and would pile up.
	if len(c.deaths) >= 4*len(c.Tickets) {
		c.deaths = slices.DeleteFunc(c.deaths, func(d death) bool { return c.rangeOf(d.member) == nil })
	}
	c.deaths = append(c.deaths, death{member, c.t.cycle})
}

// lastCycleOf returns the last cycle that a member lived through, if it has died.
func (c *Cluster) lastCycleOf(member ring.ID) (cycle int, dead bool) {
	if i := slices.IndexFunc(c.deaths, func(d death) bool { return d.member == member }); i >= 0 {
		return c.deaths[i].lastCycle, true
	}
	return 0, false
}

func (c *Cluster) beginExclusion(excluder, target ring.ID) {
	x := Exclusion{Excluder: excluder, Target: target, Suspected: c.t.cycle}
	r := c.rangeOf(target)
	if r == nil {
		return
	}
	x.Ticket, x.Tickets = int(r.Record.Ticket), r.Record.Size(len(c.Tickets))
	x.Needed = ring.Majority(r.Record.Witnesses.Len())
	if last, dead := c.lastCycleOf(target); dead {
		x.Died = last + 1
	}
	if len(c.Exclusions) == keptExclusions {
		c.Exclusions = slices.Delete(c.Exclusions, 0, 1)
	}
	c.Exclusions = append(c.Exclusions, x)
}

func (c *Cluster) continueExclusion(excluder ring.ID, note ring.Note) {
	i := slices.IndexFunc(c.Exclusions, func(x Exclusion) bool { return x.Excluder == excluder && x.Ended == 0 })
	if i < 0 {
		return
	}
	x, now := &c.Exclusions[i], c.t.cycle
	switch {
	case note.Event == ring.Surrendered:
		x.Surrendered = now
	case note.Event == ring.Confirmed && x.Confirmed < len(x.Confirmations) && c.isWitness(note.Other, x.Target):
		x.Confirmations[x.Confirmed] = Confirmation{note.Other.Peer, now}
		x.Confirmed++
	case note.Event == ring.Decided:
		x.Decided = now
	case note.Event == ring.Abandoned && x.Confirmed == 0:
		c.Exclusions = slices.Delete(c.Exclusions, i, i+1) // a few lost heartbeats are not worth showing
	case note.Event == ring.Abandoned || note.Event == ring.Reclaimed:
		x.Ended, x.Reclaimed = now, note.Event == ring.Reclaimed
	}
}

// isWitness tells a member's witnesses from the former ones, who may confirm too but do not count.
func (c *Cluster) isWitness(seat, member ring.ID) bool {
	r := c.rangeOf(member)
	return r != nil && r.Record.Witnesses.Has(seat)
}

// endSilentExclusions closes the attempts that have ended without a word, as when the excluder dies.
func (c *Cluster) endSilentExclusions() {
	for i := range c.Exclusions {
		x := &c.Exclusions[i]
		if x.Ended != 0 {
			continue
		}
		proc := c.t.running(x.Excluder.Peer)
		if proc == nil || proc.Record.Member != x.Excluder || !proc.Attempt.Accusing {
			x.Ended = c.t.cycle
		}
	}
}
