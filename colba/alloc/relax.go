package alloc

import (
	"math"
	"slices"
)

// Relaxation is the best allocation when instances may be split.
type Relaxation struct {
	// Objective is an upper bound on that of any allocation. It is -Inf if even
	// split instances cannot meet the bounds.
	Objective float64
	Counts    [][]float64 // by chain and step; nil if infeasible
}

// Relax solves the KKT conditions of a valid problem's convex relaxation (slide
// "COLBA: Chain-Oriented Load Balancing Algorithm"). The slides give no method, so this one is ours.
func Relax(p *Problem) Relaxation {
	m := newModel(p)
	counts, objective := make([]float64, len(m.cells)), 0.0
	for _, part := range m.components() {
		partCounts, value := part.relax(new(int))
		objective += value
		if !feasible(objective) {
			return Relaxation{Objective: objective}
		}
		scatter(counts, part.parentCell, partCounts)
	}
	return Relaxation{objective, byChain[float64](m, counts)}
}

// An iteration shrinks the error by about (budget-slack)/(budget+slack) of the
// tightest chain, so a few dozen are usual. The cap serves problems on the very
// edge of feasibility.
const (
	relaxTolerance = 1e-12
	relaxMaxVisits = 20_000_000 // iterations × cells
	relaxMinRounds = 200
	relaxMaxRounds = 50_000
)

// relax returns real counts and the value of the dual, which is a true upper
// bound however far the iteration got. If that is -Inf, the counts are the last
// attempt's, or nil where a service is overloaded or a budget is gone.
//
// KKT gives each service a price, and shares its idle capacity in proportion to
// pull × √weight, where a chain's pull is 1/√slack.
func (m *model) relax(work *int) (counts []float64, bound float64) {
	idle, roots := slices.Clone(m.size), make([]float64, len(m.cells))
	for i, c := range m.cells {
		idle[c.service] -= c.load
		roots[i] = math.Sqrt(c.weight)
	}
	if slices.Min(idle) <= wholeMargin || slices.Min(m.budget) <= minSlack {
		return nil, math.Inf(-1)
	}
	pull, price := make([]float64, len(m.budget)), make([]float64, len(m.size))
	for c, budget := range m.budget {
		pull[c] = 1 / math.Sqrt(budget)
	}
	chains := float64(len(m.budget))
	surplus := m.reprice(pull, roots, idle, price)
	rounds := min(max(relaxMaxVisits/len(m.cells), relaxMinRounds), relaxMaxRounds)
	for ; rounds > 0 && surplus > 0; rounds-- {
		*work -= len(m.cells)
		change := m.respond(pull, roots, price, math.Sqrt(chains/surplus))
		surplus = m.reprice(pull, roots, idle, price)
		if change < relaxTolerance {
			break
		}
	}
	counts = make([]float64, len(m.cells))
	for i, c := range m.cells {
		counts[i] = c.load + pull[c.chain]*roots[i]/price[c.service]
	}
	if surplus <= 0 {
		return counts, math.Inf(-1)
	}
	for _, u := range pull {
		bound += math.Log(surplus / chains / (u * u))
	}
	return counts, bound
}

// reprice sets the root of each service's price, and returns the largest sum of
// pull² × slack that any allocation reaches. If that is not positive, some
// slack never is.
func (m *model) reprice(pull, roots, idle, price []float64) (surplus float64) {
	clear(price)
	for i := range m.cells {
		c := &m.cells[i]
		price[c.service] += pull[c.chain] * roots[i]
	}
	for c, u := range pull {
		surplus += m.budget[c] * u * u
	}
	for s, demand := range price {
		price[s] = demand / idle[s]
		surplus -= demand * price[s]
	}
	return surplus
}

// respond sets each chain's pull to its best answer to the scaled prices,
// and returns the largest relative change.
func (m *model) respond(pull, roots, price []float64, scale float64) (change float64) {
	for c, budget := range m.budget {
		cost := 0.0
		for i := m.first[c]; i < m.first[c+1]; i++ {
			cost += price[m.cells[i].service] * roots[i]
		}
		cost *= scale
		next := (cost + math.Sqrt(cost*cost+4*budget)) / (2 * budget)
		if d := math.Abs(next - scale*pull[c]); d > change*next {
			change = d / next
		}
		pull[c] = next
	}
	return change
}

// Floored is the authors' allocation: the relaxation, rounded down.
type Floored struct {
	Allocation Allocation
	Unstable   bool    // some step has too few instances to keep up
	Objective  float64 // -Inf if unstable or over a bound
	// LossBound is the authors' bound on the distance to the optimum (slide "Optimality
	// analysis"): the sum over chains of ln(1 + M·Q) for M services, or +Inf where flooring fails.
	// They leave Q undefined. Our reconstruction is the largest delay that
	// flooring adds to one of the chain's steps, over the slack that remains.
	LossBound float64
}

// Floor rounds down a feasible relaxation of p.
func Floor(p *Problem, r Relaxation) Floored {
	m := newModel(p)
	relaxed := slices.Concat(r.Counts...)
	counts := make([]float64, len(relaxed))
	f := Floored{LossBound: math.Inf(1)}
	for i, x := range relaxed {
		counts[i] = math.Floor(x + wholeMargin)
		f.Unstable = f.Unstable || counts[i] < m.cells[i].least
	}
	f.Allocation = byChain[int](m, counts)
	f.Objective = p.Objective(f.Allocation)
	if !feasible(f.Objective) {
		return f
	}
	f.LossBound = 0
	for c, slack := range m.slacks(counts) {
		added := 0.0
		for i := m.first[c]; i < m.first[c+1]; i++ {
			added = max(added, m.cells[i].delay(counts[i])-m.cells[i].delay(relaxed[i]))
		}
		f.LossBound += math.Log1p(float64(len(m.size)) * added / slack)
	}
	return f
}
