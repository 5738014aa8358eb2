package alloc

import (
	"math"
	"slices"
)

// cell is one chain's share of one service. Counts are float64 throughout the
// solvers, whole or not, which spares the inner loops their conversions.
type cell struct {
	chain, service int
	load           float64 // instances kept busy: rate × time
	weight         float64 // rate × time² / bound
	least          float64
}

// delay is the share of the chain's bound spent queueing here on count instances.
func (c *cell) delay(count float64) float64 { return c.weight / (count - c.load) }

// saving is the delay that one instance beyond count removes.
func (c *cell) saving(count float64) float64 {
	return c.weight / ((count - c.load) * (count + 1 - c.load))
}

// demand is the least count at which one more instance saves no more than price.
func (c *cell) demand(price float64) float64 {
	return math.Ceil(c.load - 0.5 + math.Sqrt(0.25+c.weight/price))
}

// model is a problem laid out for the solvers, with every time divided by its
// chain's bound. A chain's slack is then its budget less its cells' delays.
type model struct {
	cells   []cell    // in order of chain
	first   []int     // chain c has cells first[c] to first[c+1]
	budget  []float64 // by chain: the slack with no queueing
	cellsOf [][]int   // by service: its cells
	size    []float64 // by service: its instances

	// A model cut from another remembers where its parts came from.
	parentChain, parentCell []int
	renumber                []int // scratch for cut, by service; zero between calls
}

func newModel(p *Problem) *model {
	m := &model{first: make([]int, 1, len(p.Chains)+1), size: make([]float64, len(p.Services))}
	steps := 0
	for _, c := range p.Chains {
		steps += len(c.Steps)
	}
	m.cells = make([]cell, 0, steps)
	for i, c := range p.Chains {
		for _, s := range c.Steps {
			load := c.Rate * s.Time
			m.cells = append(m.cells, cell{i, s.Service, load, load * s.Time / c.Bound, float64(Least(load))})
		}
		m.first = append(m.first, len(m.cells))
		m.budget = append(m.budget, c.Slack(c.BareTime()))
	}
	for i, s := range p.Services {
		m.size[i] = float64(s.Instances)
	}
	m.indexServices()
	return m
}

func (m *model) indexServices() {
	counts := make([]int, len(m.size))
	for i := range m.cells {
		counts[m.cells[i].service]++
	}
	m.cellsOf = make([][]int, len(m.size))
	store := make([]int, len(m.cells))
	for s, n := range counts {
		m.cellsOf[s], store = store[:0:n], store[n:]
	}
	for i := range m.cells {
		s := m.cells[i].service
		m.cellsOf[s] = append(m.cellsOf[s], i)
	}
}

// cut returns the model of some chains alone. Its services have the instances
// that the chains hold in held, plus each service's entry in spare, if any.
func (m *model) cut(chains []int, held, spare []float64) *model {
	if m.renumber == nil {
		m.renumber = make([]int, len(m.size))
	}
	steps := 0
	for _, c := range chains {
		steps += m.first[c+1] - m.first[c]
	}
	sub := &model{
		cells: make([]cell, 0, steps), parentCell: make([]int, 0, steps), size: make([]float64, 0, steps),
		first: make([]int, 1, len(chains)+1), budget: gather(m.budget, chains), parentChain: chains,
	}
	for n, c := range chains {
		for i := m.first[c]; i < m.first[c+1]; i++ {
			part := m.cells[i]
			if m.renumber[part.service] == 0 {
				sub.size = append(sub.size, 0)
				m.renumber[part.service] = len(sub.size)
				if spare != nil {
					sub.size[len(sub.size)-1] = spare[part.service]
				}
			}
			part.chain, part.service = n, m.renumber[part.service]-1
			sub.size[part.service] += held[i]
			sub.cells, sub.parentCell = append(sub.cells, part), append(sub.parentCell, i)
		}
		sub.first = append(sub.first, len(sub.cells))
	}
	for _, i := range sub.parentCell {
		m.renumber[m.cells[i].service] = 0
	}
	sub.indexServices()
	return sub
}

// minimum returns the least stable counts, and what they leave of each service.
func (m *model) minimum() (counts, spare []float64) {
	counts, spare = make([]float64, len(m.cells)), slices.Clone(m.size)
	for i, c := range m.cells {
		counts[i] = c.least
		spare[c.service] -= c.least
	}
	return counts, spare
}

// components splits m into groups of chains that share no service, smallest
// first. Their proofs then add up instead of multiplying.
func (m *model) components() []*model {
	least, spare := m.minimum()
	chainSeen, serviceSeen := make([]bool, len(m.budget)), make([]bool, len(m.size))
	var parts []*model
	for start := range m.budget {
		if chainSeen[start] {
			continue
		}
		chainSeen[start] = true
		group := []int{start}
		for n := 0; n < len(group); n++ {
			for _, c := range m.cells[m.first[group[n]]:m.first[group[n]+1]] {
				if serviceSeen[c.service] {
					continue
				}
				serviceSeen[c.service] = true
				for _, i := range m.cellsOf[c.service] {
					if other := m.cells[i].chain; !chainSeen[other] {
						chainSeen[other] = true
						group = append(group, other)
					}
				}
			}
		}
		parts = append(parts, m.cut(group, least, spare))
	}
	slices.SortStableFunc(parts, func(a, b *model) int { return len(a.cells) - len(b.cells) })
	return parts
}

func (m *model) slack(chain int, counts []float64) float64 {
	slack := m.budget[chain]
	for i := m.first[chain]; i < m.first[chain+1]; i++ {
		slack -= m.cells[i].delay(counts[i])
	}
	return slack
}

func (m *model) slacks(counts []float64) []float64 {
	slacks := make([]float64, len(m.budget))
	for c := range slacks {
		slacks[c] = m.slack(c, counts)
	}
	return slacks
}

func (m *model) objective(counts []float64) float64 {
	sum := 0.0
	for c := range m.budget {
		sum += logSlack(m.slack(c, counts))
	}
	return sum
}

// byChain regroups per-cell values as [chain][step].
func byChain[T int | float64](m *model, counts []float64) [][]T {
	flat := make([]T, len(counts))
	for i, v := range counts {
		flat[i] = T(v)
	}
	rows := make([][]T, len(m.budget))
	for c := range rows {
		rows[c] = flat[m.first[c]:m.first[c+1]:m.first[c+1]]
	}
	return rows
}

func gather(from []float64, at []int) []float64 {
	values := make([]float64, len(at))
	for n, i := range at {
		values[n] = from[i]
	}
	return values
}

func scatter(to []float64, at []int, values []float64) {
	for n, i := range at {
		to[i] = values[n]
	}
}

func feasible(objective float64) bool { return !math.IsInf(objective, -1) }
