package alloc

import (
	"cmp"
	"math"
	"slices"
)

// Diagnosis explains why a problem has no solution. Every cause is proved.
type Diagnosis struct {
	// TooSlow lists the chains whose service times alone use up their bounds.
	// No number of instances helps them.
	TooSlow []int
	// Short lists the services with fewer than their least stable instances.
	Short []int
	// Conflicts, sought only if those lists are empty, are groups of chains that
	// cannot all meet their bounds even with every other chain barely stable.
	Conflicts [][]int
	// Extra is a number of further instances for each service with which
	// Allocation keeps all chains stable, and all but TooSlow within their bounds.
	Extra      []int
	Allocation Allocation
}

const maxConflicts = 5

// Diagnose finds causes and a remedy for a valid problem that Solve could not solve.
func Diagnose(p *Problem, effort float64) Diagnosis {
	m := newModel(p)
	var d Diagnosis
	plenty := slices.Repeat([]float64{MaxInstances + 1}, len(m.cells))
	for c, slack := range m.slacks(plenty) {
		if slack <= minSlack {
			d.TooSlow = append(d.TooSlow, c)
			m.waive(c)
		}
	}
	_, spare := m.minimum()
	for s := range spare {
		if spare[s] < 0 {
			d.Short = append(d.Short, s)
		}
	}
	if len(d.TooSlow)+len(d.Short) == 0 {
		d.Conflicts = m.conflicts(m.workFor(effort / 6))
	}
	counts := m.remedy(m.workFor(effort / 3))
	d.Allocation = byChain[int](m, counts)
	for s, service := range p.Services {
		d.Extra = append(d.Extra, max(0, int(m.used(s, counts))-service.Instances))
	}
	return d
}

// waive lifts a chain's bound so far that stability is all it needs.
func (m *model) waive(chain int) {
	m.budget[chain] = 1
	for i := m.first[chain]; i < m.first[chain+1]; i++ {
		c := &m.cells[i]
		c.weight = 1e-6 * (c.least - c.load) / float64(m.first[chain+1]-m.first[chain])
	}
}

func (m *model) used(service int, counts []float64) (sum float64) {
	for _, i := range m.cellsOf[service] {
		sum += counts[i]
	}
	return sum
}

// conflicts finds disjoint infeasible groups of chains, each as small as the
// work allows.
func (m *model) conflicts(work int) (found [][]int) {
	least, spare := m.minimum()
	refuted := func(group []int) bool { return work > 0 && m.cut(group, least, spare).refuted(&work) }
	rest := m.allChains()
	for len(found) < maxConflicts && len(rest) > 0 {
		sub := m.cut(rest, least, spare)
		share := work / 2
		if len(found) == 0 {
			share = persistence * work // the first cause is worth waiting for
		}
		result := sub.solve(&share, true)
		if feasible(result.ceiling) {
			break
		}
		// The chains that fared worst are the likeliest culprits.
		slacks := sub.slacks(sub.raiseToLeast(result.counts))
		slices.SortStableFunc(result.conflict, func(a, b int) int { return cmp.Compare(slacks[a], slacks[b]) })
		group := make([]int, len(result.conflict))
		for n, c := range result.conflict {
			group[n] = rest[c]
		}
		group = shrink(group, refuted)
		slices.Sort(group)
		found = append(found, group)
		rest = slices.DeleteFunc(rest, func(c int) bool { _, in := slices.BinarySearch(group, c); return in })
		work -= 100 * len(sub.cells)
	}
	return found
}

// shrink drops from a refuted group every run of chains that the proof can do
// without, long runs first and from the end.
func shrink(group []int, refuted func([]int) bool) []int {
	for run := len(group); run > 1; {
		run = (run + 1) / 2
		for end := len(group); end > 0; end -= run {
			without := slices.Concat(group[:max(0, end-run)], group[end:])
			if len(without) > 0 && refuted(without) {
				group = without
			}
		}
	}
	return group
}

// raiseToLeast raises counts to their least, in place.
func (m *model) raiseToLeast(counts []float64) []float64 {
	for i, c := range m.cells {
		counts[i] = max(counts[i], c.least)
	}
	return counts
}

// remedy returns counts that meet every bound and exceed the services' sizes by
// little. It changes m.size.
func (m *model) remedy(work int) []float64 {
	least, _ := m.minimum()
	for s := range m.size {
		m.size[s] = max(m.size[s], m.used(s, least))
	}
	floor := slices.Clone(m.size)
	var counts []float64
	spend(&work, work/2, func(share *int) { counts = m.raiseToLeast(m.solve(share, true).counts) })
	for c := range m.budget {
		m.topUp(c, counts)
	}
	for s := range m.size {
		m.size[s] = max(floor[s], m.release(s, counts))
	}
	// Each trial is a fresh solve, so that all chains rearrange to save an instance.
	fits := func() bool {
		var result outcome
		spend(&work, trialWork*len(m.cells), func(share *int) { result = m.solve(share, true) })
		if feasible(result.value) {
			counts = result.counts
		}
		return feasible(result.value)
	}
	for s := range m.size {
		enough, tooFew := m.size[s], floor[s]-1
		for try := enough - 1; try > tooFew && work > 0; try = math.Floor((enough + tooFew) / 2) {
			m.size[s] = try
			if fits() {
				enough = try
			} else {
				tooFew = try
			}
		}
		m.size[s] = enough
	}
	return counts
}

// topUp gives a chain that misses its bound the instances that save most, until
// it meets it.
func (m *model) topUp(chain int, counts []float64) {
	if m.slack(chain, counts) > safeSlack {
		return
	}
	first, end := m.first[chain], m.first[chain+1]
	held := slices.Clone(counts[first:end])
	buy := func(logPrice float64) bool {
		for i := first; i < end; i++ {
			counts[i] = clamp(m.cells[i].demand(math.Exp(logPrice)), held[i-first], max(held[i-first], MaxInstances+1))
		}
		return m.slack(chain, counts) > safeSlack
	}
	cheap, dear := -200.0, 200.0
	for range 48 {
		if middle := (cheap + dear) / 2; buy(middle) {
			cheap = middle
		} else {
			dear = middle
		}
	}
	buy(cheap)
}

// safeSlack keeps a remedy clear of minSlack, whatever the rounding errors.
const safeSlack = 2 * minSlack

// release takes from the cells of an overdrawn service what their chains can
// spare, and returns the instances still in use.
func (m *model) release(service int, counts []float64) float64 {
	used := m.used(service, counts)
	for _, i := range m.cellsOf[service] {
		c := &m.cells[i]
		need := c.load + c.weight/(m.slack(c.chain, counts)+c.delay(counts[i])-safeSlack)
		freed := clamp(counts[i]-max(c.least, math.Floor(need+roundingMargin)+1), 0, max(0, used-m.size[service]))
		counts[i] -= freed
		used -= freed
	}
	return used
}
