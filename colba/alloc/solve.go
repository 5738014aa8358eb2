package alloc

import (
	"math"
	"slices"
)

// Status says what is known about a problem.
type Status string

// The statuses. Optimal and Infeasible are proved.
const (
	Optimal    Status = "optimal"
	Feasible   Status = "feasible"
	Infeasible Status = "infeasible"
	Unknown    Status = "unknown"
)

// Solution is the result of Solve. An objective that does not exist is -Inf.
type Solution struct {
	Status     Status
	Allocation Allocation // stable and within every bound, or nil
	Objective  float64
	Relaxed    float64 // the relaxation's objective
	Ceiling    float64 // no allocation exceeds this; at most Relaxed
}

// The work that an effort of 1 buys, in visits to cells: about a tenth of a
// second, and more in proportion beyond a few thousand steps.
const (
	baseWork    = 15_000_000
	workPerCell = 4_000
	// persistence multiplies the work while no solution is known, because a late
	// answer is better than none.
	persistence = 10
)

func (m *model) workFor(effort float64) int {
	return int(effort * float64(max(baseWork, workPerCell*len(m.cells))))
}

// Solve finds the best allocation of whole instances that it can for a valid
// problem. Effort scales the search; 1 suits a person waiting for the answer.
func Solve(p *Problem, effort float64) Solution {
	m := newModel(p)
	work := m.workFor(effort)
	result := m.solve(&work, false)
	s := Solution{Status: Unknown, Objective: math.Inf(-1), Relaxed: result.relaxed, Ceiling: result.ceiling}
	switch {
	case !feasible(result.ceiling):
		s.Status = Infeasible
	case feasible(result.value):
		s.Allocation = byChain[int](m, result.counts)
		s.Status, s.Objective = Feasible, p.Objective(s.Allocation)
		if result.value >= result.ceiling {
			s.Status, s.Ceiling = Optimal, s.Objective
		}
	}
	return s
}

// Growth is the share by which all traffic can grow if the instances are divided
// anew, to a thousandth and on the safe side. It is negative if traffic must
// shrink, and -1 if that would not help.
func Growth(p *Problem, effort float64) float64 {
	const trials = 12
	possible, impossible := 0.0, math.Inf(1)
	for s, load := range p.Loads() {
		if load > 0 {
			impossible = min(impossible, float64(p.Services[s].Instances)/load)
		}
	}
	scaled := &Problem{p.Services, slices.Clone(p.Chains)}
	for n := 0; n < 4*trials && impossible > 1e-4 && impossible-possible > 1e-3*impossible; n++ {
		factor := (possible + impossible) / 2
		for i, c := range p.Chains {
			scaled.Chains[i].Rate = c.Rate * factor
		}
		m := newModel(scaled)
		work := min(m.workFor(effort/6/trials), trialWork*len(m.cells))
		if feasible(m.solve(&work, true).value) {
			possible = factor
		} else {
			impossible = factor
		}
	}
	return possible - 1
}

// outcome is what a solver learnt about a model.
type outcome struct {
	counts                  []float64 // stable, but a solution only if value is finite; may be nil
	value, ceiling, relaxed float64
	conflict                []int // if infeasible, chains that are so on their own
}

// solve shares the work among the components of m.
func (m *model) solve(work *int, anyWillDo bool) outcome {
	total := outcome{counts: make([]float64, len(m.cells))}
	cellsLeft := len(m.cells)
	for _, part := range m.components() {
		var result outcome
		limit := int(float64(*work) * float64(len(part.cells)) / float64(cellsLeft))
		if !feasible(total.ceiling) {
			limit = 0 // the whole is already proved infeasible
		}
		spend(work, limit, func(share *int) { result = part.relaxAndSearch(share, anyWillDo) })
		if !feasible(result.value) && feasible(result.ceiling) && !anyWillDo {
			extra := persistence * limit
			result = part.searchOn(result, &extra, true)
			if feasible(result.value) {
				result = part.searchOn(result, &limit, false)
			}
		}
		cellsLeft -= len(part.cells)
		if result.counts != nil {
			scatter(total.counts, part.parentCell, result.counts)
		}
		if feasible(total.ceiling) {
			for _, c := range result.conflict {
				total.conflict = append(total.conflict, part.parentChain[c])
			}
		}
		total.value += result.value
		total.ceiling += result.ceiling
		total.relaxed += result.relaxed
	}
	return total
}

// Work per cell.
const (
	quickWork = 600  // for a first search of the whole
	trialWork = 3000 // for a question of feasibility alone, one among many
)

// relaxAndSearch rounds the relaxation, and searches from there.
func (m *model) relaxAndSearch(work *int, anyWillDo bool) outcome {
	relaxed, bound := m.relax(work)
	*work -= 20 * len(m.cells)
	o := outcome{value: math.Inf(-1), ceiling: bound, relaxed: bound}
	if _, spare := m.minimum(); relaxed == nil || slices.Min(spare) < 0 {
		return o.refute(m.allChains())
	}
	o.counts = m.round(relaxed, work, anyWillDo)
	if !feasible(bound) {
		return o.refute(m.allChains())
	}
	o.value = m.objective(o.counts)
	return m.searchOn(o, work, anyWillDo)
}

// searchOn improves an outcome. If a quick search of the whole does not
// settle the matter, it works on ever larger groups before it tries again.
func (m *model) searchOn(o outcome, work *int, anyWillDo bool) outcome {
	settled := func() bool { return o.value >= o.ceiling || (anyWillDo && feasible(o.value)) }
	searchWhole := func(share *int) {
		if !settled() {
			value, ceiling := m.branchAndBound(o.counts, share, anyWillDo)
			o.value, o.ceiling = value, min(o.ceiling, ceiling)
		}
	}
	spend(work, quickWork*len(m.cells), searchWhole)
	if !settled() {
		spend(work, *work/4*3, func(share *int) {
			im := newImprover(m, o.counts, share)
			for size := firstGroupSize; 2*size <= len(m.budget) && *share > 0 && !settled(); size += size / 3 {
				conflict := im.repair(size)
				if conflict != nil {
					o = o.refute(conflict)
					continue
				}
				o.value = m.objective(o.counts)
				if !settled() {
					im.polish(size)
					o.value = m.objective(o.counts)
				}
			}
		})
	}
	searchWhole(work)
	if !feasible(o.ceiling) && o.conflict == nil {
		return o.refute(m.allChains())
	}
	return o
}

// refute marks an outcome as proved infeasible, by some of its chains.
func (o outcome) refute(conflict []int) outcome {
	o.ceiling, o.conflict = math.Inf(-1), conflict
	return o
}

func (m *model) allChains() []int {
	chains := make([]int, len(m.budget))
	for c := range chains {
		chains[c] = c
	}
	return chains
}
