package colba

import (
	"peerscope/colba/plan"
	"peerscope/colba/sim"
)

// deployment is one policy's exchange, bindings and controller.
type deployment struct {
	sys    *System
	policy string
	pools  []pool
	sim    *sim.Sim // with a queue for each topic of each service
	net    *network

	grants       []grant     // by chain
	plannedSizes []int       // the pools' sizes at the last plan
	outdated     bool        // a bound has changed since
	design       plan.Design // of the priority policy

	stats []chainStats // by chain
	metrics
}

func newDeployment(s *System, policy string, seed uint64) *deployment {
	chains, services := len(s.given.Chains), len(s.given.Services)
	d := &deployment{
		sys: s, policy: policy, pools: make([]pool, services), sim: s.given.Simulator(services*(chains+1), seed),
		net:    &network{w: s.w, sys: s, policy: policy, rand: s.w.Stream("colba hops"), sample: *s.w.Stream("colba delays")},
		grants: make([]grant, chains), plannedSizes: make([]int, services), stats: make([]chainStats, chains), outdated: true,
	}
	switch {
	case s.settings.competing():
		d.sim.Dispatch = sim.Competing
	case s.settings.Discipline == "fifo":
		d.sim.Dispatch = sim.RandomFIFO
	default:
		d.sim.Dispatch = sim.RandomSharing
	}
	for i := range d.pools {
		d.pools[i] = pool{planned: make([]int, chains+1), bound: make([]int, chains+1), changes: make([]change, chains)}
	}
	for c, chain := range s.given.Chains {
		if chain.Percentile != 0 {
			d.stats[c].recent = &histogram{}
		}
	}
	d.addMetrics()
	return d
}

// queue is the simulator's number for a topic of a service.
func (d *deployment) queue(service, topic int) int { return service*(len(d.grants)+1) + topic }

// serve plays out one cycle's requests.
func (d *deployment) serve() {
	s, calls := d.sys.settings, d.sim.Calls
	d.sim.InstanceLimit, d.sim.Overhead = s.QueueLimit, d.overhead()
	d.sim.Constant, d.sim.ParetoShape = s.ServiceTimes == "constant", 0
	if s.ServiceTimes == "pareto" {
		d.sim.ParetoShape = s.ParetoShape
	}
	for c := range d.sim.Entrances {
		e := &d.sim.Entrances[c]
		e.Rate, e.Refused = d.sys.rate(c), 1-d.grants[c].Admitted
	}
	d.sim.Run(float64(d.sys.w.Cycle()), d.net)
	d.steps.Add(d.sim.Calls - calls)
}

func (d *deployment) overhead() float64 {
	if d.policy == InstanceOriented {
		return d.sys.settings.HopOverhead
	}
	return 0
}
