package myconet

import (
	"math/bits"
	"slices"

	"peerscope/world"
)

// entry is what gossip says of a peer. From the top bit down: the cycle in
// which the peer issued it (8 bits, wrapping), a random tie-break (7), its role
// (2), its type (16) and its name (31). Within 256 cycles, the fresher of two
// entries is the larger once the clock is subtracted.
type entry uint64

const (
	typeShift  = 31
	roleShift  = 47
	tieShift   = 49
	cycleShift = 56
)

func (e entry) peer() world.Peer  { return world.Peer(e & (1<<typeShift - 1)) }
func (e entry) kind() int         { return int(uint16(e >> typeShift)) }
func (e entry) role() world.Role  { return world.Role(e >> roleShift & 3) }
func (e entry) age(now int) uint8 { return uint8(now) - uint8(e>>cycleShift) }

const (
	firstContacts = 4
	// One exchange in oldContactOdds goes to the peer's first contact. Caches
	// forget the far side of a partition; first contacts bring it back.
	oldContactOdds = 64
	staleAge       = 32 // cycles
)

// newscast is the peer sampling service: each peer swaps caches with a random
// entry of its own, and both keep the freshest entries.
type newscast struct {
	w       *world.World
	net     *world.Net
	rand    *world.Rand
	size    int
	entries []entry // size for each slot, freshest first
	members []member

	// seen marks the peers already taken by the merge numbered pass. It is
	// indexed by slot modulo its length, so above 4,096 peers one entry in
	// about 400 is mistaken for a duplicate and left out.
	seen [4096]uint32
	pass uint32

	left, right, merged [256]entry

	draw   uint64 // decides each peer's next partner, so that warm can foresee it
	warmth entry
}

type member struct {
	oldContact world.Peer
	count      int32
}

func newNewscast(w *world.World, size int) newscast {
	return newscast{
		w: w, net: w.TopologyNet(), rand: w.Stream("newscast"), size: size,
		entries: world.Table[entry](w.Slots() * size), members: world.Table[member](w.Slots()),
	}
}

func (n *newscast) cache(p world.Peer) []entry {
	slot := p.Slot()
	return n.entries[slot*n.size:][:n.members[slot].count]
}

// issue returns a peer's own entry, as of now.
func (n *newscast) issue(p world.Peer) entry {
	card := n.w.Card(p)
	return entry(n.w.Cycle())<<cycleShift | entry(n.rand.Uint64()&127)<<tieShift |
		entry(card.Role())<<roleShift | entry(card.Type)<<typeShift | entry(p)
}

func (n *newscast) join(p world.Peer) {
	n.members = world.Grow(n.members, p)
	n.entries = world.Extend(n.entries, len(n.members)*n.size)
	m := &n.members[p.Slot()]
	*m = member{}
	for range firstContacts {
		contact := n.w.Contact(p, n.rand)
		if contact == world.None || slices.ContainsFunc(n.cache(p), func(e entry) bool { return e.peer() == contact }) {
			continue
		}
		m.oldContact = contact
		n.entries[p.Slot()*n.size+int(m.count)] = n.issue(contact)
		m.count++
	}
	slices.Sort(n.cache(p))
	slices.Reverse(n.cache(p))
}

// exchange forgets the entries that do not answer. A peer left with none joins again.
func (n *newscast) exchange(p world.Peer) {
	if n.rand.IntN(oldContactOdds) == 0 && n.reachOldContact(p) {
		n.swap(p, n.members[p.Slot()].oldContact)
		return
	}
	for range world.Attempts {
		cache := n.cache(p)
		if len(cache) == 0 {
			n.join(p)
			return
		}
		i := n.choose(p, cache)
		if partner := cache[i].peer(); n.net.Call(p, partner) {
			n.swap(p, partner)
			return
		}
		n.forget(p, i)
	}
}

