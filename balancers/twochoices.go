package balancers

import (
	"math"
	"slices"

	"peerscope/world/node"
)

// The power of two choices (Mitzenmacher): a request probes two peers, drawn by
// capacity, and goes where it should finish first, which may be where it is. It
// keeps its place in the queue meanwhile.

// choice is a decision that awaits its probes.
type choice struct {
	number   uint32
	requests int
	awaited  [2]node.Peer
	best     node.Peer
	finish   float64 // at the best, in cycles from now
}

func (p *peer) probeTwice(c *context, requests int) {
	first := p.asked
	for batch := batchSize(requests); requests > 0; requests -= batch {
		p.asked++
		ch := choice{number: p.asked, requests: min(batch, requests), finish: math.Inf(1)}
		for i, drawn := 0, -1; i < len(ch.awaited); i++ {
			drawn = p.drawByWeight(c, 0, drawn)
			if drawn < 0 {
				break
			}
			ch.awaited[i] = p.entries[drawn].peer
			c.Send(ch.awaited[i], message{kind: probe, n: ch.number})
		}
		p.choices = append(p.choices, ch)
	}
	if p.asked != first {
		c.After(timeout(c), message{kind: probesDue, n: p.asked})
	}
}

// undecided counts the requests that may yet move. They are left out of the queue, as if they came one by one.
func (p *peer) undecided() (requests int) {
	for i := range p.choices {
		requests += p.choices[i].requests
	}
	return requests
}

func (p *peer) onProbeReply(c *context, from node.Peer, m *message) {
	if c.Env.scheme == prequal {
		p.addToPool(c, from, m)
		return
	}
	i := slices.IndexFunc(p.choices, func(ch choice) bool { return ch.number == m.n })
	if i < 0 || !slices.Contains(p.choices[i].awaited[:], from) {
		return
	}
	ch := &p.choices[i]
	ch.awaited[slices.Index(ch.awaited[:], from)] = node.None
	work := max(0, float64(m.work)) + float64(ch.requests)
	finish := work/float64(m.rate) + c.Env.Margin*latency(c)
	if finish < ch.finish {
		ch.best, ch.finish = from, finish
	}
	if ch.awaited == [2]node.Peer{} {
		p.decide(c, i)
	}
}

func (p *peer) onProbesDue(c *context, m *message) {
	for len(p.choices) > 0 && int32(p.choices[0].number-m.n) <= 0 {
		for _, silent := range p.choices[0].awaited {
			if silent != node.None {
				p.giveUpOn(c, silent)
			}
		}
		p.decide(c, 0)
	}
}

func (p *peer) decide(c *context, i int) {
	ch := p.choices[i]
	p.choices = slices.Delete(p.choices, i, i+1)
	here := (p.work(c) - float64(p.undecided())) / c.Rate()
	if n := min(ch.requests, c.Movable()); n > 0 && ch.finish < here {
		c.Give(ch.best, message{kind: transfer}, n)
	}
}
