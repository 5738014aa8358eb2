package dimexchange

import "peerscope/world"

func (b *Balancer) exchangeAll(proportional bool) {
	for _, p := range b.w.Order() {
		b.exchange(p, proportional)
	}
}

// exchange is the paper's rule: compare queues with a random partner, and share
// their sum by capacity, or equally. A comparison is two messages and a
// transfer two more.
func (b *Balancer) exchange(p world.Peer, proportional bool) {
	partner := b.partner(p)
	if partner.Peer == world.None || !b.ask(p, partner) {
		return
	}
	mine, theirs := b.w.QueueLength(p), b.w.QueueLength(partner.Peer)
	myWeight, theirWeight := 1, 1
	if proportional {
		myWeight, theirWeight = b.w.Capacity(p), int(partner.Capacity)
	}
	// The surplus is rounded to the nearest request; at a tie nothing moves.
	weights := myWeight + theirWeight
	from, to, surplus := p, partner.Peer, mine*theirWeight-theirs*myWeight
	if surplus < 0 {
		from, to, surplus = to, from, -surplus
	}
	if 2*surplus > weights && b.give(from, to, (2*surplus+weights-1)/(2*weights)) {
		b.net.Send(to, from)
	}
}

// partner returns a random neighbour of p's type, or a link to None. Where
// there are superpeers it must be one, so biomass always starts the exchange.
func (b *Balancer) partner(p world.Peer) world.Link {
	links, kind, tiered := b.w.Links(p), uint16(b.w.Type(p)), b.w.Tiered()
	chosen, seen := world.Link{}, 0
	for _, l := range links {
		if l.Type == kind && (!tiered || l.Role() != world.Leaf) {
			if seen++; seen == 1 || b.rand.IntN(seen) == 0 {
				chosen = l
			}
		}
	}
	return chosen
}
