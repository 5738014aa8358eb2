package balancers

import (
	"cmp"
	"slices"
	"sort"

	"peerscope/world/node"
)

// star is what a hub knows.
type star struct {
	// members includes the hub, and has the fastest first.
	members []member
	// hubAt is where the hub last found itself among them.
	hubAt int
	// capacity is the sum of their rates.
	capacity float64
	// partners are other hubs, each as one peer with its whole star's work and rate.
	partners []member
	// total is the star itself in that form, and reported is what the partners were told at reportedAt.
	total, reported member
	reportedAt      node.Time
	// fairWork is the cycles of work that it and its partners would have if they were even.
	fairWork float64
	// dealing is whether a deal is about to be made, and nextTick when the next tick is due.
	dealing  bool
	nextTick node.Time
}

// member is a hub's belief about a peer.
type member struct {
	// work includes what is on its way there. If the peer is steady it falls from the service clock's asOf.
	work, asOf float64
	rate       float64
	latency    float64 // in cycles, one way
	peer, heir node.Peer
	steady     bool
	// introduced counts the partners that have been told of it.
	introduced uint8
	// due is the requests that it gets in the deal being made.
	due int
	// sent counts those given to it, the last at sentAt, and got is the count in its last spill.
	sent, got       uint32
	sentAt, heardAt node.Time
	// unanswered is when it was given requests that it has not confirmed, or 0.
	unanswered node.Time
}

// workAt returns the requests that it should hold at a reading of the service clock.
func (m *member) workAt(clock float64) float64 {
	if !m.steady || clock <= m.asOf {
		return m.work
	}
	return max(0, m.work-m.rate*(clock-m.asOf))
}

// arrival is the service clock's reading when something sent now gets there.
func (m *member) arrival(c *context) float64 {
	return serviceClock(c, c.Now()+node.Cycles(m.latency))
}

// hear updates the belief from a report or a level. Requests that had not arrived
// when that was sent are added to the work, unless they must have been lost.
func (m *member) hear(c *context, news *message) {
	if c.Sent() < m.heardAt {
		return // overtaken
	}
	underWay := max(0, int32(m.sent-news.n))
	if c.Sent() > m.sentAt+timeout(c)/2 {
		underWay = 0
	}
	m.work, m.asOf, m.heardAt = float64(news.work), serviceClock(c, c.Sent()), c.Sent()
	m.rate, m.latency, m.steady, m.unanswered = float64(news.rate), latency(c), news.steady, 0
	if underWay > 0 {
		m.add(serviceClock(c, m.sentAt+node.Cycles(m.latency)), float64(underWay))
		m.unanswered = m.sentAt + 1
	}
}

// overdue is whether it should have confirmed the last requests by now.
func (m *member) overdue(c *context) bool {
	return m.unanswered != 0 && m.unanswered < c.Now()-timeoutOver(c, node.Cycles(m.latency), 0)
}

func (m *member) add(clock, requests float64) {
	m.work, m.asOf = m.workAt(clock)+requests, max(m.asOf, clock)
}

// give sends it the oldest requests.
func (m *member) give(c *context, k kind, heir node.Peer, requests int) {
	m.sent += uint32(requests)
	m.sentAt, m.unanswered = c.Now(), cmp.Or(m.unanswered, c.Now()+1)
	c.GiveOldest(m.peer, message{kind: k, n: m.sent, other: heir}, requests)
}

func (p *peer) becomeHub(c *context) {
	p.star = &star{}
	p.updateTotal(c)
	p.tickSoon(c)
}

// find returns a peer's place among the members, which it joins if it is new.
func (s *star) find(peer node.Peer, rate float32) int {
	i := sort.Search(len(s.members), func(i int) bool {
		m := &s.members[i]
		return m.rate < float64(rate) || m.rate == float64(rate) && m.peer >= peer
	})
	if i == len(s.members) || s.members[i].peer != peer {
		s.members = slices.Insert(s.members, i, member{peer: peer, rate: float64(rate)})
		s.capacity += float64(rate)
	}
	return i
}

// updateHub sets the hub's entry for itself.
func (s *star) updateHub(c *context, work float64, steady bool) {
	if s.hubAt >= len(s.members) || s.members[s.hubAt].peer != c.Self() {
		s.hubAt = s.find(c.Self(), float32(c.Rate()))
	}
	m := &s.members[s.hubAt]
	m.work, m.asOf, m.steady, m.heardAt = max(0, work), serviceClock(c, c.Now()), steady, c.Now()
}

// heir is the fastest member that has lately been heard, to which the others turn if the hub falls silent.
func (s *star) heir(c *context) node.Peer {
	heir, lately := node.None, c.Now()-2*node.Cycle-timeout(c)
	for i := range s.members {
		switch m := &s.members[i]; {
		case m.peer == c.Self():
		case m.heardAt > lately:
			return m.peer
		case heir == node.None:
			heir = m.peer
		}
	}
	return heir
}

// updateTotal brings the star's totals up to now.
func (p *peer) updateTotal(c *context) {
	s, clock := p.star, serviceClock(c, c.Now())
	s.updateHub(c, p.work(c), false)
	work, rate := 0.0, 0.0
	for i := range s.members {
		work += s.members[i].workAt(clock)
		rate += s.members[i].rate
	}
	s.capacity = rate
	if !c.Env.StarTrades {
		work, rate = p.work(c), c.Rate()
	}
	s.total = member{work: work, rate: rate, asOf: clock, steady: c.Env.wholeCycles}
}

// assign adds requests to the deal being made.
func (s *star) assign(c *context, i, requests int) {
	m := &s.members[i]
	if m.due == 0 {
		scratch := scratchOf(c)
		scratch.dealt = append(scratch.dealt, i)
	}
	m.due += requests
	m.add(m.arrival(c), float64(requests))
}

// handOut ends a deal, with one message for each member. The hub's own share stays where it is.
func (s *star) handOut(c *context) {
	scratch := scratchOf(c)
	if len(scratch.dealt) == 0 {
		return
	}
	heir := s.heir(c)
	for _, i := range scratch.dealt {
		m := &s.members[i]
		if i != s.hubAt {
			m.give(c, deal, heir, m.due)
		}
		m.due = 0
	}
	scratch.dealt = scratch.dealt[:0]
}

func (p *peer) receiveAsHub(c *context, from node.Peer, m *message) {
	s := p.star
	switch m.kind {
	case report:
		p.onReport(c, from, m)
	case leave:
		s.members = slices.DeleteFunc(s.members, func(m member) bool { return m.peer == from })
	case introduce:
		if 4*len(s.members) < 5*c.Env.StarSize { // well short of the size at which it splits
			c.Send(m.other, message{kind: invite})
		}
	case deal:
		c.Send(from, message{kind: leave})
	case redirect:
		s.replacePartner(c, from, m.other)
	case level:
		p.onLevel(c, from, m)
	case spill:
		p.onSpill(c, from, m)
	case dealDue:
		s.dealing = false
		p.deal(c)
	case tick:
		p.onTick(c)
	}
}

func (p *peer) onReport(c *context, from node.Peer, m *message) {
	s := p.star
	s.members[s.find(from, m.rate)].hear(c, m)
	if m.wantsAnswer {
		c.Send(from, message{kind: noted, other: s.heir(c), work: float32(latency(c))})
	}
	s.splitIfLarge(c)
	if c.Env.scheme.bindsLate() {
		p.dealSoon(c)
	} else if c.Received() > 0 {
		p.dealToIdle(c, c.Received())
	}
}
