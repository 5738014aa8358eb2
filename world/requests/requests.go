// Package requests is the world's workload: requests arrive at peers, wait in
// their queues, travel as cargo and are served. It measures their response times
// against the optimum.
package requests

import (
	"peerscope/internal/hugepage"
	"peerscope/world/metric"
	"peerscope/world/node"
	"peerscope/world/scenario"
)

// Population is what requests need to know of the peers.
type Population interface {
	Alive(p node.Peer) bool
	Type(p node.Peer) int
	Rate(p node.Peer) float64
	Members(kind int) []node.Peer
	Violate(protocol, format string, args ...any)
	// CheckReach reports a violation if the protocol that is stepping may not move requests between two peers.
	CheckReach(from, to node.Peer)
}

// System holds every request of a world. Only the world, observers and
// balancers that are central hold it. A node has its own queue, through its Host.
type System struct {
	peers    Population
	settings *scenario.Scenario
	metrics  *metric.Set
	cycle    int

	queues []queue     // by slot
	work   []node.Work // by slot, once a node wants to be told
	// orphanRuns holds, by type, the requests of departed peers until they can be sent again.
	orphanRuns []queue
	// owed carries the fraction of a request that each type's last burst could not hold.
	owed        []float64
	counts      []int `clone:"drop"` // scratch space
	arrivalRand *node.Rand
	resendRand  *node.Rand

	arrived, served, lost *metric.Counter
	queued                *metric.Gauge
	throughput            *metric.Mean
	// held counts the unfinished requests, which a world in continuous time limits.
	held int
	capacities
	continuous
	transit
	traffic
	replay
	optimality
	growth
}

// New returns a system without peers. It keeps the settings, which may change.
func New(peers Population, settings *scenario.Scenario, metrics *metric.Set) *System {
	s := &System{
		peers: peers, settings: settings, metrics: metrics,
		queues:     make([]queue, 0, settings.Peers),
		orphanRuns: make([]queue, settings.Types), owed: make([]float64, settings.Types),
		arrivalRand: node.NewRand(settings.Seed, "arrivals"), resendRand: node.NewRand(settings.Seed, "resend"),
	}
	hugepage.Advise(s.queues)
	s.initCapacities()
	s.initContinuous()
	s.initTraffic()
	s.initOptimality()
	s.arrived = metrics.Counter("requests_arrived", "Requests that entered the world.")
	s.served = metrics.Counter("requests_served", "Requests that finished.")
	s.queued = metrics.Gauge("requests_queued", "Requests that still wait, or travel between peers.")
	s.lost = metrics.Counter("requests_lost", "Requests dropped with a crashed peer, or refused by a world that is full.")
	s.throughput = metrics.Mean("throughput", "Requests served as a share of capacity.")
	s.queued.Set(0)
	return s
}

// Join gives a newcomer an empty queue.
func (s *System) Join(p node.Peer) {
	if p.Slot() == len(s.queues) {
		s.queues, s.room = append(s.queues, queue{}), append(s.room, 0)
		if s.work != nil {
			s.work = append(s.work, node.Work{})
		}
		if s.Continuous() {
			s.servers = append(s.servers, server{})
		}
	}
	if s.Continuous() {
		s.servers[p.Slot()].speed = s.peers.Rate(p)
	}
	s.addCapacity(p, 1)
}

// Leave takes the requests of a peer that is going. A graceful leaver loses none.
func (s *System) Leave(p node.Peer, graceful bool) {
	resend := graceful || s.settings.Workload.OnFailure == "resend"
	if s.Continuous() {
		s.leaveContinuously(p, resend)
	}
	for q := &s.queues[p.Slot()]; q.length > 0; {
		r := q.takeOldest(q.length)
		if resend {
			s.orphanRuns[s.peers.Type(p)].add(r)
		} else {
			s.lost.Add(r.Count)
			s.burstOf(r.Arrival).left -= r.Count
		}
	}
	s.addCapacity(p, -1)
}

// Arrive begins a cycle: clients send again what timed out, and new requests come.
func (s *System) Arrive(cycle int) {
	s.cycle = cycle
	if s.Continuous() {
		s.arriveContinuously()
		return
	}
	s.renewRoom()
	s.resendDropped()
	s.resendOrphans()
	s.inject()
}

// resendOrphans leaves requests waiting while their type has no peer.
func (s *System) resendOrphans() {
	for kind := range s.settings.Types {
		for q := &s.orphanRuns[kind]; q.length > 0 && len(s.peers.Members(kind)) > 0; {
			s.scatter(s.resendRand, q.takeOldest(q.length), s.peers.Members(kind))
		}
	}
}

// Serve ends a cycle: each peer finishes up to its capacity, oldest first.
func (s *System) Serve() {
	served, waiting := 0, 0
	if s.Continuous() {
		served, waiting = s.serveContinuously()
	} else if s.Used() {
		served, waiting = s.serveQueues()
	}
	waiting += s.moving
	for kind := range s.settings.Types {
		waiting += s.orphanRuns[kind].length
	}
	s.served.Add(served)
	s.queued.Set(float64(waiting))
	s.throughput.AddRatio(float64(served), s.Rate())
	s.held = waiting
	if !s.Continuous() {
		s.compareWithOptimum(served + waiting)
	}
	s.noteBacklog(waiting)
	s.coarsenBacklog()
	s.checkNoneIsMissing(waiting)
}

func (s *System) checkNoneIsMissing(waiting int) {
	arrived, served, lost := s.arrived.Total(), s.served.Total(), s.lost.Total()
	if arrived != served+waiting+lost {
		s.peers.Violate("world", "%d requests arrived, but %d were served, %d are queued and %d were lost", arrived, served, waiting, lost)
	}
}

func (s *System) serveQueues() (served, waiting int) {
	batch := Run{} // consecutive requests of one age are recorded together
	for slot := range s.queues {
		q := &s.queues[slot]
		if q.length == 0 {
			continue
		}
		if s.work != nil {
			s.work[slot].Finished += uint32(min(q.length, int(s.room[slot])))
		}
		for room := int(s.room[slot]); room > 0 && q.length > 0; {
			r := q.takeOldest(room)
			if r.Arrival != batch.Arrival {
				s.noteServed(batch)
				batch = Run{Arrival: r.Arrival}
			}
			batch.Count += r.Count
			room -= r.Count
			served += r.Count
		}
		waiting += q.length
	}
	s.noteServed(batch)
	return served, waiting
}

// Observe sets the gauges that are read from the run so far.
func (s *System) Observe() {
	s.observeConvergence()
	if s.growing() {
		s.stable.Set(0)
	} else {
		s.stable.Set(1)
	}
}

// Used reports whether any request has arrived.
func (s *System) Used() bool { return s.arrived.Total() > 0 }

// Length returns how many requests wait at a peer.
func (s *System) Length(p node.Peer) int {
	if s.Continuous() {
		return s.servers[p.Slot()].length()
	}
	return s.queues[p.Slot()].length
}

// Queue returns a peer's waiting requests, oldest first. The slice is valid until they next change.
func (s *System) Queue(p node.Peer) []Run {
	if s.Continuous() {
		return s.runsAt(p)
	}
	return s.queues[p.Slot()].waiting()
}

// Queued returns how many requests of a type wait at its peers, or for one to join.
func (s *System) Queued(kind int) int {
	n := s.orphanRuns[kind].length
	if s.Continuous() {
		n = len(s.orphanRequests[kind])
	}
	for _, p := range s.peers.Members(kind) {
		n += s.Length(p)
	}
	return n
}
