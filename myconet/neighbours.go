package myconet

import (
	"peerscope/world/node"
	"peerscope/world/overlay"
)

// class is a set of kinds of neighbour, as one peer sees them.
type class uint16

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

// A link is filed under the number of its class's bit. One that is being made or
// closed has a number beyond them all, so no rule picks it.
const (
	asking  = 8 + iota
	leaving // handed over, and taken back if the neighbour does not go
	closing // one end has been absorbed, and the other is making its new link
	classes
)

// ofOtherType is where the numbers of other types begin. Within a type, the number is the state.
const ofOtherType = 4

// classOf returns the number of a class's bit.
func classOf(same bool, role overlay.Role) uint8 {
	return uint8(role)&3 + ofOtherType*uint8(oneIf(!same))
}

func (wanted class) has(number uint8) bool { return wanted>>(number&15)&1 != 0 }

func (p *peer) classOf(l overlay.Link) uint8 { return classOf(l.Type == p.card.Type, l.Role()) }

func (p *peer) children() int   { return int(p.count[Biomass]) }
func (p *peer) extending() int  { return int(p.count[Extending]) }
func (p *peer) branching() int  { return int(p.count[Branching]) }
func (p *peer) sameStable() int { return int(p.count[Branching] + p.count[Immobile]) }
func (p *peer) sameHyphae() int { return p.extending() + p.sameStable() }
func (p *peer) others() int {
	return int(p.count[ofOtherType+Extending] + p.count[ofOtherType+Branching] + p.count[ofOtherType+Immobile])
}

// unlinked is whether the peer has no link, and has asked for none.
func (p *peer) unlinked() bool { return len(p.links) == int(p.count[closing]) }

func (p *peer) find(other node.Peer) *neighbour {
	for i := range p.links {
		if p.links[i].Peer == other {
			return &p.links[i]
		}
	}
	return nil
}

// each visits the links of a class. The visitor may hand them over, but not close them.
func (p *peer) each(wanted class) func(yield func(*neighbour) bool) {
	return func(yield func(*neighbour) bool) {
		for i := range p.links {
			if wanted.has(p.links[i].class) && !yield(&p.links[i]) {
				return
			}
		}
	}
}

// random returns one of the links of a class, or nil.
func (p *peer) random(c *context, wanted class) *neighbour {
	total := 0
	for number := range uint8(asking) {
		total += int(p.count[number]) * oneIf(wanted.has(number))
	}
	skip := c.Rand().IntN(total)
	for l := range p.each(wanted) {
		skip--
		if skip < 0 {
			return l
		}
	}
	return nil
}

// lottery chooses one of any number of peers evenly, without a list of them.
type lottery struct {
	winner  node.Peer
	entered int
}

func (l *lottery) enter(c *context, p node.Peer) {
	l.entered++
	if c.Rand().IntN(l.entered) == 0 {
		l.winner = p
	}
}

// largest returns the link of a class with the most capacity, or nil.
func (p *peer) largest(wanted class) (best *neighbour) {
	for l := range p.each(wanted) {
		if best == nil || l.Capacity > best.Capacity {
			best = l
		}
	}
	return best
}

// outranks orders peers by capacity, and equals by name.
func outranks(a, b overlay.Link) bool {
	return a.Capacity > b.Capacity || a.Capacity == b.Capacity && a.Peer < b.Peer
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
