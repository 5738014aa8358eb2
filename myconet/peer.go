package myconet

import (
	"peerscope/newscast"
	"peerscope/world/node"
	"peerscope/world/overlay"
)

// peer is one peer's Myconet node. What every message needs comes first.
type peer struct {
	card  overlay.Link
	links []neighbour
	count [classes]int32
	cache newscast.Cache

	// news is whether it has gained a link, or lost one of its type, since the last survey.
	news   bool
	survey *findings // while one is under way
	// restUntil is when the effects of its last order can be seen.
	restUntil node.Time
	// asked is whether an unlinked biomass has had its one try to attach.
	asked bool
	searching
	recent firings
}

// env is what the nodes have in common: settings, and scratch space.
type env struct {
	settings *Settings
	// oneType is whether the world has one service type only.
	oneType bool
	// messageLimit is the network's, or 0.
	messageLimit int
	merger       newscast.Merger
	words        node.PerCore[[]uint64]    `clone:"drop"`
	spare        node.PerCore[[]*findings] `clone:"drop"`
}

// Start makes a newcomer unlinked biomass. The first population waits for its
// turns to gossip, or all its messages would be in flight at once.
func (p *peer) Start(c *context) {
	p.card, p.changed = overlay.Card(&c.Host, Biomass), int32(c.Now().Cycle())
	if c.Now() > 0 {
		p.meetContacts(c)
	}
}

func (p *peer) meetContacts(c *context) {
	contacts, n := p.cache.Introductions(&c.Host)
	for _, contact := range contacts[:n] {
		p.gossipWith(c, contact)
	}
}

// Stop closes a graceful leaver's links.
func (p *peer) Stop(c *context) {
	for i := range p.links {
		p.send(c, p.links[i].Peer, bye)
	}
}

// Turn is heartbeats, gossip, and then the rules of the peer's state.
func (p *peer) Turn(c *context) {
	p.keepLinks(c)
	if c.Now() < node.Cycle {
		p.meetContacts(c)
	} else if p.gossipDue(c) {
		p.gossip(c)
	}
	if p.card.Role() == Biomass {
		p.turnOfBiomass(c)
	} else {
		p.turnOfHypha(c)
	}
}

// Receive hands a message to its rule.
func (p *peer) Receive(c *context, from node.Peer, m *message) {
	switch m.kind {
	case hello, accept:
		p.onHello(c, m)
	case gossip:
		c.SendWith(from, message{kind: gossipReply}, p.cache.Answer(&c.Host, &c.Env.merger, p.tag()))
	case gossipReply:
		p.cache.Accept(&c.Host, &c.Env.merger, from)
		p.afterGossip(c)
	case ping:
		p.onPing(c, m)
	case link:
		p.onLink(c, m)
	case bye:
		p.forget(from)
	case probeDue:
		p.onProbeDue(c, m)
	case surveyDue:
		p.onSurveyDue(c)
	case attachDue:
		p.stepBiomass(c)
	case whoIsYours, mineIs, suggest, offer:
		p.onMeeting(c, m)
	default:
		p.onOrder(c, m)
	}
}

func (p *peer) tag() newscast.Tag { return newscast.Tag(p.card.Role()) }

func (p *peer) gossip(c *context) {
	partner := p.cache.Partner(&c.Host)
	if partner != node.None {
		p.gossipWith(c, partner)
	}
}

func (p *peer) gossipWith(c *context, partner node.Peer) {
	c.SendWith(partner, message{kind: gossip}, p.cache.Ask(&c.Host, partner, p.tag()))
}

// fromGossip returns a peer of a class from the cache, starting at a random
// place, to which this one has no link. It may return None.
func (p *peer) fromGossip(c *context, wanted class) node.Peer {
	entries := p.cache.Entries(c.Words())
	at := c.Rand().IntN(len(entries))
	for range entries {
		e := entries[at]
		if wanted.has(classOf(e.Type() == int(p.card.Type), overlay.Role(e.Tag()))) && p.find(e.Peer()) == nil {
			return e.Peer()
		}
		at++
		if at == len(entries) {
			at = 0
		}
	}
	return node.None
}

// due is true once in a period, in a different cycle for each peer.
func due(c *context, period int) bool { return (c.Now().Cycle()+c.Self().Slot())%period == 0 }
