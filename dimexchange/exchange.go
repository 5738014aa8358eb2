package dimexchange

import (
	"math"

	"peerscope/world/node"
)

// gift is a transfer that the peer has sent.
type gift struct {
	to      node.Peer
	arrives node.Time
}

// startExchange is the paper's rule (III.B): compare queues with a random partner.
func (p *peer) startExchange(c *context) {
	if p.awaited != node.None && c.Now() > p.answerDue {
		c.Env.neighbours.Doubt(&c.Host, p.awaited)
		p.awaited = node.None
	}
	// Where there are superpeers only they count, so biomass always starts its own exchange.
	own, _ := c.Env.neighbours.OfOwnType(&c.Host, c.Env.links.On(&c.Host))
	candidates := c.Env.neighbours.Superpeers(own)
	if len(candidates) == 0 {
		return
	}
	partner := candidates[c.Rand().IntN(len(candidates))].Peer
	if p.awaited == node.None {
		p.awaited, p.answerDue = partner, c.Now()+c.RoundTrip()
	}
	sendQueueLength(c, partner, compare)
}

// onQueueLength shares the sum of two queues by capacity, or equally (III.B).
// Only the holder of the surplus gives, reckoning from its queue as it is now,
// so exchanges that cross are safe.
func (p *peer) onQueueLength(c *context, from node.Peer, m *message) {
	n := p.damp(c, from, surplus(c, m))
	if n > 0 && c.Movable() > 0 {
		c.Give(from, message{kind: transfer}, n)
	} else if m.kind == compare {
		sendQueueLength(c, from, answer)
	}
}

// surplus is how far the peer's queue is above its share of both, to the nearest request. At a tie nothing moves.
func surplus(c *context, theirs *message) int {
	myWeight, theirWeight := c.Rate(), float64(theirs.capacity)
	if c.Env.scheme == equal {
		myWeight, theirWeight = 1, 1
	}
	theirLength := drained(c, theirs.queue, float64(theirs.capacity))
	weights, excess := myWeight+theirWeight, float64(c.QueueLength())*theirWeight-float64(theirLength)*myWeight
	if 2*excess <= weights {
		return 0
	}
	return int(math.Ceil((2*excess - weights) / (2 * weights)))
}

// drained returns what is left by now of a queue length in the message being received.
func drained(c *context, length int, capacity float64) int {
	if c.Env.continuous {
		return max(0, length-int(capacity*(c.Now()-c.Sent()).InCycles()))
	}
	// Counted from the start of the run, so that the fractions of many short spells add up.
	return max(0, length-int(capacity*float64(c.Now().Cycle()))+int(capacity*float64(c.Sent().Cycle())))
}

// damp is ours, and changes nothing without delay. The older a report, the more
// exchanges act on the same news, so each gives a smaller part. A report that was
// written before the peer's last gift arrived is ignored.
func (p *peer) damp(c *context, to node.Peer, n int) int {
	age := max(0, c.Now()-c.Sent()) // the sender's clock may be ahead
	if n == 0 || age == 0 {
		return n
	}
	for _, g := range p.gifts {
		if g.to == to && c.Sent() < g.arrives {
			return 0
		}
	}
	n = int(float64(n)/(1+age.InCycles()) + c.Rand().Float64())
	if n > 0 {
		p.gifts = [2]gift{{to, c.Now() + age}, p.gifts[0]}
	}
	return n
}
