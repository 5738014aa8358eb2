package plan

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"peerscope/colba/sim"
)

// Design is how a policy sets up a system's queues.
type Design struct {
	Policy Policy
	// Visits are in the order of their chains.
	Visits []Visit
	// Buckets has one for each chain under Priority.
	Buckets []sim.Bucket
}

// Visit stands for all of a chain's calls of one service.
type Visit struct {
	Chain, Service int
	// Priority is from 1 to sim.MaxPriority under that policy, and highest first.
	Priority int
	// Instances serve the chain alone. With none, it uses the service's shared queue.
	Instances int
}

// visit adds what the formulas need and find.
type visit struct {
	Visit
	work, squares float64 // the sums of a request's service times, and of their squares
	calls         float64 // in a request
	load          float64 // slots kept busy
	wait          moments
	served        float64 // the share of its calls that get a slot
	overloaded    bool
	settling      float64 // about how long its queue takes to forget its state
}

// model predicts a design's responses by formulas.
type model struct {
	*System
	policy  Policy
	visits  []visit
	first   []int        // chain c has visits first[c] to first[c+1]
	users   [][]int      // by service: its visits
	steps   [][]sim.Step // by chain, with the numbers of visits in place of services
	normal  []float64    // by chain: the standard normal's quantile at its percentile
	buckets []sim.Bucket
	seed    uint64 // of its searches
	// By chain: the factor on its rate, and the factor that corrects the formulas
	// to what a simulation has shown.
	surge, correction []float64
}

// newModel starts from a shared queue for each service. It has its own copy of
// the services, so it may resize them.
func newModel(s *System, policy Policy) *model {
	ones := slices.Repeat([]float64{1}, len(s.Chains))
	m := &model{System: s.Clone(), policy: policy, first: []int{0}, users: make([][]int, len(s.Services)), surge: ones, correction: slices.Clone(ones)}
	for i, c := range s.WithSteps(func(*sim.Step) {}).Chains { // a copy, whose steps are renumbered
		EachStep(c.Steps, func(step *sim.Step, times float64) {
			if step.Time == 0 {
				return
			}
			step.Service = m.visitFor(i, step.Service)
			v := &m.visits[step.Service]
			v.calls += times
			v.work += times * step.Time
			v.squares += times * square(step.Time) * (1 + square(step.Variation)) * (1 + square(c.Variation))
		})
		m.first, m.steps = append(m.first, len(m.visits)), append(m.steps, c.Steps)
		m.normal = append(m.normal, distuv.UnitNormal.Quantile(c.Percentile/100))
	}
	m.update()
	return m
}

// visitFor returns the number of the newest chain's visit to a service, which it adds if need be.
func (m *model) visitFor(chain, service int) int {
	users := m.users[service]
	if len(users) > 0 && m.visits[users[len(users)-1]].Chain == chain {
		return users[len(users)-1]
	}
	m.users[service] = append(users, len(m.visits))
	m.visits = append(m.visits, visit{Visit: Visit{Chain: chain, Service: service}})
	return len(m.visits) - 1
}

func (m *model) clone() *model {
	c := *m
	c.System, c.visits, c.surge = m.Clone(), slices.Clone(m.visits), slices.Clone(m.surge)
	return &c
}

func (m *model) design() Design {
	d := Design{Policy: m.policy, Buckets: m.buckets}
	for _, v := range m.visits {
		d.Visits = append(d.Visits, v.Visit)
	}
	return d
}

func (m *model) rate(chain int) float64 { return m.Chains[chain].Rate * m.surge[chain] }

func (m *model) visitsOf(chain int) []visit { return m.visits[m.first[chain]:m.first[chain+1]] }

// priority is the visit's own, unless its chain outruns its bucket.
func (m *model) priority(v *visit) int {
	if m.buckets != nil && m.rate(v.Chain) > m.buckets[v.Chain].Rate {
		return 0
	}
	return v.Priority
}

// update computes every wait as if all calls got through.
func (m *model) update() {
	for i := range m.visits {
		v := &m.visits[i]
		v.load = m.rate(v.Chain) * v.work
	}
	m.updateWaits()
}

func (m *model) updateWaits() {
	for service := range m.Services {
		m.updateService(service)
	}
}

func (m *model) divided(service int) bool {
	return slices.ContainsFunc(m.users[service], func(i int) bool { return m.visits[i].Instances > 0 })
}

func (m *model) updateService(service int) {
	users := m.users[service]
	if !m.divided(service) {
		m.updateQueue(users, m.Services[service].Instances*m.Services[service].Concurrency)
		return
	}
	for _, i := range users {
		m.updateOwnQueue(i)
	}
}

func (m *model) updateOwnQueue(i int) {
	m.updateQueue([]int{i}, m.visits[i].Instances*m.Services[m.visits[i].Service].Concurrency)
}