// reachOldContact reports whether it answers. A mass failure can leave a few
// peers who know only each other, so one that hears little news asks for a new contact.
func (n *newscast) reachOldContact(p world.Peer) bool {
	old := &n.members[p.Slot()].oldContact
	if *old != world.None && n.net.Call(p, *old) {
		return true
	}
	if cache, middle := n.cache(p), n.size/2; len(cache) > middle && cache[middle].age(n.w.Cycle()) < staleAge {
		return false
	}
	*old = n.w.Contact(p, n.rand)
	return *old != world.None && n.net.Call(p, *old)
}

// choose picks a random entry. The freshest entry is part of the draw, so the
// pick is a new one after each exchange.
func (n *newscast) choose(p world.Peer, cache []entry) int {
	hi, lo := bits.Mul64(n.draw^uint64(p)<<32, 0x9e3779b97f4a7c15^uint64(cache[0]))
	return int((hi ^ lo) >> 32 * uint64(len(cache)) >> 32)
}

// warm reads what the peers' next exchanges will, and changes nothing. In a
// large world each partner is a wait for memory; read together, the waits overlap.
func (n *newscast) warm(peers []world.Peer) {
	var partners [world.WarmBatch]world.Peer
	for i, p := range peers {
		if cache := n.cache(p); len(cache) > 0 {
			partners[i] = cache[n.choose(p, cache)].peer()
		}
	}
	warmth := entry(0)
	for _, q := range partners[:len(peers)] {
		row := n.entries[q.Slot()*n.size:][:n.size]
		warmth += row[0] + row[n.size/3] + row[2*n.size/3] + row[n.size-1] + entry(n.members[q.Slot()].count) +
			entry(n.w.Type(q)) + entry(oneIf(n.w.Alive(q)))
	}
	n.warmth = warmth
}

func (n *newscast) forget(p world.Peer, index int) {
	cache := n.cache(p)
	copy(cache[index:], cache[index+1:])
	n.members[p.Slot()].count--
}

// swap leaves each peer with the other's new entry and the freshest of both caches.
func (n *newscast) swap(p, q world.Peer) {
	n.pass++
	n.seen[p%4096], n.seen[q%4096] = n.pass, n.pass
	freshest := n.merge(n.cache(p), n.cache(q))
	n.store(p, n.issue(q), freshest)
	n.store(q, n.issue(p), freshest)
}

// merge is the simulation's hottest loop. Which list is fresher and whether a
// peer is new are coin tosses to the processor, so neither is a branch, and
// byte indexes into whole arrays need no bounds checks.
func (n *newscast) merge(a, b []entry) []entry {
	clock, pass := entry(n.w.Cycle()+1)<<cycleShift, n.pass
	// Each list ends in an entry older than any.
	n.left[copy(n.left[:], a)], n.right[copy(n.right[:], b)] = clock, clock
	var i, j, taken uint8
	for all, wanted := uint8(len(a)+len(b)), uint8(n.size-1); i+j < all && taken < wanted; {
		x, y := n.left[i]-clock, n.right[j]-clock
		fromLeft := entry(oneIf(x > y))
		i, j = i+uint8(fromLeft), j+1-uint8(fromLeft)
		e := (y ^ (x^y)&-fromLeft) + clock
		n.merged[taken] = e
		taken += uint8(oneIf(n.seen[e%4096] != pass))
		n.seen[e%4096] = pass
	}
	return n.merged[:taken]
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// store puts the newest entry first. Ties within its cycle may be out of order, which costs nothing.
func (n *newscast) store(p world.Peer, newest entry, rest []entry) {
	n.members[p.Slot()].count = int32(1 + len(rest))
	cache := n.cache(p)
	cache[0] = newest
	copy(cache[1:], rest)
}

// find returns a peer from p's cache, starting at a random place, whose entry
// is of a wanted class and to which p has no link. It may return None.
func (n *newscast) find(p world.Peer, wanted class) world.Peer {
	cache, kind := n.cache(p), n.w.Type(p)
	at := n.rand.IntN(len(cache))
	for range cache {
		if e := cache[at]; classOf(e.kind() == kind, e.role())&wanted != 0 && !n.w.Linked(p, e.peer()) {
			return e.peer()
		}
		if at++; at == len(cache) {
			at = 0
		}
	}
	return world.None
}
