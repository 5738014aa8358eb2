package colba

import (
	"math"
	"slices"

	"peerscope/colba/alloc"
)

const (
	// effort keeps a plan within a fraction of a millisecond.
	effort = 0.003
	// waivedUtilization is that at which a chain is kept once its bound is given up.
	waivedUtilization = 0.93
	// Shedding starts above one utilization and stops below another, or noise
	// would start and stop it by turns. It grows by shedStep of a chain's traffic.
	startShedding, stopShedding, shedStep = 0.95, 0.92, 0.125
	// boundMargin tightens the bounds still defended once one is given up. They
	// would otherwise be met so narrowly that noise breaks them.
	boundMargin = 0.9
	// A service above this pressure is not worth another call to the solver.
	hopelessPressure = 1.2
)

// allocator divides the instances by the chains' bargain (slide "Game theory based
// instance allocation"). The slides do not say what happens if that has no solution.
// We share a pool that is too small to divide, then give up the bounds of the costliest
// chains and, only where a service is overloaded, turn some of their requests away.
type allocator struct {
	*alloc.Problem
	terms      []Terms
	earlier    []grant // under the last plan
	shared     []bool  // by service
	conceding  bool    // a bound has been given up, or traffic shed
	overloadAt float64 // the utilization above which a service is overloaded

	// The bargain is among the parties: the chains with steps at divided services.
	bargain  alloc.Problem
	parties  []int
	counts   alloc.Allocation
	searched bool // counts meet the bargain's bounds
}

func newAllocator(p *alloc.Problem, earlier []grant) *allocator {
	overloadAt := startShedding
	if slices.ContainsFunc(earlier, func(g grant) bool { return g.Waived && g.Admitted < 1 }) {
		overloadAt = stopShedding
	}
	return &allocator{
		Problem: p, overloadAt: overloadAt, earlier: earlier,
		terms: slices.Repeat([]Terms{{Admitted: 1}}, len(p.Chains)), shared: make([]bool, len(p.Services)),
	}
}

func (a *allocator) shareAll() {
	for i, s := range a.Services {
		a.shared[i] = s.Instances > 0
	}
}

// allocate concedes step by step until there is a plan. Shed traffic stays shed,
// so it ends at the latest with nothing left to plan.
func (a *allocator) allocate(floor bool) {
	for {
		loads := a.admittedLoads()
		overloaded := a.poseBargain(loads)
		needs := a.needs()
		service, pressure := a.hottest(needs)
		if overloaded >= 0 {
			service = overloaded
		} else if (!a.conceding || pressure < hopelessPressure) && a.solve(floor) {
			return
		}
		a.concede(service, loads, needs)
	}
}

func (a *allocator) admittedLoads() []float64 {
	loads := make([]float64, len(a.Services))
	for i, c := range a.Chains {
		for _, step := range c.Steps {
			loads[step.Service] += a.terms[i].Admitted * c.Rate * step.Time
		}
	}
	return loads
}

// poseBargain sets up the bargain under the present terms, unless a shared service
// cannot carry its load: then it returns that service, and otherwise -1.
func (a *allocator) poseBargain(loads []float64) (overloaded int) {
	least, users := make([]int, len(a.Services)), make([]int, len(a.Services))
	for i, c := range a.Chains {
		for _, step := range c.Steps {
			users[step.Service]++
			least[step.Service] += alloc.Least(a.terms[i].Admitted * c.Rate * step.Time / waivedUtilization)
		}
	}
	a.bargain, a.parties = alloc.Problem{Services: a.Services, Chains: a.bargain.Chains[:0]}, a.parties[:0]
	for i, s := range a.Services {
		// A pool with three instances for each chain is large enough: if they do not suffice, it is overloaded.
		a.shared[i] = s.Instances > 0 && least[i] > s.Instances && s.Instances < 3*users[i]
		if (a.shared[i] || s.Instances == 0) && a.overloaded(i, loads) {
			return i
		}
	}
	for i := range a.Chains {
		c := a.party(i, loads)
		if len(c.Steps) > 0 && c.Rate > 0 {
			a.bargain.Chains, a.parties = append(a.bargain.Chains, c), append(a.parties, i)
		}
	}
	return -1
}

// party returns a chain as it bargains: without its shared steps, whose time
// comes out of its bound. It waives a bound that nothing could meet.
func (a *allocator) party(i int, loads []float64) alloc.Chain {
	c := a.Chains[i]
	c.Rate *= a.terms[i].Admitted
	if a.conceding {
		c.Bound *= boundMargin
	}
	c.Steps = make([]alloc.Step, 0, len(c.Steps))
	for _, step := range a.Chains[i].Steps {
		if a.shared[step.Service] {
			c.Bound -= alloc.StepResponse(step.Time, loads[step.Service], a.Services[step.Service].Instances)
		} else {
			c.Steps = append(c.Steps, step)
		}
	}
	a.terms[i].Waived = a.terms[i].Waived || c.Bound <= c.BareTime()
	if a.terms[i].Waived {
		c.Bound = 2 * c.BareTime() / (1 - waivedUtilization)
	}
	return c
}

