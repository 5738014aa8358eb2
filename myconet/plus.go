package myconet

import "peerscope/world"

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
	case s.LazyGossip && !alone && !restless:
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
	theirs := o.hyphaOf(stranger).Peer
	if theirs == world.None {
		o.net.Announce(stranger, Extending) // an orphan sprouts when it is asked
		o.record(stranger, Sprout)
		theirs = stranger
	}
	met := false
	switch {
	case theirs == own.Peer:
	case own.Peer == world.None:
		met = o.link(p, theirs)
	case own.Peer == p || o.tell(p, own):
		met = o.welcomes(own.Peer, theirs) && o.link(own.Peer, theirs)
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

// welcomes reports whether a hypha wants a link to another of its type.
func (o *Overlay) welcomes(p, other world.Peer) bool {
	kind, same := o.w.Type(p), 0
	for _, l := range o.w.Links(p) {
		if l.Peer == other {
			return false
		}
		same += oneIf(int(l.Type) == kind && l.Role() != Biomass)
	}
	return same < o.settings.SameLinks
}
