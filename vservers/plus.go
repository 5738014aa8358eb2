package vservers

import (
	"cmp"
	"slices"

	"peerscope/chord"
	"peerscope/world"
)

// This file holds the rules that are not in any of the papers.

// roomiestFirst favours the receiver that the same server disturbs least, which
// leaves small peers the headroom that they need most.
func (b *Balancer) roomiestFirst(_ world.Peer, round []report) {
	slices.SortFunc(round, func(x, y report) int { return cmp.Compare(b.deficit(&y.host), b.deficit(&x.host)) })
}

// reshape splits and retires servers before a peer's turn.
func (b *Balancer) reshape(p world.Peer) {
	h := b.host(p)
	if b.settings.Split && b.excess(h) > 0 && h.servers > 0 {
		b.splitToShed(p)
	}
	if (b.settings.Split || b.settings.Steer) && int(h.servers) > b.settings.Servers*(1+int(h.capacity)) {
		b.retireLightest(p)
	}
}

// splitToShed cuts a piece from the server that a peer would send, if that is too
// heavy for its overload, or if none of its servers would fit a receiver.
func (b *Balancer) splitToShed(p world.Peer) {
	h := b.host(p)
	b.held = b.appendHoldings(b.held[:0], p)
	excess := b.excess(h)
	heavy, enough := b.held[choose(b.held, excess, never)], excess+2*meanWeight
	// Any underloaded peer of the same size has this much room.
	portable := b.level(h, b.settings.Upper-b.settings.Lower)
	switch i := choose(b.held, never, portable); {
	case float64(heavy.load) > 2*enough:
		b.carve(heavy, enough, p)
	case float64(heavy.load) > portable && (i < 0 || float64(b.held[i].load) < portable/4):
		b.carve(heavy, portable/2, p)
	}
}

// carve makes a server of the first part of another's range that weighs at least
// load. No object moves.
func (b *Balancer) carve(s holding, load float64, p world.Peer) {
	var piece int64
	for o := range b.objects.within(b.server(s.index).from, s.id) {
		if piece += int64(o.value); float64(piece) >= load {
			if piece < s.load {
				b.cut(o.id, p)
			}
			return
		}
	}
}

// retireLightest keeps splitting and adoption from multiplying servers for ever.
// What it moves counts as the balancer's.
func (b *Balancer) retireLightest(p world.Peer) {
	b.held = b.appendHoldings(b.held[:0], p)
	lightest := slices.MinFunc(b.held, func(x, y holding) int { return cmp.Compare(x.load, y.load) })
	heir := b.server(b.servers.after(lightest.index)).host
	if heir == p || b.net.Call(p, heir) && float64(lightest.load) <= max(b.room(b.host(heir)), 0) {
		b.moved += b.dissolve(lightest.index)
	}
}

// joinTries is how many identifiers a steering newcomer considers for each server.
const joinTries = 3

// welcomes has a newcomer ask the owner of id what a server there would hold,
// and accept if it would still be underloaded.
func (b *Balancer) welcomes(p world.Peer, id chord.ID) bool {
	whole := b.server(b.servers.successor(id))
	left := b.deficit(b.host(p))
	for o := range b.objects.within(whole.from, id) {
		if left -= float64(o.value); left < 0 {
			break
		}
	}
	return b.net.Call(p, whole.host) && left >= 0
}

// adopter returns the peer that takes over a leaver's server in place of its
// heir, or None. The range has to move anyway, so an heir that it would
// overload passes it to its roomiest neighbour.
func (b *Balancer) adopter(i int32) world.Peer {
	orphan := b.server(i)
	heir := b.server(b.servers.after(i)).host
	best, most := world.None, b.room(b.host(heir))
	if !b.settings.Steer || heir == orphan.host || float64(orphan.load) <= most {
		return world.None
	}
	for _, p := range b.fingers(heir, b.settings.Probes) {
		if room := b.room(b.host(p)); p != orphan.host && b.net.Call(heir, p) && room > most {
			best, most = p, room
		}
	}
	return best
}
