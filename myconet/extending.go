package myconet

// stepExtending: gather biomass, and find the rest of the type.
func (h *hypha) stepExtending() {
	h.mergeExtending()
	if h.role == Biomass {
		return
	}
	h.explore()
	h.dropExcessOthers()
	if h.room() <= 0 {
		h.become(Branching, Promote)
		return
	}
	h.keepOneAnchor()
}

// mergeExtending: of two extending neighbours of one type, the larger absorbs the smaller.
func (h *hypha) mergeExtending() {
	if h.extending == 0 {
		return
	}
	if rival := h.random(sameExtending); outranks(h.w.Card(h.p), rival) {
		h.absorb(rival)
	} else {
		if h.net.Ask(h.p, rival) {
			h.submit(h.p, rival.Peer)
			h.record(rival.Peer, Absorb)
		}
		h.recount()
	}
}

// explore: until it has a stable neighbour of its type, an extending peer tries
// a new random hypha in every cycle, whose matchmaking may find it one.
func (h *hypha) explore() {
	if h.branching+h.immobile > 0 {
		return
	}
	if !h.settings.MeetByType || h.others < h.settings.OtherLinks {
		h.linkFromGossip(anyHypha, Explore)
	}
}

// keepOneAnchor: an extending peer keeps a single stable neighbour of its type.
// It links the two before it lets one go, or it might cut the cluster in two.
func (h *hypha) keepOneAnchor() {
	if h.branching+h.immobile < 2 {
		return
	}
	anchor := h.largest(h.p, sameBranching)
	if h.branching == 0 {
		anchor = h.largest(h.p, sameImmobile)
	}
	for _, l := range h.snapshot(h.p, sameStable) {
		if l != anchor {
			h.handOver(h.p, l, anchor.Peer)
		}
	}
	h.fire(Anchor)
}
