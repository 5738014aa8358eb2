package requests

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"peerscope/world/node"
)

// inject brings the new requests of this cycle.
func (s *System) inject() {
	c := &s.settings.Workload
	if s.replaying() {
		s.replayLog()
		return
	}
	if c.Arrivals == "none" || c.Arrivals == "burst" && (s.cycle-1)%c.Period != 0 {
		return
	}
	load := s.Load()
	if c.Arrivals == "burst" {
		load = s.settings.Load * s.trafficShare(c.Period) // it brings the requests of the whole period
	}
	total, demandPerWeight := 0, s.demandPerWeight(load)
	for kind := range s.settings.Types {
		members := s.peers.Members(kind)
		if len(members) == 0 {
			continue
		}
		n := s.countArrivals(kind, demandPerWeight*s.demandWeight(kind))
		hot := binomial(s.arrivalRand, n, c.HotShare)
		s.scatterNew(hot, s.hotAmong(members))
		s.scatterNew(n-hot, members)
		total += n
	}
	s.arrived.Add(total)
	if !s.Continuous() {
		s.noteArrivals(total)
	}
}

func (s *System) scatterNew(n int, peers []node.Peer) {
	if s.Continuous() {
		s.scatterContinuously(n, peers)
	} else {
		s.scatter(s.arrivalRand, Run{s.cycle, n}, peers)
	}
}

func (s *System) hotAmong(members []node.Peer) []node.Peer {
	return members[:max(1, int(math.Round(s.settings.Workload.HotPeers*float64(len(members)))))]
}

// demandWeight is a type's capacity, tilted toward the first types by the skew.
func (s *System) demandWeight(kind int) float64 {
	return s.RateOf(kind) * math.Pow(float64(kind+1), -s.settings.Workload.TypeSkew)
}

func (s *System) demandPerWeight(load float64) float64 {
	weights := 0.0
	for kind := range s.settings.Types {
		weights += s.demandWeight(kind)
	}
	return load * (s.Rate() / weights)
}

// countArrivals gives a burst the paper's size: period x capacity x load.
func (s *System) countArrivals(kind int, perCycle float64) int {
	c := &s.settings.Workload
	if c.Arrivals == "poisson" {
		return s.arrivalRand.Poisson(perCycle)
	}
	const roundoff = 1e-6
	s.owed[kind] += perCycle * float64(c.Period)
	n := int(s.owed[kind] + roundoff)
	s.owed[kind] -= float64(n)
	return n
}

// scatter places each request on a uniformly chosen peer.
func (s *System) scatter(r *node.Rand, requests Run, peers []node.Peer) {
	if requests.Count < len(peers)/4 {
		for range requests.Count {
			s.place(peers[r.IntN(len(peers))], Run{requests.Arrival, 1})
		}
		return
	}
	s.counts = slices.Grow(s.counts[:0], len(peers))[:len(peers)]
	splitEvenly(r, requests.Count, s.counts)
	for i, n := range s.counts {
		if n > 0 {
			s.place(peers[i], Run{requests.Arrival, n})
		}
	}
}

// place adds requests that come from their clients.
func (s *System) place(p node.Peer, r Run) {
	s.queues[p.Slot()].add(r)
	if s.work != nil {
		s.work[p.Slot()].Arrived += uint32(r.Count)
	}
}

// splitEvenly counts where n requests fall if each takes one of the places at random.
// Beyond a few dozen each, one binomial draw per place is cheaper than a draw per request.
func splitEvenly(r *node.Rand, n int, counts []int) {
	if n > 64*len(counts) {
		for i := range counts {
			counts[i] = binomial(r, n, 1/float64(len(counts)-i))
			n -= counts[i]
		}
		return
	}
	clear(counts)
	local := *r // kept in a register
	for range n {
		counts[local.IntN(len(counts))]++
	}
	*r = local
}

func binomial(r *node.Rand, n int, p float64) int {
	if n == 0 || p == 0 {
		return 0
	}
	if p == 1 {
		return n
	}
	return int(distuv.Binomial{N: float64(n), P: p, Src: r}.Rand())
}
