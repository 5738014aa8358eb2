package geometry

import (
	"math/bits"
	"slices"

	"peerscope/chord"
)

// tree must lengthen the prefix it shares with the destination at every hop.
type tree struct{}

// link adds, for each bit, a node that shares the higher bits and differs there.
func (tree) link(t table) {
	low, high := 0, t.Nodes // the subtree that holds this node
	for bit := chord.ID(1) << 63; high-low > 1 && bit > 0; bit >>= 1 {
		split, _ := slices.BinarySearch(t.ids[low:high], t.id()&^(bit-1)|bit)
		split += low
		first, count := split, high-split
		if t.id()&bit == 0 {
			high = split
		} else {
			first, count, low = low, split-low, split
		}
		if count > 0 {
			t.addOneOf(first, count)
		}
	}
	if t.Rules == Fitted {
		t.addAdjacent()
	}
}

func (tree) next(r *route) int32 { return r.greedy(subtreeHeight) }

func subtreeHeight(from, to chord.ID) uint64 { return uint64(bits.Len64(uint64(from ^ to))) }

// xor keeps the tree's table, but may fix a lower bit when the highest is out of reach.
type xor struct{ tree }

func (xor) next(r *route) int32 { return r.choose(xorDistance, r.halfLogHops(xorDistance)) }

// hybrid keeps the tree's table. When it cannot lengthen the shared prefix, it
// keeps the prefix and moves closer on the ring.
type hybrid struct{ tree }

func (hybrid) next(r *route) int32 { return r.choose(heightThenRing, r.halfLogHops(xorDistance)) }

func heightThenRing(from, to chord.ID) uint64 {
	const heightBits = 7
	return subtreeHeight(from, to)<<(64-heightBits) | twoWayDistance(from, to)>>heightBits
}
