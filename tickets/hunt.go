package tickets

import (
	"slices"

	"peerscope/hunt"
	"peerscope/world"
)

// Draw implements hunt.Drawer. Half of the runs have no operator, whose refounding could hide what is stuck.
// In the others nothing excuses a stranded ticket.
func (s *Settings) Draw(d *hunt.Draw) {
	d.OneOf("tickets.refound_after", 0, 0, 20, 1)
	d.OneOf("tickets.k", 1, 1, 1, 2, 2, 2, 3, 4, 5)
	d.OneOf("tickets.clusters", 1, 1, 1, 1, 1, 2, 3)
	d.Int("tickets.size", 1, 32)
	if d.Rand.Chance(0.05) {
		d.Int("tickets.size", 32, 1024)
	}
	if d.Rand.Chance(0.003) { // a ring that fills so many tickets takes a hundred times as long
		d.OneOf("tickets.size", 64, 128, 256, 1024)
		d.Set("peers", s.Size+s.Size/4)
	}
	d.OneOf("tickets.heartbeat", 1, 1, 1, 2, 3)
	d.OneOf("tickets.drift", 0.05, 0.3, 0.5, 0)
	d.OneOf("tickets.demand", 1, 1, 2, 0.2)
	d.OneOf("tickets.hold", 200, 30, 5, 1_000_000)
	d.OneOf("tickets.patience", 0, 0, 0, 30)
	if s.Size <= 32 {
		d.OneOf("tickets.application", append(slices.Repeat([]any{NoApplication}, 6), Gossip, Causal)...)
		d.OneOf("tickets.rate", 0.1, 0.1, 1)
		d.OneOf("tickets.gossip.buffer", 8, 1)
		d.OneOf("tickets.causal.deadline", 20, 2)
		if s.Application != NoApplication {
			d.Offer(d.AnyChange("tickets.application"))
		}
	}
	if d.Rand.Chance(0.7) { // a lone founder promises nothing, so let the ring form
		d.Delay(6 * int(s.lease(d.Config)))
	}
	// Near this loss, some witnesses miss a member for a whole lease while others sustain it.
	d.Offer(world.Event{Do: Refound}, world.Event{Do: "set", Key: "network.loss", Value: 0.45},
		world.Event{Do: "set", Key: "tickets.demand", Value: d.Rand.IntN(3)})
}

// Claim implements hunt.Claimer. It sets no limit to the failures, because Recovered counts them
// itself, and beyond k still demands every ticket that is not stranded.
func (s *Settings) Claim(c *world.Config) hunt.Claim {
	faults, lease := hunt.AllFaults, int(s.lease(c))
	if s.Drift == 0 {
		faults &^= hunt.Drift
	}
	recovers := faults
	// The observer's judgement of ranges assumes sound rules, and a lease that is too short suspends everyone.
	if s.Flaw != "none" || s.lease(c) < s.networkLease(c) {
		recovers = 0
	}
	// Neighbours that have all gone are excluded one by one, and a stalled attempt takes nine leases.
	within := lease*(60+2*min(s.Size, c.Peers)) + s.RefoundAfter
	// It lasts longer than a join may take, so whoever waits at its start must see a grant.
	return hunt.Claim{Safe: faults, Recovers: recovers, MostDrift: s.Drift, Settle: 2 * lease, Within: within, Lasts: (joinLeases + 1) * lease}
}
