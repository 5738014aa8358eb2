package colba

import (
	"peerscope/colba/plan"
	"peerscope/colba/sim"
	"peerscope/world"
	"peerscope/world/scenario"
)

// Cost implements scenario.Coster. Most of the memory goes to the requests under
// way, whose number follows from Little's law. It does not foresee surges.
func (s *Settings) Cost(c *world.Config) (cost scenario.Cost) {
	system, err := s.system(c)
	if err != nil {
		return cost // Validate names the cause
	}
	for _, policy := range s.policies() {
		cost = cost.Plus(s.policyCost(policy, s.loaded(system, c), c))
	}
	return cost
}

func (s *Settings) policyCost(policy string, loaded *plan.System, c *world.Config) scenario.Cost {
	const instanceBytes, requestBytes, outcomeBytes, stepNanoseconds = 120, 150, 24, 400
	const mostAdmitted = 0.8 // a policy that divides the instances turns away about all above this load
	load, admitted := c.Load, 1.0
	if divides(policy) && load > mostAdmitted {
		load, admitted = mostAdmitted, mostAdmitted/load
	}
	cost, stretch, hop := scenario.Cost{Bytes: instanceBytes * float64(c.Peers)}, s.stretch(load), c.Flight("colba")
	for _, chain := range loaded.Chains {
		cost.Bytes += outcomeBytes * chain.Rate
		plan.EachStep(chain.Steps, func(step *sim.Step, times float64) {
			stay := step.Gap
			if step.Time > 0 {
				stay += hop + stretch*step.Time
			}
			cost = cost.Plus(scenario.Cost{Bytes: requestBytes * stay, Nanoseconds: stepNanoseconds}.Times(admitted * chain.Rate * times))
		})
	}
	return cost
}

// stretch is about a call's time at an instance over its service time. A dropped call counts as 0.
func (s *Settings) stretch(load float64) float64 {
	full := float64(s.QueueLimit + 1)
	switch {
	case load >= 1:
		return full / load
	case s.competing():
		return 1
	}
	return min(1/(1-load), full)
}

// loaded returns a system with the rates that a world's peers and load give it.
func (s *Settings) loaded(system *plan.System, c *world.Config) *plan.System {
	instances := c.Types // without a plan, its utilization is that of one peer of each type
	if s.hasPlan() {
		instances = max(1, system.Instances())
	}
	return system.Scaled(c.Load / system.Utilization() * float64(c.Peers) / float64(instances))
}
