package chord

import (
	"slices"

	"peerscope/world"
)

// Health sums up the ring as it is now. The metrics of the same names explain the fields.
type Health struct {
	Rings, Laps         int
	Correct, KeysPlaced float64
}

// survey is the shape of the ring as an observer last saw it.
type survey struct {
	Health
	fresh bool
	// Each lap of each ring is a track. trackOf gives, by address, the track that
	// a node is on or leads to, from 1. It is empty while the ring is correct.
	trackOf []int32
	sizes   []int   // nodes on each track
	places  []int32 // of each track, when the fullest comes first
}

// Observe sets the gauges.
func (r *Ring) Observe() {
	m, health := &r.meters, r.Health()
	m.rings.Set(float64(health.Rings))
	m.laps.Set(float64(health.Laps))
	m.correct.Set(health.Correct)
	m.keysPlaced.Set(health.KeysPlaced)
	m.keysAlive.Set(shareOf(len(r.store.ids)-r.store.missing, len(r.store.ids)))
}

// Health costs a pass over every node if anything has happened since the last call.
func (r *Ring) Health() Health {
	s := &r.surveyed
	if s.fresh {
		return s.Health
	}
	r.roster.settle()
	right, placed := 0, 0
	for address := range int32(len(r.nodes)) {
		if r.nodes[address].peer != world.None {
			right += oneIf(r.successorIsRight(address))
			placed += r.keysOwned(address)
		}
	}
	s.Health = Health{min(1, right), min(1, right), shareOf(right, r.roster.count), shareOf(placed, len(r.store.ids))}
	s.fresh, s.trackOf = true, s.trackOf[:0]
	if right < r.roster.count {
		s.Rings, s.Laps = r.traceRings()
	}
	return s.Health
}

func shareOf(part, whole int) float64 {
	if whole == 0 {
		return world.Missing
	}
	return float64(part) / float64(whole)
}

func (r *Ring) successorIsRight(address int32) bool {
	n := &r.nodes[address]
	return r.host(n.successor) != world.None && r.roster.arcStarts[n.successor.index] == n.id
}

// keysOwned counts the keys that a node holds and truly owns.
func (r *Ring) keysOwned(address int32) (count int) {
	self := r.self(address)
	for _, k := range r.store.held[address] {
		if r.roster.owns(self, r.store.ids[k]) {
			count++
		}
	}
	return count
}

// firstLive returns the address of a node's first live successor, or its own.
func (r *Ring) firstLive(address int32) int32 {
	for _, successor := range r.successors(address) {
		if r.host(successor) != world.None {
			return successor.index
		}
	}
	return address
}

// traceRings follows first live successors from every node, and counts the
// cycles and how often they pass zero.
func (r *Ring) traceRings() (rings, laps int) {
	const walking = -1
	s := &r.surveyed
	s.trackOf, s.sizes = world.Extend(s.trackOf, len(r.nodes)), s.sizes[:0]
	for _, member := range r.roster.members {
		end := member.index
		for ; s.trackOf[end] == 0; end = r.firstLive(end) {
			s.trackOf[end] = walking
		}
		if s.trackOf[end] == walking {
			rings++
			r.layTracks(end)
		}
		for at := member.index; s.trackOf[at] == walking; at = r.firstLive(at) {
			s.trackOf[at] = s.trackOf[end]
		}
	}
	s.placeTracks()
	return rings, len(s.sizes)
}

// layTracks goes round a cycle, and starts a track each time it passes zero.
func (r *Ring) layTracks(start int32) {
	s := &r.surveyed
	passesZero := func(at int32) bool { return r.nodes[r.firstLive(at)].id <= r.nodes[at].id }
	for !passesZero(start) {
		start = r.firstLive(start)
	}
	for at, going := start, true; going; going = at != start {
		if passesZero(at) {
			s.sizes = append(s.sizes, 0)
		}
		at = r.firstLive(at)
		s.trackOf[at] = int32(len(s.sizes))
		s.sizes[len(s.sizes)-1]++
	}
}

func (s *survey) placeTracks() {
	order := make([]int, len(s.sizes))
	for track := range order {
		order[track] = track
	}
	slices.SortStableFunc(order, func(a, b int) int { return s.sizes[b] - s.sizes[a] })
	s.places = world.Extend(s.places[:0], len(order))
	for place, track := range order {
		s.places[track] = int32(place)
	}
}

func (s *survey) track(address int32) int {
	if int(address) >= len(s.trackOf) || s.trackOf[address] == 0 {
		return 0
	}
	return int(s.places[s.trackOf[address]-1])
}

// Check tests two invariants: successor lists run clockwise without repeats,
// and on a sound network right successors make every lookup right. A third, that
// only a death takes a key's last copy, is tested where copies are dropped.
func (r *Ring) Check() {
	const listsPerCycle = 8
	for i := range min(listsPerCycle, r.roster.count) {
		member := r.roster.members[(r.w.Cycle()*listsPerCycle+i)%r.roster.count]
		previous := member.id()
		for _, successor := range r.successors(member.index) {
			if !successor.id().Between(previous, member.id()) {
				r.w.Violate("chord", "the successor list of node %d is out of order", r.width.Number(member.id()))
				break
			}
			previous = successor.id()
		}
	}
	if r.meters.unexcused == 0 || r.w.Partitioned() || r.w.Config().Network.Loss > 0 {
		return
	}
	for _, member := range r.roster.members {
		if !r.successorIsRight(member.index) {
			return
		}
	}
	r.w.Violate("chord", "%d lookups failed although every successor is right", r.meters.unexcused)
}
