package world

import (
	"slices"

	"peerscope/world/node"
)

// deadBit marks the last peer of a slot that is free.
const deadBit = Peer(1 << 31)

// listing is a peer's place in live and in its type's members. While its slot is free, inLive is its place in free.
type listing struct{ inLive, inType int32 }

// Population is who is alive, and what each peer was born with. It is for
// observers, checkers and what is central, since a node knows only of itself.
type Population struct {
	ids      []Peer // by slot, with deadBit set while the slot is free
	traits   []traits
	listings []listing
	free     []int32
	live     []Peer
	members  [][]Peer // by type
	contacts *Counter

	order     []Peer
	orderSeed int64 // of this cycle
	ordered   bool
}

func (all *Population) reserve(peers, types int) {
	all.members = make([][]Peer, types)
	all.ids, all.live = Table[Peer](peers)[:0], Table[Peer](peers)[:0]
	all.traits, all.listings = Table[traits](peers)[:0], Table[listing](peers)[:0]
}

func (all *Population) isFree(slot int) bool {
	return slot >= 0 && slot < len(all.ids) && all.ids[slot]&deadBit != 0
}

// addSlot returns a new slot, which is free.
func (all *Population) addSlot() int {
	all.ids, all.traits = append(all.ids, deadBit), append(all.traits, traits{})
	all.listings = append(all.listings, listing{inLive: int32(len(all.free))})
	all.free = append(all.free, int32(len(all.ids)-1))
	return len(all.ids) - 1
}

// occupy puts a new peer into a free slot.
func (all *Population) occupy(slot int, t traits) Peer {
	at := all.listings[slot].inLive
	all.listings[swapOut(&all.free, at)].inLive = at
	p := node.NextPeer(slot, all.LastAt(slot))
	all.ids[slot], all.traits[slot] = p, t
	all.listings[slot] = listing{int32(len(all.live)), int32(len(all.members[t.kind]))}
	all.live, all.members[t.kind] = append(all.live, p), append(all.members[t.kind], p)
	return p
}

func (all *Population) vacate(p Peer) {
	slot := p.Slot()
	at := all.listings[slot]
	all.listings[swapOut(&all.live, at.inLive).Slot()].inLive = at.inLive
	all.listings[swapOut(&all.members[all.Type(p)], at.inType).Slot()].inType = at.inType
	all.ids[slot] |= deadBit
	all.listings[slot].inLive, all.free = int32(len(all.free)), append(all.free, int32(slot))
}

// swapOut removes an entry by moving the last one into its place, and returns the one moved.
func swapOut[T any](list *[]T, index int32) T {
	last := (*list)[len(*list)-1]
	(*list)[index] = last
	*list = (*list)[:len(*list)-1]
	return last
}

// sample returns n different live peers.
func (all *Population) sample(r *Rand, n int) []Peer {
	for i := range n {
		j := i + r.IntN(len(all.live)-i)
		all.live[i], all.live[j] = all.live[j], all.live[i]
		all.listings[all.live[i].Slot()].inLive, all.listings[all.live[j].Slot()].inLive = int32(i), int32(j)
	}
	return slices.Clone(all.live[:n])
}

// Alive reports whether a peer has neither crashed nor left.
func (all *Population) Alive(p Peer) bool { return p.Slot() < len(all.ids) && all.ids[p.Slot()] == p }

// Live returns the live peers. The caller must not change or keep the slice.
func (all *Population) Live() []Peer { return all.live }

// Slots returns a number above every peer's slot so far.
func (all *Population) Slots() int { return len(all.ids) }

// PeerAt returns the live peer in a slot, or None.
func (all *Population) PeerAt(slot int) Peer {
	if slot < 0 || slot >= len(all.ids) || all.ids[slot]&deadBit != 0 {
		return None
	}
	return all.ids[slot]
}

// LastAt returns the peer that has a slot or, if it is free, that had it last.
func (all *Population) LastAt(slot int) Peer { return all.ids[slot] &^ deadBit }

// Members returns the live peers of a type, under the same terms as Live.
func (all *Population) Members(kind int) []Peer { return all.members[kind] }

// Contact returns a random live peer other than p, or None if there is none.
// It stands for the bootstrap service that gives a newcomer its first contacts.
func (all *Population) Contact(p Peer, r *Rand) Peer {
	all.contacts.Add(1)
	return all.otherThan(p, r)
}

func (all *Population) otherThan(p Peer, r *Rand) Peer {
	if len(all.live) < 2 {
		return None
	}
	if other := all.live[r.IntN(len(all.live)-1)]; other != p {
		return other
	}
	return all.live[len(all.live)-1]
}

// Order returns the live peers in this cycle's random order, under the same
// terms as Live. It is for a Step that gives the peers their turns itself.
func (all *Population) Order() []Peer {
	if !all.ordered {
		all.order, all.ordered = append(all.order[:0], all.live...), true
		// The stream depends only on the cycle, so no protocol changes another's order.
		Shuffle(NewRand(all.orderSeed, "order"), all.order)
	}
	return slices.Clip(all.order)
}

func (all *Population) nextOrder() { all.orderSeed, all.ordered = all.orderSeed+1, false }

// Type returns a peer's service type, from 0.
func (all *Population) Type(p Peer) int { return int(all.traits[p.Slot()].kind) }

// Rate returns how many requests a peer serves in a cycle. It is its capacity
// or, with a log that has costs, its capacity over their mean.
func (all *Population) Rate(p Peer) float64 { return float64(all.traits[p.Slot()].rate) }

// Capacity is Rate as a whole number, and at least 1.
func (all *Population) Capacity(p Peer) int { return node.Whole(all.Rate(p)) }

// Grade is a peer's capacity on a scale of 1 to 255. It is the capacity itself if all are whole numbers in that range.
func (all *Population) Grade(p Peer) uint8 { return all.traits[p.Slot()].grade }
