package chord

import "math/bits"

// On a large ring nearly every message misses the processor's cache, and a
// lookup waits for its misses one after another. The functions here read ahead
// for a whole batch, in loops without branches, so that the misses overlap.
// They decide nothing: without them every result is the same.

// warmFrom is the number of nodes from which reading ahead pays.
const warmFrom = 4096

// warmRounds reads the successor and the next finger of each node whose turn is near.
func (r *Ring) warmRounds() {
	if len(r.nodes) < warmFrom {
		return
	}
	sum := ID(0)
	for _, address := range r.turns {
		sum += r.nodes[r.nodes[address].successor.index].id
	}
	for _, address := range r.turns {
		sum += r.nodes[r.fingers[r.nodes[address].nextFinger][address].index].id
	}
	r.warmth += uint64(sum)
}

func (r *Ring) warmNodes(addresses []int32) {
	sum := 0
	for _, address := range addresses {
		sum += r.nodes[address].peer.Slot()
	}
	for _, address := range addresses {
		p := r.nodes[address].peer
		sum += int(r.w.Position(p).X) + int(r.w.PeerAt(p.Slot()))
	}
	r.warmth += uint64(sum)
}

// scout follows the fingers that an errand is likely to take.
type scout struct {
	key, id ID
	address int32
	level   int32
}

// warmErrands walks all the waiting errands towards their keys, one finger each at a time.
func (r *Ring) warmErrands() {
	if len(r.nodes) < warmFrom {
		return
	}
	var (
		scouts  [batch]scout
		fingers [batch]*ref
		visited [batch]int32
		ends    [batch + 1]int32
	)
	for i, e := range r.errands {
		scouts[i] = scout{key: e.key, id: e.from.id(), address: e.from.index}
	}
	for active, ended := len(r.errands), 0; active > 0; {
		for i := range active {
			s := &scouts[i]
			s.level = min(max(s.level, int32(bits.LeadingZeros64(uint64(s.key-s.id-1)))), int32(len(r.fingers)-1))
			fingers[i], visited[i] = &r.fingers[s.level][s.address], s.address
		}
		sum := uint32(0)
		for _, finger := range fingers[:active] {
			sum += finger.low + uint32(finger.index) // it may straddle two cache lines
		}
		r.warmth += uint64(sum)
		r.warmNodes(visited[:active])
		going := 0
		for i := range active {
			s, finger := &scouts[i], fingers[i]
			key, id, address, level := s.key, s.id, s.address, s.level+1
			done := oneIf(key.Within(id, r.nodes[address].successor.id())) | oneIf(int(level) == len(r.fingers))
			ends[ended] = address
			if next, index := finger.id(), finger.index; next.Between(id, key) {
				id, address = next, index
			}
			scouts[going] = scout{key, id, address, level}
			ended, going = ended+done, going+1-done
		}
		active = going
	}
	r.warmOwners(ends[:len(r.errands)])
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// warmOwners reads what the end of a lookup needs, given the key's predecessor.
func (r *Ring) warmOwners(addresses []int32) {
	sum := ID(0)
	for i, address := range addresses {
		addresses[i] = r.nodes[address].successor.index
		sum += r.roster.arcStarts[addresses[i]]
	}
	r.warmth += uint64(sum)
	r.warmNodes(addresses)
}
