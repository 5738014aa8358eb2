package chord

import (
	"peerscope/hunt"
	"peerscope/world"
)

// Draw implements hunt.Drawer.
func (s *Settings) Draw(d *hunt.Draw) {
	d.OneOf("chord.bits", 6, 6, 8, 16, 64)
	d.OneOf("chord.virtual_nodes", 1, 1, 1, 1, 2, 3)
	d.Int("chord.successors", 1, 12)
	d.OneOf("chord.routing", "iterative", "recursive")
	d.OneOf("chord.shortcuts", false, true)
	d.OneOf("chord.reroute", true, true, true, false)
	d.OneOf("chord.lookups", 0.1, 0.1, 0.5)
	d.OneOf("chord.timeout_ms", 500, 500, 0, 4000)
	d.Int("chord.stabilize_period", 1, 4)
	d.Int("chord.fingers_per_round", 1, 4)
	d.Int("chord.keys", 0, 4)
	d.Int("chord.replicas", 1, 4)
	d.OneOf("chord.republish_period", 0, 0, 30, 500)
	if s.Rules == published {
		d.Int("chord.successors", 2, 4) // one is no list, and long ones hide the fault
		return
	}
	d.OneOf("chord.probe", DefaultProbe, DefaultProbe, 0.2, 1, 0)
	if s.probes() {
		d.Offer(d.AnyChange("chord.routing"), d.AnyChange("chord.shortcuts"))
		d.OneOf("chord.start", "stable", "stable", "stable", "loopy", "alone")
		d.Offer(world.Event{Do: "tangle"})
	}
}

// Claim implements hunt.Claimer. With probes, a ring recovers from anything.
// Without them it claims what the papers do, and Recovered minds their assumptions.
func (s *Settings) Claim(c *world.Config) hunt.Claim {
	claim := hunt.Claim{Safe: hunt.AllFaults, Recovers: hunt.AllFaults}
	if !s.probes() {
		claim.Recovers = hunt.Crashes | hunt.Recoveries | hunt.Leaves | hunt.Joins
	}
	if s.Rules == published {
		claim.Safe = claim.Recovers
	}
	if s.StabilizePeriod == 0 {
		claim.Recovers = 0
	}
	// A loopy ring waits for a probe, and a stray pointer or key moves by a node in a round.
	rounds := 100 + 4*c.Peers*s.VirtualNodes
	if s.probes() {
		rounds += int(min(20/s.Probe, 1e4))
	}
	claim.Within = rounds * (s.StabilizePeriod + int(2*c.RoundTrip("chord")))
	return claim
}
