package colba

import (
	"peerscope/hunt"
	"peerscope/world"
)

// Draw implements hunt.Drawer. A user's own chains keep the services that they name.
func (s *Settings) Draw(d *hunt.Draw) {
	d.OneOf("colba.policy", ChainOriented, ChainOriented, ChainOriented, InstanceOriented, MicroserviceOriented, MicroserviceOriented, Prioritized)
	d.OneOf("colba.dispatch", "auto", "auto", "competing")
	d.Set("colba.baselines", false) // they are the other policies, which have runs of their own
	d.OneOf("colba.rounding", "search", "search", "floor")
	d.Any("colba.service_times")
	d.Any("colba.discipline")
	d.OneOf("colba.period", 10, 3, 40)
	d.OneOf("colba.alarm", 4.5, 0, 2)
	d.OneOf("colba.move_cycles", 1, 0, 5)
	d.OneOf("colba.queue_limit", 64, 1, 4)
	d.OneOf("population.typing", "round-robin", "random")
	if len(s.Chains) == 0 {
		d.OneOf("types", 1, 2, 3, 6)
	} else {
		d.Keep("types")
	}
	system, err := s.system(d.Config)
	if err != nil {
		return // the run is drawn anew
	}
	chain := system.Chains[d.Rand.IntN(len(system.Chains))]
	d.Offer(world.Event{Do: "surge", Key: chain.Name, Value: []int{0, 2, 4}[d.Rand.IntN(3)]},
		world.Event{Do: "bound", Key: chain.Name, Value: []float64{0.01, 1, 100}[d.Rand.IntN(3)]},
		world.Event{Do: "set", Key: "load", Value: float64(d.Rand.IntN(4)) / 2})
}

// Claim implements hunt.Claimer. Recovery is judged over the window, which must first have passed.
func (s *Settings) Claim(c *world.Config) hunt.Claim {
	return hunt.Claim{Safe: hunt.AllFaults, Recovers: hunt.AllFaults, Settle: min(s.Window, 100) + int(4*c.RoundTrip("colba"))}
}
