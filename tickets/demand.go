package tickets

import (
	"math"
	"slices"

	"peerscope/tickets/ring"
	"peerscope/world"
)

// demand is one peer's wish for a ticket.
type demand struct {
	wants      bool
	granted    bool
	unanswered bool   // its last request has had no reply
	since      int    // the cycle from which it has waited
	askAt      int    // when to ask again
	doneAt     int    // when it has finished with its ticket
	generation uint32 // the version at which it got the ticket
	published  uint32 // events in this tenure
}

// adjustDemand is the workload. It keeps the number of peers that want a ticket
// at load × demand × size, and finds volunteers if that is too few for a core.
func (c *Cluster) adjustDemand() {
	t := c.t
	target := int(math.Round(t.w.Load() * t.settings.Demand * float64(t.settings.Size)))
	wanting := 0
	for _, proc := range c.active {
		if proc.wants {
			wanting++
		}
	}
	missing := max(target-wanting, t.env.Keepers()-len(c.active))
	for range min(missing, len(t.w.Live())) {
		if p := c.anyone(t.rand); p != world.None {
			if proc := t.start(p); !proc.active {
				c.want(proc)
			}
		}
	}
	// The latest to come are the first to go, but volunteers must get in first.
	spare := len(c.active) > t.env.Keepers()
	for _, proc := range slices.Backward(c.active) {
		if wanting <= target {
			break
		}
		if proc.wants {
			wanting--
			proc.wants = !proc.granted && !spare
		}
	}
}

func (c *Cluster) want(proc *process) {
	proc.demand = demand{wants: true, since: c.t.stepped}
	if !proc.active {
		proc.active, c.active = true, append(c.active, proc)
	}
}

// pursue has a peer ask for a ticket, or give it back.
func (c *Cluster) pursue(proc *process) {
	t, now := c.t, c.t.stepped
	switch {
	case !proc.wants:
	case proc.granted && proc.Role != ring.Member:
		c.want(proc) // excluded or stopped before it had finished
	case proc.granted:
		proc.wants = now < proc.doneAt
	case t.settings.Patience > 0 && now-proc.since > t.settings.Patience:
		proc.wants = false
		t.metrics.unserved.Add(1)
	}
	switch {
	case !proc.wants:
		proc.Leave()
	case proc.Role <= ring.Seeker && now >= proc.askAt:
		c.ask(proc)
	}
}

// ask tries the peer's contact, or after silence a random peer, who will name its own.
func (c *Cluster) ask(proc *process) {
	t := c.t
	contact := t.peers[proc.Self.Slot()].contact
	// Former members can refer to each other in a circle, so now and then start afresh.
	if contact == world.None || contact == proc.Self || proc.unanswered || t.rand.Chance(0.1) {
		contact = c.anyone(t.rand)
	}
	if contact == world.None || contact == proc.Self {
		return
	}
	proc.Seek(&t.env, contact, float64(t.stepped-proc.since))
	proc.askAt, proc.unanswered = t.stepped+(ring.MaxHops+3)*roundTrip(t.w.Config())/2, true
}

func (c *Cluster) noteGrant(proc *process) {
	t := c.t
	if proc.wants {
		t.metrics.wait.Add(float64(t.stepped - proc.since))
		t.metrics.longWait.Add(t.stepped-proc.since, 1)
	}
	proc.granted, proc.generation = true, proc.Record.Version
	proc.doneAt = t.stepped + int(math.Ceil(t.rand.Exp(float64(t.settings.Hold))))
	t.peers[proc.Self.Slot()].grants++
	t.metrics.granted.Add(1)
	c.announce(proc)
}
