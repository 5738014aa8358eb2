package plan

import (
	"peerscope/colba/sim"
)

// Reprioritize plans priorities for a running system, quickly. It keeps close to
// the earlier design, if there is one, unless starting afresh saves a bound.
func Reprioritize(s *System, earlier Design, seed uint64) Design {
	const tries, work = 100, searchWork / 500
	best := newModel(s, Priority)
	best.seed = seed
	best.apply(earlier)
	if earlier.Visits != nil {
		best.spreadPriorities()
		best.anneal(best.allServices(), tries/10, work/10, false)
	}
	if earlier.Visits == nil || best.missingBounds() != nil {
		fresh := best.clone()
		fresh.orderByBounds()
		fresh.anneal(fresh.allServices(), tries, work, true)
		if earlier.Visits == nil || len(fresh.missingBounds()) < len(best.missingBounds()) {
			best = fresh
		}
	}
	best.finishPriorities()
	return best.design()
}

// spreadPriorities leaves gaps for the search to move a chain into, where there is room.
func (m *model) spreadPriorities() {
	for _, users := range m.users {
		if 2*len(users) > sim.MaxPriority {
			continue
		}
		for _, i := range users {
			m.visits[i].Priority *= 2
		}
	}
}

func (m *model) apply(d Design) {
	for i, v := range d.Visits {
		m.visits[i].Visit = v
	}
	m.update()
}

// Predict gives a design's responses by the formulas alone.
func Predict(s *System, d Design) []Response {
	m := newModel(s, d.Policy)
	m.buckets = d.Buckets
	m.apply(d)
	m.settle()
	return m.byFormulas()
}
