package vservers

import (
	"cmp"
	"math"

	"peerscope/world"
	"peerscope/world/node"
)

// This file is our rule that thresholds follow the load. Peers find the mean
// utilization by averaging their loads and capacities with random fingers.

const (
	// agreement is the change in utilization above which a peer averages again at once, and does not yet believe it.
	agreement = 0.015
	// smoothing is the weight of each new estimate. Thresholds that jump would start needless transfers.
	smoothing = 0.3
	// forgetting is the share of its credit that a peer drops each period, so that
	// what left with a dead peer or a lost message does not count for ever.
	forgetting = 0.03
	// The thresholds lie these shares of the headroom below and above the mean.
	belowMean, aboveMean = 0.1, 0.6
	// leastHeadroom keeps them apart when the mean is near capacity, or above it.
	leastHeadroom = 0.04
)

// amounts is a load and a capacity, in the same unit.
type amounts struct{ load, capacity float32 }

func (a amounts) plus(b amounts) amounts  { return amounts{a.load + b.load, a.capacity + b.capacity} }
func (a amounts) minus(b amounts) amounts { return a.plus(b.times(-1)) }
func (a amounts) times(x float32) amounts { return amounts{a.load * x, a.capacity * x} }
func (a amounts) utilization() float64    { return float64(a.load / a.capacity) }

// averaging is a peer's state for this rule.
type averaging struct {
	disagreed bool      // with the last peer that it averaged with
	serial    uint32    // of the exchange whose answer it awaits
	until     node.Time // when it stops waiting
	answered  exchange  // the last one, so that a copy of its request is known
	credit    amounts
}

type exchange struct {
	asker  world.Peer
	serial uint32
}

func (e *env) lower(h *host) float64 { return e.threshold(h, e.settings.Lower, -belowMean) }
func (e *env) upper(h *host) float64 { return e.threshold(h, e.settings.Upper, aboveMean) }

// threshold is the fixed one, unless this rule is on and the peer has heard of the mean.
func (e *env) threshold(h *host, fixed, share float64) float64 {
	if !e.settings.Relative || h.mean == 0 {
		return fixed
	}
	mean := float64(h.mean)
	return max(mean+share*max(1-mean, leastHeadroom), mean/2)
}

// estimate is the peer's own amounts, plus what averaging has credited to it.
// Credits add up to nothing, so the estimates add up to the true totals.
func (p *peer) estimate(c *context) amounts {
	h := own(c)
	return amounts{float32(float64(h.load) / c.Env.perCapacity), h.capacity}.plus(p.averaging.credit)
}

func (p *peer) startAveraging(c *context, periodic bool) {
	a := &p.averaging
	if periodic {
		a.credit = a.credit.minus(a.credit.times(forgetting))
	}
	if c.Now() < a.until {
		return // a second exchange would give away the same difference again
	}
	a.disagreed, a.serial, a.until = false, p.nextSerial(), c.Now()+c.RoundTrip()
	for _, finger := range c.Env.dht.fingers(&c.Host, 1) {
		c.Send(finger, message{kind: average, serial: a.serial, amounts: p.estimate(c)})
	}
}

// meetHalfway answers with what the asker must give up in turn.
func (p *peer) meetHalfway(c *context, from world.Peer, m *message) {
	if p.averaging.answered == (exchange{from, m.serial}) {
		return
	}
	p.averaging.answered = exchange{from, m.serial}
	half := m.amounts.minus(p.estimate(c)).times(0.5)
	p.takeCredit(c, half)
	c.Send(from, message{kind: averaged, serial: m.serial, amounts: amounts{}.minus(half)})
}

// finishAveraging takes an answer once. Taken twice, it would overshoot further each time.
func (p *peer) finishAveraging(c *context, m *message) {
	if a := &p.averaging; m.serial == a.serial {
		a.serial, a.until = 0, 0
		p.takeCredit(c, m.amounts)
	}
}

func (p *peer) takeCredit(c *context, credit amounts) {
	a, before := &p.averaging, p.estimate(c).utilization()
	a.credit = a.credit.plus(credit)
	after, h := p.estimate(c), own(c)
	// Exchanges that overlap can overdraw an estimate for a moment.
	a.disagreed = after.capacity <= 0 || math.Abs(after.utilization()-before) > agreement
	if mean := float32(after.utilization()); !a.disagreed && mean > 0 {
		h.mean = smoothing*mean + (1-smoothing)*cmp.Or(h.mean, mean)
	}
}
