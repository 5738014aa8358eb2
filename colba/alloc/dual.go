package alloc

import "math"

// dual bounds a box by putting a price on each service and letting every chain
// buy what it likes. For any urgency θ > 0,
//
//	ln slack = θ·slack - 1 - ln θ - curvature(θ·slack)
//
// The first term splits by cell. The curvature is never negative, and a short
// enumeration of a chain's counts finds how much of it the chain must bear.
type dual struct {
	favourite []float64 // by cell: the count with the least θ·delay + price·count
	bought    []float64 // by cell: the count in its chain's best purchase
	trial     []float64 // by cell: the count being enumerated
	regret    []float64 // by chain: its best purchase's distance below the linear bound
	unsold    []float64 // by service: the instances that nobody buys, which may be negative
	seeking   bool      // no solution was known when the bound was begun
	visits    int       // left for the current chain's enumeration
}

const (
	priceSteps     = 8
	rootPriceSteps = 40
	rootPatience   = 3     // setbacks before the root halves its steps
	seekOvershoot  = 0.005 // how far below zero to aim the bound, as a share of the surplus
	purchaseVisits = 300
)

func newDual(m *model) dual {
	cells := len(m.cells)
	return dual{
		favourite: make([]float64, cells), bought: make([]float64, cells), trial: make([]float64, cells),
		regret: make([]float64, len(m.budget)), unsold: make([]float64, len(m.size)),
	}
}

// mayImprove tells whether the box may hold a better solution than the best,
// and narrows it to the counts that could be part of one.
//
// Until there is a solution, the question is only whether the cheapest counts
// that meet each chain's bound cost more than all instances are worth.
func (s *search) mayImprove(b box) bool {
	surplus := s.surplus(b)
	if surplus <= 0 {
		return false
	}
	s.seeking = !feasible(s.value)
	toBeat, overshoot := s.value+tolerance, tolerance
	if s.seeking {
		toBeat, overshoot = -1e-6*(1+surplus), seekOvershoot*surplus
	} else {
		toBeat += s.logOffset()
	}
	steps, patience := priceSteps, 1
	if !s.branched {
		steps, patience = rootPriceSteps, rootPatience
	}
	lowest, setbacks := math.Inf(1), 0
	for ; surplus > toBeat; steps-- {
		gap := surplus - s.purchase(b) - toBeat
		if gap <= 0 {
			break
		}
		if !s.branched && !s.seeking {
			s.ceiling = min(s.ceiling, s.value+tolerance+gap)
		}
		if gap < lowest {
			lowest = gap
			s.exclude(b, gap)
		} else {
			setbacks++
		}
		if steps == 0 || s.work <= 0 {
			return s.staysOpen(b, lowest)
		}
		before := s.value
		moved := s.adjustPrices(math.Ldexp(gap+overshoot, -setbacks/patience))
		if !moved || s.value > before {
			return s.staysOpen(b, lowest-(s.value-before))
		}
		surplus = s.surplus(b)
	}
	return false
}

// staysOpen judges a box that the steps have left with a gap. The root gets one more try at a proof.
func (s *search) staysOpen(b box, gap float64) bool {
	switch {
	case s.seeking:
		return true
	case gap <= 0:
		return false
	}
	return s.branched || !s.certify(b)
}

// logOffset turns a bound on the objective into one on the sum of urgency × slack.
func (s *search) logOffset() (sum float64) {
	for _, urgency := range s.urgency {
		sum += 1 + math.Log(urgency)
	}
	return sum
}

// certify looks for prices at which every chain would buy just what it has in
// the best solution, which proves that optimal. It finds them where subgradient
// steps only zigzag: among chains so alike that many purchases tie.
func (s *search) certify(b box) bool {
	const patience = 80 // rounds in which the gap must shrink by a third
	toBeat := s.value + tolerance + s.logOffset()
	for goal, left := math.Inf(1), patience; left > 0 && s.work > 0; left-- {
		gap := s.surplus(b) - s.purchase(b) - toBeat
		if gap <= 0 {
			return true
		}
		if gap < goal {
			goal, left = gap*2/3, patience
		}
		s.ceiling = min(s.ceiling, s.value+tolerance+gap)
		for c := range s.budget {
			s.priceOutPurchase(c)
		}
	}
	return false
}

// priceOutPurchase changes the prices so that a chain no longer prefers its purchase to
// its part of the best solution.
func (s *search) priceOutPurchase(chain int) {
	const overreach = 1.5 // converges sooner than stopping at indifference
	s.work -= 4 * (s.first[chain+1] - s.first[chain])
	preference, norm := logSlack(s.slack(chain, s.bought))-logSlack(s.slack(chain, s.best)), 0.0
	for i := s.first[chain]; i < s.first[chain+1]; i++ {
		cost := s.price[s.cells[i].service] * (s.bought[i] - s.best[i])
		preference -= cost
		norm += cost * cost
	}
	for i := s.first[chain]; i < s.first[chain+1] && preference > 0 && norm > 0; i++ {
		service := s.cells[i].service
		cost := s.price[service] * (s.bought[i] - s.best[i])
		s.price[service] *= clamp(1+overreach*preference*cost/norm, 0.5, 2)
	}
}

