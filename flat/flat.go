// Package flat is the overlay of Mycoload's predecessor (Mycoload, II.A): a random
// graph without superpeers, whose peers may swap links until their neighbours are
// of their own type. Replacing dead neighbours and rejoining parts are our additions.
//
// Spec runs it as a protocol, which others can name as a layer, and Add as a part of another protocol.
package flat

import (
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/overlay"
	"peerscope/world/scenario"
)

// Settings is the [flat] table of a scenario.
type Settings struct {
	Degree   int  `key:"degree" range:"2..64" help:"Mean links per peer."`
	LinkSwap bool `key:"link_swap" help:"Swap links until neighbours are of one type. Otherwise the graph stays random."`
}

// Spec registers the protocol.
var Spec = world.Define("flat", "A random graph that replaces dead neighbours, as a layer for other protocols", Settings{Degree: 8}, build)

// Cost implements scenario.Coster.
func (s *Settings) Cost(c *world.Config) scenario.Cost {
	each := scenario.Cost{Bytes: 100 + 64*float64(s.Degree), Nanoseconds: 50}
	return each.Times(float64(c.Peers)).Plus(c.Messages("flat", 3*float64(c.Peers), 16))
}

// Idle implements scenario.Idler.
func (*Settings) Idle(_ *world.Config, idle scenario.Idle) {
	idle.If(true, "the flat overlay's peers are all alike, and no requests arrive", scenario.CapacityKeys...)
}

// Add puts the overlay on every peer, as the links of the protocol being built.
// It keeps the settings, whose LinkSwap may change between cycles.
func Add(w *world.World, s *Settings) { newGraph(w, s) }

func build(w *world.World, s *Settings) (world.Protocol, error) { return newGraph(w, s), nil }

// graph is the running overlay, as an observer sees it.
type graph struct {
	w     *world.World
	nodes *node.Layer[peer, message, Settings]
}

func newGraph(w *world.World, s *Settings) *graph {
	g := &graph{w, node.Add[peer, message](w.Network(), s, w.Traffic("topology_msgs", ""))}
	g.nodes.AllowCores() // they only read their env
	w.Overlay().Provide(g, false)
	return g
}

// Step does nothing, since only the nodes act.
func (*graph) Step() {}

// Links implements overlay.Keeper.
func (g *graph) Links(into []overlay.Link, p node.Peer) ([]overlay.Link, overlay.Role) {
	return append(into, g.nodes.At(p).links...), overlay.Leaf
}

// Doubt implements overlay.Keeper. The neighbour is the next to be visited.
func (g *graph) Doubt(p, neighbour node.Peer) { g.nodes.At(p).doubted = neighbour }
