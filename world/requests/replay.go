package requests

import (
	"slices"

	"peerscope/world/node"
)

// replay plays a user's log of requests, once.
type replay struct {
	nextRow int
	// typeTotals is the running total of the types' shares of the demand in this cycle.
	typeTotals []float64 `clone:"drop"`
}

func (s *System) replaying() bool { return s.settings.Data.Workload.Len() > 0 }

// replayLog brings the log's requests of this cycle. With no peer alive, they are lost.
func (s *System) replayLog() {
	log, cycleTime, first := s.settings.Data.Workload, s.settings.CycleTime, s.nextRow
	for s.nextRow < log.Len() && log.At(s.nextRow, cycleTime).Cycle() <= s.cycle {
		s.nextRow++
	}
	n := s.nextRow - first
	if n == 0 || s.settings.Workload.Arrivals == "none" {
		return
	}
	s.arrived.Add(n)
	if s.Rate() == 0 {
		s.lost.Add(n)
		return
	}
	s.weighTypes()
	if !s.Continuous() {
		for range n {
			s.place(s.drawPeer(), Run{s.cycle, 1})
		}
		s.noteArrivals(n)
		return
	}
	for i := range s.admit(n) {
		cost := s.drawCost()
		if log.HasCosts() {
			cost = log.Cost(first + i)
		}
		s.submit(s.drawPeer(), log.At(first+i, cycleTime), cost)
	}
}

func (s *System) weighTypes() {
	s.typeTotals = s.typeTotals[:0]
	total := 0.0
	for kind := range s.settings.Types {
		total += s.demandWeight(kind)
		s.typeTotals = append(s.typeTotals, total)
	}
}

// drawPeer places one request as inject places many.
func (s *System) drawPeer() node.Peer {
	point := (1 - s.arrivalRand.Float64()) * s.typeTotals[len(s.typeTotals)-1]
	kind, _ := slices.BinarySearch(s.typeTotals, point)
	members := s.peers.Members(kind)
	if s.arrivalRand.Chance(s.settings.Workload.HotShare) {
		members = s.hotAmong(members)
	}
	return members[s.arrivalRand.IntN(len(members))]
}
