package geometry

import (
	"math/bits"
	"slices"

	"peerscope/chord"
)

// butterfly is Viceroy's: a node has a random level and a constant number of
// links. A message climbs to the top level, descends with steps that halve,
// and closes in along the rings. Adjacent links belong to its definition, so
// both sets of rules build the same network.
type butterfly struct {
	levels []level
	nodes  []butterflyNode
}

type level struct {
	ids     []chord.ID
	members []int32
}

// butterflyNode is a node's level, from 0 at the top, and its links to other levels.
type butterflyNode struct{ level, up, left, right int32 }

func newButterfly(n *Network) geometry {
	b := &butterfly{make([]level, bits.Len(uint(n.Nodes))-1), make([]butterflyNode, n.Nodes)}
	for node, id := range n.ids {
		depth := n.rand.IntN(len(b.levels))
		if n.Even {
			depth = node % len(b.levels)
		}
		b.nodes[node].level = int32(depth)
		l := &b.levels[depth]
		l.ids, l.members = append(l.ids, id), append(l.members, int32(node))
	}
	return b
}

// stride is how far a right link from the level reaches.
func stride(level int32) uint64 { return 1 << 63 >> level }

// first returns the first node of a level at or after key, or stuck.
func (b *butterfly) first(level int32, key chord.ID) int32 {
	if level < 0 || int(level) == len(b.levels) || len(b.levels[level].ids) == 0 {
		return stuck
	}
	return b.levels[level].members[chord.Successor(b.levels[level].ids, key)]
}

func (b *butterfly) link(t table) {
	own := &b.nodes[t.node]
	own.up = b.first(own.level-1, t.id())
	own.left = b.first(own.level+1, t.id())
	own.right = b.first(own.level+1, t.id()+chord.ID(stride(own.level)))
	sameLevel := b.levels[own.level].members
	place, _ := slices.BinarySearch(sameLevel, t.node)
	after, before := sameLevel[(place+1)%len(sameLevel)], sameLevel[(place+len(sameLevel)-1)%len(sameLevel)]
	for _, neighbour := range []int32{own.up, own.left, own.right, after, before} {
		if neighbour != stuck {
			t.add(neighbour)
		}
	}
	t.addAdjacent()
}

func (b *butterfly) next(r *route) int32 {
	if slices.Contains(r.neighbours(r.at), r.to) {
		return r.to
	}
	if r.stage != closing {
		if next := b.changeLevel(r); next != stuck && !r.dead[next] {
			return next
		}
		r.stage = closing
	}
	return r.greedy(twoWayDistance)
}

// changeLevel returns the next hop up or down, or stuck at the bottom and before an overshoot.
func (b *butterfly) changeLevel(r *route) int32 {
	own := b.nodes[r.at]
	if r.stage == native && own.level > 0 {
		return own.up
	}
	r.stage = descending
	here := r.ids[r.at]
	remaining, down := here.Distance(r.ids[r.to]), own.left
	if remaining >= stride(own.level) {
		down = own.right
	}
	if down == stuck || here.Distance(r.ids[down]) > remaining {
		return stuck
	}
	return down
}
