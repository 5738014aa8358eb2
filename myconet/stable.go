package myconet

import "peerscope/world/node"

// stepBranching: keep an extending neighbour, hold B_S biomass, and grow links (III.A).
func (h *hypha) stepBranching() {
	h.growExtending()
	h.pairExtending()
	h.fillRoom(sameExtending | sameBranching)
	h.pushExcess()
	h.growLinks(sameHypha)
	h.wander(branchingWanderChance)
	h.dropExcessOthers()
	switch {
	// Its extending neighbour stands in for the child that was promoted, or a
	// peer would be demoted by its own growth.
	case h.room() > min(h.extending(), 1):
		h.become(h.c, Extending, Demote)
	case h.room() <= 0 && h.sameHyphae() >= h.settings.SameLinks && h.others() >= h.othersNeeded():
		h.become(h.c, Immobile, Promote)
	}
}

const (
	wanderChance = 0.1
	// In the paper only immobile peers wander. Small types have none, so the
	// two sides of a healed partition would stay apart for good.
	branchingWanderChance = 0.01
	// Ours: a hypha drops no link while it has so few. With one each they form pairs, and with two, rings.
	fewestKept = 3
	// An immobile peer with less than this share of B_S is demoted.
	immobileShare = 0.8
)

// stepImmobile: defend B_S, C_S and C_O, and pass extending peers on (III.A).
func (h *hypha) stepImmobile() {
	h.pairExtending()
	h.passOnExtending()
	h.growLinks(sameStable)
	h.wander(wanderChance)
	h.fillRoom(sameHypha)
	h.pushExcess()
	h.dropExcessSame()
	h.dropExcessOthers()
	if h.found != nil && float64(h.children()+h.expected) < immobileShare*float64(h.wanted()) {
		h.become(h.c, Branching, Demote)
	}
}

// wander: now and then add a random link, to leave a local optimum (III.A).
func (h *hypha) wander(chance float64) {
	if h.c.Rand().Chance(chance) {
		h.linkFromGossip(anyHypha, Wander)
	}
}

// growExtending: with no extending neighbour of its type, promote the largest child (III.A).
func (h *hypha) growExtending() {
	if h.extending() == 0 && h.children() > 0 && h.room() <= 0 {
		h.promoteChild(h.largest(child), promote, Extending, Grow)
	}
}

// pairExtending: link two extending neighbours, so that one absorbs the other (III.A).
func (h *hypha) pairExtending() {
	if h.extending() > 1 {
		h.gatherAt(h.largest(sameExtending), sameExtending, Pair)
	}
}

// passOnExtending: an immobile peer gives its extending neighbour to a branching one (III.A).
func (h *hypha) passOnExtending() {
	if h.extending() > 0 && h.branching() > 0 {
		h.handOver(h.c, h.random(h.c, sameExtending), h.random(h.c, sameBranching).Peer)
		h.fire(PassOn)
	}
}

// fillRoom: pull biomass from neighbours in a lower state, or in the same state
// with less capacity, and absorb those that fit whole (III.A). A branching peer
// keeps its one extending neighbour.
func (h *hypha) fillRoom(from class) {
	if h.room() <= 0 || h.found == nil {
		return
	}
	for l := range h.each(from) {
		r := h.found.of(l.Peer)
		if r == nil || h.room() <= 0 || l.Role() == h.card.Role() && !outranks(h.card, l.Link) {
			continue
		}
		needed := h.card.Role() == Branching && l.Role() == Extending
		children := int(r.children)
		if children < h.room() && l.Capacity <= h.card.Capacity && !needed {
			h.order(l, absorb, node.None, 0, Absorb)
			h.expected += children + 1
		} else if children > 0 {
			n := min(children, h.room())
			h.order(l, pull, node.None, n, Pull)
			h.expected += n
		}
	}
}

// pushExcess: give biomass beyond B_S to a same-type hypha, in the lowest state there is (III.A).
func (h *hypha) pushExcess() {
	if h.room() >= 0 {
		return
	}
	for _, state := range [...]class{sameExtending, sameBranching, sameImmobile} {
		if to := h.random(h.c, state); to != nil {
			h.giveChildren(h.c, to.Peer, -h.room())
			h.fire(Push)
			return
		}
	}
}

// growLinks: below C_S, link to a same-type hypha two hops away; below C_O, to
// a random hypha from gossip (III.A). A world of one type has no C_O, so there
// gossip makes up C_S, or small clusters would never meet.
func (h *hypha) growLinks(wanted class) {
	if h.found != nil && h.sameHyphae() < h.settings.SameLinks {
		if !h.linkTo(h.twoHopsAway(wanted), LinkSame) && h.c.Env.oneType {
			h.linkFromGossip(sameStable, LinkSame)
		}
	}
	if h.others() < h.othersNeeded() {
		h.linkFromGossip(anyHypha, LinkOther)
	}
}

// othersNeeded is C_O, unless the world has no other type.
func (h *hypha) othersNeeded() int {
	if h.c.Env.oneType {
		return 0
	}
	return h.settings.OtherLinks
}

// twoHopsAway leaves out extending peers that hang on a neighbour of the type,
// which keep a single anchor.
func (h *hypha) twoHopsAway(wanted class) node.Peer {
	found := lottery{}
	for i := range h.found.reports {
		r, wantedHere := &h.found.reports[i], wanted
		if r.from.Type == h.card.Type {
			wantedHere &= sameStable
		}
		for _, far := range h.found.hyphaeOf(r) {
			if wantedHere.has(h.classOf(far)) && far.Peer != h.card.Peer && h.find(far.Peer) == nil {
				found.enter(h.c, far.Peer)
			}
		}
	}
	return found.winner
}

// dropExcessSame: above C_S, drop links to the type at random (III.A). Ours: only
// to neighbours that have just said they have enough others, or a cluster would keep parting.
func (h *hypha) dropExcessSame() {
	for h.found != nil && h.sameHyphae() > max(h.settings.SameLinks, fewestKept) && h.sameStable() > 1 {
		spare := lottery{}
		for l := range h.each(sameStable) {
			if h.found.linksToType(l.Peer) > fewestKept {
				spare.enter(h.c, l.Peer)
			}
		}
		if spare.winner == node.None {
			return
		}
		h.dropLink(spare.winner)
	}
}

// dropExcessOthers: above C_O, drop links to other types at random (III.A).
func (h *hypha) dropExcessOthers() {
	for h.others() > max(h.settings.OtherLinks, fewestKept) {
		h.dropLink(h.random(h.c, otherHypha).Peer)
	}
}
