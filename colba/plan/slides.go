package plan

import (
	"fmt"

	"peerscope/colba/alloc"
	"peerscope/colba/sim"
)

// Conversions to and from the slides' model, which package alloc solves.

// FromProblem describes a problem of the slides' model as a system.
func FromProblem(p *alloc.Problem) *System {
	s := &System{}
	for _, service := range p.Services {
		s.Services = append(s.Services, Service{service.Name, service.Instances, 1})
	}
	for _, c := range p.Chains {
		chain := Chain{Name: c.Name, Rate: c.Rate, Bound: c.Bound}
		for _, step := range c.Steps {
			chain.Steps = append(chain.Steps, sim.Call(step.Service, step.Time))
		}
		s.Chains = append(s.Chains, chain)
	}
	return s
}

// Problem returns the system in the slides' model, or an *alloc.InvalidError
// for the first thing that the model cannot express.
func (s *System) Problem() (*alloc.Problem, error) {
	beyond := func(kind, name, path, key string) error {
		return &alloc.InvalidError{Path: path + "." + key, Cause: fmt.Sprintf("%s %q: the slides' model has no %s", kind, name, key)}
	}
	p := &alloc.Problem{}
	for i, service := range s.Services {
		if service.Concurrency != 1 {
			return nil, beyond("service", service.Name, fmt.Sprint("services.", i), "concurrency")
		}
		p.Services = append(p.Services, alloc.Service{Name: service.Name, Instances: service.Instances})
	}
	for i, c := range s.Chains {
		switch {
		case c.Percentile != 0:
			return nil, beyond("chain", c.Name, fmt.Sprint("chains.", i), "percentile")
		case c.Variation != 0:
			return nil, beyond("chain", c.Name, fmt.Sprint("chains.", i), "variation")
		}
		chain := alloc.Chain{Name: c.Name, Rate: c.Rate, Bound: c.Bound}
		for j, step := range c.Steps {
			if key := keyBeyondSlides(step); key != "" {
				return nil, beyond("chain", c.Name, fmt.Sprintf("chains.%d.steps.%d", i, j), key)
			}
			chain.Steps = append(chain.Steps, alloc.Step{Service: step.Service, Time: step.Time})
		}
		p.Chains = append(p.Chains, chain)
	}
	return p, p.Validate()
}

func keyBeyondSlides(step sim.Step) string {
	switch {
	case step.Parallel:
		return "parallel"
	case step.Steps != nil:
		return "steps"
	case step.Gap != 0:
		return "gap"
	case step.Probability != 1:
		return "probability"
	case step.Repeat != 1:
		return "repeat"
	case step.Variation != 1:
		return "variation"
	}
	return ""
}

// Fit maps a chain's mean response in the slides' model to its real one.
type Fit struct{ offset, scale float64 }

// Mean adds the time that the slides' model lacks.
func (f Fit) Mean(response float64) float64 { return response + f.offset }

// Bounded is the mean, or the chain's percentile.
func (f Fit) Bounded(response float64) float64 { return f.Mean(response) * f.scale }

// Flatten approximates any system in the slides' model. A chain gets one step for
// each service, in the order of its visits, and an instance with several slots
// becomes one as many times as fast. The fits make up for that when nothing waits.
func Flatten(s *System) (*alloc.Problem, []Fit) {
	m, p, fits := newModel(s, Shared), &alloc.Problem{}, make([]Fit, len(s.Chains))
	for i := range m.visits {
		m.visits[i].wait, m.visits[i].overloaded = moments{}, false
	}
	for _, service := range s.Services {
		p.Services = append(p.Services, alloc.Service{Name: service.Name, Instances: service.Instances})
	}
	for c, chain := range s.Chains {
		flat, bare := alloc.Chain{Name: chain.Name, Rate: chain.Rate}, m.response(c)
		for _, v := range m.visitsOf(c) {
			flat.Steps = append(flat.Steps, alloc.Step{Service: v.Service, Time: v.work / float64(s.Services[v.Service].Concurrency)})
		}
		fits[c] = Fit{bare.mean - flat.BareTime(), m.bounded(c, bare) / bare.mean}
		flat.Bound = chain.Bound/fits[c].scale - fits[c].offset
		p.Chains = append(p.Chains, flat)
	}
	return p, fits
}
