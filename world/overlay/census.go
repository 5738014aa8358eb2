package overlay

import (
	"slices"

	"peerscope/world/node"
)

// Census is the overlay's shape.
type Census struct {
	// Clusters counts the connected groups of same-type peers, and Components the connected parts of the whole.
	Clusters, Components int
	// ClustersOf and Superpeers are by type.
	ClustersOf, Superpeers []int
}

// Census follows every link. Joining the same-type links first gives
// the clusters, and then the others gives the components.
func (v *View) Census(types int) Census {
	c := Census{ClustersOf: make([]int, types), Superpeers: make([]int, types)}
	if !v.Exists() {
		return c
	}
	v.groups.reset(v.peers.Slots())
	c.Clusters = len(v.peers.Live())
	// Superpeers go first, since a link is confirmed in its far end's list, and a leaf's is short.
	v.leaves = v.leaves[:0]
	for _, p := range v.peers.Live() {
		if v.read(&v.links, p) == Leaf && v.tiered {
			v.leaves = append(v.leaves, p)
			continue
		}
		if v.tiered {
			c.Superpeers[v.peers.Type(p)]++
		}
		c.Clusters -= v.joinLinked(p, true)
	}
	for _, p := range v.leaves {
		v.read(&v.links, p)
		c.Clusters -= v.joinLinked(p, true)
	}
	for _, p := range v.peers.Live() {
		if int(v.groups[p.Slot()]) == p.Slot() {
			c.ClustersOf[v.peers.Type(p)]++
		}
	}
	c.Components = c.Clusters
	for _, p := range v.peers.Live() {
		if c.Components == 1 {
			break
		}
		v.read(&v.links, p)
		c.Components -= v.joinLinked(p, false)
	}
	return c
}

// joinLinked joins a peer's group with those of the neighbours that have just been read.
func (v *View) joinLinked(p node.Peer, sameType bool) (joined int) {
	kind := v.peers.Type(p)
	for _, l := range v.links {
		if (int(l.Type) == kind) != sameType {
			continue
		}
		if a, b := v.groups.root(p.Slot()), v.groups.root(l.Peer.Slot()); a != b && v.Open(p, l) {
			v.groups[max(a, b)] = min(a, b)
			joined++
		}
	}
	return joined
}

// groups is a union-find forest over slots.
type groups []int32

func (g *groups) reset(n int) {
	*g = slices.Grow((*g)[:0], n)[:n]
	for i := range *g {
		(*g)[i] = int32(i)
	}
}

func (g groups) root(slot int) int32 {
	i := int32(slot)
	for g[i] != i {
		g[i] = g[g[i]]
		i = g[i]
	}
	return i
}
