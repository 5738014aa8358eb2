package plan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"peerscope/colba/alloc"
	"peerscope/colba/sim"
	"peerscope/internal/parallel"
)

// Size finds few instances with which each policy meets every bound that any
// number could meet. With keep, no service ends up with fewer than it has. The
// search is greedy, so a smaller total may exist. Bare has the responses if no
// call ever waited.
func Size(ctx context.Context, s *System, o Options, keep bool) (outcomes []*Outcome, bare []Response, err error) {
	bare = bareResponses(s, o)
	outcomes, err = parallel.Map(ctx, len(o.Policies), func(i int) (*Outcome, error) {
		search := sizing{model: newModel(s, o.Policies[i]), least: make([]int, len(s.Services)), bare: bare, work: searchWork * o.Effort}
		for service, given := range s.Services {
			if keep {
				search.least[service] = given.Instances
			}
		}
		return search.run(o), nil
	})
	return outcomes, bare, err
}

// Smallest returns the outcome that meets most bounds with fewest instances. A
// later one must save over 1% of them to be worth its complexity.
func Smallest(outcomes []*Outcome) *Outcome {
	best := outcomes[0]
	for _, o := range outcomes[1:] {
		more := CountMet(o.Responses) - CountMet(best.Responses)
		if more > 0 || (more == 0 && float64(o.Instances()) < 0.99*float64(best.Instances())) {
			best = o
		}
	}
	return best
}

type sizing struct {
	*model
	least []int // by service
	bare  []Response
	// By chain: the usage to stay below, which is only to be stable where no
	// number of instances meets the bound.
	goal []float64
	work float64 // left for searches of priorities
}

func (s *sizing) run(o Options) *Outcome {
	s.aimAtBounds()
	s.startStable()
	s.grow()
	s.trim()
	first := s.confirm(o)
	// The formulas may have been too careful. Corrected, they can spare more.
	s.calibrate(first.Responses, func(e Estimate) float64 { return e.High })
	for c, r := range first.Responses {
		if r.Met {
			s.goal[c] = max(mostUsage, s.usage(c)*(1+1e-9))
		}
	}
	s.trim()
	if s.Instances() == first.Instances() {
		return first
	}
	return Smallest([]*Outcome{first, s.confirm(o)})
}

// confirm simulates. Where that leaves a bound in doubt, it tightens the goal and grows again.
func (s *sizing) confirm(o Options) *Outcome {
	for round := 0; ; round++ {
		if s.policy == Priority {
			s.finishPriorities()
		}
		s.settle()
		responses, short := s.simulate(s.runSteps(o), o.Seed), false
		for c, r := range responses {
			if s.bare[c].Met && (!r.Met || (r.Close && !s.bare[c].Close && round < 2)) {
				short = true
				s.tighten(c, r)
			}
		}
		if !short || round == 4 {
			return s.outcome(responses)
		}
		s.grow()
	}
}

// aimAtBounds sets the goals, with the formulas corrected to the responses with no waiting.
func (s *sizing) aimAtBounds() {
	s.makeAmple()
	s.calibrate(s.bare, func(e Estimate) float64 { return e.Value })
	s.goal = make([]float64, len(s.Chains))
	for c, r := range s.bare {
		s.goal[c] = math.MaxFloat64
		if r.Met {
			s.goal[c] = max(mostUsage, (1+s.usage(c))/2)
		}
	}
}

// tighten asks for less waiting in a chain, by as much as its response was too
// long, and at least enough to make a difference.
func (s *sizing) tighten(chain int, r Response) {
	bound := s.Chains[chain].Bound
	bare := s.bare[chain].Bounded.Value
	share := min(max((bound-bare)/(r.Bounded.Value-bare), 0.1), 0.9)
	s.goal[chain] = bare/bound + share*(s.usage(chain)-bare/bound)
}

// startStable gives each service the fewest instances that keep up.
func (s *sizing) startStable() {
	for i, load := range s.Loads() {
		s.Services[i].Instances = s.least[i]
		if load > 0 {
			s.Services[i].Instances = max(s.least[i], alloc.Least(load/saturated))
		}
	}
	switch s.policy {
	case Partition:
		for service, users := range s.users {
			divided := 0
			for _, i := range users {
				divided += s.leastInstances(&s.visits[i])
			}
			s.Services[service].Instances = max(s.least[service], divided)
		}
		s.divideByLoad()
	case Priority:
		for i := range s.visits {
			s.visits[i].Priority = (1 + sim.MaxPriority) / 2 // so that others can pass above and below
		}
	}
	s.update()
}

