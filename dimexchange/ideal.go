package dimexchange

import (
	"sort"

	"peerscope/world"
)

// balanceCentrally is the ideal: it sees every queue, ignores the network and
// sends no messages. Under unit costs, no balancer can finish the requests sooner.
func (b *Balancer) balanceCentrally() {
	requests := b.w.Requests()
	for kind := range b.w.Config().Types {
		b.shares = b.shares[:0]
		for _, p := range b.w.Members(kind) {
			b.shares = append(b.shares, share{peer: p, capacity: b.w.Rate(p), carried: requests.Carried(p), length: requests.Length(p)})
		}
		if len(b.shares) == 0 {
			continue
		}
		fill(b.shares, sum(b.shares).length)
		b.moveToTargets()
	}
}

func (b *Balancer) moveToTargets() {
	takers := b.shares
	for _, giver := range b.shares {
		for giver.length > giver.target {
			for takers[0].length >= takers[0].target {
				takers = takers[1:]
			}
			n := min(giver.length-giver.target, takers[0].target-takers[0].length)
			moved := b.w.Requests().Move(giver.peer, takers[0].peer, n)
			b.moved.AddRatio(float64(moved), 0) // Measure adds the weight
			giver.length -= n
			takers[0].length += n
		}
	}
}

// share is one peer's part of its type's requests: the length of its queue, and what that should be.
type share struct {
	peer              world.Peer
	capacity, carried float64
	length, target    int
}

func sum(shares []share) (total share) {
	for _, s := range shares {
		total.capacity += s.capacity
		total.length += s.length
	}
	return total
}

// slotsIn returns how many requests the peer can finish in so many cycles. Each is a slot.
func (s *share) slotsIn(cycles int) int { return int(s.carried + float64(cycles)*s.capacity) }

// busyCycles returns the most whole cycles whose slots the requests can fill.
func busyCycles(shares []share, requests int) int {
	// A peer's slots are less than one away from the cycles times its capacity.
	capacity, peers := sum(shares).capacity, len(shares)
	least := int(float64(max(0, requests-peers)) / capacity)
	return least + sort.Search(int(float64(2*peers)/capacity)+1, func(more int) bool {
		slots := 0
		for i := range shares {
			slots += shares[i].slotsIn(least + more + 1)
		}
		return slots > requests
	})
}

// fill sets targets that put a number of requests in the earliest service
// slots: everyone is busy for the same whole cycles, and nobody for more than
// one further. Of all such targets it takes those that move the fewest requests.
func fill(shares []share, requests int) {
	cycles := busyCycles(shares, requests)
	for i := range shares {
		s := &shares[i]
		s.target = min(max(s.length, s.slotsIn(cycles)), s.slotsIn(cycles+1))
		requests -= s.target
	}
	// The targets may not yet add up. Adjusting first those that must change anyway moves fewer requests.
	for _, anyone := range [...]bool{false, true} {
		for i := 0; i < len(shares) && requests != 0; i++ {
			if s := &shares[i]; anyone || s.target != s.length {
				adjusted := min(max(s.target+requests, s.slotsIn(cycles)), s.slotsIn(cycles+1))
				requests -= adjusted - s.target
				s.target = adjusted
			}
		}
	}
}
