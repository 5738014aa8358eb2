package vservers

import (
	"math/bits"
	"slices"

	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/node"
)

// dht is all that the hash table offers a node: its own servers, their routing
// tables, and lookups. A key that a method takes must lie in one of the peer's
// own ranges, except in owns, lookup and takeOver.
type dht interface {
	account(h *node.Host) *host
	appendHoldings(h *node.Host, list []holding) []holding
	owns(h *node.Host, key chord.ID) bool
	// front is the load from the start of a range up to the key.
	front(h *node.Host, key chord.ID) int64
	// piece is the shortest front of a server with the wanted load, or the longest within the room.
	piece(h *node.Host, server chord.ID, want, room float64) holding
	// split makes the front up to the key a server of its own. No object moves.
	split(h *node.Host, key chord.ID)
	// merge joins a server with those next to it that the peer also hosts. No object moves.
	merge(h *node.Host, server chord.ID)

	// fingers returns up to n different neighbours. The list lasts until the next call.
	fingers(h *node.Host, n int) []world.Peer
	// roundTrip is what a routing table records of a finger.
	roundTrip(h *node.Host, finger world.Peer) node.Time
	predecessor(h *node.Host, server chord.ID) (world.Peer, chord.ID)
	successor(h *node.Host, server chord.ID) world.Peer
	// lookup returns a key's owner, and how long the node must wait before it uses that.
	lookup(h *node.Host, key chord.ID) (world.Peer, node.Time)

	// takeOver makes the peer the host of a server, if that is still being sent to
	// it. Ownership changes in this one step, so no load is lost or doubled.
	takeOver(h *node.Host, from world.Peer, server chord.ID) bool
}

// holding is a server, or the front of one, as its host described it.
type holding struct {
	id    chord.ID
	load  int64
	entry int // in a directory, the place of its host's report
}

// localView is the Balancer's table as a dht.
type localView struct{ b *Balancer }

// mine returns the server that holds a key, and reports a node that reaches for another's.
func (v *localView) mine(h *node.Host, key chord.ID) (int32, *server) {
	i := v.b.circle.successor(key)
	s := v.b.server(i)
	if s.host != h.Self() {
		h.Violate("%v uses a server of %v", h.Self(), s.host)
	}
	return i, s
}

func (v *localView) account(h *node.Host) *host { return v.b.host(h.Self()) }

func (v *localView) appendHoldings(h *node.Host, list []holding) []holding {
	for _, i := range v.b.serversOf(h.Self()) {
		s := v.b.server(i)
		list = append(list, holding{id: s.id, load: s.load})
	}
	return list
}

func (v *localView) owns(h *node.Host, key chord.ID) bool { return v.b.owner(key) == h.Self() }

func (v *localView) front(h *node.Host, key chord.ID) int64 {
	i, s := v.mine(h, key)
	if s.id == key {
		return s.load
	}
	return v.b.objects.weigh(v.b.circle.from(i), key)
}

func (v *localView) piece(h *node.Host, server chord.ID, want, room float64) holding {
	i, _ := v.mine(h, server)
	return v.b.objects.front(v.b.circle.from(i), server, want, room)
}

func (v *localView) split(h *node.Host, key chord.ID) {
	if i, s := v.mine(h, key); s.id != key {
		v.b.split(i, key)
	}
}

func (v *localView) merge(h *node.Host, server chord.ID) {
	i, s := v.mine(h, server)
	if s.previous != i && v.b.server(s.previous).host == s.host {
		v.b.mergeIntoNext(s.previous)
	}
	if s.next != i && v.b.server(s.next).host == s.host {
		v.b.mergeIntoNext(i)
	}
}

// fingers draws each from a random server of the peer's, at a random power of two ahead.
func (v *localView) fingers(h *node.Host, n int) []world.Peer {
	b, r := v.b, h.Rand()
	b.neighbours, b.keys = b.neighbours[:0], b.keys[:0]
	own, levels := b.serversOf(h.Self()), bits.Len(uint(b.circle.len()))
	for len(b.keys) < n && len(own) > 0 {
		b.keys = append(b.keys, b.server(own[r.IntN(len(own))]).id+1<<63>>r.IntN(levels))
	}
	b.circle.prefetch(b.keys)
	for _, key := range b.keys {
		if finger := b.owner(key); finger != h.Self() && !slices.Contains(b.neighbours, finger) {
			b.neighbours = append(b.neighbours, finger)
		}
	}
	return b.neighbours
}

func (v *localView) roundTrip(h *node.Host, finger world.Peer) node.Time {
	return 2 * v.b.w.Network().Delay(name, h.Self(), finger, nil)
}

func (v *localView) predecessor(h *node.Host, server chord.ID) (world.Peer, chord.ID) {
	_, s := v.mine(h, server)
	previous := v.b.server(s.previous)
	return previous.host, previous.id
}

func (v *localView) successor(h *node.Host, server chord.ID) world.Peer {
	_, s := v.mine(h, server)
	return v.b.server(s.next).host
}

// lookup follows Chord's fingers from the peer's nearest server, and adds up the
// delays of the hops and of the owner's answer.
func (v *localView) lookup(h *node.Host, key chord.ID) (owner world.Peer, wait node.Time) {
	b, net := v.b, v.b.w.Network()
	last := b.server(b.circle.successor(key))
	if last.host == h.Self() {
		return h.Self(), 0
	}
	at := last
	for _, i := range b.serversOf(h.Self()) {
		if s := b.server(i); at == last || s.id.Distance(key) < at.id.Distance(key) {
			at = s
		}
	}
	for at != last {
		next := b.server(b.circle.successor(at.id + 1<<(bits.Len64(at.id.Distance(key))-1)))
		wait += net.Delay(name, at.host, next.host, h.Rand())
		at = next
	}
	return last.host, wait + net.Delay(name, last.host, h.Self(), h.Rand())
}

func (v *localView) takeOver(h *node.Host, from world.Peer, server chord.ID) bool {
	t, i := v.b.transferFrom(from), v.b.circle.successor(server)
	if s := v.b.server(i); t == nil || t.To != h.Self() || t.server != server || s.id != server || s.host != from {
		return false
	}
	v.b.completeTransfer(t, i, h.Now())
	return true
}
