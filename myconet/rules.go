package myconet

import (
	"slices"

	"peerscope/world"
)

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
			if h.net.Tell(h.p, l) {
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
	seekers := h.snapshot(h.p, otherExtending|otherBranching)
	h.matches = h.matches[:0]
	var sought [4]uint64 // a bit for each seeker's type, modulo 256
	for _, l := range seekers {
		sought[l.Type/64%4] |= 1 << (l.Type % 64)
	}
	h.collectMatches(h.w.Card(h.p), &sought)
	for _, l := range h.w.Links(h.p) {
		if l.Role() != Biomass && len(seekers) > 0 {
			h.collectMatches(l, &sought)
		}
	}
	for _, seeker := range seekers {
		i := slices.IndexFunc(h.matches, func(l world.Link) bool {
			return l.Type == seeker.Type && l.Peer != seeker.Peer && h.isNews(seeker, l.Peer)
		})
		if i < 0 {
			continue
		}
		if h.introduce(h.p, seeker, h.matches[i].Peer) && h.others > h.settings.OtherLinks {
			h.net.Disconnect(h.p, seeker.Peer)
		}
		h.fire(Matchmake)
	}
}

// collectMatches notes the hyphae of other types among a peer's links that may suit a seeker.
func (h *hypha) collectMatches(of world.Link, sought *[4]uint64) {
	for _, l := range h.w.Links(of.Peer) {
		if sought[l.Type/64%4]>>(l.Type%64)&uint64(oneIf(l.Type != of.Type)) != 0 {
			h.matches = append(h.matches, l)
		}
	}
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
