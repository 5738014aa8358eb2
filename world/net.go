package world

import (
	"peerscope/world/node"
)

// Net is one class of traffic for a protocol that steps the peers itself, as in
// a quick study. Its messages meet death, loss and partitions, but take no time,
// whatever network.delay says. Nodes have the whole network.
type Net struct {
	w        *World
	protocol string
	traffic  *node.Traffic
	rand     *Rand
}

// Net returns a Net whose messages a metric counts, as Traffic does for nodes. They have no body, so it adds no metric of bytes.
func (w *World) Net(metric, help string) *Net {
	return &Net{w, w.active, w.meterOf(metric, help).traffic, w.Stream("net " + metric)}
}

// Send is one immediate message, and reports whether it arrived. The sender
// learns of a failure, but not whether death, loss or a partition caused it.
func (n *Net) Send(from, to Peer) bool {
	return n.w.network.Call(n.protocol, n.traffic, from, to, n.rand)
}

// Call is an immediate request and its reply, and reports whether both arrived.
func (n *Net) Call(from, to Peer) bool { return n.Send(from, to) && n.Send(to, from) }

// Attempts is how often Insist sends before it gives up.
const Attempts = 3

// Insist sends a message again when it fails, so that a loss is seldom taken for a death.
func (n *Net) Insist(from, to Peer) bool {
	for range Attempts {
		if n.Send(from, to) {
			return true
		}
	}
	return false
}

// Sent returns the number of messages so far.
func (n *Net) Sent() int { return n.traffic.Sent() }
