package balancers

import "peerscope/world/node"

// Moves counts the requests that reach a peer in messages, and the time that they were under way.
type Moves struct{ parts node.PerCore[moves] }

type moves struct{ requests, travel int }

// travelGrain is coarse enough that no sum overflows. Whole numbers add up alike on any cores.
const travelGrain = node.Cycle >> 20

// Note counts those that came with the message being received.
func (m *Moves) Note(h *node.Host) {
	if n := h.Received(); n > 0 {
		part := m.parts.On(h)
		part.requests += n
		part.travel += n * int((h.TrueNow()-h.TrueSent())/travelGrain)
	}
}

// Collect returns the totals since it was last called.
func (m *Moves) Collect() (requests, cycles float64) {
	var all moves
	for part := range m.parts.All {
		all, *part = moves{all.requests + part.requests, all.travel + part.travel}, moves{}
	}
	return float64(all.requests), float64(all.travel) * travelGrain.InCycles()
}
