package chord

import "peerscope/world"

// survey is the shape of the ring as an observer last saw it.
type survey struct {
	rings, laps int
	// ringOf gives, by address, the ring that a node is on or leads to, from 1.
	// It is empty while the ring is correct.
	ringOf []int32
}

// Observe measures the ring's shape and where its keys are.
func (r *Ring) Observe() {
	r.roster.settle()
	m, right, placed := &r.meters, 0, 0
	for address := range int32(len(r.nodes)) {
		if r.nodes[address].peer != world.None {
			if r.successorIsRight(address) {
				right++
			}
			placed += r.keysOwned(address)
		}
	}
	r.surveyed = survey{min(1, right), min(1, right), r.surveyed.ringOf[:0]}
	if right < r.roster.count {
		r.traceRings()
	}
	m.rings.Set(float64(r.surveyed.rings))
	m.laps.Set(float64(r.surveyed.laps))
	m.correct.Set(shareOf(right, r.roster.count))
	m.keysAlive.Set(shareOf(len(r.store.ids)-r.store.missing, len(r.store.ids)))
	m.keysPlaced.Set(shareOf(placed, len(r.store.ids)))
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
func (r *Ring) traceRings() {
	const walking = -1
	s := &r.surveyed
	s.rings, s.laps, s.ringOf = 0, 0, extend(s.ringOf, len(r.nodes))
	for _, member := range r.roster.members {
		end := member.index
		for ; s.ringOf[end] == 0; end = r.firstLive(end) {
			s.ringOf[end] = walking
		}
		ring := s.ringOf[end]
		if ring == walking {
			s.rings++
			s.laps += r.lapsFrom(end)
			ring = int32(s.rings)
		}
		for at := member.index; s.ringOf[at] == walking; at = r.firstLive(at) {
			s.ringOf[at] = ring
		}
	}
}

func (r *Ring) lapsFrom(start int32) (laps int) {
	for at := start; ; {
		next := r.firstLive(at)
		if r.nodes[next].id <= r.nodes[at].id {
			laps++
		}
		if at = next; at == start {
			return laps
		}
	}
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
