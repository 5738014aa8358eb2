package colba

import (
	"fmt"

	"peerscope/colba/sim"
	"peerscope/world"
	"peerscope/world/node"
)

// network is the world's network as the simulator uses it.
type network struct {
	w            *world.World
	sys          *System
	policy       string
	traffic      *node.Traffic
	rand, losses *world.Rand
	sample       world.Rand // copied for each estimate, and never advanced
}

// Send implements sim.Network.
func (n *network) Send(from, to int32) float64 {
	sender := world.Peer(from)
	if from == sim.None {
		sender = n.anyPeer(n.rand) // clients and the exchange have no place of their own, so they borrow one
	}
	return n.delay(sender, world.Peer(to), n.rand)
}

func (n *network) delay(from, to world.Peer, jitter *world.Rand) float64 {
	return n.w.Network().Delay("colba", from, to, jitter).InCycles()
}

func (n *network) anyPeer(r *world.Rand) world.Peer { return n.w.Live()[r.IntN(len(n.w.Live()))] }

// Deliver implements sim.Network. A call that fails is sent again at once, a few times.
// No partition cuts off a client or the exchange.
func (n *network) Deliver(hop sim.Hop) bool {
	net, from := n.w.Network(), world.Peer(hop.From)
	if hop.From == sim.None {
		from = world.None
	}
	for range world.Attempts {
		fate := net.Arrive(n.traffic, from, world.Peer(hop.To), n.losses)
		if net.Traced() {
			net.TraceArrival(n.record(hop, from, fate))
		}
		if fate == node.Delivered {
			return true
		}
	}
	return false
}

func (n *network) record(hop sim.Hop, from world.Peer, fate node.Fate) node.Record {
	r := node.Record{
		Sent: node.Cycles(hop.Sent), Arrived: node.Cycles(hop.Arrived), Protocol: "colba",
		From: from, To: world.Peer(hop.To), Fate: fate, Kind: "call",
		Detail: fmt.Sprintf("%s calls %s; %s policy", n.sys.given.Chains[hop.Chain].Name, n.sys.given.Services[hop.Service].Name, n.policy),
	}
	switch {
	case hop.Failed > 0:
		r.Kind = "redelivery"
	case from == world.None:
		r.Kind = "request"
	}
	return r
}

// Interrupted implements sim.Network.
func (n *network) Interrupted() bool { return n.w.Interrupted() }

// meanDelay is the controller's estimate. It samples the same pairs of peers
// each time, so that noise does not change the plan.
func (n *network) meanDelay() (mean float64) {
	const pairs = 64
	if len(n.w.Live()) == 0 {
		return 0
	}
	r := n.sample
	for range pairs {
		mean += n.delay(n.anyPeer(&r), n.anyPeer(&r), &r) / pairs
	}
	return mean
}
