package alloc

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// smallProblem draws round numbers, which give ties and whole loads, or
// arbitrary ones, with pools and bounds on both sides of feasibility.
func smallProblem(t *rapid.T) *Problem {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	round := rapid.Bool().Draw(t, "round")
	number := func(unit float64, most int) float64 {
		if round {
			return unit * float64(1+r.IntN(most))
		}
		return unit * (0.05 + float64(most)*r.Float64())
	}
	p := &Problem{Services: make([]Service, 1+r.IntN(4))}
	for range 1 + r.IntN(4) {
		c := Chain{Rate: number(5, 4)}
		for _, s := range r.Perm(len(p.Services))[:1+r.IntN(min(3, len(p.Services)))] {
			c.Steps = append(c.Steps, Step{s, number(0.05, 3)})
		}
		c.Bound = c.BareTime() * (0.75 + number(0.25, 16))
		p.Chains = append(p.Chains, c)
	}
	for s, least := range p.LeastInstances() {
		p.Services[s].Instances = max(0, least+r.IntN(7)-r.IntN(2))
	}
	return p
}

// bruteForce tries every division of every service, using only the public model.
func bruteForce(p *Problem) float64 {
	a := make(Allocation, len(p.Chains))
	left, users := make([]int, len(p.Services)), make([]int, len(p.Services))
	for i, c := range p.Chains {
		a[i] = make([]int, len(c.Steps))
		for _, s := range c.Steps {
			left[s.Service] = p.Services[s.Service].Instances
			users[s.Service]++
		}
	}
	var try func(chain, step int) float64
	try = func(chain, step int) float64 {
		if chain == len(a) {
			return p.Objective(a)
		}
		c := p.Chains[chain]
		best := math.Inf(-1)
		if step == len(c.Steps) {
			if c.Meets(c.Response(a[chain])) {
				return try(chain+1, 0)
			}
			return best
		}
		s := c.Steps[step].Service
		have, from := left[s], Least(c.Rate*c.Steps[step].Time)
		if users[s]--; users[s] == 0 {
			from = have
		}
		for n := from; n <= have; n++ {
			a[chain][step], left[s] = n, have-n
			best = max(best, try(chain, step+1))
		}
		left[s] = have
		users[s]++
		return best
	}
	return try(0, 0)
}

func overdrawn(p *Problem, a Allocation) bool {
	left := slices.Clone(p.Services)
	for i, c := range p.Chains {
		for j, s := range c.Steps {
			left[s.Service].Instances -= a[i][j]
		}
	}
	return slices.ContainsFunc(left, func(s Service) bool { return s.Instances < 0 })
}

func TestSolveMatchesBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := smallProblem(t)
		s, want := Solve(p, 1), bruteForce(p)
		if !feasible(want) {
			if s.Status != Infeasible || s.Allocation != nil {
				t.Fatalf("%+v: got %+v, want infeasible", p, s)
			}
			return
		}
		if s.Status != Optimal || math.Abs(s.Objective-want) > 1e-9 || overdrawn(p, s.Allocation) || s.Relaxed < want-1e-9 {
			t.Fatalf("%+v: got %+v, want %v", p, s, want)
		}
	})
}

// Rounding usually lands on the optimum, which would hide a search that prunes
// too much. So start the search from the worst place.
func TestSearchAloneFindsTheOptimum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := smallProblem(t)
		value := 0.0
		for _, m := range newModel(p).components() {
			counts, _ := m.minimum()
			work := baseWork
			part, ceiling := m.branchAndBound(counts, &work, false)
			if part != ceiling {
				t.Fatalf("%+v: no proof", p)
			}
			value += part
		}
		if _, spare := newModel(p).minimum(); slices.Min(spare) < 0 {
			return // a search is never started then
		}
		if want := bruteForce(p); value != want && !(math.Abs(value-want) < 1e-9) {
			t.Fatalf("%+v: got %v, want %v", p, value, want)
		}
	})
}

func TestIdenticalChainsAreProved(t *testing.T) {
	for _, instances := range []int{24, 25, 30} {
		p := &Problem{Services: slices.Repeat([]Service{{"", instances}}, 6)}
		c := Chain{Rate: 20, Bound: 1.9}
		for s := range p.Services {
			c.Steps = append(c.Steps, Step{s, 0.1})
		}
		p.Chains = slices.Repeat([]Chain{c}, 7)
		if s := Solve(p, 1); s.Status != Optimal {
			t.Errorf("%d instances: %s, %v below %v", instances, s.Status, s.Objective, s.Ceiling)
		}
	}
}

func TestLittleEffortStaysHonest(t *testing.T) {
	for seed := range uint64(40) {
		p := Family{20, 12, 0.7, 1, 0.9, 1.5}.Draw(rand.NewPCG(seed, 0))
		full, hasty := Solve(p, 1), Solve(p, 1e-5)
		if hasty.Ceiling < full.Objective-1e-9 || full.Ceiling < hasty.Objective-1e-9 {
			t.Errorf("seed %d: %s %v below %v contradicts %s %v below %v", seed,
				hasty.Status, hasty.Objective, hasty.Ceiling, full.Status, full.Objective, full.Ceiling)
		}
		if hasty.Allocation != nil && (overdrawn(p, hasty.Allocation) || !feasible(p.Objective(hasty.Allocation))) {
			t.Errorf("seed %d: the allocation is no solution", seed)
		}
	}
}

