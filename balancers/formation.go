package balancers

import (
	"slices"

	"peerscope/world/node"
)

// How stars form. Every peer starts as a star of one, and the overlay's links
// bring stars together. Two that meet merge under the faster hub or, if they
// would be too large, become partners. So a star needs no links of its own: it
// forms on any overlay, and stays whole while the overlay is under repair.

// levelPeriod is the most cycles between a hub's messages to a partner.
const levelPeriod = 4

// isSmall is true of a star that merges with any other. A size of 0 is unknown.
func isSmall(c *context, size int) bool { return size > 0 && size < min(max(c.Env.StarSize/4, 2), 8) }

// partnersSought is fewer for narrow stars, whose point is a quiet hub. It accepts twice as many.
func partnersSought(c *context) int { return min(max(c.Env.StarSize/10, 2), 5) }

// greetContacts is for a peer that knows nobody. A contact of its type can help sooner than the overlay.
func (p *peer) greetContacts(c *context) {
	for range c.Env.greetings {
		contact := c.Contact()
		if contact != node.None {
			c.Send(contact, message{kind: hello, n: uint32(c.Type()), other: c.Self(), size: 1})
		}
	}
}

// meetNeighbour tells a random neighbour who the peer's hub is.
func (p *peer) meetNeighbour(c *context) {
	neighbours := links(c)
	if len(neighbours) == 0 || c.Env.scheme == central || !p.hasHub() {
		return
	}
	// A superpeer's many leaves are mostly in its own star, and would hide the few links that lead out of it.
	if outward := c.Env.neighbours.Superpeers(neighbours); len(outward) > 0 {
		neighbours = outward
	}
	to := neighbours[c.Rand().IntN(len(neighbours))].Peer
	if to != p.hub {
		c.Send(to, message{kind: hello, n: uint32(c.Type()), other: p.hub, size: uint32(p.starSize())})
	}
}

// starSize is 0 unless the peer is a hub.
func (p *peer) starSize() int {
	if p.star == nil {
		return 0
	}
	return len(p.star.members)
}

func (p *peer) onHello(c *context, from node.Peer, m *message) {
	if int(m.n) != c.Type() {
		return
	}
	if c.Env.scheme.gossips() && m.size == 1 {
		p.sendEntries(c, from, gossipReply)
	}
	switch {
	case !p.hasHub() || p.hub == m.other:
	case p.isHub(c):
		if isSmall(c, int(m.size)) || len(p.star.partners) < partnersSought(c) {
			p.star.greet(c, m.other)
		}
	case !m.forwarded:
		m.forwarded = true
		c.Send(p.hub, *m)
	}
}

// greet tells another hub of this star, unless they know each other.
func (s *star) greet(c *context, hub node.Peer) {
	if hub != node.None && hub != c.Self() && s.partner(hub) == nil {
		s.sendLevel(c, hub, 0, true)
	}
}

func (s *star) sendLevel(c *context, to node.Peer, got uint32, wantsAnswer bool) {
	c.Send(to, message{
		kind: level, work: float32(s.total.work), rate: float32(s.total.rate), n: got, steady: c.Env.wholeCycles,
		size: uint32(len(s.members)), hubRate: float32(c.Rate()), other: s.heir(c), wantsAnswer: wantsAnswer,
	})
}

// onLevel merges two stars that fit into one, under the faster hub, and otherwise makes them partners.
func (p *peer) onLevel(c *context, from node.Peer, m *message) {
	s, rate := p.star, float32(c.Rate())
	mine, theirs := len(s.members), int(m.size)
	merges := mine+theirs <= c.Env.StarSize || isSmall(c, min(mine, theirs)) && c.Env.StarSize > 2
	if merges && (m.hubRate > rate || m.hubRate == rate && from < c.Self()) {
		p.follow(c, from)
		return
	}
	partner := s.partner(from)
	if partner == nil && !merges && len(s.partners) < 2*partnersSought(c) {
		s.partners = append(s.partners, member{peer: from})
		partner = &s.partners[len(s.partners)-1]
	}
	got := uint32(0)
	if partner != nil {
		partner.hear(c, m)
		partner.heir, got = m.other, partner.got
	}
	if m.wantsAnswer && (merges || partner != nil) {
		s.sendLevel(c, from, got, false)
	}
}

func (s *star) partner(hub node.Peer) *member {
	if i := slices.IndexFunc(s.partners, func(m member) bool { return m.peer == hub }); i >= 0 {
		return &s.partners[i]
	}
	return nil
}

// replacePartner drops a partner, and greets the hub that has its members now.
func (s *star) replacePartner(c *context, old, heir node.Peer) {
	s.partners = slices.DeleteFunc(s.partners, func(m member) bool { return m.peer == old })
	s.greet(c, heir)
}

// disband sends the members to another hub.
func (s *star) disband(c *context, to node.Peer) {
	for _, m := range s.members {
		if m.peer != c.Self() && c.Env.scheme != central {
			c.Send(m.peer, message{kind: redirect, other: to})
		}
	}
}

// splitIfLarge gives every second member to the heir.
func (s *star) splitIfLarge(c *context) {
	if 2*len(s.members) <= 3*c.Env.StarSize || c.Env.scheme == central {
		return
	}
	heir, kept := s.heir(c), s.members[:0]
	for i, m := range s.members {
		if m.peer == c.Self() || i%2 == 0 && m.peer != heir {
			kept = append(kept, m)
		} else {
			c.Send(m.peer, message{kind: redirect, other: heir})
		}
	}
	s.members = kept
	s.greet(c, heir)
}

// turnOfHub forgets those that have fallen silent, and keeps in touch with its partners.
func (p *peer) turnOfHub(c *context) {
	s, silent := p.star, c.Now()-node.Cycle-timeout(c)
	s.members = slices.DeleteFunc(s.members, func(m member) bool {
		return m.heardAt < silent-reportPeriod*node.Cycle && m.peer != c.Self()
	})
	for _, m := range slices.Backward(s.partners) {
		if m.heardAt < silent-levelPeriod*node.Cycle || m.overdue(c) {
			s.replacePartner(c, m.peer, m.heir)
		}
	}
	p.updateTotal(c)
	if c.Now()-s.reportedAt >= levelPeriod*node.Cycle {
		s.tellPartners(c)
	}
	if c.Env.Nearby {
		s.introduceMembers(c)
	}
	p.tickSoon(c)
}

func (s *star) tellPartners(c *context) {
	s.reported, s.reportedAt = s.total, c.Now()
	for i := range s.partners {
		s.sendLevel(c, s.partners[i].peer, s.partners[i].got, false)
	}
}

// introduceMembers tells each partner of each member once, so that the member can find the nearest.
func (s *star) introduceMembers(c *context) {
	for i := range s.members {
		if m := &s.members[i]; m.latency > 0 && int(m.introduced) < len(s.partners) {
			c.Send(s.partners[m.introduced].peer, message{kind: introduce, other: m.peer})
			m.introduced++
		}
	}
}
