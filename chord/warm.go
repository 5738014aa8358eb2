package chord

import (
	"math/bits"

	"peerscope/world"
)

// On a large ring nearly every message misses the processor's cache, and a
// lookup waits for its misses one after another. The functions here read ahead
// for a whole batch, in loops without branches, so that the misses overlap.
// They decide nothing: without them every result is the same.

// warmFrom is the number of nodes from which reading ahead pays.
const warmFrom = 4096

// warmRounds reads the successor and the next finger of each peer's first node.
func (r *Ring) warmRounds(peers []world.Peer) {
	if len(r.nodes) < warmFrom || r.settings.StabilizePeriod > 1 {
		return
	}
	var targets [2 * batch]int32
	for i, p := range peers {
		address, _ := r.addresses(p)
		n := &r.nodes[address]
		targets[2*i] = n.successor.index
		targets[2*i+1] = r.fingers[n.nextFinger][address].index
	}
	r.warmNodes(targets[:2*len(peers)])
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
	key      ID
	at, next ref
	level    int
}

// warmErrands walks all the waiting errands towards their keys, one finger each at a time.
func (r *Ring) warmErrands() {
	if len(r.nodes) < warmFrom {
		return
	}
	var scouts [batch]scout
	var visited, ends [batch]int32
	for i, e := range r.errands {
		scouts[i] = scout{key: e.key, at: e.from, next: e.from}
	}
	for active, ended := scouts[:len(r.errands)], ends[:0]; ; {
		for i := range active {
			visited[i] = active[i].next.index
		}
		r.warmNodes(visited[:len(active)])
		going := active[:0]
		for _, s := range active {
			if s.next.id().Between(s.at.id(), s.key) {
				s.at = s.next
			}
			s.level = max(s.level, bits.LeadingZeros64(uint64(s.key-s.at.id()-1)))
			if s.level >= len(r.fingers) || s.key.Within(s.at.id(), r.nodes[s.at.index].successor.id()) {
				ended = append(ended, s.at.index)
			} else {
				going = append(going, s)
			}
		}
		if active = going; len(active) == 0 {
			r.warmOwners(ended)
			return
		}
		for i := range active {
			s := &active[i]
			s.next = r.fingers[s.level][s.at.index]
			s.level++
		}
	}
}

// warmOwners reads what the end of a lookup needs, given the key's predecessor.
func (r *Ring) warmOwners(addresses []int32) {
	for i, address := range addresses {
		addresses[i] = r.nodes[address].successor.index
		r.warmth += uint64(r.roster.arcStarts[addresses[i]])
	}
	r.warmNodes(addresses)
}
