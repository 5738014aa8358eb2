package myconet

import (
	"slices"

	"peerscope/newscast"
	"peerscope/world/node"
)

// These rules are ours, not the paper's. Each has a switch in Settings.

const (
	quietPeriod = 10
	lazyPeriod  = 4
	// restlessCycles is how long after a change in its cluster links a peer keeps looking hard.
	restlessCycles = 10
	forageRounds   = 6
)

// widened is the rule of wide hyphae, which need fewer links between them. Under
// a limit on messages a hypha stays narrow enough to serve its children's repairs.
func (e *env) widened(capacity int) int {
	const messagesPerChild = 16
	if e.messageLimit > 0 {
		return min(capacity*e.settings.BiomassFactor, max(capacity, e.messageLimit/messagesPerChild))
	}
	return capacity * e.settings.BiomassFactor
}

// searching is how hard a peer looks for its type.
type searching struct {
	// rounds is how many more times it will gossip in this cycle, if it stays alone.
	rounds  uint8
	cluster uint32 // a digest of the same-type links
	changed int32  // the cycle in which that last changed
}

// gossipDue holds the rules of foraging and of lazy gossip. The paper has one exchange a cycle.
func (p *peer) gossipDue(c *context) bool {
	s := c.Env.settings
	p.rounds = 0
	if !s.Forage && !s.LazyGossip {
		return true
	}
	restless := p.restless(c)
	if s.Forage && restless && p.alone() {
		p.rounds = forageRounds - 1
	}
	return !s.LazyGossip || restless || p.card.Role() == Extending || due(c, lazyPeriod)
}

func (p *peer) alone() bool { return p.children()+p.sameHyphae() == 0 }

func (p *peer) restless(c *context) bool {
	digest := uint32(0)
	for l := range p.each(sameType) {
		digest += uint32(l.Peer)
	}
	if digest != p.cluster {
		p.cluster, p.changed = digest, int32(c.Now().Cycle())
	}
	return c.Now().Cycle()-int(p.changed) <= restlessCycles
}

func (p *peer) afterGossip(c *context) {
	s := c.Env.settings
	if s.SpotPairs {
		p.spotPair(c)
	}
	if s.MeetByType {
		p.meet(c)
	}
	if p.rounds > 0 && p.alone() {
		p.rounds--
		p.gossip(c)
	}
}

// turnOfBiomass gives meeting by type a moment to find an orphan its cluster, before it sprouts.
func (p *peer) turnOfBiomass(c *context) {
	switch {
	case !p.unlinked():
	case c.Env.settings.MeetByType:
		p.meet(c)
		c.After(min(forageRounds*c.RoundTrip(), node.Cycle-1), message{kind: attachDue})
	default:
		p.stepBiomass(c)
	}
}

// hypha returns a hypha itself, a child's parent, or None, and whether that is immobile.
func (p *peer) hypha() (own node.Peer, immobile bool) {
	if p.card.Role() != Biomass {
		return p.card.Peer, p.card.Role() == Immobile
	}
	if parent := p.parent(); parent != nil {
		return parent.Peer, parent.Role() == Immobile
	}
	return node.None, false
}

// meet is the rule of meeting by type: ask a peer of the same type, seen in
// gossip, for its hypha. An immobile hypha has all the links it wants.
func (p *peer) meet(c *context) {
	if _, immobile := p.hypha(); immobile {
		return
	}
	if stranger := p.fromGossip(c, sameType); stranger != node.None {
		p.send(c, stranger, whoIsYours)
	}
}

func (p *peer) onMeeting(c *context, m *message) {
	own, _ := p.hypha()
	switch {
	case m.kind == whoIsYours:
		if p.unlinked() && own == node.None {
			p.become(c, Extending, Sprout) // an orphan sprouts when it is asked
			own = p.card.Peer
		}
		p.sendAbout(c, m.card.Peer, mineIs, own, 0)
	case m.kind == offer:
		p.onOffer(c, m)
	case m.other == node.None || m.other == own || m.other == p.card.Peer || p.find(m.other) != nil:
	case own == p.card.Peer:
		p.offerLink(c, m.other)
	case m.kind == suggest:
	case own != node.None:
		p.sendAbout(c, own, suggest, m.other, 0)
	case p.unlinked():
		p.ask(c, m.other, link, 0)
		p.record(c, Meet)
	}
}

// What a hypha that offers a link says of itself.
const (
	content = iota
	belowTarget
	isAdrift
)

// offerLink offers a link to another hypha of the type.
func (p *peer) offerLink(c *context, other node.Peer) {
	need := content
	if p.adrift() {
		need = isAdrift
	} else if p.card.Role() != Extending && p.sameHyphae() < c.Env.settings.SameLinks {
		need = belowTarget
	}
	p.ask(c, other, offer, need)
}

// onOffer: they link if either is still looking for its cluster, or if both are
// stable and the first is below C_S.
func (p *peer) onOffer(c *context, m *message) {
	wanted := m.n == isAdrift || p.adrift() || m.n == belowTarget && p.card.Role() != Extending
	if p.card.Role() == Biomass || !wanted && p.find(m.card.Peer) == nil {
		p.refuse(c, m)
		return
	}
	p.onLink(c, m)
	p.record(c, Meet)
}

func (p *peer) adrift() bool { return p.card.Role() == Extending && p.sameStable() == 0 }

// spotPair is the rule of gossip matchmaking: a peer whose cache holds two
// extending hyphae of one type tells one of the other. A cache has ten times
// more pairs than entries, so rare types meet far sooner than by their own gossip.
func (p *peer) spotPair(c *context) {
	const extending = newscast.Tag(Extending)
	entries, kinds := p.cache.Entries(c.Words()), uint64(0)
	for i, e := range entries {
		bit := uint64(oneIf(e.Tag() == extending)) << (e.Type() % 64)
		if kinds&bit != 0 {
			twin := slices.IndexFunc(entries[:i], func(t newscast.Entry) bool { return t.Type() == e.Type() && t.Tag() == extending })
			if twin >= 0 {
				p.sendAbout(c, entries[twin].Peer(), suggest, e.Peer(), 0)
				p.cache.Forget(&c.Host, i) // so that the next holder of this cache does not repeat it
				p.record(c, Matchmake)
				return
			}
		}
		kinds |= bit
	}
}
