package alloc

import "math"

const (
	// tolerance is the gain in objective below which two allocations count as equal.
	tolerance = 1e-10
	// roundingMargin widens every range derived in floating point, so that no
	// count is ruled out by an error in the last digit.
	roundingMargin  = 1e-5
	narrowingRounds = 8
)

// box is a node of the search: a range of counts for each cell, and a point in
// it that uses every instance.
type box struct{ low, high, at []float64 }

// search is a branch and bound over boxes. It considers only allocations that
// use every instance, since one more never hurts a chain.
type search struct {
	*model
	best      []float64 // whole counts; a solution if value is finite
	value     float64
	ceiling   float64 // the root's upper bound
	work      int     // left to spend, in visits to cells
	anyWillDo bool    // stop at the first solution
	branched  bool    // the root has been split
	boxes     []box   // by depth

	hull
	dual
}

// branchAndBound improves counts in place, spending at most about work. It
// returns their objective and an upper bound, which are equal after a proof:
// both -Inf if nothing is feasible.
func (m *model) branchAndBound(counts []float64, work *int, anyWillDo bool) (value, ceiling float64) {
	s := search{
		model: m, best: counts, value: m.objective(counts), ceiling: math.Inf(1),
		work: *work, anyWillDo: anyWillDo, hull: newHull(m), dual: newDual(m),
	}
	root := s.box(0)
	copy(root.at, counts)
	for i, c := range m.cells {
		root.low[i], root.high[i] = c.least, m.size[c.service]
	}
	if s.explore(0) {
		s.ceiling = s.value
	}
	*work = s.work
	return s.value, max(s.ceiling, s.value)
}

func (s *search) box(depth int) box {
	if depth == len(s.boxes) {
		n := len(s.cells)
		store := make([]float64, 3*n)
		s.boxes = append(s.boxes, box{store[:n], store[n : 2*n], store[2*n:]})
	}
	return s.boxes[depth]
}

// explore searches the box at a depth and tells whether it finished.
func (s *search) explore(depth int) bool {
	b := s.box(depth)
	for {
		if s.anyWillDo && feasible(s.value) {
			return false
		}
		if !s.narrow(b) {
			return true
		}
		s.solveHull(b)
		split := s.splitCell(b)
		if split < 0 {
			s.offer(b.low)
			return true
		}
		s.offerRounded(b)
		if !s.mayImprove(b) {
			return true
		}
		if s.work <= 0 {
			return false
		}
		if b.low[split] == b.high[split] {
			continue
		}
		// The nearer half goes one level down; the other stays here.
		edge := min(max(math.Floor(b.at[split]), b.low[split]), b.high[split]-1)
		near := s.box(depth + 1)
		copy(near.low, b.low)
		copy(near.high, b.high)
		copy(near.at, b.at)
		if b.at[split] < edge+0.5 {
			near.high[split], b.low[split] = edge, edge+1
		} else {
			near.low[split], b.high[split] = edge+1, edge
		}
		s.branched = true
		if !s.explore(depth + 1) {
			return false
		}
	}
}

// offer keeps whole counts that fit the services, if they beat the best.
func (s *search) offer(counts []float64) {
	if value := s.objective(counts); value > s.value {
		s.value = value
		copy(s.best, counts)
	}
}

// offerRounded offers the whole counts nearest to the box's point, if they fit.
func (s *search) offerRounded(b box) {
	for service, cells := range s.cellsOf {
		used := 0.0
		for _, i := range cells {
			s.bought[i] = math.Floor(b.at[i] + 0.5)
			used += s.bought[i]
		}
		if used != s.size[service] {
			return
		}
	}
	s.offer(s.bought)
}

// splitCell picks the cell whose rounding costs most, or -1 if all are fixed.
func (s *search) splitCell(b box) int {
	split, worst := -1, -1.0
	for i, at := range b.at {
		if b.low[i] == b.high[i] {
			continue
		}
		part := at - math.Floor(at)
		stake := s.cells[i].saving(math.Floor(at)) * s.urgency[s.cells[i].chain]
		if cost := stake * (part*(1-part) + 1e-9); cost > worst {
			split, worst = i, cost
		}
	}
	return split
}

// narrow removes the counts that a service's size or a chain's bound rules out,
// and tells whether any remain.
func (s *search) narrow(b box) bool {
	for round, raised := 0, true; raised; round++ {
		s.work -= 2 * len(s.cells)
		for service := range s.cellsOf {
			if !s.narrowService(b, service) {
				return false
			}
		}
		if round == narrowingRounds {
			break
		}
		raised = false
		for c := range s.budget {
			slack := s.slack(c, b.high)
			if slack <= minSlack {
				return false
			}
			for i := s.first[c]; i < s.first[c+1]; i++ {
				if b.low[i] == b.high[i] {
					continue
				}
				cell := &s.cells[i]
				need := math.Ceil(cell.load + cell.weight/(slack+cell.delay(b.high[i])) - roundingMargin)
				if need > b.low[i] {
					b.low[i], raised = need, true
				}
			}
		}
	}
	return true
}

func (s *search) narrowService(b box, service int) bool {
	spare, over := s.size[service], -s.size[service]
	for _, i := range s.cellsOf[service] {
		spare -= b.low[i]
		over += b.high[i]
	}
	if spare < 0 || over < 0 {
		return false
	}
	for _, i := range s.cellsOf[service] {
		low, high := b.low[i], b.high[i]
		if high > low+spare {
			b.high[i] = low + spare
		}
		if low < high-over {
			b.low[i] = high - over
		}
	}
	return true
}
