package requests

import (
	"fmt"
	"iter"
	"slices"

	"peerscope/world/node"
)

// transit follows the requests that are in no queue. Cargo is a word for their
// type, then two for each run or, in continuous time, for each request.
type transit struct {
	moving  int // in flight, or dropped and not yet sent again
	dropped []droppedRun
}

type droppedRun struct {
	Run
	from             node.Peer
	kind, afterCycle int
}

// Move hands the n newest of a peer's requests to another of its type, in no time, and
// returns how many went: one that is being served stays. It is for a protocol's Step, which sends
// the message that carries them. Only a protocol that is world.Central may move them across a partition.
func (s *System) Move(from, to node.Peer, n int) (moved int) {
	if n == 0 || from == to {
		return 0
	}
	before := s.Length(from)
	if n < 0 || n > before || !s.peers.Alive(to) || s.peers.Type(from) != s.peers.Type(to) {
		s.peers.Violate("world", "%v cannot give %d of its %d requests to %v", from, n, before, to)
		return 0
	}
	s.peers.CheckReach(from, to)
	if s.Continuous() {
		s.servers[to.Slot()].add(s.servers[from.Slot()].takeNewest(n))
	} else {
		s.queues[from.Slot()].takeNewest(n, s.queues[to.Slot()].add)
	}
	return before - s.Length(from)
}

// Pack implements node.Queues.
func (s *System) Pack(cargo []uint64, from node.Peer, n int, oldest bool, now node.Time) []uint64 {
	length, _ := s.LengthAt(from, now)
	cargo = append(cargo, uint64(s.peers.Type(from)))
	switch {
	case n == 0:
	case s.Continuous() && oldest:
		cargo = packRequests(cargo, s.servers[from.Slot()].takeOldest(n))
	case s.Continuous():
		cargo = packRequests(cargo, s.servers[from.Slot()].takeNewest(n))
	case oldest:
		for q := &s.queues[from.Slot()]; q.length > length-n; {
			cargo = packRun(cargo, q.takeOldest(q.length-(length-n)))
		}
	default:
		s.queues[from.Slot()].takeNewest(n, func(r Run) { cargo = packRun(cargo, r) })
	}
	return cargo
}

// Travel implements node.Queues.
func (s *System) Travel(more int) { s.moving += more }

// Moving returns how many requests are between peers, as a cycle ends.
func (s *System) Moving() int { return s.moving }

func packRun(cargo []uint64, r Run) []uint64 {
	return append(cargo, uint64(r.Arrival), uint64(r.Count))
}

func runsOf(cargo []uint64) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for i := 1; i+1 < len(cargo); i += 2 {
			if !yield(Run{int(cargo[i]), int(cargo[i+1])}) {
				return
			}
		}
	}
}

func (s *System) countCargo(cargo []uint64) (n int) {
	if s.Continuous() {
		return len(cargo) / 2
	}
	for r := range runsOf(cargo) {
		n += r.Count
	}
	return n
}

// Unpack implements node.Queues.
func (s *System) Unpack(cargo []uint64, to node.Peer, now node.Time) (n int, taken bool) {
	n = s.countCargo(cargo)
	switch {
	case n == 0:
	case int(cargo[0]) != s.peers.Type(to):
		return n, false
	case s.Continuous():
		var few [32]request
		s.serverAt(to, now).add(unpackRequests(few[:0], cargo))
	default:
		for r := range runsOf(cargo) {
			s.queues[to.Slot()].add(r)
		}
	}
	return n, true
}

// Return implements node.Queues.
func (s *System) Return(cargo []uint64, from node.Peer, afterCycle int) {
	if s.Continuous() {
		for _, r := range unpackRequests(nil, cargo) {
			s.returned = append(s.returned, returnedRequest{r, from, int(cargo[0]), afterCycle})
		}
		return
	}
	for r := range runsOf(cargo) {
		s.dropped = append(s.dropped, droppedRun{r, from, int(cargo[0]), afterCycle})
	}
}

// Describe implements node.Queues.
func (s *System) Describe(cargo []uint64) string {
	if n := s.countCargo(cargo); n != 1 {
		return fmt.Sprint(n, " requests")
	}
	return "1 request"
}

// resendDropped has clients send to the peer that they know. Sent to a random
// one, requests would cross a partition by being dropped at it.
func (s *System) resendDropped() {
	s.dropped = slices.DeleteFunc(s.dropped, func(d droppedRun) bool {
		switch {
		case s.cycle <= d.afterCycle:
			return false
		case s.peers.Alive(d.from):
			s.place(d.from, d.Run)
		default:
			s.orphanRuns[d.kind].add(d.Run)
		}
		s.moving -= d.Count
		return true
	})
}

// cargoCheckPeriod spaces out a check that reads every message in flight.
const cargoCheckPeriod = 32

// CheckCargo demands that the requests which left a queue are still on their way.
func (s *System) CheckCargo(net *node.Network) {
	if s.cycle%cargoCheckPeriod != 0 || s.moving == 0 {
		return
	}
	found := len(s.returned)
	net.Cargo(func(cargo []uint64) { found += s.countCargo(cargo) })
	for _, d := range s.dropped {
		found += d.Count
	}
	if found != s.moving {
		s.peers.Violate("world", "%d requests are between peers, but messages hold %d", s.moving, found)
	}
}
