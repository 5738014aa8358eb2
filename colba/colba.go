// Package colba simulates chain-oriented load balancing, after "Load Balancing
// across Microservices" (Niu, Liu and Li, INFOCOM 2018).
//
// The peers of a type are the instances of one microservice. Requests travel
// along chains of services through a topic exchange, and every instance is
// bound to one chain's topic. A controller measures the arrival rates and
// rebinds instances by the bargain of package alloc. The exchange and the
// controller are central, as on the slides: they are no peers, they never fail,
// and they see an instance's connection close.
//
// Time is continuous within a cycle. Chains visit services in the order of
// their types, so a cycle is exact without a global queue of events: each
// service in turn routes its arrivals, and each instance plays out its own.
package colba

import (
	"math"
	"slices"

	"peerscope/colba/alloc"
	"peerscope/world"
)

// Spec registers the protocol.
var Spec = world.Define("colba", "Request chains bargain for the instances of microservices.", defaults, build).WithActions(actions...)

// System is the traffic and the deployments that serve it.
type System struct {
	w        *world.World
	settings *Settings
	// chains have their rates at a load of 1, which fills the busiest service of
	// the first population. Deaths therefore take capacity but no traffic away.
	chains      []alloc.Chain
	surges      []float64
	rand        *world.Rand
	meters      []rateMeter
	deployments []*deployment // the chosen policy first
	history     []history     // by chain, of the chosen policy
}

func build(w *world.World, s *Settings) (world.Protocol, error) {
	chains, err := s.resolveChains(w.Config().Types)
	if err != nil {
		return nil, err
	}
	sys := &System{
		w: w, settings: s, chains: chains, surges: slices.Repeat([]float64{1}, len(chains)), rand: w.Stream("colba requests"),
		meters: make([]rateMeter, len(chains)), history: make([]history, len(chains)),
	}
	services := 0
	for _, c := range chains {
		services = max(services, c.Steps[len(c.Steps)-1].Service+1)
	}
	scale := math.Inf(1)
	for kind, load := range (&alloc.Problem{Services: make([]alloc.Service, services), Chains: chains}).Loads() {
		scale = min(scale, float64(max(1, len(w.Members(kind))))/load)
	}
	for c := range chains {
		chains[c].Rate *= scale
		sys.meters[c].rate = sys.rate(c) // the operator's first estimate is right
	}
	for _, policy := range s.policies() {
		sys.deployments = append(sys.deployments, newDeployment(sys, policy, services))
	}
	for _, p := range w.Live() {
		sys.Join(p)
	}
	for _, d := range sys.deployments {
		d.control(true)
		d.rebind()
	}
	return sys, nil
}

// rate is a chain's true arrival rate now, which the controller never sees.
func (s *System) rate(chain int) float64 { return s.chains[chain].Rate * s.surges[chain] * s.w.Load() }

// Step implements world.Protocol.
func (s *System) Step() {
	due := s.ratesDue()
	if due {
		for c := range s.meters {
			s.meters[c].update()
		}
	}
	for _, d := range s.deployments {
		d.control(due)
		d.rebind()
	}
	s.arrive()
	for _, d := range s.deployments {
		d.serve()
		d.measure()
	}
	s.remember()
}

// arrive offers this cycle's requests to every deployment.
func (s *System) arrive() {
	for c := range s.chains {
		n := s.rand.Poisson(s.rate(c))
		s.meters[c].count(n)
		for range n {
			at := float32(s.rand.Float64())
			r := request{rand: s.rand.Split(), born: at, at: at, chain: uint8(c)}
			for _, d := range s.deployments {
				d.admit(r)
			}
		}
	}
}

// Join implements world.Joiner. A newcomer connects unbound.
func (s *System) Join(p world.Peer) {
	for _, d := range s.deployments {
		if kind := s.w.Type(p); kind < len(d.pools) {
			d.pools[kind].instances = append(d.pools[kind].instances, instance{peer: p, topic: unbound})
		}
	}
}

// Leave implements world.Leaver.
func (s *System) Leave(p world.Peer, _ bool) {
	for _, d := range s.deployments {
		if kind := s.w.Type(p); kind < len(d.pools) {
			d.pools[kind].closed++
		}
	}
}

// Handle implements world.Handler. The event has been checked.
func (s *System) Handle(e world.Event) {
	chain, _ := findChain(s.chains, e.Key)
	value, _ := eventValue(e)
	if e.Do == "surge" {
		s.surges[chain] = value
		return
	}
	s.chains[chain].Bound = value
	for _, d := range s.deployments {
		d.outdated = true
	}
}

// Check implements world.Checker.
func (s *System) Check() {
	for _, d := range s.deployments {
		d.checkRequests()
		d.checkBindings()
	}
}

func (d *deployment) checkRequests() {
	travelling := 0
	for i := range d.pools {
		travelling += len(d.pools[i].inbox) + len(d.pools[i].held)
	}
	var all Tally
	for _, m := range d.measures {
		all.add(m.total)
	}
	if d.arrived != all.Finished+all.Dropped+travelling {
		d.sys.w.Violate("colba", "%s policy: %d requests arrived, but %d finished, %d were dropped and %d are under way",
			d.policy, d.arrived, all.Finished, all.Dropped, travelling)
	}
}

func (d *deployment) checkBindings() {
	w := d.sys.w
	for kind := range d.pools {
		p := &d.pools[kind]
		if len(p.instances) != len(w.Members(kind)) {
			w.Violate("colba", "service %s has %d instances for %d peers", world.TypeName(kind), len(p.instances), len(w.Members(kind)))
		}
		if !slices.Equal(p.bound, p.wanted) {
			w.Violate("colba", "service %s has the bindings %v, not the planned %v", world.TypeName(kind), p.bound, p.wanted)
		}
	}
	for c, terms := range d.terms {
		if terms.promised && terms.Predicted >= terms.bound {
			w.Violate("colba", "the plan gives chain %s a response of %.3g against a bound of %.3g", d.sys.chains[c].Name, terms.Predicted, terms.bound)
		}
	}
}
