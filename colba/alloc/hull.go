package alloc

import "math"

// hull relaxes a box by joining each cell's delays at whole counts with straight
// lines. That is much tighter than the KKT relaxation when counts are small.
// Its solution only guides the search: the bounds in dual.go hold for any
// urgencies and prices, so it need not converge.
type hull struct {
	slackAt []float64 // by chain: its slack at the box's point, plus its credit
	credit  []float64 // by chain: slack lent to keep slackAt positive
	urgency []float64 // by chain: 1/slackAt
	price   []float64 // by service: the objective gained by one more instance
	gain    []float64 // by cell: the slope above its point, 0 at its limit
	loss    []float64 // by cell: the slope below its point, +Inf at its limit
}

const (
	hullSweeps     = 4
	hullRootSweeps = 30
	firstCredit    = 0.005 // the share of its budget that a chain in debt starts with
)

func newHull(m *model) hull {
	chains, cells := len(m.budget), len(m.cells)
	return hull{
		slackAt: make([]float64, chains), credit: make([]float64, chains), urgency: make([]float64, chains),
		price: make([]float64, len(m.size)), gain: make([]float64, cells), loss: make([]float64, cells),
	}
}

// solveHull moves the box's point towards the hull's optimum, one service at a
// time. Chains over their bounds get credit, which is called in bit by bit: if
// it cannot be repaid, their urgencies grow into a proof of infeasibility.
func (s *search) solveHull(b box) {
	s.movePointInto(b)
	sweeps := hullSweeps
	if !s.branched {
		sweeps = hullRootSweeps
	}
	for range sweeps {
		gained := 0.0
		for c, credit := range s.credit {
			if credit > 0 {
				repaid := min(credit, s.slackAt[c]/2)
				s.credit[c] -= repaid
				s.addSlack(c, -repaid)
				gained++ // so that the sweeps go on while there is debt
			}
		}
		for service := range s.cellsOf {
			gained += s.trade(b, service)
		}
		if gained < tolerance/10 || (gained < 1e-5 && s.branched) || s.work <= 0 {
			break
		}
	}
}

// movePointInto moves the point into the box and computes the state there.
func (s *search) movePointInto(b box) {
	s.work -= 2 * len(s.cells)
	copy(s.slackAt, s.budget)
	for service, cells := range s.cellsOf {
		missing := s.size[service]
		for _, i := range cells {
			b.at[i] = clamp(b.at[i], b.low[i], b.high[i])
			missing -= b.at[i]
		}
		for _, i := range cells {
			if math.Abs(missing) > wholeMargin {
				moved := clamp(b.at[i]+missing, b.low[i], b.high[i])
				missing -= moved - b.at[i]
				b.at[i] = moved
			}
			c, whole := &s.cells[i], math.Floor(b.at[i])
			s.slackAt[c.chain] -= c.delay(whole) - c.saving(whole)*(b.at[i]-whole)
			s.setSlopes(b, i)
		}
	}
	for c, slack := range s.slackAt {
		s.credit[c] = 0
		if slack <= minSlack {
			s.credit[c] = firstCredit*s.budget[c] - slack
		}
		s.addSlack(c, s.credit[c])
	}
}

func (s *search) addSlack(chain int, amount float64) {
	s.slackAt[chain] += amount
	s.urgency[chain] = 1 / s.slackAt[chain]
}

func (s *search) setSlopes(b box, i int) {
	s.gain[i], s.loss[i] = 0, math.Inf(1)
	if b.at[i] < b.high[i] {
		s.gain[i] = s.cells[i].saving(math.Floor(b.at[i]))
	}
	if b.at[i] > b.low[i] {
		s.loss[i] = s.cells[i].saving(math.Ceil(b.at[i]) - 1)
	}
}

// trade passes fractions of an instance from the cell of a service that values
// them least to the one that values them most. It sets the service's price and
// returns an estimate of the objective gained.
func (s *search) trade(b box, service int) (gained float64) {
	cells := s.cellsOf[service]
	for trades := 0; ; trades++ {
		s.work -= len(cells)
		to, from, bid, ask := -1, -1, 0.0, math.Inf(1)
		for _, i := range cells {
			urgency := s.urgency[s.cells[i].chain]
			if v := s.gain[i] * urgency; v > bid {
				to, bid = i, v
			}
			if v := s.loss[i] * urgency; v < ask {
				from, ask = i, v
			}
		}
		if to < 0 || from < 0 {
			s.price[service] = bid
			return gained
		}
		if bid <= ask*(1+1e-9) || trades > len(cells) || (trades > 8 && s.work < 0) {
			s.price[service] = math.Sqrt(bid * ask)
			return gained
		}
		// Along straight lines the best amount has a closed form.
		top, bottom := math.Floor(b.at[to])+1, math.Ceil(b.at[from])-1
		amount := min((1/ask-1/bid)/2, top-b.at[to], b.at[from]-bottom)
		s.addSlack(s.cells[to].chain, amount*s.gain[to])
		s.addSlack(s.cells[from].chain, -amount*s.loss[from])
		b.at[to], b.at[from] = snap(b.at[to]+amount, top), snap(b.at[from]-amount, bottom)
		s.setSlopes(b, to)
		s.setSlopes(b, from)
		s.work -= 8
		gained += amount * (bid - ask)
	}
}

func snap(x, whole float64) float64 {
	if math.Abs(x-whole) < wholeMargin {
		return whole
	}
	return x
}

// clamp is quicker than min and max, which must care for NaN and signed zeros.
func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}
