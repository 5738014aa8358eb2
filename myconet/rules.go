package myconet

import (
	"slices"

	"peerscope/world/node"
	"peerscope/world/overlay"
)

// stepBiomass: a disconnected peer attaches to an extending hypha of its type,
// or becomes one (III.A).
func (p *peer) stepBiomass(c *context) {
	if !p.unlinked() || p.card.Role() != Biomass {
		return
	}
	parent := p.fromGossip(c, sameExtending)
	if parent == node.None || p.asked {
		p.asked = false
		p.become(c, Extending, Sprout)
		return
	}
	p.asked = true
	p.ask(c, parent, link, 0)
	p.record(c, Attach)
}

// hypha is a superpeer while its rules run.
type hypha struct {
	*peer
	c        *context
	settings *Settings
	// found is what the neighbours have just said of their links, or nil.
	found *findings
	// expected counts the children that it has asked for.
	expected int
}

func (h *hypha) fire(rule Rule) { h.record(h.c, rule) }

// wanted is B_S.
func (h *hypha) wanted() int { return h.c.Env.widened(int(h.card.Capacity)) }

// room is how many more children it wants, and negative if it has too many.
func (h *hypha) room() int { return h.wanted() - h.children() - h.expected }

// stepHypha applies the rules of all hyphae, then those of its state (III.A).
func (p *peer) stepHypha(c *context, found *findings) {
	h := hypha{peer: p, c: c, settings: c.Env.settings, found: found}
	h.stayAnchored()
	if found != nil {
		h.recruitLarger()
		if h.yieldToChild() {
			return
		}
		if !h.settings.MeetByType {
			h.matchmake()
		}
	}
	switch p.card.Role() {
	case Extending:
		h.stepExtending()
	case Branching:
		h.stepBranching()
	case Immobile:
		h.stepImmobile()
	}
}

// stayAnchored: a hypha with no hyphal neighbour links to a random one (III.A).
func (h *hypha) stayAnchored() {
	if h.sameHyphae()+h.others() == 0 && !h.linkFromGossip(stable, Anchor) {
		h.linkFromGossip(anyHypha, Anchor)
	}
}

// recruitLarger: take a neighbour's child that outsizes this hypha and all its
// children, so that large peers do not stay biomass (III.A).
func (h *hypha) recruitLarger() {
	if h.children() == 0 {
		return
	}
	best := max(h.card.Capacity, h.largest(child).Capacity)
	for l := range h.each(sameHypha) {
		if r := h.found.of(l.Peer); r != nil && r.largestChild.Capacity > best {
			h.order(l, pull, r.largestChild.Peer, 0, Recruit)
			return
		}
	}
}

// yieldToChild: a child with more capacity takes the hypha's state and links (III.A).
func (h *hypha) yieldToChild() bool {
	heir := h.largest(child)
	if heir == nil || heir.Capacity <= h.card.Capacity {
		return false
	}
	h.promoteChild(heir, yield, h.card.Role(), Yield)
	return true
}

// matchmake: link each neighbour of another type to one of its own type, from
// among this hypha's neighbours or else theirs (III.A). Immobile peers have all
// the links they want.
func (h *hypha) matchmake() {
	matches := h.possibleMatches()
	for seeker := range h.each(otherExtending | otherBranching) {
		i := slices.IndexFunc(matches, func(l overlay.Link) bool {
			return l.Type == seeker.Type && l.Peer != seeker.Peer && h.isNews(seeker.Link, l.Peer)
		})
		if i < 0 {
			continue
		}
		if h.others() > h.settings.OtherLinks {
			h.handOver(h.c, seeker, matches[i].Peer)
		} else {
			h.sendAbout(h.c, seeker.Peer, introduce, matches[i].Peer, 0)
		}
		h.fire(Matchmake)
	}
}

// possibleMatches lists the hyphae within two hops that may be of a seeker's type.
func (h *hypha) possibleMatches() []overlay.Link {
	var sought [4]uint64 // a bit for each seeker's type, modulo 256
	matches := h.found.matches[:0]
	for l := range h.each(otherHypha) {
		sought[l.Type/64%4] |= uint64(oneIf(l.Role() != Immobile)) << (l.Type % 64)
		matches = append(matches, l.Link)
	}
	for i := range h.found.reports {
		r := &h.found.reports[i]
		for _, l := range h.found.hyphaeOf(r) {
			// One test in place of two, which would often be mispredicted.
			isSought, isStranger := sought[l.Type/64%4]>>(l.Type%64), uint64(oneIf(l.Type != r.from.Type))
			if isSought&isStranger != 0 {
				matches = append(matches, l)
			}
		}
	}
	h.found.matches = matches
	return matches
}

// isNews uses the seeker's surveyed links. An extending peer that has a stable
// neighbour of its type wants no second one.
func (h *hypha) isNews(seeker overlay.Link, match node.Peer) bool {
	r := h.found.of(seeker.Peer)
	return r == nil || !slices.ContainsFunc(h.found.hyphaeOf(r), func(l overlay.Link) bool {
		return l.Peer == match || seeker.Role() == Extending && l.Type == seeker.Type && l.Role() >= Branching
	})
}

// linkFromGossip links to a random peer of a class from the cache.
func (h *hypha) linkFromGossip(wanted class, rule Rule) bool {
	return h.linkTo(h.fromGossip(h.c, wanted), rule)
}

func (h *hypha) linkTo(other node.Peer, rule Rule) bool {
	if other == node.None {
		return false
	}
	h.ask(h.c, other, link, 0)
	h.fire(rule)
	return true
}

func (h *hypha) dropLink(other node.Peer) {
	h.drop(h.c, other)
	h.fire(DropLink)
}

// gatherAt hands every link of a class but one to that one.
func (h *hypha) gatherAt(keep *neighbour, wanted class, rule Rule) {
	for l := range h.each(wanted) {
		if l != keep {
			h.handOver(h.c, l, keep.Peer)
		}
	}
	h.fire(rule)
}
