package myconet

import "peerscope/world"

// stepBiomass: a disconnected peer attaches to an extending hypha of its type,
// or becomes one.
func (o *Overlay) stepBiomass(p world.Peer) {
	switch {
	case len(o.w.Links(p)) > 0:
	case o.link(p, o.gossip.find(p, sameExtending)):
		o.record(p, Attach)
	default:
		o.net.Announce(p, Extending)
		o.record(p, Sprout)
	}
}

func (o *Overlay) stepHypha(p world.Peer) {
	h := o.hypha(p)
	h.stayAnchored()
	h.survey()
	if h.surveyed {
		h.recruitLarger()
		if h.yieldToChild() {
			return
		}
		if !h.settings.MeetByType {
			h.matchmake()
		}
	}
	switch h.role {
	case Extending:
		h.stepExtending()
	case Branching:
		h.stepBranching()
	case Immobile:
		h.stepImmobile()
	}
}

// stayAnchored: a hypha with no hyphal neighbour links to a random one.
func (h *hypha) stayAnchored() {
	if h.sameHyphae()+h.others == 0 && !h.linkFromGossip(stable, Anchor) {
		h.linkFromGossip(anyHypha, Anchor)
	}
}

// recruitLarger: take a neighbour's child that outsizes this hypha and all its
// children, so that large peers do not stay biomass.
func (h *hypha) recruitLarger() {
	if h.children == 0 {
		return
	}
	best := max(h.capacity, h.largest(h.p, child).Capacity)
	for _, l := range h.snapshot(h.p, sameHypha) {
		if found := h.largest(l.Peer, child); found.Capacity > best {
			if h.tell(h.p, l) {
				h.handOver(l.Peer, found, h.p)
			}
			h.fire(Recruit)
			return
		}
	}
}

// yieldToChild: a child with more capacity takes the hypha's state and links.
func (h *hypha) yieldToChild() bool {
	heir := h.largest(h.p, child)
	if heir.Capacity <= h.capacity {
		return false
	}
	if h.promoteChild(heir, h.role) {
		h.submit(h.p, heir.Peer)
	}
	h.fire(Yield)
	return true
}

// matchmake: link each neighbour of another type to one of its own type, from
// among this hypha's neighbours or else theirs. Immobile peers have all the
// links they want.
func (h *hypha) matchmake() {
	for _, l := range h.snapshot(h.p, otherExtending|otherBranching) {
		match := h.matchFor(l)
		if match == world.None {
			continue
		}
		if h.introduce(h.p, l, match) && h.others > h.settings.OtherLinks {
			h.net.Disconnect(h.p, l.Peer)
		}
		h.fire(Matchmake)
	}
}

func (h *hypha) matchFor(seeker world.Link) world.Peer {
	links := h.w.Links(h.p)
	if match := h.matchAmong(links, seeker); match != world.None {
		return match
	}
	for _, l := range links {
		if l.Role() != Biomass && l.Peer != seeker.Peer {
			if match := h.matchAmong(h.w.Links(l.Peer), seeker); match != world.None {
				return match
			}
		}
	}
	return world.None
}

func (h *hypha) matchAmong(links []world.Link, seeker world.Link) world.Peer {
	for _, l := range links {
		if l.Type == seeker.Type && l.Peer != seeker.Peer && l.Role() != Biomass && h.isNews(seeker, l.Peer) {
			return l.Peer
		}
	}
	return world.None
}

// isNews uses the seeker's surveyed links. An extending peer that has a stable
// neighbour of its type wants no second one.
func (h *hypha) isNews(seeker world.Link, match world.Peer) bool {
	for _, l := range h.w.Links(seeker.Peer) {
		if l.Peer == match || seeker.Role() == Extending && l.Type == seeker.Type && l.Role() >= Branching {
			return false
		}
	}
	return true
}
