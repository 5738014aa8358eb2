package world

import (
	"slices"

	"peerscope/internal/hugepage"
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

func (pop *Population) reserve(peers, types int) {
	pop.members = make([][]Peer, types)
	pop.ids, pop.live = hugepage.Make[Peer](peers)[:0], hugepage.Make[Peer](peers)[:0]
	pop.traits, pop.listings = hugepage.Make[traits](peers)[:0], hugepage.Make[listing](peers)[:0]
}

func (pop *Population) isFree(slot int) bool {
	return slot >= 0 && slot < len(pop.ids) && pop.ids[slot]&deadBit != 0
}

// addSlot returns a new slot, which is free.
func (pop *Population) addSlot() int {
	pop.ids, pop.traits = append(pop.ids, deadBit), append(pop.traits, traits{})
	pop.listings = append(pop.listings, listing{inLive: int32(len(pop.free))})
	pop.free = append(pop.free, int32(len(pop.ids)-1))
	return len(pop.ids) - 1
}

// occupy puts a new peer into a free slot.
func (pop *Population) occupy(slot int, t traits) Peer {
	at := pop.listings[slot].inLive
	pop.listings[swapOut(&pop.free, at)].inLive = at
	p := node.NextPeer(slot, pop.LastAt(slot))
	pop.ids[slot], pop.traits[slot] = p, t
	pop.listings[slot] = listing{int32(len(pop.live)), int32(len(pop.members[t.kind]))}
	pop.live, pop.members[t.kind] = append(pop.live, p), append(pop.members[t.kind], p)
	return p
}

func (pop *Population) vacate(p Peer) {
	slot := p.Slot()
	at := pop.listings[slot]
	pop.listings[swapOut(&pop.live, at.inLive).Slot()].inLive = at.inLive
	pop.listings[swapOut(&pop.members[pop.Type(p)], at.inType).Slot()].inType = at.inType
	pop.ids[slot] |= deadBit
	pop.listings[slot].inLive, pop.free = int32(len(pop.free)), append(pop.free, int32(slot))
}

// swapOut removes an entry by moving the last one into its place, and returns the one moved.
func swapOut[T any](list *[]T, index int32) T {
	last := (*list)[len(*list)-1]
	(*list)[index] = last
	*list = (*list)[:len(*list)-1]
	return last
}

// sample returns n different live peers.
func (pop *Population) sample(r *Rand, n int) []Peer {
	for i := range n {
		j := i + r.IntN(len(pop.live)-i)
		pop.live[i], pop.live[j] = pop.live[j], pop.live[i]
		pop.listings[pop.live[i].Slot()].inLive, pop.listings[pop.live[j].Slot()].inLive = int32(i), int32(j)
	}
	return slices.Clone(pop.live[:n])
}

// Alive reports whether a peer has neither crashed nor left.
func (pop *Population) Alive(p Peer) bool { return p.Slot() < len(pop.ids) && pop.ids[p.Slot()] == p }

// Live returns the live peers. The caller must not change or keep the slice.
func (pop *Population) Live() []Peer { return pop.live }

// Slots returns a number above every peer's slot so far.
func (pop *Population) Slots() int { return len(pop.ids) }

// PeerAt returns the live peer in a slot, or None.
func (pop *Population) PeerAt(slot int) Peer {
	if slot < 0 || slot >= len(pop.ids) || pop.ids[slot]&deadBit != 0 {
		return None
	}
	return pop.ids[slot]
}

// LastAt returns the peer that has a slot or, if it is free, that had it last.
func (pop *Population) LastAt(slot int) Peer { return pop.ids[slot] &^ deadBit }

// Members returns the live peers of a type, under the same terms as Live.
func (pop *Population) Members(kind int) []Peer { return pop.members[kind] }

// Contact returns a random live peer other than p, or None if there is none.
// It stands for the bootstrap service that gives a newcomer its first contacts.
func (pop *Population) Contact(p Peer, r *Rand) Peer {
	pop.contacts.Add(1)
	return pop.otherThan(p, r)
}

func (pop *Population) otherThan(p Peer, r *Rand) Peer {
	if len(pop.live) < 2 {
		return None
	}
	last := len(pop.live) - 1
	other := pop.live[r.IntN(last)]
	if other == p {
		return pop.live[last]
	}
	return other
}

// Order returns the live peers in this cycle's random order, under the same
// terms as Live. It is for a Step that gives the peers their turns itself.
func (pop *Population) Order() []Peer {
	if !pop.ordered {
		pop.order, pop.ordered = append(pop.order[:0], pop.live...), true
		// The stream depends only on the cycle, so no protocol changes another's order.
		Shuffle(NewRand(pop.orderSeed, "order"), pop.order)
	}
	return slices.Clip(pop.order)
}

func (pop *Population) nextOrder() { pop.orderSeed, pop.ordered = pop.orderSeed+1, false }

// Type returns a peer's service type, from 0.
func (pop *Population) Type(p Peer) int { return int(pop.traits[p.Slot()].kind) }

// Rate returns how many requests a peer serves in a cycle. It is its capacity
// or, with a log that has costs, its capacity over their mean.
func (pop *Population) Rate(p Peer) float64 { return float64(pop.traits[p.Slot()].rate) }

// Capacity is Rate as a whole number, and at least 1.
func (pop *Population) Capacity(p Peer) int { return node.Whole(pop.Rate(p)) }

// Grade is a peer's capacity on a scale of 1 to 255. It is the capacity itself if all are whole numbers in that range.
func (pop *Population) Grade(p Peer) uint8 { return pop.traits[p.Slot()].grade }
