package tickets

import (
	"slices"

	"peerscope/newscast"
	"peerscope/world/node"
)

// Two epidemics run side by side on the same peers, from the same urges to publish.
type epidemic uint8

const (
	limited epidemic = iota // a sender needs a ticket
	open                    // it does not
)

// A gossiper is one peer's part in both (slide "Example1: Event dissemination").
// An event is a word: the cycle of its birth above its sender's name.
type gossiper struct {
	// seen holds the events that it has delivered lately, oldest first. The newest of them are its buffer.
	seen [2][]uint64
	// cache supplies its partners. The ring's changes too slowly: a peer that nobody's cache names would miss whole events.
	cache newscast.Cache
}

// refreshCache is a Newscast exchange. The ring's cache supplies the first partner,
// and one in eight after that, which heals partitions.
func (g *gossiper) refreshCache(c *applicationContext) {
	entries := g.cache.Entries(c.Words())
	if len(entries) == 0 || c.Rand().IntN(8) == 0 {
		entries = c.Env.groups.sampler.Entries(&c.Host)
	}
	if len(entries) > 0 {
		partner := entries[c.Rand().IntN(len(entries))].Peer()
		c.SendWith(partner, appMessage{kind: cacheRequest}, g.cache.Ask(&c.Host, partner, 0))
	}
}

func bornSince(events []uint64, cycle int) []uint64 {
	i, _ := slices.BinarySearch(events, uint64(max(0, cycle))<<32)
	return events[i:]
}

// oldestPassedOn and oldestKnown are cycles of birth.
func oldestPassedOn(c *applicationContext) int {
	return c.TrueNow().Cycle() - c.Env.settings.Gossip.Lifetime
}

func oldestKnown(c *applicationContext) int {
	return c.TrueNow().Cycle() - c.Env.settings.Gossip.memory(roundTrip(&c.Host))
}

// gossip sends the buffer to a few random peers, with a new event in it if the peer publishes.
func (g *gossiper) gossip(c *applicationContext, which epidemic, publishes bool) {
	s, seen := &c.Env.settings.Gossip, &g.seen[which]
	*seen = append((*seen)[:0], bornSince(*seen, oldestKnown(c))...)
	if publishes {
		g.hear(c, which, []uint64{uint64(c.TrueNow().Cycle())<<32 | uint64(c.Self())})
		c.Env.reports = append(c.Env.reports, activity{peer: c.Self(), published: true, epidemic: which})
	}
	buffer := bornSince((*seen)[max(0, len(*seen)-s.Buffer):], oldestPassedOn(c))
	for i := 0; i < s.Fanout && len(buffer) > 0; i++ {
		to := c.Env.groups.pick(&c.Host, g.cache.Entries(c.Words()))
		if to != node.None {
			c.SendWith(to, appMessage{kind: rumours, epidemic: which}, buffer)
		}
	}
}

// hear delivers the events that are new to the peer. A full buffer drops its oldest.
func (g *gossiper) hear(c *applicationContext, which epidemic, events []uint64) {
	seen, size := &g.seen[which], c.Env.settings.Gossip.Buffer
	for _, event := range bornSince(events, oldestKnown(c)) {
		i, known := slices.BinarySearch(*seen, event)
		if known {
			continue
		}
		*seen = slices.Insert(*seen, i, event)
		droppedEarly := 0.0
		if len(bornSince(*seen, oldestPassedOn(c))) > size {
			droppedEarly = 1
		}
		c.Env.metrics.gossip[which].overflow.Add(droppedEarly)
	}
}
