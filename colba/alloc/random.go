package alloc

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Family describes synthetic problems, for experiments and benchmarks. A chain
// has 2 to 5 steps of 0.02 to 0.2 each, and a rate of 5 to 50 times Scale.
type Family struct {
	Chains, Services int
	Load             float64 // each service's utilization, unless stability needs more instances
	Scale            float64
	// A chain's bound is its response at that utilization times a factor in this range.
	BoundLow, BoundHigh float64
}

// Draw returns one problem of the family.
func (f Family) Draw(source rand.Source) *Problem {
	r := rand.New(source)
	between := func(low, high float64) float64 { return low + (high-low)*r.Float64() }
	p := &Problem{Services: make([]Service, f.Services)}
	for i := range f.Chains {
		c := Chain{Name: fmt.Sprintf("c%d", i+1), Rate: f.Scale * between(5, 50)}
		for _, service := range r.Perm(f.Services)[:min(2+r.IntN(4), f.Services)] {
			c.Steps = append(c.Steps, Step{service, between(0.02, 0.2)})
		}
		c.Bound = c.BareTime() / (1 - f.Load) * between(f.BoundLow, f.BoundHigh)
		p.Chains = append(p.Chains, c)
	}
	least := p.LeastInstances()
	for s, load := range p.Loads() {
		p.Services[s] = Service{fmt.Sprintf("s%d", s+1), max(least[s], int(math.Ceil(load/f.Load)))}
	}
	return p
}
