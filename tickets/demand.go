package tickets

import (
	"math"
	"slices"

	"peerscope/tickets/ring"
	"peerscope/world"
)

// adjustDemand is the workload. It keeps the number of peers that want a ticket
// at load × demand × size, and finds volunteers if that is too few for a core.
func (c *Cluster) adjustDemand() {
	t := c.t
	target := int(math.Round(t.w.Requests().Load() * t.settings.Demand * float64(t.settings.Size)))
	c.active = slices.DeleteFunc(c.active, func(p world.Peer) bool { return !t.w.Alive(p) })
	wanting := 0
	for _, p := range c.active {
		// One without a process is a founder that has yet to hear of it.
		if proc := t.running(p); proc == nil || proc.wants {
			wanting++
		}
	}
	c.dismiss(wanting - target)
	missing := max(target-wanting, t.ringEnv.MinMembers()-len(c.active))
	for range min(missing, len(t.w.Live())) {
		p := c.randomPeer()
		if p != world.None && !t.notes[p.Slot()].active {
			c.activate(p)
			t.peers.Post(p, 0, message{kind: want})
		}
	}
}

// dismiss tells so many peers that they are done, the latest to come first.
// One that the ring needs as a member is told only once it has its ticket.
func (c *Cluster) dismiss(surplus int) {
	spare := len(c.active) > c.t.ringEnv.MinMembers()
	for _, p := range slices.Backward(c.active) {
		if surplus <= 0 {
			return
		}
		if proc := c.t.running(p); proc != nil && proc.wants {
			surplus--
			if proc.granted || spare {
				c.t.peers.Post(p, 0, message{kind: finish})
			}
		}
	}
}

// activate lists a peer as one that wants or holds a ticket.
func (c *Cluster) activate(p world.Peer) {
	if notes := &c.t.notes[p.Slot()]; !notes.active {
		notes.active, c.active = true, append(c.active, p)
	}
}

// countActive drops the peers that have finished, and counts the rest.
func (c *Cluster) countActive() {
	t, members := c.t, 0.0
	c.Waiting = 0
	c.active = slices.DeleteFunc(c.active, func(p world.Peer) bool {
		switch proc := t.running(p); {
		case proc == nil && t.w.Paused(p): // it has yet to hear what it wants
		case proc == nil || !proc.wants && proc.Role == ring.Bystander:
			t.notes[p.Slot()].active = false
			return true
		case proc.Role == ring.Member:
			members++
		case proc.wants:
			c.Waiting++
		}
		return false
	})
	t.metrics.ownerMessages.AddRatio(0, members)
	t.metrics.ownerAlives.AddRatio(0, members)
}
