package colba

import (
	"math/bits"
	"slices"

	"peerscope/colba/alloc"
	"peerscope/colba/plan"
	"peerscope/colba/sim"
)

// HistoryCycles is how far back History reaches.
const HistoryCycles = 240

// Sample is a chain's state in one cycle. A response may be NaN or +Inf.
type Sample struct{ Measured, Predicted, Bound float32 }

// History returns a chain's last cycles under one of the States, oldest first.
func (s *System) History(policy, chain int) []Sample {
	var samples []Sample
	for cycle := max(1, s.w.Cycle()-HistoryCycles+1); cycle <= s.w.Cycle(); cycle++ {
		samples = append(samples, s.deployments[policy].stats[chain].history[cycle%HistoryCycles])
	}
	return samples
}

// State is a copy of what an observer sees of one policy.
type State struct {
	Policy    string
	Competing bool
	// Seconds is a cycle's length if a plan file gives the times, and otherwise 0.
	Seconds  float64
	Chains   []ChainState
	Services []ServiceState
}

// Divides tells whether the policy gives chains instances of their own.
func (s State) Divides() bool { return divides(s.Policy) }

// ChainState is a chain and how it fares.
type ChainState struct {
	Name        string
	Rate, Surge float64 // the rate as measured
	Bound       float64
	Percentile  float64     // that the bound limits, or 0 for the mean
	Steps       []StepState // one for each service, in the order of its first calls
	// Last is set while it outruns its token bucket.
	Last bool
	Terms
	// Over the window. Both are NaN while no request ends.
	Measured, Dropped float64
	Met               bool
	Total             Tally
}

// StepState is what a chain holds at one service.
type StepState struct {
	alloc.Step
	Instances int // at a shared service, all of them
	Rank      int // under the priority policy: 1 is served first
	// Change is the net number gained in the latest plans, and is 0 after ChangeCycles.
	Change      int
	Utilization float64
}

// ServiceState is a pool of instances.
type ServiceState struct {
	Name              string
	Instances, Queued int
	Shared            bool
	Load              float64 // instances that the admitted traffic keeps busy
}

// States returns the policies that run, the chosen one first.
func (s *System) States() []State {
	states := make([]State, len(s.deployments))
	for i, d := range s.deployments {
		states[i] = d.state()
	}
	return states
}

func (d *deployment) state() State {
	s, state := d.sys, State{Policy: d.policy, Competing: d.sim.Dispatch == sim.Competing}
	if s.settings.hasPlan() {
		state.Seconds = s.settings.unit(s.w.Config())
	}
	estimate := d.admitted(d.estimate())
	for i, load := range estimate.Loads() {
		state.Services = append(state.Services, ServiceState{estimate.Services[i].Name, s.sizes[i], d.queued(i), d.pools[i].shared(), load})
	}
	problem, _ := plan.Flatten(estimate)
	for c, flat := range problem.Chains {
		m, chain := &d.stats[c], &s.given.Chains[c]
		view := ChainState{
			Name: chain.Name, Rate: s.meters[c].rate, Surge: s.surges[c], Bound: chain.Bound, Percentile: chain.Percentile, Terms: d.grants[c].Terms,
			Last: d.sim.Entrances[c].Bucket.InDebt(), Measured: m.response(chain), Dropped: m.dropShare(), Met: m.meets(chain), Total: m.total,
		}
		for _, step := range flat.Steps {
			p, load := &d.pools[step.Service], flat.Rate*step.Time
			if p.shared() {
				load = state.Services[step.Service].Load
			}
			count := p.bound[p.topic(c)]
			view.Steps = append(view.Steps, StepState{step, count, d.rank(c, step.Service), p.changes[c].recent(s.w.Cycle()), load / float64(count)})
		}
		state.Chains = append(state.Chains, view)
	}
	return state
}

// queued counts a service's calls, at the exchange and at its instances.
func (d *deployment) queued(service int) (calls int) {
	p := &d.pools[service]
	for topic := range p.bound {
		calls += d.sim.Waiting(d.queue(service, topic))
	}
	for _, in := range p.instances {
		calls += d.sim.Holding(in.worker)
	}
	return calls
}

// rank counts the priorities in use at a service, from the highest down to the chain's.
func (d *deployment) rank(chain, service int) int {
	var used uint
	own := sim.MaxPriority + 1
	for _, v := range d.design.Visits {
		if v.Service == service {
			used |= 1 << v.Priority
		}
		if v.Service == service && v.Chain == chain {
			own = v.Priority
		}
	}
	return bits.OnesCount(used >> own)
}

// Find returns the chain's step at a service, if it has one.
func (c ChainState) Find(service int) (StepState, bool) {
	if i := slices.IndexFunc(c.Steps, func(s StepState) bool { return s.Service == service }); i >= 0 {
		return c.Steps[i], true
	}
	return StepState{}, false
}
