package tickets

import (
	"maps"

	"peerscope/tickets/ring"
	"peerscope/world/node"
)

// A holding is the tickets that a peer may use and hand out, by its own word.
type holding struct {
	tickets ring.Span
	until   float64 // on its own clock
}

// A holdingChange is reported at the moment when it happens, so that the checker
// also sees an overlap that is over before the cycle ends.
type holdingChange struct {
	peer     node.Peer
	at       node.Time
	from, to holding
}

// reportHolding must follow every call that changes the state machine.
func (p *process) reportHolding(c *context) {
	var now holding
	if e := &c.Env.ring; p.Holds(e) {
		now = holding{p.Record.Span(e.Tickets), p.HoldsUntil(e)}
	}
	if now != p.reported {
		c.Env.holdings = append(c.Env.holdings, holdingChange{c.Self(), c.TrueNow(), p.reported, now})
		p.reported = now
	}
}

type holder struct {
	peer  node.Peer
	until float64
}

// Check tests that no two live peers may ever use or hand out the same ticket. It
// takes no notice of epochs, so an old core and a new one must not overlap either.
// It also tests that no ticket is stranded within k faults.
func (t *Protocol) Check() {
	e := t.peers.Env()
	for i := range e.holdings {
		t.clusterOf(e.holdings[i].peer).check(&e.holdings[i])
	}
	e.holdings = e.holdings[:0]
	for _, c := range t.clusters {
		c.checkStranding()
	}
}

func (c *Cluster) check(change *holdingChange) {
	for ticket := range change.from.tickets.All {
		if c.holders[ticket].peer == change.peer {
			c.holders[ticket] = holder{}
		}
	}
	for ticket := range change.to.tickets.All {
		if other := c.holders[ticket]; c.holdsAt(other, change.at) {
			c.t.w.Violate(name, "cluster %d: %v and %v both hold ticket %d", c.Number, other.peer, change.peer, ticket)
			break
		}
	}
	for ticket := range change.to.tickets.All {
		c.holders[ticket] = holder{change.peer, change.to.until}
	}
}

// holdsAt takes a moment of the last cycle. Peers die only between cycles.
func (c *Cluster) holdsAt(h holder, at node.Time) bool {
	return c.t.w.Alive(h.peer) && h.until > c.t.w.Network().ClockAt(h.peer, at).InCycles()
}

// Disputed returns the tickets that several peers may use at this moment, with those peers. It is for observers.
func (c *Cluster) Disputed() map[int][]node.Peer {
	holders, view := map[int][]node.Peer{}, c.t.ringEnv
	for _, p := range c.active {
		if n := c.t.Inspect(&view, p); n != nil && n.Holds(&view) {
			for ticket := range n.Record.Span(len(c.Tickets)).All {
				holders[ticket] = append(holders[ticket], p)
			}
		}
	}
	maps.DeleteFunc(holders, func(_ int, peers []node.Peer) bool { return len(peers) < 2 })
	return holders
}
