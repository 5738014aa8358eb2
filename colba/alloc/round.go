package alloc

import (
	"container/heap"
	"math"
	"slices"
)

const (
	// softEdge is the slack below which softLog follows its tangent, so that
	// allocations that miss a bound can still be ranked.
	softEdge       = 1e-4
	roundingPasses = 12
)

func softLog(slack float64) float64 {
	if slack < softEdge {
		return math.Log(softEdge) + slack/softEdge - 1
	}
	return math.Log(slack)
}

// round turns real counts into whole, stable ones that use every instance,
// though they may miss a bound. Every service must cover its least counts.
//
// It rounds up and takes back the instances missed least. Later passes lend
// each cell one more and take back again, which finds every single transfer
// that pays.
func (m *model) round(relaxed []float64, work *int, anyWillDo bool) []float64 {
	counts := make([]float64, len(relaxed))
	for i, x := range relaxed {
		counts[i] = max(math.Floor(x)+1, m.cells[i].least)
	}
	slacks := m.slacks(counts)
	var queue donors
	previous := math.Inf(-1)
	for pass := range roundingPasses {
		for s, cells := range m.cellsOf {
			excess := -m.size[s]
			for _, i := range cells {
				if pass > 0 {
					slacks[m.cells[i].chain] += m.cells[i].saving(counts[i])
					counts[i]++
				}
				excess += counts[i]
			}
			m.takeBack(&queue, cells, excess, counts, slacks)
		}
		*work -= 16 * len(m.cells)
		score := 0.0
		for _, slack := range slacks {
			score += softLog(slack)
		}
		if score < previous+tolerance || (anyWillDo && slices.Min(slacks) > softEdge) || (pass > 1 && *work <= 0) {
			break
		}
		previous = score
	}
	return counts
}

// takeBack removes excess instances from the cells of one service, each time
// where the loss is least.
func (m *model) takeBack(queue *donors, cells []int, excess float64, counts, slacks []float64) {
	loss := func(i int) float64 {
		c := &m.cells[i]
		if counts[i] <= c.least {
			return math.Inf(1)
		}
		return softLog(slacks[c.chain]) - softLog(slacks[c.chain]-c.saving(counts[i]-1))
	}
	*queue = (*queue)[:0]
	for _, i := range cells {
		*queue = append(*queue, donor{i, loss(i)})
	}
	heap.Init(queue)
	for ; excess > 0; excess-- {
		i := (*queue)[0].cell
		counts[i]--
		slacks[m.cells[i].chain] -= m.cells[i].saving(counts[i])
		(*queue)[0].loss = loss(i)
		heap.Fix(queue, 0)
	}
}

type donor struct {
	cell int
	loss float64
}

// donors is a heap of fixed length, so nothing is pushed or popped.
type donors []donor

func (d *donors) Len() int           { return len(*d) }
func (d *donors) Less(i, j int) bool { return (*d)[i].loss < (*d)[j].loss }
func (d *donors) Swap(i, j int)      { (*d)[i], (*d)[j] = (*d)[j], (*d)[i] }
func (d *donors) Push(any)           {}
func (d *donors) Pop() any           { return nil }
