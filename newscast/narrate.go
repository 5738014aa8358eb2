package newscast

import (
	"fmt"

	"peerscope/world/node"
)

// Narrate words a request or a reply, for the screens.
func Narrate(reply bool, from, to node.Peer, payload []uint64) (string, node.Weight) {
	if reply {
		return fmt.Sprintf("%v answers the gossip of %v with %d of the peers that it has heard of.", from, to, len(payload)), node.Background
	}
	return fmt.Sprintf("%v gossips with %v, and names %d of the peers that it has heard of.", from, to, len(payload)), node.Background
}

func (m *message) Narrate(n node.Narration[env]) (string, node.Weight) {
	return Narrate(m.reply, n.From, n.To, n.Payload)
}

// Field lists the cache's peers, freshest first, as a part of a node's state.
func (c *Cache) Field(words []uint64) node.Field {
	var peers []node.Peer
	for _, e := range c.Entries(words) {
		peers = append(peers, e.Peer())
	}
	return node.Field{Name: "has heard of", Value: node.Names(peers)}
}

func (g *gossiper) Inspect(_ *env, words []uint64, _ bool) []node.Field {
	return []node.Field{g.Field(words)}
}
