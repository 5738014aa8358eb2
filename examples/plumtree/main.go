// Command plumtree is peerscope with the epidemic broadcast trees of Leitão, Pereira and
// Rodrigues, and with flooding to compare them to. Both run on any peer sampler.
package main

import (
	"slices"

	"peerscope/cli"
	"peerscope/examples/cyclon"
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/overlay"
)

const preset = `peers = 100
types = 1
cycles = 200
workload.arrivals = "none"
network.delay = "50ms"`

var spec = world.Define("plumtree", "Broadcasts on a tree that lazy gossip repairs.",
	settings{Sampler: "newscast", Degree: 4, Shuffle: 100, Patience: 3, Rate: 4, Senders: 1}, build)

func main() { cli.Main(cli.Protocol{Spec: spec, Preset: preset}, cli.Protocol{Spec: cyclon.Spec}) }

type settings struct {
	Sampler  string  `key:"sampler" layer:"true" help:"The protocol that supplies random peers."`
	Flood    bool    `key:"flood" help:"Send every broadcast in full over every link, and build no tree."`
	Degree   int     `key:"degree" range:"1..32" live:"true" help:"The fewest neighbours that a peer wants."`
	Shuffle  int     `key:"shuffle" range:"0..1000000" live:"true" help:"Mean cycles until a peer gives up a neighbour, which heals partitions. At 0, never."`
	Patience float64 `key:"patience" range:"0..20" live:"true" help:"Round trips that a peer waits for an announced broadcast before it asks for it."`
	Rate     float64 `key:"rate" range:"0..100" live:"true" help:"Broadcasts per cycle, of 1,000 bytes each."`
	Senders  int     `key:"senders" range:"1..10000000" live:"true" help:"Peers among which each broadcast's sender is drawn."`
}

type env struct {
	*settings
	sampler overlay.Sampler
	latency *world.Distribution
	copies  *world.Mean
}

type plumtree struct {
	*node.Layer[peer, message, env]
	w        *world.World
	users    *world.Rand
	underWay []broadcast
	reached  *world.Mean
}

func build(w *world.World, s *settings) (world.Protocol, error) {
	sampler, err := world.Use[overlay.Sampler](w, s.Sampler)
	if err != nil {
		return nil, err
	}
	t := &plumtree{w: w, users: w.Stream("plumtree users")}
	t.reached = w.Mean("plumtree_reached", "Share of the peers that got a broadcast, among those that lived through it.")
	e := &env{settings: s, sampler: sampler, copies: w.Mean("plumtree_copies", "Full copies sent for each delivery. A tree needs 1.")}
	e.latency = w.Distribution("plumtree_latency_ms", "Time until a broadcast reaches a peer.")
	t.Layer = node.Add[peer, message](w.Network(), e, w.Traffic("plumtree_msgs", "Messages per peer per cycle of broadcasts and their tree."), w.Traffic("topology_msgs", ""))
	t.Classify(classify)
	return t, nil
}

func classify(m *message) int {
	if m.kind >= join {
		return 1 // topology_msgs
	}
	return 0
}

// Step stands for the users.
func (t *plumtree) Step() {
	live, r := t.w.Live(), t.users
	if len(live) == 0 {
		return
	}
	for range r.Poisson(t.Env().Rate) {
		wait := node.Cycles(r.Float64())
		b := broadcast{live[r.IntN(min(t.Env().Senders, len(live)))], t.w.Network().Now() + wait}
		t.underWay = append(t.underWay, b)
		t.Post(b.sender, wait, message{gossip, b})
	}
}

// Measure judges each broadcast in the last cycle in which all peers remember it.
func (t *plumtree) Measure() {
	for len(t.underWay) > 0 && t.underWay[0].sent.Cycle()+lifetime-1 <= t.w.Cycle() {
		b := t.underWay[0]
		t.underWay = t.underWay[1:]
		for _, p := range t.All {
			if p.joined > b.sent {
				continue
			}
			t.reached.AddRatio(0, 1)
			if slices.ContainsFunc(p.news, func(n news) bool { return n.broadcast == b && n.copies > 0 }) {
				t.reached.AddRatio(1, 0)
			}
		}
	}
}

// Neighbours makes the tree the overlay that is drawn and measured.
func (t *plumtree) Neighbours(into []node.Peer, p node.Peer) []node.Peer {
	for _, n := range t.At(p).neighbours {
		if !n.lazy {
			into = append(into, n.peer)
		}
	}
	return into
}
