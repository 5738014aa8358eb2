package vservers

import (
	"slices"

	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/node"
)

// This file is our rule that steers joins and departures, so that they overload nobody.

const (
	joinProbes  = 8    // identifiers among which a newcomer chooses each range
	joinTries   = 3    // rounds that it may spend for each range
	guardProbes = 4    // fingers asked to be a guard
	guardGain   = 0.33 // the most that a guard may overflow, as a share of the asker's overflow
)

type steering struct {
	rangesLeft, roundsLeft int32 // that a newcomer may still claim, and spend on that
	inheritance            int64 // for which the peer seeks a guard
}

// beginJoining allows a strong newcomer more ranges, so that it ends as full as the others.
func (p *peer) beginJoining(c *context) {
	servers := c.Env.mostServers(own(c)) - int32(c.Env.settings.Servers)
	p.steering.rangesLeft, p.steering.roundsLeft, p.ownRulesDue = servers, joinTries*servers, true
}

func (p *peer) isJoining(c *context) bool {
	return p.steering.rangesLeft > 0 && p.steering.roundsLeft > 0 && c.Env.deficit(own(c)) > 0
}

// sampleRanges has a newcomer ask the owners of random identifiers what a server there would hold.
func (p *peer) sampleRanges(c *context) {
	var keys [joinProbes]chord.ID
	for i := range keys {
		keys[i] = chord.ID(c.Rand().Uint64())
	}
	p.steering.roundsLeft--
	p.probeOwners(c, joining, keys[:]...)
}

// claimFirstRange takes, of the ranges that leave the newcomer underloaded, the one with the fullest owner.
func (p *peer) claimFirstRange(c *context, owners []response) {
	best, fullest, deficit := -1, 0.0, c.Env.deficit(own(c))
	for i := range owners {
		r := &owners[i]
		// Halfway through the move, so that no owner is drained.
		utilization := float64(r.load-r.answer/2) / c.Env.level(&r.host, 1)
		if !r.busy && r.peer != c.Self() && r.answer > 0 && float64(r.answer) <= deficit && utilization > fullest {
			best, fullest = i, utilization
		}
	}
	if best >= 0 && !p.busy(c) {
		c.Send(owners[best].peer, message{kind: claim, purpose: joining, key: owners[best].key, report: p.report(c)})
	}
	// If no offer comes, it tries again.
	c.After(c.RoundTrip(), message{kind: claimOver})
}

func (p *peer) grantFirstRange(c *context, newcomer world.Peer, key chord.ID) {
	if !p.busy(c) && c.Env.dht.owns(&c.Host, key) {
		p.offer(c, joining, newcomer, holding{id: key, load: c.Env.dht.front(&c.Host, key)})
	}
}

// foreseeInheritance asks what one of the peer's servers would inherit if the one
// before it left. Each period is another server's turn.
func (p *peer) foreseeInheritance(c *context) {
	servers := holdings(c)
	if len(servers) == 0 {
		return
	}
	exposed := servers[int(c.Now()/node.Cycle)/c.Env.settings.Period%len(servers)].id
	if host, id := c.Env.dht.predecessor(&c.Host, exposed); host != c.Self() && id+1 != exposed {
		p.probePeers(c, foreseeing, id, host)
	}
}

// overflow is how far above its capacity an inheritance would take a peer.
func (e *env) overflow(h *host, inheritance int64) float64 {
	return float64(h.load+inheritance)/e.level(h, 1) - 1
}

// seekGuard looks for a stronger heir, if the inheritance is more than the peer could bear.
func (p *peer) seekGuard(c *context, replies []response) {
	if len(replies) == 0 || replies[0].answer == 0 || c.Env.overflow(own(c), replies[0].answer) <= 0 {
		return
	}
	before := replies[0]
	p.steering.inheritance = before.answer
	others := slices.DeleteFunc(c.Env.dht.fingers(&c.Host, guardProbes), func(q world.Peer) bool { return q == before.peer })
	p.probePeers(c, guarding, before.key+1, others...)
}

// postGuard sends the strongest finger an empty server from the very front of the
// range, which makes that finger the heir.
func (p *peer) postGuard(c *context, fingers []response) {
	e := c.Env
	best, least := -1, guardGain*e.overflow(own(c), p.steering.inheritance)
	for i := range fingers {
		r := &fingers[i]
		if overflow := e.overflow(&r.host, p.steering.inheritance); !r.busy && r.servers < e.mostServers(&r.host) && overflow < least {
			best, least = i, overflow
		}
	}
	if best >= 0 && !p.busy(c) && e.dht.owns(&c.Host, fingers[best].key) {
		key := fingers[best].key
		p.offer(c, guarding, fingers[best].peer, holding{id: key, load: e.dht.front(&c.Host, key)})
	}
}
