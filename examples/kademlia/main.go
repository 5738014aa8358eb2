// Command kademlia adds Maymounkov and Mazières's lookups to peerscope. Comments cite their paper's sections.
package main

import (
	"peerscope/cli"
	"peerscope/world"
	"peerscope/world/node"
)

const preset = `types = 1
workload.arrivals = "none"
network.delay = "50ms"
churn = {rate = 0.02, model = "exponential"}`

var spec = world.Define("kademlia", "Parallel lookups by XOR distance.", settings{K: 20, Alpha: 3, Lookups: 0.1, Refresh: 60}, build)

func main() { cli.Main(cli.Protocol{Spec: spec, Preset: preset}) }

type settings struct {
	K       int     `key:"k" range:"1..64" help:"Contacts in a bucket, and in an answer."`
	Alpha   int     `key:"alpha" range:"1..16" live:"true" help:"Questions that a lookup has open at once."`
	Lookups float64 `key:"lookups" range:"0..100" live:"true" help:"Users' lookups per peer per cycle, each for a random live peer."`
	Refresh int     `key:"refresh" range:"1..1000000" live:"true" help:"Mean cycles between a peer's lookups that refresh a bucket."`
}

type env struct {
	*settings
	latency *world.Distribution
	found   *world.Mean
	scratch []id `clone:"drop"`
}

type context = node.Context[message, env]

type kademlia struct {
	*node.Layer[peer, message, env]
	w     *world.World
	users *world.Rand
}

func build(w *world.World, s *settings) (world.Protocol, error) {
	e := &env{settings: s, latency: w.Distribution("kademlia_latency_ms", "Time until the k closest peers have answered a user's lookup.")}
	e.found = w.Mean("kademlia_found", "Share of users' lookups that find the peer they seek.")
	nodes := node.Add[peer, message](w.Network(), e, w.Traffic("kademlia_msgs", "Messages per peer per cycle of lookups."), w.Traffic("topology_msgs", ""))
	nodes.Classify(func(m *message) int { return int(m.kind / ping) }) // 1, the second class, for ping and pong
	return &kademlia{nodes, w, w.Stream("kademlia users")}, nil
}

// Step stands for the users.
func (k *kademlia) Step() {
	live, r := k.w.Live(), k.users
	for range r.Poisson(k.Env().Lookups * float64(len(live))) {
		k.Post(live[r.IntN(len(live))], node.Cycles(r.Float64()), message{kind: start, key: k.At(live[r.IntN(len(live))]).self})
	}
}

// Lookup makes it an overlay.Router for other protocols.
func (k *kademlia) Lookup(h *node.Host, key uint64, done node.Callback) {
	k.Hand(h, message{kind: start, key: id(key), done: done})
}

// Neighbours makes it an overlay.Linker, so its tables are drawn, measured and balanced on.
func (k *kademlia) Neighbours(into []node.Peer, p node.Peer) []node.Peer {
	for _, bucket := range k.At(p).buckets {
		for _, contact := range bucket {
			into = append(into, contact.peer())
		}
	}
	return into
}