// surplus bounds the sum of urgency × slack over the box, and sets the
// favourites. If it is not positive, some slack never is.
func (s *search) surplus(b box) (sum float64) {
	s.work -= 2 * len(s.cells)
	copy(s.unsold, s.size)
	for c, urgency := range s.urgency {
		for i := s.first[c]; i < s.first[c+1]; i++ {
			cell, count := &s.cells[i], b.high[i]
			price := s.price[cell.service]
			if price > 0 && b.low[i] < count {
				count = clamp(cell.demand(price/urgency), b.low[i], count)
			}
			s.favourite[i] = count
			s.unsold[cell.service] -= count
		}
		sum += urgency * s.slack(c, s.favourite)
	}
	for service, unsold := range s.unsold {
		sum += s.price[service] * unsold
	}
	return sum
}

// purchase finds each chain's best whole counts at the prices, and returns the
// sum of their regrets.
func (s *search) purchase(b box) (sum float64) {
	copy(s.bought, s.favourite)
	copy(s.trial, s.favourite)
	for c := range s.budget {
		s.regret[c], s.visits = math.Inf(1), purchaseVisits
		s.enumerate(b, c, s.first[c], s.slack(c, s.favourite), 0)
		if s.visits <= 0 {
			s.regret[c] = 0 // unfinished, so nothing is known
		}
		s.work -= 3 * (purchaseVisits - s.visits)
		sum += s.regret[c]
	}
	return sum
}

// enumerate takes the trial counts as they stand, with the given slack and cost
// over the favourites, and then varies each of the chain's cells from next on.
func (s *search) enumerate(b box, chain, next int, slack, cost float64) {
	first, end, urgency := s.first[chain], s.first[chain+1], s.urgency[chain]
	s.visits--
	if slack > minSlack {
		y := urgency * slack
		regret := cost + y
		if !s.seeking {
			regret -= 1 + math.Log(y)
		}
		if regret < s.regret[chain] {
			s.regret[chain] = regret
			copy(s.bought[first:end], s.trial[first:end])
		}
	}
	for i := next; i < end; i++ {
		if b.low[i] == b.high[i] {
			continue
		}
		c, favourite := &s.cells[i], s.favourite[i]
		s.work--
		for _, step := range [...]float64{1, -1} {
			for count := favourite + step; count >= b.low[i] && count <= b.high[i] && s.visits > 0; count += step {
				added := c.delay(count) - c.delay(favourite)
				total := cost + urgency*added + s.price[c.service]*(count-favourite)
				if total >= s.regret[chain] {
					break
				}
				s.trial[i] = count
				s.enumerate(b, chain, i+1, slack-added, total)
			}
		}
		s.trial[i] = favourite
	}
}

// exclude drops the counts whose cost over the favourite exceeds the gap
// between the bound and what must be beaten.
func (s *search) exclude(b box, gap float64) {
	s.work -= len(s.cells)
	for i := range s.cells {
		c := &s.cells[i]
		price := s.price[c.service]
		if b.low[i] == b.high[i] || price <= 0 {
			continue
		}
		// With y idle instances, the cost is weight/y + price·y.
		weight, idle := s.urgency[c.chain]*c.weight, s.favourite[i]-c.load
		limit := (weight/idle+price*idle)*(1+1e-13) + gap + s.regret[c.chain]
		sum := limit + math.Sqrt(math.Abs(limit*limit-4*price*weight))
		b.low[i] = clamp(math.Ceil(c.load+2*weight/sum-roundingMargin), b.low[i], s.favourite[i])
		b.high[i] = clamp(math.Floor(c.load+sum/(2*price)+roundingMargin), s.favourite[i], b.high[i])
	}
}

// adjustPrices takes a subgradient step meant to lower the bound by drop. It offers
// the purchases if they fit the services, and returns false if no price can move.
func (s *search) adjustPrices(drop float64) bool {
	copy(s.unsold, s.size)
	for i, count := range s.bought {
		s.unsold[s.cells[i].service] -= count
	}
	// Steps are relative, since prices differ by orders of magnitude.
	norm, fits := 0.0, true
	for service, unsold := range s.unsold {
		norm += s.price[service] * s.price[service] * unsold * unsold
		fits = fits && unsold >= 0
	}
	if fits {
		s.offer(s.bought)
	}
	if norm == 0 {
		return false
	}
	for service, unsold := range s.unsold {
		s.price[service] *= clamp(1-drop*s.price[service]*unsold/norm, 0.5, 2)
	}
	return true
}
