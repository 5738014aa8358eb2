package dimexchange

import (
	"sort"

	"peerscope/world"
)

// share is one party to a pooling of queues.
type share struct {
	peer           world.Peer
	capacity       float64
	length, target int
}

func sum(shares []share) (total share) {
	for _, s := range shares {
		total.capacity += s.capacity
		total.length += s.length
	}
	return total
}

// slotsIn returns how many requests it finishes in so many cycles.
func (s *share) slotsIn(cycles int) int { return int(float64(cycles) * s.capacity) }

// busyCycles returns the most whole cycles whose slots the requests can fill.
func busyCycles(shares []share, requests int) int {
	capacity := sum(shares).capacity
	least := int(float64(requests) / capacity)
	overflows := func(more int) bool {
		slots := 0
		for i := range shares {
			slots += shares[i].slotsIn(least + more + 1)
		}
		return slots > requests
	}
	if overflows(0) {
		return least
	}
	// Each party's unfinished fraction of a request is no slot yet.
	return least + sort.Search(int(float64(len(shares))/capacity)+1, overflows)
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
	// Adjusting those that must move anyway saves messages.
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