func TestExtremeMagnitudes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		power := func(low, high float64) float64 { return math.Pow(10, low+(high-low)*r.Float64()) }
		p := Family{1 + r.IntN(6), 1 + r.IntN(4), 0.7, 1, 1, 1}.Draw(r)
		for i := range p.Chains {
			c := &p.Chains[i]
			c.Rate = power(-6, 8)
			for j := range c.Steps {
				c.Steps[j].Time = power(-7, 0)
			}
			c.Bound = c.BareTime() * (1 + power(-4, 5))
		}
		for s, least := range p.LeastInstances() {
			p.Services[s].Instances = least + int(power(-1, 8))
		}
		if err := p.Validate(); err != nil {
			t.Fatal(err)
		}
		switch s := Solve(p, 0.05); {
		case s.Allocation == nil:
			checkRemedy(t, p, Diagnose(p, 0.05))
		case overdrawn(p, s.Allocation) || !feasible(s.Objective) || !(s.Objective < s.Relaxed+1e-6):
			t.Fatalf("%+v: got %+v", p, s)
		}
	})
}

func checkRemedy(t *rapid.T, p *Problem, d Diagnosis) {
	larger := &Problem{slices.Clone(p.Services), p.Chains}
	for s, extra := range d.Extra {
		larger.Services[s].Instances += extra
	}
	if overdrawn(larger, d.Allocation) {
		t.Fatalf("%+v: %+v uses more than it asks for", p, d)
	}
	for i, c := range p.Chains {
		response := c.Response(d.Allocation[i])
		if math.IsInf(response, 1) || c.Meets(response) == slices.Contains(d.TooSlow, i) {
			t.Fatalf("%+v: %+v gives chain %d a response of %v", p, d, i, response)
		}
	}
}

func TestDiagnosisIsTrueAndTight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := smallProblem(t)
		if feasible(bruteForce(p)) {
			return
		}
		d := Diagnose(p, 1)
		checkRemedy(t, p, d)
		if len(d.TooSlow)+len(d.Short)+len(d.Conflicts) == 0 {
			t.Fatalf("%+v: no cause", p)
		}
		for _, group := range d.Conflicts {
			only := &Problem{p.Services, slices.Clone(p.Chains)}
			for i := range only.Chains {
				if !slices.Contains(group, i) {
					only.Chains[i].Bound = MaxQuantity
				}
			}
			if feasible(bruteForce(only)) {
				t.Fatalf("%+v: chains %v can meet their bounds", p, group)
			}
		}
		for s, extra := range d.Extra {
			if extra == 0 || len(d.TooSlow) > 0 {
				continue
			}
			fewer := &Problem{slices.Clone(p.Services), p.Chains}
			for other, extra := range d.Extra {
				fewer.Services[other].Instances += extra
			}
			if fewer.Services[s].Instances--; Solve(fewer, 1).Status != Infeasible {
				t.Fatalf("%+v: %v asks too much of service %d", p, d.Extra, s)
			}
		}
	})
}

func TestHeadroom(t *testing.T) {
	// 0.1/(1-ρ) reaches 1 at ρ = 0.9, which is a rate of 36 on four instances.
	c := Chain{Rate: 20, Bound: 1, Steps: []Step{{0, 0.1}}}
	if got := c.Headroom([]int{4}); math.Abs(got-0.8) > 1e-9 {
		t.Errorf("headroom is %v, want 0.8", got)
	}
}

func TestGrowth(t *testing.T) {
	for rate, want := range map[float64]float64{20: 0.8, 72: -0.5} {
		p := &Problem{[]Service{{"a", 4}}, []Chain{{Rate: rate, Bound: 1, Steps: []Step{{0, 0.1}}}}}
		if got := Growth(p, 1); got > want || got < want-0.002 {
			t.Errorf("at rate %v growth is %v, want just under %v", rate, got, want)
		}
		if p.Chains[0].Bound = 0.1; Growth(p, 1) != -1 {
			t.Errorf("less traffic cannot meet a bound at the bare time")
		}
	}
}

func TestValidate(t *testing.T) {
	for want, spoil := range map[string]func(*Problem){
		"no chains":         func(p *Problem) { p.Chains = nil },
		"instances must be": func(p *Problem) { p.Services[0].Instances = -1 },
		"above 0, not NaN":  func(p *Problem) { p.Chains[0].Rate = math.NaN() },
		"not +Inf":          func(p *Problem) { p.Chains[0].Bound = math.Inf(1) },
		"no steps":          func(p *Problem) { p.Chains[0].Steps = nil },
		"no service 9":      func(p *Problem) { p.Chains[0].Steps[0].Service = 9 },
		"twice":             func(p *Problem) { p.Chains[0].Steps[1] = p.Chains[0].Steps[0] },
		"service_time must": func(p *Problem) { p.Chains[0].Steps[0].Time = 0 },
		"instances busy":    func(p *Problem) { p.Chains[0].Rate = 1e12 },
	} {
		p := Family{2, 3, 0.7, 1, 2, 2}.Draw(rand.NewPCG(1, 0))
		spoil(p)
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
