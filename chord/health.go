package chord

import (
	"slices"
	"sync"

	"peerscope/world"
)

// Health sums up the ring as it is now. The metrics of the same names explain the fields.
type Health struct {
	Rings, Laps         int
	Correct, KeysPlaced float64
}

// shape is the ring as an observer last saw it.
type shape struct {
	Health
	upToDate bool
	// Each lap of each ring is a track. trackOf gives, by number, the track that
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
	m.keysAlive.Set(shareOf(len(r.env.keyIDs)-r.copies.missing, len(r.env.keyIDs)))
}

// Health costs a pass over every node if anything has happened since the last call.
func (r *Ring) Health() Health {
	s := &r.shape
	if s.upToDate {
		return s.Health
	}
	r.live.update()
	right, placed := r.countRight()
	s.Health = Health{min(1, right), min(1, right), shareOf(right, r.live.count), shareOf(placed, len(r.env.keyIDs))}
	s.upToDate, s.trackOf = true, s.trackOf[:0]
	if right < r.live.count {
		s.Rings, s.Laps = r.traceRings()
	}
	return s.Health
}

// countRight counts the nodes whose successor is right, and the keys that their true owner holds.
func (r *Ring) countRight() (nodes, keys int) {
	var mu sync.Mutex
	inParts(r.w.Slots(), func(from, to int) {
		right, placed := 0, 0
		for slot := from; slot < to; slot++ {
			host := r.layer.At(r.w.PeerAt(slot))
			for i := 0; host != nil && i < int(host.nodes); i++ {
				if r.successorIsRight(host.state(i)) {
					right++
				}
				placed += r.keysOwned(host.state(i))
			}
		}
		mu.Lock()
		defer mu.Unlock()
		nodes, keys = nodes+right, keys+placed
	})
	return nodes, keys
}

func shareOf(part, whole int) float64 {
	if whole == 0 {
		return world.Missing
	}
	return float64(part) / float64(whole)
}

func (r *Ring) successorIsRight(n *state) bool {
	return n.joinTries == 0 && r.alive(n.successor) && r.live.predecessor(n.successor) == n.self.id()
}

// keysOwned counts the keys that a node holds and truly owns.
func (r *Ring) keysOwned(n *state) (count int) {
	for _, k := range n.held {
		if r.live.owns(n.self, r.env.keyIDs[k]) {
			count++
		}
	}
	return count
}

// firstLive returns a node's first live successor, or the node itself.
func (r *Ring) firstLive(of ref) ref {
	n := r.member(of)
	if at := slices.IndexFunc(n.successors(), r.alive); at >= 0 {
		return n.successors()[at]
	}
	return of
}

// leadsNowhere tells a ring of one from a node that is still joining, or whose successors are all dead.
func (r *Ring) leadsNowhere(of ref) bool {
	n := r.member(of)
	return n.joining() || !n.alone() && r.firstLive(of) == of
}

func (r *Ring) trackOf(n ref) *int32 { return &r.shape.trackOf[r.live.number(n)] }

// traceRings follows first live successors from every node, and counts the
// cycles and how often they pass zero.
func (r *Ring) traceRings() (rings, laps int) {
	const walking, offRing = -1, -2
	s := &r.shape
	s.trackOf, s.sizes = world.Extend(s.trackOf, len(r.live.arcs)), s.sizes[:0]
	for _, start := range r.live.ascending {
		end := start
		for ; *r.trackOf(end) == 0; end = r.firstLive(end) {
			*r.trackOf(end) = walking
		}
		if *r.trackOf(end) == walking && r.leadsNowhere(end) {
			*r.trackOf(end) = offRing
		} else if *r.trackOf(end) == walking {
			rings++
			r.layTracks(end)
		}
		for at := start; *r.trackOf(at) == walking; at = r.firstLive(at) {
			*r.trackOf(at) = *r.trackOf(end)
		}
	}
	s.placeTracks()
	return rings, len(s.sizes)
}

// layTracks goes round a cycle, and starts a track each time it passes zero.
func (r *Ring) layTracks(start ref) {
	s := &r.shape
	passesZero := func(at ref) bool { return r.firstLive(at).id() <= at.id() }
	for !passesZero(start) {
		start = r.firstLive(start)
	}
	for at := start; ; {
		if passesZero(at) {
			s.sizes = append(s.sizes, 0)
		}
		at = r.firstLive(at)
		*r.trackOf(at) = int32(len(s.sizes))
		s.sizes[len(s.sizes)-1]++
		if at == start {
			return
		}
	}
}

func (s *shape) placeTracks() {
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

func (r *Ring) track(n ref) int {
	if !r.alive(n) || r.live.number(n) >= len(r.shape.trackOf) || *r.trackOf(n) <= 0 {
		return 0
	}
	return int(r.shape.places[*r.trackOf(n)-1])
}
