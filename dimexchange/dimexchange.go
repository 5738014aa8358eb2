// Package dimexchange balances request queues between peers of one type, by
// Mycoload's dimension exchange (III.B), over whichever overlay is running. With
// no other overlay it keeps a flat one. It also runs the schemes of package
// balancers, and an ideal.
package dimexchange

import (
	"slices"

	"peerscope/balancers"
	"peerscope/flat"
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/scenario"
)

// Settings is the [dimexchange] table of a scenario.
type Settings struct {
	Scheme string `key:"scheme" oneof:"proportional equal slots weighted-random two-choices idle-queue stealing prequal central ideal none" live:"true" help:"proportional is Mycoload's exchange and equal its predecessor's. slots is ours: a hub deals out the requests that would wait elsewhere. Then come its rivals, a central dispatcher that pays the same delays, an ideal that pays none, and no balancing."`
	Start  int    `key:"start" range:"0..1000000000" help:"The cycle in which balancing begins."`

	StarSize   int  `key:"star_size" range:"2..100000" live:"true" help:"For slots and idle-queue: stars merge up to so many peers, and split at one and a half times as many. Smaller ones have less busy hubs. A network.message_limit lowers it to what a hub can handle."`
	OnChange   bool `key:"on_change" live:"true" help:"For schemes with hubs: a peer reports when its queue has changed unexpectedly, and not also in every cycle."`
	StarTrades bool `key:"star_trades" live:"true" help:"For slots: neighbouring hubs even out the work of their whole stars, instead of their own queues."`
	Nearby     bool `key:"nearby" live:"true" help:"For slots and idle-queue: a peer moves to a hub that is nearer than its own."`

	Degree   int  `key:"degree" range:"2..64" help:"Mean links per peer in the flat overlay, which exists only if no other protocol keeps links."`
	LinkSwap bool `key:"link_swap" live:"true" help:"Cluster the flat overlay by swapping links. Otherwise it stays random."`
}

// Spec registers the protocol.
var Spec = world.Define("dimexchange", "Queue balancing between neighbours of one type, and its baselines",
	Settings{Scheme: "proportional", Start: 1, StarSize: 100, OnChange: true, StarTrades: true, Nearby: true, Degree: 4, LinkSwap: true}, build).ByDefault().
	OnOverlay("dimexchange.degree", "dimexchange.link_swap")

// Cost implements scenario.Coster.
func (s *Settings) Cost(c *world.Config) scenario.Cost {
	peers, messages := float64(c.Peers), 4.0
	if !slices.Contains(c.Protocols, "myconet") {
		messages += 3 // for the flat overlay
	}
	each := scenario.Cost{Bytes: 200 + 64*float64(s.Degree), Nanoseconds: 100}
	return each.Times(peers).Plus(c.Messages("dimexchange", messages*peers, 56)).Plus(balancers.Cost(c, "dimexchange", s.Scheme))
}

// Idle implements scenario.Idler.
func (s *Settings) Idle(c *world.Config, idle scenario.Idle) {
	idle.If(c.Workload.Arrivals == "none", "workload.arrivals is none", "dimexchange.scheme", "dimexchange.start", "dimexchange.on_change", "dimexchange.star_trades", "dimexchange.nearby", "dimexchange.star_size")
	idle.If(c.Data.Workload.Len() > 0, scenario.BecauseOfLog, scenario.LoadKeys...)
	idle.If(s.Scheme == "none", "dimexchange.scheme is none", "dimexchange.start")
	idle.If(s.Start > c.Cycles, "a headless run ends before dimexchange.start", "dimexchange.scheme")
	idle.If(s.Scheme != "slots", "dimexchange.scheme is not slots", "dimexchange.star_trades")
	choosesHubs := s.Scheme == "slots" || s.Scheme == "idle-queue"
	idle.If(!choosesHubs && s.Scheme != "central", "dimexchange.scheme has no hubs", "dimexchange.on_change")
	idle.If(!choosesHubs, "dimexchange.scheme has no hubs to choose from", "dimexchange.nearby", "dimexchange.star_size")
	idle.If(c.Flight("dimexchange") == 0, "messages take no time", "dimexchange.nearby")
	idle.If(c.Data.Overlay.Len() > 0 && c.Overlay.Protocol == "", "the overlay's file gives the links", "dimexchange.degree", "dimexchange.link_swap")
}

// Warnings implements scenario.Warner.
func (s *Settings) Warnings(run *scenario.Scenario) []string {
	if s.Scheme == "ideal" && run.Continuous() {
		return []string{"ideal acts once a cycle, so it is no bound where requests are served in continuous time; central is"}
	}
	return nil
}

// Balancer is the running protocol, as an observer sees it.
type Balancer struct {
	w        *world.World
	settings *Settings
	nodes    *node.Layer[peer, message, env]
	// otherSchemes plays all but the two exchanges and the ideal.
	otherSchemes *balancers.Layer
	// ownOverlay is nil if another protocol keeps the links.
	ownOverlay    *flat.Settings
	moves         *balancers.Moves
	moved, travel *world.Mean
	shares        []share `clone:"drop"` // scratch space
}

func build(w *world.World, s *Settings) (world.Protocol, error) {
	b := &Balancer{
		w: w, settings: s, moves: &balancers.Moves{},
		moved:  w.Mean("balance_moved", "Requests handed from peer to peer, per peer per cycle."),
		travel: w.Mean("balance_travel", "Cycles that a request is under way each time that it is handed on."),
	}
	if !w.Overlay().Exists() {
		b.ownOverlay = &flat.Settings{Degree: s.Degree, LinkSwap: s.LinkSwap}
		flat.Add(w, b.ownOverlay)
	}
	b.otherSchemes = balancers.New(w, "dimexchange", b.moves)
	e := &env{continuous: w.Requests().Continuous(), neighbours: w.Overlay().Neighbours(), moves: b.moves}
	b.nodes = node.Add[peer, message](w.Network(), e, w.Traffic("balance_msgs", ""))
	b.nodes.AllowCores()
	w.Requests().BalancerStarts(s.Start)
	return b, nil
}

// Hub returns the peer to which a live one reports, which may be itself. It is None under a scheme without hubs.
func (b *Balancer) Hub(p world.Peer) world.Peer { return b.otherSchemes.Hub(p) }

// Central implements world.Central.
func (b *Balancer) Central() bool { return b.settings.Scheme == "ideal" }

// Measure implements world.Measurer.
func (b *Balancer) Measure() {
	requests, cycles := b.moves.Collect()
	b.moved.AddRatio(requests, float64(len(b.w.Live())))
	b.travel.AddRatio(cycles, requests)
}

// Step passes the live settings on to the nodes, and runs the ideal if that is the scheme.
func (b *Balancer) Step() {
	s := b.settings
	if b.ownOverlay != nil {
		b.ownOverlay.LinkSwap = s.LinkSwap
	}
	if b.w.Cycle() < s.Start {
		return
	}
	b.nodes.Env().scheme = schemes[s.Scheme]
	b.otherSchemes.Step(balancers.Options{Scheme: s.Scheme, StarSize: s.StarSize, OnChange: s.OnChange, StarTrades: s.StarTrades, Nearby: s.Nearby})
	if b.Central() {
		b.balanceCentrally()
	}
}
