package colba

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"peerscope/colba/alloc"
	"peerscope/colba/plan"
)

// Check implements world.Checker.
func (s *System) Check() {
	for _, d := range s.deployments {
		d.checkRequests()
		d.checkBindings()
	}
}

func (d *deployment) checkRequests() {
	arrived, travelling := 0, d.sim.UnderWay()
	for _, e := range d.sim.Entrances {
		arrived += e.Arrived
	}
	var all Tally
	for _, m := range d.stats {
		all.add(m.total)
	}
	if arrived != all.Finished+all.Dropped+travelling {
		d.sys.w.Violate("colba", "%s policy: %d requests arrived, but %d finished, %d were dropped and %d are under way",
			d.policy, arrived, all.Finished, all.Dropped, travelling)
	}
}

func (d *deployment) checkBindings() {
	w := d.sys.w
	for service := range d.pools {
		p := &d.pools[service]
		name, peers := d.sys.given.Services[service].Name, d.sys.sizes[service]
		if !d.sys.settings.hasPlan() {
			peers = len(w.Members(service))
		}
		if len(p.instances) != peers {
			w.Violate("colba", "service %q has %d instances for %d peers", name, len(p.instances), peers)
		}
		if !slices.Equal(p.bound, p.planned) {
			w.Violate("colba", "service %q has the bindings %v, not the planned %v", name, p.bound, p.planned)
		}
	}
	for c, g := range d.grants {
		if g.promise > 0 && g.promise >= g.bound {
			w.Violate("colba", "the plan gives chain %q a response of %.3g against a bound of %.3g", d.sys.given.Chains[c].Name, g.promise, g.bound)
		}
	}
}

// Recovered implements world.Recoverer: each chain that is let in, and whose services
// all have live instances, has one bound at every step. Unless it is overloaded, it gets requests through.
func (s *System) Recovered() error {
	problem, _ := plan.Flatten(s.current())
	for _, d := range s.deployments {
		for c, chain := range problem.Chains {
			if d.grants[c].Admitted == 0 || slices.ContainsFunc(chain.Steps, func(step alloc.Step) bool { return s.sizes[step.Service] == 0 }) {
				continue
			}
			if err := d.checkServed(c, chain.Steps); err != nil {
				return fmt.Errorf("under the %s policy, chain %q %w", d.policy, s.given.Chains[c].Name, err)
			}
		}
	}
	return nil
}

func (d *deployment) checkServed(chain int, steps []alloc.Step) error {
	for _, step := range steps {
		p := &d.pools[step.Service]
		if p.planned[p.topic(chain)] == 0 && d.sys.settings.Rounding == "floor" {
			return nil // the slides round a share of less than one instance down to none
		}
		works := func(in instance) bool {
			return int(in.topic) == p.topic(chain) && in.moving == 0 && d.sys.w.Alive(in.peer)
		}
		if !slices.ContainsFunc(p.instances, works) {
			return fmt.Errorf("has no instance of service %q", d.sys.given.Services[step.Service].Name)
		}
	}
	m, g := &d.stats[chain], d.grants[chain]
	keepsUp := g.Admitted == 1 && !math.IsInf(g.Predicted, 1)
	if keepsUp && m.dropped >= 1 && m.finished < m.dropped/100 {
		return errors.New("loses all its requests")
	}
	return nil
}
