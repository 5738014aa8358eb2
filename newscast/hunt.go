package newscast

import (
	"fmt"

	"peerscope/hunt"
	"peerscope/world"
	"peerscope/world/node"
)

// Draw implements hunt.Drawer.
func (*Settings) Draw(d *hunt.Draw) { d.OneOf("newscast.cache", 20, 20, 2, 3, 4, 8, MaxSize) }

// Claim implements hunt.Claimer. The parts of an overlay meet again by chance, which can take long.
func (s *Settings) Claim(c *world.Config) hunt.Claim {
	claim := hunt.Claim{Safe: hunt.AllFaults, Recovers: hunt.AllFaults, Within: 2000 + int(200*c.RoundTrip("newscast"))}
	if s.Cache < 4 { // such caches part and meet again all the time
		claim.Lasts = 1
	}
	if s.Cache < 3 { // and among a hundred peers, these are hardly ever whole
		claim.Recovers = 0
	}
	return claim
}

// Recovered implements world.Recoverer: the caches form one graph, and name only the living.
func (g *protocol) Recovered() error { return g.w.WholeOverlay("newscast", false) }

// Check implements world.Checker.
func (g *protocol) Check() {
	for p, n := range g.nodes.DueForCheck {
		if err := n.Check(p, g.nodes.Words(p)); err != nil {
			g.w.Violate("newscast", "%v", err)
		}
	}
}

// Check demands that a cache name neither its owner nor anyone twice.
func (c *Cache) Check(owner node.Peer, row []uint64) error {
	entries := c.Entries(row)
	for i, e := range entries {
		if e.Peer() == owner {
			return fmt.Errorf("%v is in its own cache", owner)
		}
		if mentions(entries[:i], e.Peer()) {
			return fmt.Errorf("%v has two entries for %v", owner, e.Peer())
		}
	}
	return nil
}