// needs estimates, by chain and service, the instances that would meet the
// chain's bound if all its steps were equally busy.
func (a *allocator) needs() [][]float64 {
	needs := make([][]float64, len(a.Chains))
	for i, c := range a.bargain.Chains {
		utilization := 1 - c.BareTime()/c.Bound
		needs[a.parties[i]] = make([]float64, len(a.Services))
		for _, step := range c.Steps {
			needs[a.parties[i]][step.Service] = math.Ceil(c.Rate * step.Time / utilization)
		}
	}
	return needs
}

// hottest returns the service with the highest pressure: the instances needed over those that it has.
func (a *allocator) hottest(needs [][]float64) (service int, pressure float64) {
	for i, s := range a.Services {
		sum := 0.0
		for _, party := range a.parties {
			sum += needs[party][i]
		}
		if sum > pressure*float64(s.Instances) {
			service, pressure = i, sum/float64(s.Instances)
		}
	}
	return service, pressure
}

func (a *allocator) solve(floor bool) bool {
	a.searched = !floor
	switch {
	case len(a.parties) == 0:
		return true
	case !floor:
		a.counts = alloc.Solve(&a.bargain, effort).Allocation
	default:
		if relaxed := alloc.Relax(&a.bargain); relaxed.Counts != nil {
			a.counts = alloc.Floor(&a.bargain, relaxed).Allocation
		}
	}
	return a.counts != nil
}

// concede makes one sacrifice at a service. It gives up the costliest bound there,
// unless the service is overloaded, traffic is already being shed at it, or no
// bound is left. Then it sheds some more.
func (a *allocator) concede(service int, loads []float64, needs [][]float64) {
	a.conceding = true
	victim := a.nextToShed(service, loads)
	alreadyShed := a.terms[victim].Admitted < 1
	costliest := a.costliestBound(service, needs)
	if costliest >= 0 && !alreadyShed && !a.overloaded(service, loads) {
		a.terms[costliest].Waived = true
		return
	}
	if !alreadyShed {
		// The room that a new victim makes may save bounds given up before.
		for i := range a.terms {
			a.terms[i].Waived = a.terms[i].Admitted < 1
		}
	}
	a.terms[victim].Waived = true
	a.terms[victim].Admitted -= shedStep
}

// costliestBound returns the chain whose bound needs most idle instances of a service, or -1.
func (a *allocator) costliestBound(service int, needs [][]float64) int {
	costliest, most := -1, 0.0
	for i, c := range a.Chains {
		load := loadAt(c, service)
		if load == 0 || a.terms[i].Waived || needs[i] == nil {
			continue
		}
		idle := a.inertia(i) * (needs[i][service] - load)
		if idle > most {
			costliest, most = i, idle
		}
	}
	return costliest
}

// nextToShed returns a chain that still brings traffic to a service. To harm few
// chains, it takes one that is already shed, or else one that has lost its bound.
// Among those it takes the one whose shedding brings most relief.
func (a *allocator) nextToShed(service int, loads []float64) int {
	victim, most := -1, 0.0
	for i, c := range a.Chains {
		if loadAt(c, service) == 0 || a.terms[i].Admitted == 0 {
			continue
		}
		weight := a.inertia(i) * a.relief(c, loads)
		if a.terms[i].Admitted < 1 {
			weight *= 1e12
		} else if a.terms[i].Waived {
			weight *= 1e6
		}
		if weight > most {
			victim, most = i, weight
		}
	}
	return victim
}

// inertia favours the chain that was sacrificed last time, so that noise in the
// rates does not pass the sacrifice from chain to chain.
func (a *allocator) inertia(chain int) float64 {
	if a.earlier[chain].Waived {
		return 1.25
	}
	return 1
}

// loadAt is the instances of a service that a chain's whole traffic would keep busy.
func loadAt(c alloc.Chain, service int) float64 {
	for _, step := range c.Steps {
		if step.Service == service {
			return c.Rate * step.Time
		}
	}
	return 0
}

func (a *allocator) overloaded(service int, loads []float64) bool {
	return loads[service] > a.overloadAt*float64(a.Services[service].Instances)
}

// relief is the work that a chain brings, weighted towards the busiest services.
func (a *allocator) relief(c alloc.Chain, loads []float64) (sum float64) {
	for _, step := range c.Steps {
		utilization := loads[step.Service] / float64(max(1, a.Services[step.Service].Instances))
		sum += c.Rate * step.Time * math.Pow(utilization, 4)
	}
	return sum
}
