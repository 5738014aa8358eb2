package overlay

import "peerscope/world/node"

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
