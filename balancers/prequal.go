package balancers

import (
	"math"
	"slices"

	"peerscope/world/node"
)

// Prequal (Wydrowski, Kleinberg, Rumble and Archer, NSDI 2024), with every peer as a client.
// Each request sets off a few probes, but waits for none: it chooses from a pool
// of earlier answers. Its latency signal here is the queue over the capacity.

const poolSize = 16

type probeAnswer struct {
	peer                node.Peer
	work, rate, latency float64
	sent                node.Time
	uses                int
}

func (p *peer) sendProbes(c *context, n int) {
	for drawn := -1; n > 0; n-- {
		drawn = p.drawByWeight(c, 0, drawn)
		if drawn < 0 {
			return
		}
		c.Send(p.entries[drawn].peer, message{kind: probe})
	}
}

func (p *peer) addToPool(c *context, from node.Peer, m *message) {
	p.answers = slices.DeleteFunc(p.answers, func(old probeAnswer) bool { return old.peer == from })
	if len(p.answers) == poolSize {
		p.answers = slices.Delete(p.answers, 0, 1)
	}
	p.answers = append(p.answers, probeAnswer{from, float64(m.work), float64(m.rate), latency(c), c.Sent(), 0})
}

func (p *peer) placeByProbes(c *context, arrived, excess int) {
	p.sendProbes(c, min(poolSize, int(float64(arrived)*c.Env.Probes+c.Rand().Float64())))
	oldest := c.Now() - node.Cycles(c.Env.Expiry)
	p.answers = slices.DeleteFunc(p.answers, func(old probeAnswer) bool { return old.sent < oldest })
	for batch := batchSize(excess); excess > 0 && len(p.answers) > 1; excess -= batch {
		n := min(batch, excess)
		i, finish := p.bestAnswer(c, n)
		if (p.work(c)-float64(excess-n))/c.Rate() <= finish {
			continue
		}
		best := &p.answers[i]
		c.Give(best.peer, message{kind: transfer}, n)
		best.work += float64(n)
		best.uses++
		if float64(best.uses) >= c.Env.Reuse {
			p.answers = slices.Delete(p.answers, i, i+1)
		}
	}
	p.scatter(c, max(0, excess))
}

// bestAnswer is the hot-cold rule: of the peers whose queue is not among the longest, take the quickest.
func (p *peer) bestAnswer(c *context, requests int) (best int, finish float64) {
	var queues [poolSize]float64
	for i, a := range p.answers {
		queues[i] = a.work
	}
	slices.Sort(queues[:len(p.answers)])
	hot := queues[int(min(c.Env.Cold, 1)*float64(len(p.answers)-1))]
	finish = math.Inf(1)
	for i, a := range p.answers {
		age := serviceClock(c, c.Now()) - serviceClock(c, a.sent)
		there := (a.work+float64(requests))/a.rate + c.Env.Margin*a.latency + c.Env.Aging*age
		if a.work <= hot && there < finish {
			best, finish = i, there
		}
	}
	return best, finish
}
