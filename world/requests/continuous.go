package requests

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"peerscope/world/node"
)

// continuous holds the requests of a world whose workload.cost is not unit. Each
// has a time and a cost of its own, and a peer serves one at a time.
type continuous struct {
	servers []server // by slot; nil under unit costs
	// orphanRequests holds, by type, the requests of departed peers until they can be sent again.
	orphanRequests [][]request
	returned       []returnedRequest // from dropped messages, until their clients time out
	costRand       *node.Rand
	runs           []Run `clone:"drop"` // scratch space
}

type returnedRequest struct {
	request
	from             node.Peer
	kind, afterCycle int
}

// lognormalSigma gives costs a standard deviation of twice their mean.
var lognormalSigma = math.Sqrt(math.Log(5))

func (s *System) initContinuous() {
	if s.settings.Continuous() {
		s.servers, s.orphanRequests = make([]server, 0, s.settings.Peers), make([][]request, s.settings.Types)
		s.costRand = node.NewRand(s.settings.Seed, "costs")
	}
}

// Continuous reports whether requests are served in continuous time.
func (s *System) Continuous() bool { return s.servers != nil }

func (s *System) cycleStart() node.Time { return node.Time(s.cycle-1) * node.Cycle }

// serverAt returns a peer's server as it is at a moment.
func (s *System) serverAt(p node.Peer, now node.Time) *server {
	v := &s.servers[p.Slot()]
	v.advance(now)
	return v
}

// scatterContinuously places n new requests on uniformly chosen peers.
func (s *System) scatterContinuously(n int, peers []node.Peer) {
	admitted := s.admit(n)
	for range admitted {
		at := s.cycleStart()
		if s.settings.Workload.Arrivals == "poisson" {
			at += node.Time(s.arrivalRand.IntN(int(node.Cycle)))
		}
		s.submit(peers[s.arrivalRand.IntN(len(peers))], at, s.drawCost())
	}
}

// admit returns how many of n new requests the world has room for. The others are lost.
func (s *System) admit(n int) int {
	admitted := min(n, max(0, s.settings.MostRequests()-s.held))
	s.held += admitted
	s.lost.Add(n - admitted)
	return admitted
}

// submit has a new request reach a peer at a moment of the cycle that is beginning.
func (s *System) submit(p node.Peer, at node.Time, cost float64) {
	v := &s.servers[p.Slot()]
	v.coming = append(v.coming, request{at, cost})
}

func (s *System) drawCost() float64 {
	switch s.settings.Workload.Cost {
	case "exponential":
		return s.costRand.Exp(1)
	case "lognormal":
		return distuv.LogNormal{Mu: -lognormalSigma * lognormalSigma / 2, Sigma: lognormalSigma, Src: s.costRand}.Rand()
	}
	return 1
}

// arriveContinuously begins a cycle. A request that is sent again keeps its
// arrival time, and so reaches its peer as the cycle starts.
func (s *System) arriveContinuously() {
	waiting := s.returned[:0]
	for _, r := range s.returned {
		switch {
		case s.cycle <= r.afterCycle:
			waiting = append(waiting, r)
			continue
		case s.peers.Alive(r.from):
			s.submit(r.from, r.arrival, r.cost)
		default:
			s.orphanRequests[r.kind] = append(s.orphanRequests[r.kind], r.request)
		}
		s.moving--
	}
	s.returned = waiting
	for kind, orphans := range s.orphanRequests {
		if members := s.peers.Members(kind); len(members) > 0 {
			for _, r := range orphans {
				s.submit(members[s.resendRand.IntN(len(members))], r.arrival, r.cost)
			}
			s.orphanRequests[kind] = orphans[:0]
		}
	}
	s.inject()
	for i := range s.servers {
		v := &s.servers[i]
		sortByArrival(v.coming)
		v.now = s.cycleStart()
		v.admitAtStart()
	}
}

// leaveContinuously loses the work done on the request in service.
func (s *System) leaveContinuously(p node.Peer, resend bool) {
	v, kind := &s.servers[p.Slot()], s.peers.Type(p)
	if resend {
		s.orphanRequests[kind] = append(s.orphanRequests[kind], v.queue[v.head:]...)
	} else {
		s.lost.Add(v.length())
	}
	v.queue, v.head = v.queue[:0], 0
}

// serveContinuously ends a cycle. Responses are recorded in the order of the
// slots, so that no sum depends on who looked at which queue.
func (s *System) serveContinuously() (served, waiting int) {
	for i := range s.servers {
		v := &s.servers[i]
		v.advance(s.cycleStart() + node.Cycle)
		for _, response := range v.responses {
			s.response.AddMany(response.InCycles(), 1)
		}
		served, waiting = served+len(v.responses), waiting+v.length()
		v.responses, v.coming, v.next = v.responses[:0], v.coming[:0], 0
	}
	for _, orphans := range s.orphanRequests {
		waiting += len(orphans)
	}
	return served, waiting
}

// runsAt groups a peer's requests by the cycle in which they arrived.
func (s *System) runsAt(p node.Peer) []Run {
	v, q := &s.servers[p.Slot()], queue{runs: s.runs[:0]}
	for _, r := range v.queue[v.head:] {
		q.add(Run{r.arrival.Cycle(), 1})
	}
	s.runs = q.runs
	return s.runs
}

func packRequests(cargo []uint64, requests []request) []uint64 {
	for _, r := range requests {
		cargo = append(cargo, uint64(r.arrival), math.Float64bits(r.cost))
	}
	return cargo
}

func unpackRequests(into []request, cargo []uint64) []request {
	for i := 1; i+1 < len(cargo); i += 2 {
		into = append(into, request{node.Time(cargo[i]), math.Float64frombits(cargo[i+1])})
	}
	return into
}
