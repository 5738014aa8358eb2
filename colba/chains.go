package colba

import (
	"slices"
	"strconv"
	"strings"

	"peerscope/colba/alloc"
	"peerscope/colba/plan"
	"peerscope/internal/tomlfile"
	"peerscope/world"
)

// sevenChains has the slides' bounds. They give no routes, times or rates, so
// these are a reconstruction, in which all six services are equally busy.
var sevenChains = []alloc.Chain{
	{Rate: 1, Bound: 10, Steps: []alloc.Step{{Service: 0, Time: 0.2}, {Service: 1, Time: 0.25}, {Service: 3, Time: 0.2}}},
	{Rate: 1, Bound: 8, Steps: []alloc.Step{{Service: 0, Time: 0.22}, {Service: 2, Time: 0.22}, {Service: 4, Time: 0.16}}},
	{Rate: 1, Bound: 6, Steps: []alloc.Step{{Service: 1, Time: 0.17}, {Service: 2, Time: 0.13}, {Service: 5, Time: 0.15}}},
	{Rate: 1, Bound: 7, Steps: []alloc.Step{{Service: 3, Time: 0.22}, {Service: 4, Time: 0.19}, {Service: 5, Time: 0.27}}},
	{Rate: 0.6, Bound: 2, Steps: []alloc.Step{{Service: 1, Time: 0.3}, {Service: 3, Time: 0.3}}},
	{Rate: 1, Bound: 4, Steps: []alloc.Step{{Service: 2, Time: 0.25}, {Service: 4, Time: 0.25}}},
	{Rate: 0.6, Bound: 2, Steps: []alloc.Step{{Service: 0, Time: 0.3}, {Service: 5, Time: 0.3}}},
}

// defaultChains repeats sevenChains over blocks of six types, without the steps
// that a last, short block lacks.
func defaultChains(types int) (chains []alloc.Chain) {
	for base := 0; base < types && len(chains)+len(sevenChains) <= MaxChains; base += 6 {
		for _, template := range sevenChains {
			c := alloc.Chain{Name: "c" + strconv.Itoa(len(chains)+1), Rate: template.Rate, Bound: template.Bound}
			for _, step := range template.Steps {
				step.Service += base
				if step.Service < types {
					c.Steps = append(c.Steps, step)
				}
			}
			if len(c.Steps) > 0 {
				chains = append(chains, c)
			}
		}
	}
	return chains
}

// letteredChains returns the chains between types, with their shares as rates.
func (s *Settings) letteredChains(types int) ([]alloc.Chain, error) {
	if len(s.Chains) == 0 {
		return defaultChains(types), nil
	}
	if len(s.Chains) > MaxChains {
		return nil, world.Invalid("colba.chains", "has %d chains, and the simulation takes %d; `peerscope plan` takes more", len(s.Chains), MaxChains)
	}
	services := make([]string, min(types, maxServices))
	for i := range services {
		services[i] = world.TypeName(i)
	}
	var chains []alloc.Chain
	for i, given := range s.Chains {
		key := tomlfile.Join("colba.chains", i)
		c := alloc.Chain{Name: strings.TrimSpace(given.Name), Rate: given.Share, Bound: given.Bound}
		if c.Name == "" || slices.ContainsFunc(chains, func(other alloc.Chain) bool { return strings.EqualFold(other.Name, c.Name) }) {
			return nil, world.Invalid(key+".name", "every chain needs a name of its own")
		}
		if c.Rate < 1e-6 || c.Bound < MinBound || len(given.Steps) == 0 {
			return nil, world.Invalid(key, "a chain needs a share above 0, a worst_response of at least %v, and steps", MinBound)
		}
		for j, step := range given.Steps {
			key, service := tomlfile.Join(key+".steps", j), slices.Index(services, strings.ToUpper(strings.TrimSpace(step.Service)))
			switch {
			case service < 0:
				return nil, world.Invalid(key, "with %d types, service must be from A to %s, not %.20q", types, services[len(services)-1], step.Service)
			case step.Time < minTime:
				return nil, world.Invalid(key, "service_time must be at least %v cycles", minTime)
			}
			c.Steps = append(c.Steps, alloc.Step{Service: service, Time: step.Time})
		}
		chains = append(chains, c)
	}
	return chains, nil
}

// system returns the services and chains, with times in cycles. Only the ratios
// between its rates matter.
func (s *Settings) system(c *world.Config) (*plan.System, error) {
	if s.hasPlan() {
		return s.plannedSystem(c)
	}
	chains, err := s.letteredChains(c.Types)
	if err != nil {
		return nil, err
	}
	p := &alloc.Problem{Chains: chains}
	for _, chain := range chains {
		for _, step := range chain.Steps {
			for len(p.Services) <= step.Service {
				p.Services = append(p.Services, alloc.Service{Name: world.TypeName(len(p.Services))})
			}
		}
	}
	return plan.FromProblem(p), nil
}
