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
// Requests are followed by package sim, as the planner's are. Each hop pays the
// network's delay, and meets its losses and partitions.
package colba

import (
	"slices"

	"peerscope/colba/plan"
	"peerscope/world"
)

// Spec registers the protocol.
var Spec = world.Define("colba", "Request chains bargain for the instances of microservices.", defaults, build).WithActions(actions...).WithDelays()

// System is the traffic and the deployments that serve it.
type System struct {
	w        *world.World
	settings *Settings
	// given has its rates at a load of 1, which fills the busiest service of the
	// first population. Deaths therefore take capacity but no traffic away.
	given       *plan.System
	sizes       []int         // by service: its live instances
	serviceOf   []uint8       // by peer's slot
	surges      []float64     // by chain: the factor on its traffic
	meters      []rateMeter   // by chain
	deployments []*deployment // the chosen policy first
}

func build(w *world.World, s *Settings) (world.Protocol, error) {
	given, err := s.system(w.Config())
	if err != nil {
		return nil, err
	}
	sys := &System{
		w: w, settings: s, given: given, sizes: make([]int, len(given.Services)),
		surges: slices.Repeat([]float64{1}, len(given.Chains)), meters: make([]rateMeter, len(given.Chains)),
	}
	seed := w.Stream("colba requests").Uint64()
	for _, policy := range s.policies() {
		sys.deployments = append(sys.deployments, newDeployment(sys, policy, seed))
	}
	for _, p := range w.Live() {
		sys.Join(p)
	}
	sys.given = given.Scaled(1 / sys.current().Utilization())
	for c := range sys.meters {
		sys.meters[c].rate = sys.rate(c) // the operator's first estimate is right
	}
	for _, d := range sys.deployments {
		d.control(true)
		d.rebind()
	}
	return sys, nil
}

// current returns a copy of the given system with the instances that there are now.
func (s *System) current() *plan.System {
	current := s.given.Clone()
	for i, size := range s.sizes {
		current.Services[i].Instances = size
	}
	return current
}

// rate is a chain's true arrival rate now, which the controller never sees.
func (s *System) rate(chain int) float64 {
	return s.given.Chains[chain].Rate * s.surges[chain] * s.w.Requests().Load()
}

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
		d.serve()
		if s.w.Interrupted() {
			return
		}
		d.measure()
	}
	for c, e := range s.deployments[0].sim.Entrances {
		s.meters[c].count(e.Arrived)
	}
}

// noService is that of a peer whose type no chain calls.
const noService = maxServices

// Join implements world.Joiner. A newcomer connects unbound.
func (s *System) Join(p world.Peer) {
	service := s.pickService(p)
	for len(s.serviceOf) <= p.Slot() {
		s.serviceOf = append(s.serviceOf, noService)
	}
	s.serviceOf[p.Slot()] = uint8(service)
	if service == noService {
		return
	}
	s.sizes[service]++
	for _, d := range s.deployments {
		d.pools[service].add(p, d.sim.Add(int32(p), s.given.Services[service].Concurrency))
	}
}

// pickService goes by the peer's type or, with a plan, fills the service that is
// furthest below its share of the peers.
func (s *System) pickService(p world.Peer) int {
	if !s.settings.hasPlan() {
		if s.w.Type(p) >= len(s.sizes) {
			return noService
		}
		return s.w.Type(p)
	}
	best, greatest := noService, 0.0
	for i, service := range s.given.Services {
		claim := float64(service.Instances) / (float64(s.sizes[i]) + 0.5) // Sainte-Laguë's rule
		if claim > greatest {
			best, greatest = i, claim
		}
	}
	return best
}

// Leave implements world.Leaver.
func (s *System) Leave(p world.Peer, _ bool) {
	service := s.serviceOf[p.Slot()]
	if service == noService {
		return
	}
	s.sizes[service]--
	for _, d := range s.deployments {
		d.pools[service].closed++
	}
}
