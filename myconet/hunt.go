package myconet

import (
	"peerscope/hunt"
	"peerscope/world"
)

// Draw implements hunt.Drawer.
func (*Settings) Draw(d *hunt.Draw) {
	d.OneOf("myconet.same_links", 5, 5, 1, 2, 3, 8, 64)
	d.OneOf("myconet.other_links", 3, 3, 1, 2, 6, 64)
	d.OneOf("myconet.biomass_factor", 1, 1, 2, 4, 16)
	d.OneOf("myconet.cache", 20, 20, 4, 5, 8, 64)
	ours := d.Rand.Chance(0.5)
	for _, rule := range []string{"meet_by_type", "spot_pairs", "forage", "quiet_links", "lazy_gossip"} {
		key := "myconet." + rule
		d.OneOf(key, false, ours)
		if ours {
			d.Offer(d.AnyChange(key))
		}
	}
	d.Offer(world.Event{Do: "set", Key: "myconet.same_links", Value: 1 + d.Rand.IntN(8)},
		world.Event{Do: "set", Key: "myconet.biomass_factor", Value: 1 + d.Rand.IntN(4)})
}

// Claim implements hunt.Claimer. The parts of an overlay meet again by chance, which can take long.
func (*Settings) Claim(c *world.Config) hunt.Claim {
	return hunt.Claim{Safe: hunt.AllFaults, Recovers: hunt.AllFaults, Within: 2000 + int(200*c.RoundTrip("myconet"))}
}

// Recovered implements world.Recoverer: one overlay, with one cluster for each type.
func (o *Overlay) Recovered() error { return o.w.WholeOverlay("myconet", true) }