// saturated is the utilization from which a queue grows without end. It keeps a load
// of 2.9999999999999996 from passing as below 3.
const saturated = 1 - 1e-9

// updateQueue computes the waits of the visits that share a queue with so many slots.
func (m *model) updateQueue(visits []int, count int) {
	var loads [sim.MaxPriority + 1]float64
	slots, load, calls, squares := float64(count), 0.0, 0.0, 0.0
	for _, i := range visits {
		v := &m.visits[i]
		loads[m.priority(v)] += v.load
		load += v.load
		calls += v.load / v.work * v.calls
		squares += v.load / v.work * v.squares
	}
	chance, firstFree := erlangC(slots, load), untilFree(slots, load, calls, squares)
	var above [sim.MaxPriority + 1]float64
	for p := sim.MaxPriority - 1; p >= 0; p-- {
		above[p] = above[p+1] + loads[p+1]
	}
	for _, i := range visits {
		v := &m.visits[i]
		p := m.priority(v)
		upTo := (above[p] + loads[p]) / slots
		v.wait, v.served, v.overloaded = moments{}, 1, !(upTo < saturated)
		if v.overloaded {
			v.served = min(1, max(0, slots-above[p])/max(loads[p], 1e-300))
			continue
		}
		v.wait = cobham(chance, firstFree, above[p]/slots, upTo)
		v.settling = v.wait.mean / (1 - upTo)
	}
}

// settle is update, except that the calls stuck at an overloaded queue do not reach
// the services behind it. It iterates until the loads agree.
func (m *model) settle() {
	m.update()
	if !slices.ContainsFunc(m.visits, func(v visit) bool { return v.overloaded }) {
		return
	}
	offered := make([]float64, len(m.visits))
	for range 30 {
		clear(offered)
		for c, steps := range m.steps {
			m.addOffered(steps, false, m.rate(c), offered)
		}
		change := 0.0
		for i := range m.visits {
			v := &m.visits[i]
			change = max(change, math.Abs(offered[i]-v.load)/(m.rate(v.Chain)*v.work))
			v.load += 0.6 * (offered[i] - v.load) // a whole step can swing to and fro
		}
		m.updateWaits()
		if change < 1e-4 {
			return
		}
	}
}

// addOffered adds the load of requests that reach some steps, and returns the share that gets through.
func (m *model) addOffered(steps []sim.Step, parallel bool, rate float64, offered []float64) float64 {
	through := 1.0
	for _, step := range steps {
		reaching := rate * step.Probability * step.Repeat
		if !parallel {
			reaching *= through
		}
		served := m.addOffered(step.Steps, step.Parallel, reaching, offered)
		if step.Time > 0 {
			offered[step.Service] += reaching * step.Time
			served = m.visits[step.Service].served
		}
		served = 1 - step.Probability*(1-served)
		if parallel {
			through = min(through, served)
		} else {
			through *= served
		}
	}
	return through
}

func (m *model) overloaded(chain int) bool {
	visits := m.visitsOf(chain)
	for i := range visits {
		if visits[i].overloaded {
			return true
		}
	}
	return false
}

// response is infinite for a chain that is overloaded.
func (m *model) response(chain int) moments {
	if m.overloaded(chain) {
		return moments{math.Inf(1), 0}
	}
	response := m.duration(m.steps[chain], false, true)
	if size := m.Chains[chain].Variation; size > 0 {
		bare := m.duration(m.steps[chain], false, false)
		response.variance += square(size) * (bare.variance + square(bare.mean))
	}
	return response
}

// duration is the time that some steps take, with or without their waits.
func (m *model) duration(steps []sim.Step, parallel, waits bool) (total moments) {
	for i := range steps {
		step := &steps[i]
		one := varying(step.Gap, step.GapVariation).plus(varying(step.Time, step.Variation))
		if step.Steps != nil {
			one = one.plus(m.duration(step.Steps, step.Parallel, waits))
		} else if step.Time > 0 && waits {
			one = one.plus(m.visits[step.Service].wait)
		}
		one = one.repeated(step.Probability, step.Repeat)
		if parallel && i > 0 {
			total = total.maximum(one)
		} else {
			total = total.plus(one)
		}
	}
	return total
}

// bounded is the figure of a response that the chain's bound limits.
func (m *model) bounded(chain int, response moments) float64 {
	if m.Chains[chain].Percentile == 0 {
		return response.mean
	}
	return response.quantile(m.normal[chain])
}

// usage is the share of its bound that a chain needs.
func (m *model) usage(chain int) float64 {
	return m.correction[chain] * m.bounded(chain, m.response(chain)) / m.Chains[chain].Bound
}

// greatestFactor searches from 0 to most for the last factor at which holds is true.
func greatestFactor(most float64, holds func(factor float64) bool) float64 {
	if holds(most) {
		return most
	}
	low, high := 0.0, most
	for high-low > 1e-3*max(low, 1) {
		if middle := (low + high) / 2; holds(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
