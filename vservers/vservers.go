// Package vservers balances a distributed hash table by moving virtual servers
// between peers, as in Ragab, "An Efficient Load Balancing Algorithm for P2P
// Systems" (2011). Sections cited are that paper's.
//
// Each peer hosts several servers, and each server owns a range of Chord's
// identifier circle with the objects in it. A scheme pairs overloaded peers
// with underloaded ones. A transfer takes time, so the edge rule (package lse)
// holds it back if either peer will probably have changed state by its end.
//
// The balancing is done by nodes, each of which sees its own servers and its
// messages. The table underneath is ideal, and kept by the Balancer: objects
// reach their owner, and a leaver's ranges their heirs, at once and without loss.
package vservers

import (
	"peerscope/chord"
	"peerscope/internal/hugepage"
	"peerscope/world"
	"peerscope/world/node"
)

const name = "vservers"

// Spec is the protocol.
var Spec = world.Define(name, "Virtual servers on a hash ring, moved between peers under the Load Sharing Edge rule.",
	defaults, func(w *world.World, s *Settings) (world.Protocol, error) { return newBalancer(w, s), nil })

// Balancer is the hash table, and the observer of the nodes that balance it.
type Balancer struct {
	*env
	w     *world.World
	nodes *node.Layer[peer, message, env]
	// Objects and identifiers have their own streams, so that all schemes meet the same ones.
	objectRand, idRand *world.Rand

	objects objectSet
	circle  circle
	hosts   []host    // by slot
	hosted  [][]int32 // each peer's servers, by slot

	alarmed []world.Peer // they hear of it at the start of the next cycle

	transfers []Transfer
	sending   []int32 // by slot, 1 more than the place of the peer's transfer
	log       decisionLog
	meters

	// Scratch space.
	neighbours []world.Peer `clone:"drop"`
	keys       []chord.ID   `clone:"drop"`
	highest    []float64    `clone:"drop"`
}

func newBalancer(w *world.World, s *Settings) *Balancer {
	b := &Balancer{
		w: w, meters: newMeters(w),
		objectRand: w.Stream("vservers objects"), idRand: w.Stream("vservers ids"),
		hosts: hugepage.Make[host](w.Slots()), hosted: hugepage.Make[[]int32](w.Slots()), sending: hugepage.Make[int32](w.Slots()),
	}
	b.env = &env{
		settings: s, dht: &localView{b}, observer: b, grades: w.Config().Grades(),
		directories: (len(w.Live()) + peersPerDirectory - 1) / peersPerDirectory,
	}
	b.setUp()
	b.rescale()
	traffic := w.Traffic("vs_msgs", "Messages per peer per cycle that balance virtual servers.")
	b.nodes = node.Add[peer, message](w.Network(), b.env, traffic)
	return b
}

// Step runs the workload of one cycle.
func (b *Balancer) Step() {
	b.scheme = schemeNamed(b.settings.Scheme)
	b.turnOverObjects()
	b.rescale()
	for _, p := range b.alarmed {
		b.nodes.Post(p, 0, message{kind: alarm})
	}
	b.alarmed = b.alarmed[:0]
}

// rescale makes the whole table's utilization equal the world's load. A change
// of load thus makes every object hotter or cooler at once.
func (b *Balancer) rescale() {
	b.arrivals = b.arrivalRate()
	if capacity := b.w.TotalRate(); capacity > 0 {
		b.perCapacity = float64(max(b.objects.weight, 1)) / (b.w.Requests().Load() * capacity)
	}
}
