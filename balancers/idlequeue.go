package balancers

import "math"

// Join-idle-queue (Lu and others), with the hubs as its dispatchers. A peer tells
// its hub when it has room, which for a fast one is before it is idle, and when it
// has none left. A request goes at once to the best peer with room, or else to a random one.

// hasRoom is whether a peer of a rate counts as idle.
func hasRoom(c *context, work, rate float64) bool { return work < max(c.Env.Idle*rate, roundoff) }

// offerRoom reports the queue, unless the hub knows that the peer is busy.
func (p *peer) offerRoom(c *context) {
	if p.offered || hasRoom(c, p.work(c), c.Rate()) {
		p.report(c, 0)
	}
}

func (p *peer) placeOnIdle(c *context, excess int) {
	switch {
	case excess == 0:
		p.offerRoom(c)
	case p.isHub(c):
		p.dealToIdle(c, excess)
	case p.hasHub():
		p.report(c, excess)
	default:
		p.scatter(c, excess)
	}
}

func (p *peer) dealToIdle(c *context, requests int) {
	s := p.star
	s.updateHub(c, p.work(c)-float64(requests), false)
	for batch := batchSize(requests); requests > 0; {
		best, finish := -1, math.Inf(1)
		for i := range s.members {
			m := &s.members[i]
			if !hasRoom(c, m.work, m.rate) {
				continue
			}
			there := (m.work+1)/m.rate + c.Env.Margin*m.latency
			if there < finish {
				best, finish = i, there
			}
		}
		if best < 0 {
			break
		}
		n := min(batch, requests)
		s.assign(c, best, n)
		requests -= n
	}
	s.handOut(c)
	p.scatter(c, requests)
}
