package tickets

import (
	"math"

	"peerscope/tickets/ring"
	"peerscope/world/node"
)

// A need is what a peer's user wants of the ring. Its times are cycles.
type need struct {
	wants      bool
	granted    bool
	unanswered bool   // its last request has had no reply
	since      int    // from when it has waited
	askAt      int    // when to ask again
	doneAt     int    // when it has finished with its ticket
	generation uint32 // the version at which it got the ticket
}

// want keeps the generation, since a peer that is still a member gets no new grant.
func (n *need) want(c *context) {
	*n = need{wants: true, since: c.Now().Cycle(), generation: n.generation}
}

// seekOrLeave has a peer ask for a ticket, or give it back.
func (p *peer) seekOrLeave(c *context) {
	proc, now, patience := p.process, c.Now().Cycle(), c.Env.settings.Patience
	switch {
	case !proc.wants:
	case proc.granted && proc.Role != ring.Member:
		proc.want(c) // excluded or stopped before it had finished
	case proc.granted:
		proc.wants = now < proc.doneAt
	case patience > 0 && now-proc.since > patience:
		proc.wants = false
		c.Env.metrics.unserved.Add(1)
	}
	switch {
	case !proc.wants:
		proc.Leave()
	case proc.Role <= ring.Seeker && now >= proc.askAt:
		p.ask(c)
	}
}

// ask tries the peer's contact, or after silence a random peer, who will name its own.
func (p *peer) ask(c *context) {
	proc, contact, now := p.process, p.contact, c.Now().Cycle()
	// Former members can refer to each other in a circle, so now and then start afresh.
	if contact == node.None || contact == c.Self() || proc.unanswered || c.Rand().Chance(0.1) {
		contact = c.Env.groups.sample(&c.Host)
	}
	if contact == node.None {
		return
	}
	proc.Seek(&c.Env.ring, contact, float64(now-proc.since))
	proc.askAt, proc.unanswered = now+(ring.MaxHops+3)*roundTrip(&c.Host)/2, true
}

func (p *peer) onGrant(c *context) {
	proc, now := p.process, c.Now().Cycle()
	if proc.wants {
		c.Env.metrics.wait.Add(float64(now - proc.since))
		c.Env.metrics.longWait.Add(now-proc.since, 1)
	}
	proc.granted, proc.generation = true, proc.Record.Version
	proc.doneAt = now + int(math.Ceil(c.Rand().Exp(float64(c.Env.settings.Hold))))
	p.announce(c)
}

func roundTrip(h *node.Host) int { return wholeCycles(h.RoundTrip().InCycles()) }

// wholeCycles rounds a round trip up. It is at least two, because each end may
// act only at its next turn.
func wholeCycles(roundTrip float64) int { return max(2, roundUp(roundTrip)) }

func roundUp(roundTrip float64) int {
	const clockTicks = 1e-6 // RoundTrip is a shade longer than the two delays
	return int(math.Ceil(roundTrip - clockTicks))
}
