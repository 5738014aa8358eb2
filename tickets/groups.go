package tickets

import (
	"peerscope/newscast"
	"peerscope/world"
	"peerscope/world/node"
)

// groups is how a node reaches peers of its cluster whose names it has not been
// told: a random one through gossip, or all of them through a multicast address.
type groups struct {
	clusters int
	sampler  newscast.Sampler
	// subscribers, by slot, is the network's list for those addresses. Only multicast reads it.
	subscribers []node.Peer
}

func (g *groups) subscribe(p node.Peer) {
	g.subscribers = world.Grow(g.subscribers, p)
	g.subscribers[p.Slot()] = p
}

func (g *groups) unsubscribe(p node.Peer) { g.subscribers[p.Slot()] = node.None }

func (g *groups) clusterOf(p node.Peer) int { return p.Slot() % g.clusters }

// sample returns a random peer of the host's cluster from its gossip cache, or None.
func (g *groups) sample(h *node.Host) node.Peer { return g.pick(h, g.sampler.Entries(h)) }

// pick returns a random peer of the host's cluster from some entries, or None.
func (g *groups) pick(h *node.Host, entries []newscast.Entry) node.Peer {
	if g.clusters == 1 && len(entries) > 0 {
		return entries[h.Rand().IntN(len(entries))].Peer()
	}
	chosen, seen, own := node.None, 0, g.clusterOf(h.Self())
	for _, entry := range entries {
		if g.clusterOf(entry.Peer()) != own {
			continue
		}
		seen++
		if h.Rand().IntN(seen) == 0 {
			chosen = entry.Peer()
		}
	}
	return chosen
}

// multicast sends a copy to every other peer of the sender's cluster. Each counts, and has its own fate.
func multicast[M, E any](c *node.Context[M, E], g *groups, m M, payload []uint64) {
	multicastPart(c, g, m, payload, 0, len(g.subscribers))
}

// multicastPart sends only to count places of the list, from the first. It reports whether more follow.
func multicastPart[M, E any](c *node.Context[M, E], g *groups, m M, payload []uint64, first, count int) (more bool) {
	slot := g.clusterOf(c.Self()) + first*g.clusters
	for ; slot < len(g.subscribers) && count > 0; slot, count = slot+g.clusters, count-1 {
		if p := g.subscribers[slot]; p != node.None && p != c.Self() {
			c.SendWith(p, m, payload)
		}
	}
	return slot < len(g.subscribers)
}
