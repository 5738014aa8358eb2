package colba

import (
	"slices"

	"peerscope/colba/alloc"
)

// HistoryCycles is how far back History reaches.
const HistoryCycles = 240

// Sample is a chain's state in one cycle. A response may be NaN or +Inf.
type Sample struct{ Measured, Predicted, Bound float32 }

type history [HistoryCycles]Sample

func (s *System) remember() {
	d := s.deployments[0]
	for c := range s.history {
		s.history[c][s.w.Cycle()%HistoryCycles] = Sample{
			float32(d.measures[c].response()), float32(d.terms[c].Predicted), float32(s.chains[c].Bound),
		}
	}
}

// History returns a chain's last cycles under the chosen policy, oldest first.
func (s *System) History(chain int) []Sample {
	var samples []Sample
	for cycle := max(1, s.w.Cycle()-HistoryCycles+1); cycle <= s.w.Cycle(); cycle++ {
		samples = append(samples, s.history[chain][cycle%HistoryCycles])
	}
	return samples
}

// State is a copy of what an observer sees of one policy.
type State struct {
	Policy   string
	Chains   []ChainState
	Services []ServiceState
}

// ChainState is a chain and how it fares.
type ChainState struct {
	Name        string
	Rate, Surge float64 // the rate as measured
	Bound       float64
	Steps       []StepState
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
	// Change is the net number gained in the latest plans, and is 0 after ChangeCycles.
	Change      int
	Utilization float64
}

// ServiceState is a pool of instances.
type ServiceState struct {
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
	s, state := d.sys, State{Policy: d.policy}
	t := newTriage(d.problem(), d.terms)
	for c := range t.terms {
		t.terms[c] = d.terms[c].Terms
	}
	for i, load := range t.admittedLoads() {
		p := &d.pools[i]
		state.Services = append(state.Services, ServiceState{p.size(), len(p.held) + len(p.inbox), p.shared(), load})
	}
	for c, chain := range s.chains {
		m := &d.measures[c]
		view := ChainState{
			Name: chain.Name, Rate: s.meters[c].rate, Surge: s.surges[c], Bound: chain.Bound, Terms: d.terms[c].Terms,
			Measured: m.response(), Dropped: m.dropShare(), Met: m.meets(chain.Bound), Total: m.total,
		}
		for _, step := range chain.Steps {
			p, load := &d.pools[step.Service], view.Admitted*view.Rate*step.Time
			if p.shared() {
				load = state.Services[step.Service].Load
			}
			count := p.bound[p.topic(c)]
			view.Steps = append(view.Steps, StepState{step, count, p.changes[c].since(s.w.Cycle()), load / float64(count)})
		}
		state.Chains = append(state.Chains, view)
	}
	return state
}

// Find returns the chain's step at a service, if it has one.
func (c ChainState) Find(service int) (StepState, bool) {
	if i := slices.IndexFunc(c.Steps, func(s StepState) bool { return s.Service == service }); i >= 0 {
		return c.Steps[i], true
	}
	return StepState{}, false
}

// ChangeCycles is how long a change of allocation stays in StepState.
const ChangeCycles = 25

type change struct{ by, at int }

func (c change) since(cycle int) int {
	if cycle-c.at >= ChangeCycles {
		return 0
	}
	return c.by
}
