package plan

import (
	"cmp"
	"context"
	"slices"

	"peerscope/internal/parallel"
)

// Options say how to judge policies.
type Options struct {
	Policies []Policy // simplest first
	// Surge is the factor by which each chain in turn grows, or 0 for none.
	Surge float64
	// Effort lengthens searches and simulations. 1 is usual.
	Effort float64
	Seed   uint64
}

// Outcome is how a system fares under one policy.
type Outcome struct {
	*System // with the instances that it was judged on
	Design
	Responses []Response // by chain
	Surges    []Surge
	// Growth is the factor by which all traffic can grow on this design with every
	// bound met, by the formulas. It is below 1 if traffic must shrink.
	Growth float64
}

// Surge is what happens while one chain has more traffic than was planned for.
type Surge struct {
	Chain     int
	Responses []Response
}

// MeetsAll tells whether every chain meets its bound.
func (o *Outcome) MeetsAll() bool { return CountMet(o.Responses) == len(o.Chains) }

const (
	// Surges of more chains than this come from the formulas, at an effort of 1.
	fewChains = 12
	// MaxSurges is how many chains surge in turn: the busiest, if there are more.
	MaxSurges = 100
	// MaxGrowth is the greatest Growth.
	MaxGrowth = 1000
)

// Compare plans and judges each policy, on the same requests.
func Compare(ctx context.Context, s *System, o Options) ([]*Outcome, error) {
	return parallel.Map(ctx, len(o.Policies), func(i int) (*Outcome, error) {
		m := bestDesign(s, o.Policies[i], o.Effort)
		outcome := m.outcome(m.judge(o))
		var err error
		outcome.Surges, err = m.surges(ctx, o)
		return outcome, err
	})
}

// Recommend returns the simplest outcome among those that meet most bounds.
func Recommend(outcomes []*Outcome) *Outcome {
	return slices.MaxFunc(outcomes, func(a, b *Outcome) int { return CountMet(a.Responses) - CountMet(b.Responses) })
}

// runSteps is the length of a simulation, in steps of requests.
func (m *model) runSteps(o Options) float64 {
	return o.Effort * min(max(5e5, 5e3*float64(len(m.visits))), 1.5e6)
}

// judge simulates a design, and for longer if some bound is too close to call
// or some chain could not be measured.
func (m *model) judge(o Options) []Response {
	m.settle()
	if len(m.Chains) > fewChains { // then some bound is always too close, so one longer run is cheaper
		return m.simulate(2*m.runSteps(o), o.Seed)
	}
	responses := m.simulate(m.runSteps(o), o.Seed)
	if slices.ContainsFunc(responses, func(r Response) bool { return r.Close || (!r.Simulated() && !r.Overloaded()) }) {
		responses = m.simulate(3*m.runSteps(o), o.Seed)
	}
	return responses
}

// calibrate corrects the formulas to some responses of the settled model.
func (m *model) calibrate(responses []Response, pick func(Estimate) float64) {
	m.correction = slices.Clone(m.correction)
	for c, r := range responses {
		if r.Simulated() && r.Bounded.Value > 0 {
			m.correction[c] = pick(r.Bounded) / m.bounded(c, m.response(c))
		}
	}
}

func (m *model) outcome(responses []Response) *Outcome {
	grown := m.clone()
	grown.calibrate(responses, func(e Estimate) float64 { return e.Value })
	grown.buckets = nil // whoever plans for more traffic raises them
	most := greatestFactor(MaxGrowth, func(factor float64) bool {
		for c := range grown.surge {
			grown.surge[c] = factor
		}
		grown.update()
		return grown.missingBounds() == nil
	})
	return &Outcome{System: m.Clone(), Design: m.design(), Responses: responses, Growth: most}
}

// missingBounds lists the chains that miss their bounds.
func (m *model) missingBounds() (chains []int) {
	for c := range m.Chains {
		if !(m.usage(c) < 1) {
			chains = append(chains, c)
		}
	}
	return chains
}

func (m *model) surges(ctx context.Context, o Options) ([]Surge, error) {
	if o.Surge == 0 {
		return nil, nil
	}
	chains := m.busiestChains(min(MaxSurges, 1+500_000/len(m.visits)))
	return parallel.Map(ctx, len(chains), func(i int) (Surge, error) {
		surged := m.clone()
		surged.surge[chains[i]] = o.Surge
		surged.settle()
		if float64(len(m.Chains)) > fewChains*max(1, o.Effort) {
			return Surge{chains[i], surged.byFormulas()}, nil
		}
		return Surge{chains[i], surged.simulate(m.runSteps(o)/2, o.Seed)}, nil
	})
}

// busiestChains returns those that bring most work, in their own order.
func (m *model) busiestChains(most int) []int {
	chains, loads := make([]int, len(m.Chains)), make([]float64, len(m.Chains))
	for _, v := range m.visits {
		chains[v.Chain] = v.Chain
		loads[v.Chain] += m.Chains[v.Chain].Rate * v.work
	}
	slices.SortStableFunc(chains, func(a, b int) int { return cmp.Compare(loads[b], loads[a]) })
	chains = chains[:min(most, len(chains))]
	slices.Sort(chains)
	return chains
}

// bareResponses returns each chain's response if no call ever waited.
func bareResponses(s *System, o Options) []Response {
	m := newModel(s, Shared)
	m.makeAmple()
	return m.simulate(m.runSteps(o), o.Seed)
}

// makeAmple gives every service so many instances that no call waits.
func (m *model) makeAmple() {
	for i, load := range m.Loads() {
		m.Services[i].Instances = 1000 + 2*int(load)
	}
	m.update()
}
