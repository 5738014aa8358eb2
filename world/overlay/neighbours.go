package overlay

import "peerscope/world/node"

// Neighbours gives a node the links of its own peer.
type Neighbours struct {
	source *source
	// Tiered is whether the overlay has superpeers.
	Tiered bool
}

// Of appends the host's links, and returns its role.
func (n Neighbours) Of(h *node.Host, into []Link) ([]Link, Role) {
	if o, ok := n.source.keeper.(*oneWay); ok {
		return o.linksOf(into, h.Self(), o.listed.On(h))
	}
	return n.source.keeper.Links(into, h.Self())
}

// Doubt tells the overlay that a neighbour has not answered, so that it checks the link soon.
func (n Neighbours) Doubt(h *node.Host, neighbour node.Peer) {
	n.source.keeper.Doubt(h.Self(), neighbour)
}

// Sample implements Sampler.
func (n Neighbours) Sample(h *node.Host) node.Peer {
	scratch := n.source.sampled.On(h)
	links, _ := n.Of(h, (*scratch)[:0])
	*scratch = links
	if len(links) == 0 {
		return node.None
	}
	return links[h.Rand().IntN(len(links))].Peer
}

// OfOwnType returns the host's links to peers of its type, and its role. They
// lie in the scratch slice, and last until that is used again.
func (n Neighbours) OfOwnType(h *node.Host, scratch *[]Link) ([]Link, Role) {
	all, role := n.Of(h, (*scratch)[:0])
	*scratch = all
	kept := 0
	for _, l := range all {
		all[kept] = l
		kept += 1 - min(int(l.Type)^h.Type(), 1) // without a branch, which would often be mispredicted
	}
	return all[:kept], role
}

// Superpeers drops the links to leaves, in place. A flat overlay has none to drop.
func (n Neighbours) Superpeers(links []Link) []Link {
	if !n.Tiered {
		return links
	}
	kept := 0
	for _, l := range links {
		links[kept] = l
		kept += int(min(l.role, 1))
	}
	return links[:kept]
}
