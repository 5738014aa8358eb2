package requests

import (
	"math"

	"peerscope/world/node"
)

// parts is the number into which a request is divided, so that sums of fractional rates stay exact.
const parts = 1_000_000

// totalRate is a sum of rates. In parts alone, that of millions of fast peers would overflow.
type totalRate struct{ whole, parts int64 }

func (t *totalRate) add(inParts int64) {
	t.whole, t.parts = t.whole+inParts/parts, t.parts+inParts%parts
}

func (t totalRate) value() float64 { return (float64(t.whole)*parts + float64(t.parts)) / parts }

// capacities is what the live peers can serve.
type capacities struct {
	rate       totalRate
	rateByType []totalRate
	// room is how many requests each slot can finish in this cycle, and allRoom their sum.
	room    []int32
	allRoom int
	// fractional rates give a peer another room in each cycle.
	fractional bool
}

func (s *System) initCapacities() {
	_, _, whole := s.settings.Capacities()
	s.rateByType, s.fractional = make([]totalRate, s.settings.Types), !whole
}

func (s *System) partsOf(p node.Peer) int64 { return int64(math.Round(s.peers.Rate(p) * parts)) }

// addCapacity has a sign of 1 for a peer that joins, and -1 for one that leaves.
func (s *System) addCapacity(p node.Peer, sign int64) {
	rate := sign * s.partsOf(p)
	s.rate.add(rate)
	s.rateByType[s.peers.Type(p)].add(rate)
	s.room[p.Slot()] = int32(max(rate, 0) / parts)
	s.allRoom = int(s.rate.whole + s.rate.parts/parts)
}

// renewRoom lets a peer of rate 2.5 finish 2 and 3 requests in turn. Each slot
// has its own phase, so that the fractions of many do not all come at once.
func (s *System) renewRoom() {
	if !s.fractional {
		return
	}
	s.allRoom = 0
	for kind := range s.rateByType {
		for _, p := range s.peers.Members(kind) {
			rate := s.partsOf(p)
			s.room[p.Slot()] = int32((s.carriedParts(p, rate) + rate) / parts)
			s.allRoom += int(s.room[p.Slot()])
		}
	}
}

func (s *System) carriedParts(p node.Peer, rate int64) int64 {
	const golden = 618_034 // the golden ratio, in parts, spaces the phases evenly
	return (int64(p.Slot())*golden + int64(s.cycle-1)*(rate%parts)) % parts
}

// Carried returns the fraction of a request's service that a peer brings into this
// cycle. Under unit costs it can finish the whole part of that plus its rate.
func (s *System) Carried(p node.Peer) float64 {
	if !s.fractional || s.Continuous() {
		return 0
	}
	return (float64(s.carriedParts(p, s.partsOf(p))) + 0.5) / parts // the half makes up for the rate's rounding to parts
}

// Rate returns how many requests all live peers serve in a cycle.
func (s *System) Rate() float64 { return s.rate.value() }

// RateOf is Rate for the peers of one type.
func (s *System) RateOf(kind int) float64 { return s.rateByType[kind].value() }

// Capacity is Rate rounded up.
func (s *System) Capacity() int { return int(math.Ceil(s.Rate())) }

// CapacityOf is RateOf rounded up.
func (s *System) CapacityOf(kind int) int { return int(math.Ceil(s.RateOf(kind))) }
