package myconet

import "peerscope/world"

// The operations on links, from which the rules are made. Each sends its own messages.

// link connects p to a peer that it takes for a hypha. What it heard may be
// stale. Biomass keeps no such link, and p closes its end on seeing the reply.
func (o *Overlay) link(p, other world.Peer) bool {
	if other == world.None || !o.net.Connect(p, other) {
		return false
	}
	if o.w.Role(other) == Biomass {
		o.w.HangUp(other, p)
		o.net.Disconnect(p, other)
		return false
	}
	return true
}

// introduce tells a neighbour to link to a hypha, and reports whether it now has that link.
func (o *Overlay) introduce(p world.Peer, l world.Link, to world.Peer) bool {
	return o.net.Tell(p, l) && (o.w.Linked(l.Peer, to) || o.link(l.Peer, to))
}

// handOver moves a neighbour's link to another hypha. The new link is made
// before the old is closed, so a cluster stays in one piece.
func (o *Overlay) handOver(p world.Peer, l world.Link, to world.Peer) bool {
	if !o.introduce(p, l, to) {
		return false
	}
	o.net.Disconnect(p, l.Peer)
	return true
}

// submit makes a hypha give all its links to a neighbour and become its biomass.
func (o *Overlay) submit(p, to world.Peer) {
	for i := len(o.w.Links(p)) - 1; i >= 0; i-- {
		if l := o.w.Links(p)[i]; l.Peer != to && !o.handOver(p, l, to) && o.w.Linked(p, l.Peer) {
			o.net.Disconnect(p, l.Peer)
		}
	}
	o.net.Announce(p, Biomass)
	o.record(p, Demote)
}

// absorb takes over a same-type hyphal neighbour.
func (h *hypha) absorb(l world.Link) {
	if h.net.Tell(h.p, l) {
		h.submit(l.Peer, h.p)
	}
	h.fire(Absorb)
}

// promoteChild gives a child a hyphal state, and reports whether it is still linked.
func (h *hypha) promoteChild(l world.Link, role world.Role) bool {
	if !h.net.Tell(h.p, l) {
		return false
	}
	h.net.Announce(l.Peer, role)
	h.record(l.Peer, Promote)
	return h.w.Linked(l.Peer, h.p)
}

func (h *hypha) become(role world.Role, rule Rule) {
	h.net.Announce(h.p, role)
	h.fire(rule)
}

// linkFromGossip links to a random peer of a class from the cache.
func (h *hypha) linkFromGossip(wanted class, rule Rule) bool {
	if !h.link(h.p, h.gossip.find(h.p, wanted)) {
		return false
	}
	h.fire(rule)
	return true
}

func (h *hypha) dropRandom(wanted class) {
	h.net.Disconnect(h.p, h.random(wanted).Peer)
	h.fire(DropLink)
}

// surveyPeriod is the longest that a hypha goes without a survey.
const surveyPeriod = 16

// survey asks each hyphal neighbour for its links, which the rules that look
// two hops away need. It does so when its own links have changed, and now and then.
func (h *hypha) survey() {
	state := &h.peers[h.p.Slot()]
	if state.surveyed == h.digest && !h.due(h.p, surveyPeriod) {
		return
	}
	h.w.WarmLinks(h.p)
	for i := len(h.w.Links(h.p)) - 1; i >= 0; i-- {
		if l := h.w.Links(h.p)[i]; l.Role() != Biomass && !h.net.Ask(h.p, l) {
			h.w.HangUp(h.p, l.Peer)
		}
	}
	h.recount()
	h.surveyed, state.surveyed = true, h.digest
}

// due is true once in a period, at a different time for each peer.
func (o *Overlay) due(p world.Peer, period uint) bool {
	return uint(o.w.Cycle()+p.Slot())%period == 0
}
