package myconet

import "peerscope/world"

// class is a set of kinds of neighbour, as one peer sees them.
type class uint8

const (
	child class = 1 << iota
	sameExtending
	sameBranching
	sameImmobile
	_ // biomass of another type is never a neighbour
	otherExtending
	otherBranching
	otherImmobile

	sameStable = sameBranching | sameImmobile
	sameHypha  = sameExtending | sameStable
	sameType   = child | sameHypha
	otherHypha = otherExtending | otherBranching | otherImmobile
	stable     = sameStable | otherBranching | otherImmobile
	anyHypha   = sameHypha | otherHypha
)

func classIndex(same bool, role world.Role) int { return (int(role) + 4*oneIf(!same)) & 7 }

func classOf(same bool, role world.Role) class { return 1 << classIndex(same, role) }

// hypha is one superpeer during its turn.
type hypha struct {
	*Overlay
	p        world.Peer
	kind     uint16
	capacity uint8
	role     world.Role
	// The neighbours by class, counted again after each rule that fires.
	children, extending, branching, immobile, others int
	digest                                           uint32
	// surveyed is whether the neighbours sent their own links in this turn.
	surveyed bool
}

func (o *Overlay) hypha(p world.Peer) (h hypha) {
	card := o.w.Card(p)
	h.Overlay, h.p, h.kind, h.capacity = o, p, card.Type, card.Capacity
	h.recount()
	return h
}

func (h *hypha) is(l world.Link, wanted class) bool {
	return classOf(l.Type == h.kind, l.Role())&wanted != 0
}

func (h *hypha) recount() {
	var n [8]int32
	digest := uint32(0)
	for _, l := range h.w.Links(h.p) {
		n[classIndex(l.Type == h.kind, l.Role())]++
		digest += uint32(l.Peer)
	}
	h.children, h.extending, h.branching, h.immobile = int(n[0]), int(n[1]), int(n[2]), int(n[3])
	h.others, h.digest, h.role = int(n[5]+n[6]+n[7]), digest, h.w.Role(h.p)
}

func (h *hypha) fire(rule Rule) {
	h.record(h.p, rule)
	h.recount()
}

func (h *hypha) sameHyphae() int { return h.extending + h.branching + h.immobile }

// wanted is B_S.
func (h *hypha) wanted() int { return int(h.capacity) * h.settings.BiomassFactor }

// room is how many more children it wants, and negative if it has too many.
func (h *hypha) room() int { return h.wanted() - h.children }

// count returns how many of a same-type peer's links are of a class.
func (h *hypha) count(of world.Peer, wanted class) (n int) {
	for _, l := range h.w.Links(of) {
		n += oneIf(h.is(l, wanted))
	}
	return n
}

// random returns one of its links of a class, or a link to None.
func (h *hypha) random(wanted class) world.Link {
	skip := h.rand.IntN(h.count(h.p, wanted))
	for _, l := range h.w.Links(h.p) {
		if skip -= oneIf(h.is(l, wanted)); skip < 0 {
			return l
		}
	}
	return world.Link{}
}

// largest returns the highest-capacity link of a class that a peer holds, or a link to None.
func (h *hypha) largest(of world.Peer, wanted class) (best world.Link) {
	for _, l := range h.w.Links(of) {
		if l.Capacity > best.Capacity && h.is(l, wanted) {
			best = l
		}
	}
	return best
}

// snapshot copies a peer's links of a class, for a loop that changes them. It
// is valid until the next call, which the operations on links do not make.
func (h *hypha) snapshot(of world.Peer, wanted class) []world.Link {
	h.scratch = h.scratch[:0]
	for _, l := range h.w.Links(of) {
		if h.is(l, wanted) {
			h.scratch = append(h.scratch, l)
		}
	}
	return h.scratch
}

// outranks orders peers by capacity, and equals by name.
func outranks(a, b world.Link) bool {
	return a.Capacity > b.Capacity || a.Capacity == b.Capacity && a.Peer < b.Peer
}
