package colba

import (
	"math"
	"slices"

	"peerscope/colba/alloc"
)

// rateMeter estimates a chain's arrival rate from what the exchange counts.
type rateMeter struct {
	rate             float64
	arrivals, cycles int // since the last update
}

func (m *rateMeter) count(arrivals int) { m.arrivals, m.cycles = m.arrivals+arrivals, m.cycles+1 }

// off tells whether the count since the last update is more than some standard
// deviations from what the rate would bring.
func (m *rateMeter) off(deviations float64) bool {
	expected := m.rate * float64(m.cycles)
	return math.Abs(float64(m.arrivals)-expected) > deviations*math.Sqrt(expected+1)
}

// update smooths away Poisson noise, but follows a change beyond it at once.
func (m *rateMeter) update() {
	if m.cycles == 0 {
		return
	}
	weight := min(0.025*float64(m.cycles), 0.25)
	if m.off(3) {
		weight = 1
	}
	*m = rateMeter{rate: m.rate + weight*(float64(m.arrivals)/float64(m.cycles)-m.rate)}
}

// ratesDue tells whether a period is over, or traffic has jumped too far to wait for that.
func (s *System) ratesDue() bool {
	if s.w.Cycle() > 1 && (s.w.Cycle()-1)%s.settings.Period == 0 {
		return true
	}
	return s.settings.Alarm > 0 && slices.ContainsFunc(s.meters, func(m rateMeter) bool { return m.off(s.settings.Alarm) })
}

// Terms are what the controller grants a chain.
type Terms struct {
	// Waived is set if its bound has been given up, to save the others'.
	Waived bool
	// Admitted is the share of its requests that are let in.
	Admitted float64
	// Predicted is its mean response by the model, at the measured rates. It is
	// +Inf where a step cannot keep up.
	Predicted float64
}

type terms struct {
	Terms
	promised bool // the solver has said that Predicted is below bound
	bound    float64
}

// control plans anew when a period is over, a bound has changed, or a pool has
// grown or shrunk.
func (d *deployment) control(due bool) {
	d.readSettings()
	forced := d.outdated
	for i := range d.pools {
		forced = forced || d.planned[i] != d.pools[i].size()
		d.planned[i] = d.pools[i].size()
	}
	if d.outdated = false; !due && !forced {
		return
	}
	t := newTriage(d.problem(), d.terms)
	if d.policy == MicroserviceOriented {
		t.shareAll()
	} else {
		t.settle(d.sys.settings.Rounding == "floor")
	}
	if forced || d.worthMoving(t) {
		d.adopt(t)
	}
	d.predict(t)
}

// problem is the world as the controller sees it.
func (d *deployment) problem() *alloc.Problem {
	const trickle = 1e-6 // a silent chain keeps an instance for its next request
	p := &alloc.Problem{Services: make([]alloc.Service, len(d.pools)), Chains: make([]alloc.Chain, len(d.terms))}
	for i, size := range d.planned {
		p.Services[i].Instances = size
	}
	for i, c := range d.sys.chains {
		c.Rate = max(d.sys.meters[i].rate, trickle)
		p.Chains[i] = c
	}
	return p
}

// worthMoving weighs what the new plan gains over a period against what is lost
// while its instances move. Bindings that no longer work always give way.
func (d *deployment) worthMoving(t *triage) bool {
	s := d.sys.settings
	for i := range d.pools {
		if d.pools[i].shared() != t.shared[i] {
			return true
		}
	}
	gain, loss := 0.0, 0.0
	for i, c := range t.bargain.Chains {
		planned := t.counts[i]
		current, meanwhile := make([]int, len(c.Steps)), make([]int, len(c.Steps))
		for j, step := range c.Steps {
			current[j] = d.pools[step.Service].wanted[t.parties[i]]
			meanwhile[j] = min(current[j], planned[j])
		}
		if !c.Meets(c.Response(current)) || s.Rounding == "floor" {
			return true
		}
		utility := func(counts []int) float64 { return math.Log(max(c.Slack(c.Response(counts)), 0.01)) }
		gain += utility(planned) - utility(current)
		loss += utility(current) - utility(meanwhile)
	}
	return gain*float64(s.Period) > loss*float64(s.MoveCycles)+1e-9
}

func (d *deployment) adopt(t *triage) {
	wanted := make([][]int, len(d.pools))
	for i := range d.pools {
		p := &d.pools[i]
		if wanted[i] = make([]int, len(p.wanted)); t.shared[i] {
			wanted[i][p.wildcard()] = p.size()
		}
	}
	for i, c := range t.bargain.Chains {
		for j, step := range c.Steps {
			wanted[step.Service][t.parties[i]] = t.counts[i][j]
		}
	}
	cycle := d.sys.w.Cycle()
	for i := range d.pools {
		p := &d.pools[i]
		for c, earlier := range p.changes {
			if by := wanted[i][c] - p.wanted[c]; by != 0 && cycle > 0 {
				p.changes[c] = change{earlier.since(cycle) + by, cycle}
			}
		}
		p.wanted = wanted[i]
	}
}

// predict applies the model to the bindings, whether old or new.
func (d *deployment) predict(t *triage) {
	loads := t.admittedLoads()
	for i, c := range t.Chains {
		granted := t.terms[i]
		for _, step := range c.Steps {
			p, load := &d.pools[step.Service], granted.Admitted*c.Rate*step.Time
			if p.shared() {
				load = loads[step.Service]
			}
			granted.Predicted += d.overhead + alloc.StepResponse(step.Time, load, p.wanted[p.topic(i)])
		}
		d.terms[i] = terms{granted, d.policy == ChainOriented && t.searched && !granted.Waived, c.Bound}
	}
}

// law is Settings.ServiceTimes in a form that is quick to switch on.
type law int

const (
	constant law = iota
	exponential
	pareto
)

// rules are the settings that the inner loops read.
type rules struct {
	law      law
	fifo     bool
	overhead float64
}

func (d *deployment) readSettings() {
	s := d.sys.settings
	d.rules = rules{fifo: s.Discipline == "fifo"}
	switch s.ServiceTimes {
	case "exponential":
		d.law = exponential
	case "pareto":
		d.law = pareto
	}
	if d.policy == InstanceOriented {
		d.overhead = s.HopOverhead
	}
}
