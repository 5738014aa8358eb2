// Command averaging is peerscope with one more protocol, in which peers learn
// their mean capacity by gossip. It has no nodes: its Step plays every peer, as
// a quick study may. examples/steal shows a protocol whose messages take time.
package main

import (
	"math"

	"peerscope/cli"
	"peerscope/world"
)

const preset = `peers = 200
churn.rate = 0.02
workload.arrivals = "none"`

var spec = world.Define("averaging", "Peers learn their mean capacity by gossip.", settings{Contacts: 20, Epoch: 25}, build)

func main() { cli.Main(cli.Protocol{Spec: spec, Preset: preset}) }

type settings struct {
	Contacts int `key:"contacts" range:"1..100" help:"How many others a peer knows."`
	Epoch    int `key:"epoch" range:"1..1000000" live:"true" help:"Cycles between fresh starts."`
}

type node struct {
	estimate float64
	contacts []world.Peer
}

type averaging struct {
	w         *world.World
	s         *settings
	rand      *world.Rand
	net       *world.Net
	meanError *world.Mean
	nodes     []node  // by slot
	total     float64 // what the estimates must add up to; only Check reads it
}

func build(w *world.World, s *settings) (world.Protocol, error) {
	a := &averaging{w: w, s: s, rand: w.Stream("averaging")}
	a.meanError = w.Mean("averaging_error", "Mean distance of an estimate from the true mean capacity.")
	a.net = w.Net("averaging_msgs", "Gossip messages per peer per cycle.")
	for _, p := range w.Live() {
		a.Join(p)
	}
	return a, nil
}

func (a *averaging) Join(p world.Peer) {
	a.nodes = world.Grow(a.nodes, p)
	a.nodes[p.Slot()] = node{a.w.Rate(p), make([]world.Peer, a.s.Contacts)}
	a.total += a.nodes[p.Slot()].estimate
}

func (a *averaging) Leave(p world.Peer, _ bool) { a.total -= a.nodes[p.Slot()].estimate }

func (a *averaging) Step() {
	// Leavers take their share with them, so now and then everyone starts afresh.
	if a.w.Cycle()%a.s.Epoch == 0 {
		for _, p := range a.w.Live() {
			a.nodes[p.Slot()].estimate = a.w.Rate(p)
		}
		a.total = a.w.TotalRate()
	}
	for _, p := range a.w.Order() {
		a.gossip(p)
	}
	truth := a.w.TotalRate() / float64(len(a.w.Live()))
	for _, p := range a.w.Live() {
		a.meanError.Add(math.Abs(a.nodes[p.Slot()].estimate - truth))
	}
}

func (a *averaging) gossip(p world.Peer) {
	me := &a.nodes[p.Slot()]
	contact := &me.contacts[a.rand.IntN(len(me.contacts))]
	if *contact == world.None {
		*contact = a.w.Contact(p, a.rand)
	}
	if !a.net.Call(p, *contact) {
		*contact = world.None // dead, cut off or unlucky: p cannot tell
		return
	}
	other := &a.nodes[contact.Slot()]
	me.estimate = (me.estimate + other.estimate) / 2
	other.estimate = me.estimate
}

func (a *averaging) Check() {
	sum := 0.0
	for _, p := range a.w.Live() {
		sum += a.nodes[p.Slot()].estimate
	}
	if math.Abs(sum-a.total) > 1e-6*max(sum, 1) {
		a.w.Violate("averaging", "the estimates add up to %g, not %g", sum, a.total)
	}
}
