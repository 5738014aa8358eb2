package myconet

import "peerscope/world"

// stepBranching: keep an extending neighbour, hold B_S biomass, and grow links.
func (h *hypha) stepBranching() {
	h.growExtending()
	h.pairExtending()
	h.fillRoom(sameExtending | sameBranching)
	h.pushExcess()
	h.growLinks(sameHypha)
	h.dropExcessOthers()
	switch {
	// Its extending neighbour stands in for the child that was promoted, or a
	// peer would be demoted by its own growth.
	case h.room() > min(h.extending, 1):
		h.become(Extending, Demote)
	case h.room() <= 0 && h.sameHyphae() >= h.settings.SameLinks && h.others >= h.othersNeeded():
		h.become(Immobile, Promote)
	}
}

const (
	wanderChance = 0.1
	// An immobile peer with less than this share of B_S is demoted.
	immobileShare = 0.8
)

// stepImmobile: defend B_S, C_S and C_O, and pass extending peers on.
func (h *hypha) stepImmobile() {
	h.pairExtending()
	h.passOnExtending()
	h.growLinks(sameStable)
	if h.rand.Chance(wanderChance) {
		h.linkFromGossip(anyHypha, Wander)
	}
	h.fillRoom(sameHypha)
	h.pushExcess()
	for h.sameHyphae() > h.settings.SameLinks && h.branching+h.immobile > 1 {
		h.dropRandom(sameStable)
	}
	h.dropExcessOthers()
	if h.surveyed && float64(h.children) < immobileShare*float64(h.wanted()) {
		h.become(Branching, Demote)
	}
}

// growExtending: with no extending neighbour of its type, promote the largest child.
func (h *hypha) growExtending() {
	if h.extending == 0 && h.children > 0 && h.room() <= 0 {
		h.promoteChild(h.largest(h.p, child), Extending)
		h.fire(Grow)
	}
}

// pairExtending: link two extending neighbours, so that one absorbs the other.
func (h *hypha) pairExtending() {
	if h.extending < 2 {
		return
	}
	keep := h.largest(h.p, sameExtending)
	for _, l := range h.snapshot(h.p, sameExtending) {
		if l != keep {
			h.handOver(h.p, l, keep.Peer)
		}
	}
	h.fire(Pair)
}

// passOnExtending: an immobile peer gives its extending neighbour to a branching one.
func (h *hypha) passOnExtending() {
	if h.extending > 0 && h.branching > 0 {
		h.handOver(h.p, h.random(sameExtending), h.random(sameBranching).Peer)
		h.fire(PassOn)
	}
}

// fillRoom: pull biomass from neighbours in a lower state, or in the same state
// with less capacity, and absorb those that fit whole. A branching peer keeps
// its one extending neighbour.
func (h *hypha) fillRoom(from class) {
	if h.room() <= 0 || !h.surveyed {
		return
	}
	self := h.w.Card(h.p)
	for _, l := range h.snapshot(h.p, from) {
		if h.room() <= 0 || l.Role() == h.role && !outranks(self, l) {
			continue
		}
		needed := h.role == Branching && l.Role() == Extending
		if theirs := h.count(l.Peer, child); theirs < h.room() && l.Capacity <= h.capacity && !needed {
			h.absorb(l)
		} else if theirs > 0 {
			h.pull(l, min(theirs, h.room()))
		}
	}
}

func (h *hypha) pull(from world.Link, n int) {
	if h.net.Tell(h.p, from) {
		h.giveChildren(from.Peer, h.p, n)
	}
	h.fire(Pull)
}

// pushExcess: give biomass beyond B_S to a same-type hypha, in the lowest state there is.
func (h *hypha) pushExcess() {
	if h.room() >= 0 {
		return
	}
	for _, state := range [...]class{sameExtending, sameBranching, sameImmobile} {
		if to := h.random(state); to.Peer != world.None {
			h.giveChildren(h.p, to.Peer, -h.room())
			h.fire(Push)
			return
		}
	}
}

func (h *hypha) giveChildren(from, to world.Peer, n int) {
	for i := len(h.w.Links(from)) - 1; i >= 0 && n > 0; i-- {
		if l := h.w.Links(from)[i]; l.Role() == Biomass {
			h.handOver(from, l, to)
			n--
		}
	}
}

// growLinks: below C_S, link to a same-type hypha two hops away; below C_O, to
// a random hypha from gossip.
func (h *hypha) growLinks(wanted class) {
	if h.surveyed && h.sameHyphae() < h.settings.SameLinks && h.link(h.p, h.twoHopsAway(wanted)) {
		h.fire(LinkSame)
	}
	if h.others < h.othersNeeded() {
		h.linkFromGossip(anyHypha, LinkOther)
	}
}

// othersNeeded is C_O, unless the world has no other type.
func (h *hypha) othersNeeded() int {
	return h.settings.OtherLinks * oneIf(h.w.Config().Types > 1)
}

// twoHopsAway leaves out extending peers that hang on a neighbour of the type,
// which keep a single anchor.
func (h *hypha) twoHopsAway(wanted class) world.Peer {
	found, seen := world.None, 0
	for _, near := range h.w.Links(h.p) {
		if near.Role() == Biomass {
			continue
		}
		wantedHere := wanted
		if near.Type == h.kind {
			wantedHere &= sameStable
		}
		for _, far := range h.w.Links(near.Peer) {
			if h.is(far, wantedHere) && far.Peer != h.p && !h.w.Linked(h.p, far.Peer) {
				if seen++; h.rand.IntN(seen) == 0 {
					found = far.Peer
				}
			}
		}
	}
	return found
}

// dropExcessOthers: above C_O, drop links to other types at random.
func (h *hypha) dropExcessOthers() {
	for h.others > h.settings.OtherLinks {
		h.dropRandom(otherHypha)
	}
}
