package dimexchange

import (
	"slices"

	"peerscope/world"
)

func (b *Balancer) exchangeAll(proportional bool) {
	for batch := range slices.Chunk(b.w.Order(), world.WarmBatch) {
		b.w.WarmQueues(batch...)
		for _, p := range batch {
			b.exchange(p, proportional)
		}
	}
}

// exchange is the paper's rule: compare queues with a random partner, and share
// their sum by capacity, or equally. A comparison is two messages and a
// transfer two more.
func (b *Balancer) exchange(p world.Peer, proportional bool) {
	partners := b.partnersOf(p)
	if len(partners) == 0 {
		return
	}
	partner := partners[b.rand.IntN(len(partners))]
	if !b.net.Ask(p, partner) {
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

// partnersOf returns p's neighbours of its type, valid until the next call.
// Where there are superpeers only they count, so biomass always starts its own exchange.
func (b *Balancer) partnersOf(p world.Peer) []world.Link {
	partners, kind, flat := b.partners[:0], uint16(b.w.Type(p)), !b.w.Tiered()
	for _, l := range b.w.Links(p) {
		if l.Type == kind && (flat || l.Role() != world.Leaf) {
			partners = append(partners, l)
		}
	}
	b.partners = partners
	return partners
}
