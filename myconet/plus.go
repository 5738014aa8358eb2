package myconet

import (
	"slices"

	"peerscope/world"
)

// These rules are ours, not the paper's. Each has a switch in Settings.

const (
	quietPeriod = 10
	lazyPeriod  = 4
	// restlessCycles is how long after a change in its cluster links a peer keeps looking hard.
	restlessCycles = 10
	forageRounds   = 6
)

// heartbeatDue is the rule of quiet links.
func (o *Overlay) heartbeatDue(p world.Peer) bool {
	return !o.settings.QuietLinks || o.due(p, quietPeriod)
}

// gossipTurn is one exchange in the paper.
func (o *Overlay) gossipTurn(p world.Peer, rounds int) {
	for range rounds {
		o.gossip.exchange(p)
		if o.settings.SpotPairs {
			o.spotPair(p)
		}
		if o.settings.MeetByType && o.meet(p) {
			return
		}
	}
}

// gossipRounds holds the rules of foraging and of lazy gossip.
func (o *Overlay) gossipRounds(p world.Peer) int {
	s := o.settings
	if !s.Forage && !s.LazyGossip {
		return 1
	}
	alone, restless := o.noteCluster(p)
	switch {
	case s.Forage && alone && restless:
		return forageRounds
	case s.LazyGossip && !restless && o.w.Role(p) != Extending:
		return oneIf(o.due(p, lazyPeriod))
	}
	return 1
}

func (o *Overlay) noteCluster(p world.Peer) (alone, restless bool) {
	state, kind, digest := &o.peers[p.Slot()], o.w.Type(p), uint32(0)
	for _, l := range o.w.Links(p) {
		digest += uint32(l.Peer) * uint32(oneIf(int(l.Type) == kind))
	}
	if digest != state.cluster {
		state.cluster, state.changed = digest, int32(o.w.Cycle())
	}
	return digest == 0, o.w.Cycle()-int(state.changed) <= restlessCycles
}

// meet is the rule of meeting by type: ask a peer of the same type, seen in
// gossip, for its hypha, and bring that together with one's own. It reports
// whether it made a link.
func (o *Overlay) meet(p world.Peer) bool {
	own := o.hyphaOf(p)
	if own.Role() == Immobile {
		return false // it has all the links it wants
	}
	stranger := o.gossip.find(p, sameType)
	if stranger == world.None || !o.net.Call(p, stranger) {
		return false
	}
	theirs := o.hyphaOf(stranger)
	if theirs.Peer == world.None {
		o.net.Announce(stranger, Extending) // an orphan sprouts when it is asked
		o.record(stranger, Sprout)
		theirs = o.w.Card(stranger)
	}
	met := false
	switch {
	case theirs.Peer == own.Peer:
	case own.Peer == world.None:
		met = o.link(p, theirs.Peer)
	case own.Peer == p || o.net.Tell(p, own):
		met = o.court(own.Peer, theirs.Peer)
	}
	if met {
		o.record(p, Meet)
	}
	return met
}

// hyphaOf returns a hypha itself, a child's parent, or a link to None.
func (o *Overlay) hyphaOf(p world.Peer) world.Link {
	if o.w.Role(p) != Biomass {
		return o.w.Card(p)
	}
	if links := o.w.Links(p); len(links) > 0 {
		return links[0]
	}
	return world.Link{}
}

// court: a hypha offers a link to another of its type. They make it if either
// is still looking for its cluster, or if both are stable and the first is below C_S.
func (o *Overlay) court(p, other world.Peer) bool {
	if o.w.Role(p) == Biomass || o.w.Linked(p, other) || !o.net.Call(p, other) || o.w.Role(other) == Biomass {
		return false
	}
	suitor, courted := o.hypha(p), o.hypha(other)
	bothStable := suitor.role != Extending && courted.role != Extending
	wanted := suitor.adrift() || courted.adrift() || bothStable && suitor.sameHyphae() < o.settings.SameLinks
	return wanted && o.link(p, other)
}

func (h *hypha) adrift() bool { return h.role == Extending && h.branching+h.immobile == 0 }

// spotPair is the rule of gossip matchmaking: a peer whose cache holds two
// extending hyphae of one type tells one of the other. A cache has ten times
// more pairs than entries, so rare types meet far sooner than by their own gossip.
func (o *Overlay) spotPair(p world.Peer) {
	cache, kinds := o.gossip.cache(p), uint64(0)
	for i, e := range cache {
		bit := uint64(oneIf(e.role() == Extending)) << (e.kind() % 64)
		if kinds&bit != 0 {
			twin := slices.IndexFunc(cache[:i], func(t entry) bool { return t.kind() == e.kind() && t.role() == Extending })
			if twin >= 0 {
				o.introducePair(p, cache[twin].peer(), e.peer())
				o.gossip.forget(p, i) // so that the next holder of this cache does not repeat it
				return
			}
		}
		kinds |= bit
	}
}

func (o *Overlay) introducePair(p, a, b world.Peer) {
	if o.net.Send(p, a) && o.court(a, b) {
		o.record(p, Matchmake)
	}
}
