package plan

import (
	"cmp"
	"math"
	"slices"

	"peerscope/colba/sim"
)

const (
	// mostUsage is the share of its bound that the search lets a chain use.
	mostUsage = 0.97
	// A bucket allows at least leastAllowance times its chain's rate, in bursts of
	// leastBurst. Poisson traffic at that rate then loses under 1 in 10,000.
	leastAllowance, mostAllowance = 1.1, 4
	leastBurst                    = 50
	// searchWork bounds a search, in visits evaluated.
	searchWork = 4e6
)

// bestDesign returns the model of a policy's best design.
func bestDesign(s *System, policy Policy, effort float64) *model {
	m := newModel(s, policy)
	switch policy {
	case Priority:
		m.orderByBounds()
		m.anneal(m.allServices(), 3000*effort, searchWork*effort, true)
		m.finishPriorities()
	case Partition:
		if !m.divideAsSlides(effort) {
			m.divideByLoad()
			m.anneal(m.allServices(), 1000*effort, searchWork*effort/4, true)
		}
	}
	return m
}

func (m *model) allServices() []int {
	services := make([]int, len(m.Services))
	for i := range services {
		services[i] = i
	}
	return services
}

// orderByBounds puts the chain with the least time to spare first at each service.
func (m *model) orderByBounds() {
	spare := make([]float64, len(m.Chains))
	for c, chain := range m.Chains {
		spare[c] = chain.Bound - m.bounded(c, m.duration(m.steps[c], false, false))
		if spare[c] <= 0 {
			spare[c] = math.Inf(1)
		}
	}
	for _, users := range m.users {
		users = slices.Clone(users)
		slices.SortStableFunc(users, func(i, j int) int { return cmp.Compare(spare[m.visits[j].Chain], spare[m.visits[i].Chain]) })
		for rank, i := range users {
			m.visits[i].Priority = 1 + rank*sim.MaxPriority/len(users)
		}
	}
	m.update()
}

// finishPriorities numbers each service's priorities from 1 without gaps, and sets the buckets.
func (m *model) finishPriorities() {
	for _, users := range m.users {
		var used []int
		for _, i := range users {
			used = append(used, m.visits[i].Priority)
		}
		slices.Sort(used)
		used = slices.Compact(used)
		for _, i := range users {
			m.visits[i].Priority = 1 + slices.Index(used, m.visits[i].Priority)
		}
	}
	m.buckets = nil
	m.update()
	met := make([]bool, len(m.Chains))
	for c := range met {
		met[c] = m.usage(c) < 1
	}
	buckets := make([]sim.Bucket, len(m.Chains))
	for c, chain := range m.Chains {
		rate := chain.Rate * max(leastAllowance, m.harmlessSurge(c, met))
		buckets[c] = sim.Bucket{Rate: rate, Burst: math.Ceil(max(leastBurst, chain.Rate*chain.Bound))}
	}
	m.buckets = buckets
}

// harmlessSurge is how far a chain may grow and keep its priorities: halfway to
// where it would cost another chain its bound, since others may grow as well.
func (m *model) harmlessSurge(chain int, met []bool) float64 {
	visits, rivals := m.visitsOf(chain), 0
	for _, v := range visits {
		rivals += len(m.users[v.Service])
	}
	if float64(rivals)*float64(len(m.Chains)) > searchWork/4 {
		return 1 // too much work to find out
	}
	harmless := func(factor float64) bool {
		for i := range visits {
			visits[i].load = factor * m.rate(chain) * visits[i].work
			m.updateService(visits[i].Service)
		}
		for _, v := range visits {
			for _, i := range m.users[v.Service] {
				if other := m.visits[i].Chain; other != chain && met[other] && m.usage(other) >= 1 {
					return false
				}
			}
		}
		return true
	}
	limit := greatestFactor(2*mostAllowance-1, harmless)
	harmless(1)
	return (1 + limit) / 2
}
