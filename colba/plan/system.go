// Package plan advises on real services: which way to queue their calls, and
// how many instances they need. It searches with queueing formulas, and confirms
// with package sim. Effort is counted in steps, so answers repeat on any machine.
package plan

import (
	"slices"

	"peerscope/colba/sim"
)

// System is what a plan file describes. Rates and times share one unit of time.
type System struct {
	Services []Service
	Chains   []Chain
	// Unconfirmed lists what the file only guesses.
	Unconfirmed []string
}

// Service is a pool of identical instances.
type Service struct {
	Name      string
	Instances int
	// Concurrency is how many calls an instance serves at once, each at full speed.
	Concurrency int
}

// Chain is one kind of request.
type Chain struct {
	Name        string
	Rate, Bound float64
	// Percentile is that of the responses which must be below Bound, or 0 for their mean.
	Percentile float64
	sim.Chain
}

// Policy is a way to queue calls for competing consumers.
type Policy string

const (
	// Shared is one queue for each service, first come first served.
	Shared Policy = "shared"
	// Priority adds planned priorities, and a token bucket for each chain.
	Priority Policy = "priority"
	// Partition gives each chain its own queue and instances, as COLBA does.
	Partition Policy = "colba"
)

// Policies lists the simplest first.
var Policies = []Policy{Shared, Priority, Partition}

// Clone returns a copy that shares only the chains' steps.
func (s *System) Clone() *System {
	return &System{slices.Clone(s.Services), slices.Clone(s.Chains), s.Unconfirmed}
}

// Scaled returns the system with all rates multiplied.
func (s *System) Scaled(factor float64) *System {
	scaled := s.Clone()
	for i := range scaled.Chains {
		scaled.Chains[i].Rate *= factor
	}
	return scaled
}

// InUnit returns the system with its times counted in a new unit, given in the present one.
func (s *System) InUnit(unit float64) *System {
	converted := s.Scaled(unit).WithSteps(func(step *sim.Step) { step.Time, step.Gap = step.Time/unit, step.Gap/unit })
	for i := range converted.Chains {
		converted.Chains[i].Bound /= unit
	}
	return converted
}

// WithSteps returns a copy of the system in which change has seen every step.
func (s *System) WithSteps(change func(step *sim.Step)) *System {
	var changed func(steps []sim.Step) []sim.Step
	changed = func(steps []sim.Step) []sim.Step {
		steps = slices.Clone(steps)
		for i := range steps {
			steps[i].Steps = changed(steps[i].Steps)
			change(&steps[i])
		}
		return steps
	}
	copied := s.Clone()
	for i := range copied.Chains {
		copied.Chains[i].Steps = changed(copied.Chains[i].Steps)
	}
	return copied
}

// StepRate is the steps that all requests take in a unit of time.
func (s *System) StepRate() (rate float64) {
	for _, c := range s.Chains {
		EachStep(c.Steps, func(_ *sim.Step, times float64) { rate += c.Rate * times })
	}
	return rate
}

// Utilization is that of the busiest service. One without instances counts as having one.
func (s *System) Utilization() (most float64) {
	for i, load := range s.Loads() {
		most = max(most, load/float64(max(1, s.Services[i].Instances)))
	}
	return most
}

// Instances counts those of all services.
func (s *System) Instances() (total int) {
	for _, service := range s.Services {
		total += service.Instances
	}
	return total
}

// Loads is the number of each service's instances that the traffic keeps busy.
func (s *System) Loads() []float64 {
	loads := make([]float64, len(s.Services))
	for _, c := range s.Chains {
		EachStep(c.Steps, func(step *sim.Step, times float64) {
			loads[step.Service] += c.Rate * times * step.Time / float64(s.Services[step.Service].Concurrency)
		})
	}
	return loads
}

// EachStep visits steps and their members, with how often a request takes each on average.
func EachStep(steps []sim.Step, visit func(step *sim.Step, times float64)) { eachStep(steps, 1, visit) }

func eachStep(steps []sim.Step, outer float64, visit func(*sim.Step, float64)) {
	for i := range steps {
		times := outer * steps[i].Probability * steps[i].Repeat
		visit(&steps[i], times)
		eachStep(steps[i].Steps, times, visit)
	}
}

// Simulator returns a sim.Sim of the chains, at their rates.
func (s *System) Simulator(queues int, seed uint64) *sim.Sim {
	chains := make([]sim.Chain, len(s.Chains))
	for i, c := range s.Chains {
		chains[i] = c.Chain
	}
	simulator := sim.New(chains, queues, seed)
	for i, c := range s.Chains {
		simulator.Entrances[i].Rate = c.Rate
	}
	return simulator
}
