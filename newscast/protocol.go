package newscast

import (
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/scenario"
)

// Settings is the [newscast] table of a scenario.
type Settings struct {
	Cache int `key:"cache" range:"2..64" help:"Entries in each peer's cache."`
}

// Spec registers Newscast as a protocol, which others can name as their overlay.Sampler.
var Spec = world.Define("newscast", "Random peers by gossip, as a layer for other protocols", Settings{Cache: 20}, build)

// Cost implements scenario.Coster.
func (s *Settings) Cost(c *world.Config) scenario.Cost { return Cost(c, "newscast", s.Cache) }

// Idle implements scenario.Idler.
func (*Settings) Idle(_ *world.Config, idle world.Idle) {
	idle.If(true, "Newscast's peers are all alike, and no requests arrive", scenario.CapacityKeys...)
}

type protocol struct {
	Sampler
	nodes *node.Layer[gossiper, message, env]
	w     *world.World
}

func build(w *world.World, s *Settings) (world.Protocol, error) {
	nodes := addLayer(w.Network(), w.Traffic("topology_msgs", ""), s.Cache, 1)
	return &protocol{Sampler{nodes.Local()}, nodes, w}, nil
}

// Step does nothing, since nothing in Newscast is central.
func (*protocol) Step() {}

// Neighbours implements overlay.Linker.
func (g *protocol) Neighbours(into []node.Peer, p node.Peer) []node.Peer {
	for _, e := range g.nodes.At(p).Entries(g.nodes.Words(p)) {
		into = append(into, e.Peer())
	}
	return into
}
