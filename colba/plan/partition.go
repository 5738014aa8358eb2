package plan

import (
	"cmp"
	"math"
	"slices"

	"peerscope/colba/alloc"
)

// divideAsSlides takes COLBA's own allocation, if the slides' model has one.
func (m *model) divideAsSlides(effort float64) bool {
	problem, err := m.Problem()
	if err != nil {
		return false
	}
	allocation := alloc.Solve(problem, effort).Allocation
	for c, counts := range allocation {
		for step, count := range counts {
			m.visits[m.first[c]+step].Instances = count
		}
	}
	m.update()
	return allocation != nil
}

func (m *model) leastInstances(v *visit) int {
	return alloc.Least(v.load / float64(m.Services[v.Service].Concurrency))
}

// divideByLoad gives each chain enough to be stable, and spreads the rest by the
// square roots of their loads. A service with too few for that stays shared,
// unless it is overloaded.
func (m *model) divideByLoad() {
	for service, users := range m.users {
		spare, weights := m.Services[service].Instances, 0.0
		for _, i := range users {
			spare -= m.leastInstances(&m.visits[i])
			weights += math.Sqrt(m.visits[i].load)
		}
		if spare < 0 {
			m.divideOverloaded(service)
			continue
		}
		for n, i := range users {
			v := &m.visits[i]
			extra := spare
			if n+1 < len(users) {
				extra = min(spare, int(math.Round(float64(spare)*min(1, math.Sqrt(v.load)/max(weights, 1e-300)))))
			}
			v.Instances = m.leastInstances(v) + extra
			spare, weights = spare-extra, weights-math.Sqrt(v.load)
		}
	}
	m.update()
}

// divideOverloaded serves the smallest chains first, and leaves the largest short.
func (m *model) divideOverloaded(service int) {
	users := slices.Clone(m.users[service])
	spare := m.Services[service].Instances - len(users)
	if spare < 0 || !m.visits[users[0]].overloaded {
		return
	}
	slices.SortStableFunc(users, func(i, j int) int { return cmp.Compare(m.visits[i].load, m.visits[j].load) })
	for _, i := range users {
		extra := min(spare, m.leastInstances(&m.visits[i])-1)
		m.visits[i].Instances, spare = 1+extra, spare-extra
	}
}
