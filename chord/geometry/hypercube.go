package geometry

import (
	"math/bits"

	"peerscope/chord"
)

// hypercube has a node at every corner, and may fix differing bits in any order.
type hypercube struct{}

func newHypercube(n *Network) geometry {
	dimensions := chord.Width(bits.TrailingZeros(uint(n.Nodes)))
	for corner := range n.ids {
		n.ids[corner] = dimensions.ID(uint64(corner))
	}
	return hypercube{}
}

func (hypercube) link(t table) {
	for bit := int32(1); int(bit) < t.Nodes; bit <<= 1 {
		t.add(t.node ^ bit)
	}
	if t.Rules == Fitted {
		t.addAdjacent()
	}
}

func (hypercube) next(r *route) int32 {
	return r.choose(xorDistance, func(from int32) float64 {
		return float64(bits.OnesCount32(uint32(from ^ r.to)))
	})
}
