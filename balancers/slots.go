package balancers

import (
	"math"

	"peerscope/world/node"
)

// Slots is ours, not the paper's. A peer keeps a request that will finish soon,
// and passes any other to its hub. The hub's queue is its star's pool, and the
// rules in this file empty it. docs/balancers.md numbers the rules.

// dealSoon lets a burst's reports gather first, so that each member gets one deal.
func (p *peer) dealSoon(c *context) {
	switch s := p.star; {
	case c.Env.Gather == 0:
		p.deal(c)
	case !s.dealing && c.Movable() > 0:
		s.dealing = true
		c.After(node.Cycles(c.Env.Gather), message{kind: dealDue})
	}
}

// deal is rules 2 and 3. A request leaves the pool only when a member will soon
// have time for it, and a slow member gets none while the pool is short, since a
// request then does better to wait for a fast one.
func (p *peer) deal(c *context) {
	s, pool := p.star, c.Movable()
	if pool == 0 {
		return
	}
	s.updateHub(c, p.work(c)-float64(pool), p.steady(c))
	window, batch := s.window(c), 1+pool/(mostBatches*len(s.members))
	base := 1/s.members[0].rate + c.Env.Spare
	limit := func() float64 { return base + c.Env.Urgency*s.backlog(pool) }
	offers := s.offers(c, window, limit(), pool)
	for pool > 0 && len(offers) > 0 && offers[0].score < limit() {
		best, n := offers[0].member, min(batch, pool)
		s.assign(c, best, n)
		pool -= n
		offers[0].score = s.members[best].score(c, window, s.backlog(pool))
		siftDown(offers, 0)
	}
	s.handOut(c)
}

// backlog is the cycles that the whole star would need for so many requests.
func (s *star) backlog(requests int) float64 { return float64(requests) / s.capacity }

// window is the longest that a request dealt to a near member may have to wait. What may yet go to a partner stays in the pool.
func (s *star) window(c *context) float64 {
	if len(s.partners) == 0 {
		return c.Env.Window
	}
	return min(c.Env.Window, max(c.Env.Window/4, s.fairWork-1))
}

// score is about when a further request would finish with the member, or infinite if it is to get none yet.
func (m *member) score(c *context, window, backlog float64) float64 {
	e := c.Env
	distance := max(0, m.latency) // a clock that is ahead makes it seem negative
	var busy, wait float64
	if m.steady {
		if m.overdue(c) {
			return math.Inf(1)
		}
		busy = m.workAt(m.arrival(c)) / m.rate
		wait = busy
	} else {
		busy = m.work / m.rate
		wait = max(0, busy-2*e.Staleness*distance) // it has worked since its last report
	}
	// A long pool will keep everyone busy, so a distant member gets enough to last until the next deal.
	if wait > window+min(backlog, 4*distance) {
		return math.Inf(1)
	}
	return 1/m.rate + e.Margin*distance + e.Aversion*wait + busy/10
}

type offer struct {
	score  float64
	member int
}

// offers returns a heap of the members whose score is within a limit. For a single request it has only the best.
func (s *star) offers(c *context, window, limit float64, requests int) []offer {
	offers := scratchOf(c).offers[:0]
	for i := 0; i < len(s.members) && limit*s.members[i].rate > 1; i++ { // any others are too slow even when idle
		score := s.members[i].score(c, window, s.backlog(requests))
		if score >= limit {
			continue
		}
		if requests == 1 {
			offers, limit = offers[:0], score
		}
		offers = append(offers, offer{score, i})
	}
	for i := len(offers)/2 - 1; i >= 0; i-- {
		siftDown(offers, i)
	}
	scratchOf(c).offers = offers
	return offers
}

// siftDown is container/heap's, without its call through an interface for each comparison.
func siftDown(heap []offer, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].score < heap[child].score {
			child++
		}
		if heap[i].score <= heap[child].score {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

func (p *peer) tickSoon(c *context) {
	s, period := p.star, node.Cycles(c.Env.Tick)
	if c.Env.scheme.bindsLate() && s.nextTick <= c.Now() {
		s.nextTick = c.Now() + period
		c.After(period, message{kind: tick})
	}
}

// onTick does what no report prompts.
func (p *peer) onTick(c *context) {
	s := p.star
	if c.Now() < s.nextTick || !c.Env.scheme.bindsLate() {
		return
	}
	p.tickSoon(c)
	if len(s.members) == 1 {
		p.meetNeighbour(c)
	}
	p.updateTotal(c)
	s.fairWork = s.spill(c)
	s.recall(c)
	if !s.dealing {
		p.deal(c)
	}
}

// recall is rule 4: take back what a member holds far beyond its share.
func (s *star) recall(c *context) {
	share, punctual := s.fairWork+c.Env.Recall, c.Env.punctual
	for i := range s.members {
		m := &s.members[i]
		if m.peer == c.Self() || punctual && m.work <= m.rate*share {
			continue
		}
		keep, clock := math.Ceil(m.rate*share), m.arrival(c)
		excess := m.workAt(clock) - keep
		// The answer also tells of a deal that was lost, whose member would stay idle.
		unconfirmed := !punctual && m.steady && m.overdue(c) && c.Now() < m.sentAt+node.Cycle+2*timeout(c)
		if excess >= 1 || unconfirmed {
			c.Send(m.peer, message{kind: recall, work: float32(keep), other: s.heir(c)})
		}
		if excess >= 1 {
			m.add(clock, -excess)
		}
	}
}

// spill is rule 5. A hub gives part of its surplus to partners with less,
// and tells them of its work when that has changed unexpectedly. It returns the
// cycles of work that they would all have if they were even.
func (s *star) spill(c *context) (fair float64) {
	total := &s.total
	work, rate := total.work, total.rate
	for i := range s.partners {
		m := &s.partners[i]
		theirs := m.workAt(total.asOf)
		work, rate = work+theirs, rate+m.rate
		// A rise that the partners have not heard of may be a burst, which has reached them too.
		gap := min(total.work, s.reported.workAt(total.asOf))/total.rate - theirs/m.rate - c.Env.Gap
		if gap <= 0 || m.overdue(c) {
			continue
		}
		toEvenOut := gap * total.rate * m.rate / (total.rate + m.rate)
		share := toEvenOut * c.Env.Spill / math.Sqrt(float64(len(s.partners)))
		n := min(c.Movable(), int(share+c.Rand().Float64())) // rounded at random
		if n > 0 {
			m.give(c, spill, node.None, n)
			m.add(total.asOf, float64(n))
			total.work -= float64(n)
		}
	}
	if math.Abs(total.work-s.reported.workAt(total.asOf)) > c.Env.Gap*total.rate {
		s.tellPartners(c)
	}
	return work / rate
}

func (p *peer) onSpill(c *context, from node.Peer, m *message) {
	s := p.star
	s.total.work += float64(c.Received())
	if partner := s.partner(from); partner != nil {
		partner.got = m.n
	}
	s.sendLevel(c, from, m.n, false)
	if c.Env.scheme.bindsLate() {
		p.dealSoon(c)
	}
}
