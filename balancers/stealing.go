package balancers

import (
	"math"

	"peerscope/world/node"
)

// Work stealing (Blumofe and Leiserson), helped in two ways: a peer first
// scatters what is far too much for it, and it steals before it runs dry.

const mostVictims = 8

type thief struct {
	// victim has been asked, and has not answered.
	victim node.Peer
	// resting is whether it waits for an answer, or after one that brought nothing.
	resting bool
}

func (p *peer) trySteal(c *context) {
	if p.resting || p.work(c) > c.Env.Idle*c.Rate() {
		return
	}
	p.victim = p.drawEvenly(c)
	if p.victim == node.None {
		return
	}
	c.Send(p.victim, p.status(c, steal, p.asked+1))
	p.rest(c, timeout(c))
	// A fast thief would starve on one answer for each round trip. Only the first is awaited.
	for range min(mostVictims, int(c.Env.Victims*(c.Rate()-1))) {
		c.Send(p.drawEvenly(c), p.status(c, steal, 0))
	}
}

func (p *peer) rest(c *context, wait node.Time) {
	p.asked++
	p.resting = true
	c.After(wait, message{kind: stealDue, n: p.asked})
}

// onSteal gives as many requests as should finish sooner with the thief.
func (p *peer) onSteal(c *context, from node.Peer, m *message) {
	rate, delay := float64(m.rate), latency(c)
	served := serviceClock(c, c.Now()+node.Cycles(delay)) - serviceClock(c, c.Sent())
	theirs := max(0, float64(m.work)/rate-served) + c.Env.Margin*delay
	n := ((p.work(c)+1)/c.Rate() - theirs - c.Env.Gain) / (1/c.Rate() + 1/rate)
	n = min(n-roundoff, math.Ceil(c.Env.Loot*rate), float64(c.Movable()))
	c.GiveOldest(from, message{kind: loot, n: m.n}, max(0, int(n)))
}

// onLoot handles the victim's answer, or the timer that ends a wait or a rest.
// After a failure a fast peer, whose time is worth more, rests for less.
func (p *peer) onLoot(c *context, from node.Peer, m *message) {
	if m.n != p.asked || c.Env.scheme != stealing {
		return
	}
	unanswered := from == c.Self() && p.victim != node.None
	if unanswered {
		p.giveUpOn(c, p.victim)
	}
	p.victim, p.resting = node.None, false
	// With no delay a timeout takes no time, so a peer that is cut off would ask without end.
	if m.kind == loot && c.Received() == 0 || unanswered && c.RoundTrip() < node.Cycle/1000 {
		p.rest(c, node.Cycles(c.Env.Rest/c.Rate()))
		return
	}
	p.asked++ // so that a duplicate, or the timer, is not taken for news
	p.trySteal(c)
}
