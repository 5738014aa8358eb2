package colba

import (
	"math"
	"slices"

	"peerscope/colba/alloc"
	"peerscope/colba/plan"
	"peerscope/colba/sim"
)

// Terms are what the controller grants a chain.
type Terms struct {
	// Waived is set if its bound has been given up, to save the others'.
	Waived bool
	// Admitted is the share of its requests that are let in.
	Admitted float64
	// Predicted is the mean or percentile that its bound limits, by the model and
	// at the measured rates. It is +Inf where a step cannot keep up.
	Predicted float64
}

// grant adds to a chain's terms what only metrics and checks need.
type grant struct {
	Terms
	mean float64 // predicted
	// promise is a response that the solver has claimed to be below bound, or 0.
	promise, bound float64
}

// control plans anew when a period is over, a bound has changed, or a pool has
// grown or shrunk.
func (d *deployment) control(due bool) {
	forced := d.outdated || !slices.Equal(d.plannedSizes, d.sys.sizes)
	if !due && !forced {
		return
	}
	d.outdated = false
	copy(d.plannedSizes, d.sys.sizes)
	estimate := d.estimate()
	problem, fits := plan.Flatten(estimate)
	a := newAllocator(problem, d.grants)
	if divides(d.policy) {
		a.allocate(d.sys.settings.Rounding == "floor")
	} else {
		a.shareAll()
	}
	if forced || d.worthMoving(a) {
		d.adopt(a)
	}
	if d.policy == Prioritized {
		d.prioritize(estimate)
	}
	design := d.route(problem)
	d.predict(a, fits)
	if d.sim.Dispatch == sim.Competing {
		for c, r := range plan.Predict(d.admitted(estimate), design) {
			d.grants[c].Predicted, d.grants[c].mean = r.Bounded.Value, r.Mean.Value
		}
	}
}

// estimate is the system as the controller has measured it. A call's way to its
// instance is a gap before the step. Under competing dispatch it counts as service
// time, because the instance keeps a slot for the call meanwhile.
func (d *deployment) estimate() *plan.System {
	const trickle = 1e-6 // a silent chain keeps an instance for its next request
	delay := d.net.meanDelay()
	estimate := d.sys.current().WithSteps(func(step *sim.Step) {
		if d.sys.settings.ServiceTimes == "constant" {
			step.Variation = 0
		}
		switch {
		case step.Time == 0:
		case d.sim.Dispatch == sim.Competing:
			step.Gap += d.overhead()
			step.Variation = step.Variation * step.Time / (step.Time + delay)
			step.Time += delay
		default:
			step.Gap += d.overhead() + delay
		}
	})
	for c := range estimate.Chains {
		estimate.Chains[c].Rate = max(d.sys.meters[c].rate, trickle)
	}
	return estimate
}

// admitted is a system without the requests that are turned away.
func (d *deployment) admitted(s *plan.System) *plan.System {
	s = s.Clone()
	for c := range s.Chains {
		s.Chains[c].Rate *= max(d.grants[c].Admitted, 1e-9)
	}
	return s
}

// prioritize plans for bounds a little tighter than they are, since the rates are estimates.
func (d *deployment) prioritize(estimate *plan.System) {
	careful := estimate.Clone()
	for c := range careful.Chains {
		careful.Chains[c].Bound *= boundMargin
	}
	d.design = plan.Reprioritize(careful, d.design, uint64(d.sys.w.Cycle()))
	for c, planned := range d.design.Buckets {
		bucket := &d.sim.Entrances[c].Bucket // keeps its tokens
		bucket.Rate, bucket.Burst = planned.Rate, planned.Burst
	}
}

// route points every chain's calls at their topics, and returns the design that is then in force.
func (d *deployment) route(p *alloc.Problem) plan.Design {
	design := plan.Design{Buckets: d.design.Buckets}
	for c, chain := range p.Chains {
		for _, step := range chain.Steps {
			v, pool := plan.Visit{Chain: c, Service: step.Service}, &d.pools[step.Service]
			if d.policy == Prioritized {
				v.Priority = d.design.Visits[len(design.Visits)].Priority
			}
			v.Instances = pool.planned[c]
			d.sim.Route(c, v.Service, d.queue(v.Service, pool.topic(c)), v.Priority)
			design.Visits = append(design.Visits, v)
		}
	}
	return design
}

// worthMoving weighs what the new plan gains over a period against what is lost
// while its instances move. Bindings that no longer work always give way.
func (d *deployment) worthMoving(a *allocator) bool {
	s := d.sys.settings
	for i := range d.pools {
		if d.pools[i].shared() != a.shared[i] {
			return true
		}
	}
	gain, loss := 0.0, 0.0
	for i, c := range a.bargain.Chains {
		proposed := a.counts[i]
		current, meanwhile := make([]int, len(c.Steps)), make([]int, len(c.Steps))
		for j, step := range c.Steps {
			current[j] = d.pools[step.Service].planned[a.parties[i]]
			meanwhile[j] = min(current[j], proposed[j])
		}
		if !c.Meets(c.Response(current)) || s.Rounding == "floor" {
			return true
		}
		utility := func(counts []int) float64 { return math.Log(max(c.Slack(c.Response(counts)), 0.01)) }
		gain += utility(proposed) - utility(current)
		loss += utility(current) - utility(meanwhile)
	}
	return gain*float64(s.Period) > loss*float64(s.MoveCycles)+1e-9
}

// adopt makes an allocation the plan, which rebind then carries out.
func (d *deployment) adopt(a *allocator) {
	planned := make([][]int, len(d.pools))
	for i := range d.pools {
		p := &d.pools[i]
		planned[i] = make([]int, len(p.planned))
		if a.shared[i] {
			planned[i][p.wildcard()] = d.plannedSizes[i]
		}
	}
	for i, c := range a.bargain.Chains {
		for j, step := range c.Steps {
			planned[step.Service][a.parties[i]] = a.counts[i][j]
		}
	}
	cycle := d.sys.w.Cycle()
	for i := range d.pools {
		p := &d.pools[i]
		for c, earlier := range p.changes {
			by := planned[i][c] - p.planned[c]
			if by != 0 && cycle > 0 {
				p.changes[c] = change{earlier.recent(cycle) + by, cycle}
			}
		}
		p.planned = planned[i]
	}
}

// predict applies the slides' model to the bindings, whether old or new.
func (d *deployment) predict(a *allocator, fits []plan.Fit) {
	loads := a.admittedLoads()
	for i, c := range a.Chains {
		granted, response := grant{Terms: a.terms[i], bound: c.Bound}, 0.0
		for _, step := range c.Steps {
			p, load := &d.pools[step.Service], granted.Admitted*c.Rate*step.Time
			if p.shared() {
				load = loads[step.Service]
			}
			response += alloc.StepResponse(step.Time, load, p.planned[p.topic(i)])
		}
		granted.Predicted, granted.mean = fits[i].Bounded(response), fits[i].Mean(response)
		if a.searched && !granted.Waived {
			granted.promise = response
		}
		d.grants[i] = granted
	}
}