// resize adds to the instances that serve a visit.
func (s *sizing) resize(i, by int) {
	v := &s.visits[i]
	s.Services[v.Service].Instances += by
	if s.policy != Partition {
		s.updateService(v.Service)
		return
	}
	v.Instances += by
	s.updateOwnQueue(i)
}

// stride is one instance, or more in a pool so large that one makes no difference.
func (s *sizing) stride(i int) int {
	service, count := s.Services[s.visits[i].Service], s.visits[i].Instances
	return 1 + int(math.Sqrt(float64(cmp.Or(count, service.Instances))/float64(service.Concurrency))/50)
}

func (s *sizing) reached(chain int) bool { return s.usage(chain) < s.goal[chain] }

// grow gives each chain that misses its goal instances where they help it most.
func (s *sizing) grow() {
	for c := range s.Chains {
		for i := s.first[c]; i < s.first[c+1]; i++ {
			for s.visits[i].overloaded {
				s.resize(i, s.stride(i))
			}
		}
		for !s.reached(c) {
			s.addWhereBest(c)
		}
	}
}

// addWhereBest adds instances at the visit where they help a chain most. Finding that
// takes time in the square of its visits, so a long chain also takes the next best.
func (s *sizing) addWhereBest(chain int) {
	type option struct {
		visit int
		gain  float64
	}
	var options []option
	usage := s.usage(chain)
	for i := s.first[chain]; i < s.first[chain+1]; i++ {
		by := s.stride(i)
		s.resize(i, by)
		gain := (usage - s.usage(chain)) / float64(by)
		s.resize(i, -by)
		if gain > 1e-7 {
			options = append(options, option{i, gain})
		}
	}
	if options == nil { // no instance helps any more
		s.goal[chain] = usage * (1 + 1e-6)
	}
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(b.gain, a.gain) })
	for _, o := range options[:min(len(options), 1+len(options)/16)] {
		if !s.reached(chain) {
			s.resize(o.visit, s.stride(o.visit))
		}
	}
}

func (s *sizing) allReached(visits []int) bool {
	return !slices.ContainsFunc(visits, func(i int) bool { return !s.reached(s.visits[i].Chain) })
}

// trim takes back the instances that later ones have made needless.
func (s *sizing) trim() {
	for _, users := range s.users {
		switch {
		case s.policy == Partition:
			for n := range users {
				s.trimQueue(users[n : n+1])
			}
		case len(users) > 0:
			s.trimQueue(users)
		}
	}
	if s.policy == Priority {
		s.trimByPriorities()
	}
}

// trimQueue takes instances from the queue of some visits, for as long as all reach their goals.
func (s *sizing) trimQueue(visits []int) {
	for i := visits[0]; s.canSpare(i) && s.visits[i].Instances != 1; {
		by := s.stride(i)
		s.resize(i, -by)
		if !s.allReached(visits) {
			s.resize(i, by)
			return
		}
	}
}

func (s *sizing) canSpare(i int) bool {
	service := s.visits[i].Service
	return s.Services[service].Instances-s.stride(i) >= s.least[service]
}

// trimByPriorities takes instances away for as long as new priorities make up for them.
func (s *sizing) trimByPriorities() {
	for trimmed := true; trimmed; {
		trimmed = false
		for service, users := range s.users {
			if s.work > 0 && len(users) > 0 && s.canSpare(users[0]) {
				trimmed = s.tryFewer(service) || trimmed
			}
		}
	}
}

// tryFewer takes an instance from a service, and keeps that if new priorities nearby reach every goal.
func (s *sizing) tryFewer(service int) bool {
	users := s.users[service]
	by := s.stride(users[0])
	s.resize(users[0], -by)
	if slices.ContainsFunc(users, func(i int) bool { return s.visits[i].overloaded }) {
		s.resize(users[0], by)
		return false
	}
	var nearby []int
	for _, i := range users {
		for _, v := range s.visitsOf(s.visits[i].Chain) {
			nearby = append(nearby, v.Service)
		}
	}
	slices.Sort(nearby)
	before := slices.Clone(s.visits)
	spent := s.anneal(slices.Compact(nearby), 100, s.work/10, false)
	s.work -= float64(len(before)) + spent
	for c := range s.Chains {
		if !s.reached(c) {
			s.visits = before
			s.resize(users[0], by)
			return false
		}
	}
	return true
}
