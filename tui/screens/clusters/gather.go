package clusters

import (
	"slices"

	"peerscope/world"
	"peerscope/world/overlay"
)

// gather copies the page's clusters. Of a type too large for the picture it
// takes a connected part, around the inspected peer if that is not in the usual part.
func (s *snapshot) gather(w *world.World, inspected world.Peer) {
	s.index = map[world.Peer]int{}
	g := gatherer{w, s}
	limit := min(s.query.maxPeers*3/2, mostPeers) // some types are larger than usual
	for serviceType := s.firstType; serviceType < s.firstType+s.typeCount; serviceType++ {
		members := w.Members(serviceType)
		end, before := limit, len(s.nodes)
		if len(members) > limit {
			end = s.query.maxPeers
		}
		for _, p := range members[:min(len(members), mostPeers)] {
			g.cluster(p, end)
		}
		s.partial = s.partial || len(s.nodes)-before < len(members)
	}
	if _, pictured := g.s.index[inspected]; inspected != world.None && !pictured {
		s.nodes, s.clusters = nil, 0
		clear(g.s.index)
		g.cluster(inspected, s.query.maxPeers)
	}
	if w.Overlay().OneWay() {
		g.connectOneWay(inspected)
	} else {
		g.connect()
		g.findGone()
	}
}

// A gatherer copies peers and links from a world into a snapshot.
type gatherer struct {
	w *world.World
	s *snapshot
}

// cluster adds the peers of root's type that root can reach, until there are end nodes.
func (g gatherer) cluster(root world.Peer, end int) {
	first := len(g.s.nodes)
	if !g.add(root, end) {
		return
	}
	for i := first; i < len(g.s.nodes); i++ {
		for _, l := range g.ownLinks(i) {
			// A hypha comes with its biomass, so that the edge of a sample is not bare.
			if g.add(l.Peer, end) && g.w.Overlay().Role(l.Peer) != overlay.Leaf {
				for _, child := range g.ownLinks(len(g.s.nodes) - 1) {
					if g.w.Overlay().Role(child.Peer) == overlay.Leaf {
						g.add(child.Peer, end)
					}
				}
			}
		}
	}
	g.s.clusters++
}

// ownLinks returns a node's open links to its own type.
func (g gatherer) ownLinks(i int) []overlay.Link {
	n := g.s.nodes[i]
	return slices.DeleteFunc(slices.Clone(g.w.Overlay().Links(n.peer)), func(l overlay.Link) bool {
		return int(l.Type) != n.serviceType || !g.w.Overlay().Open(n.peer, l)
	})
}

func (g gatherer) add(p world.Peer, end int) bool {
	if _, seen := g.s.index[p]; seen || len(g.s.nodes) >= end {
		return false
	}
	n := describe(g.w, p)
	n.cluster, g.s.index[p] = g.s.clusters, len(g.s.nodes)
	g.s.nodes = append(g.s.nodes, n)
	return true
}

// connect adds the links among the nodes, and hangs each biomass on a hypha of its cluster.
func (g gatherer) connect() {
	for i := range g.s.nodes {
		n := &g.s.nodes[i]
		for _, l := range g.w.Overlay().Links(n.peer) {
			j, pictured := g.s.index[l.Peer]
			if pictured && !g.w.Network().Reaches(n.peer, l.Peer) && g.s.nodes[j].serviceType == n.serviceType && len(g.s.severed) < mostPeers/4 {
				g.s.severed = append(g.s.severed, link{i, j})
			}
			if !pictured || !g.w.Overlay().Open(n.peer, l) {
				continue
			}
			if other := g.s.nodes[j]; n.role == overlay.Leaf && other.role != overlay.Leaf && other.cluster == n.cluster {
				n.parent = j
			}
			if i < j && len(g.s.links) < 8*mostPeers {
				g.s.links = append(g.s.links, link{i, j})
			}
		}
	}
}
