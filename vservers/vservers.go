// Package vservers balances a distributed hash table by moving virtual servers
// between peers, as in Ragab, "An Efficient Load Balancing Algorithm for P2P
// Systems" (2011).
//
// Each peer hosts several servers, and each server owns a range of Chord's
// identifier circle with the objects in it. A scheme pairs overloaded peers
// with underloaded ones. A transfer takes time, so the edge rule (package lse)
// holds it back if either peer will probably have changed state by its end.
//
// A cycle is one second. The table underneath is ideal: objects reach their
// owner, and a leaver's ranges their heirs, at once and without loss. Only the
// balancing goes through the world's network.
package vservers

import (
	"math"

	"peerscope/chord"
	"peerscope/world"
)

// Spec is the protocol.
var Spec = world.Define("vservers", "Virtual servers on a hash ring, moved between peers under the Load Sharing Edge rule.",
	defaults, func(w *world.World, s *Settings) (world.Protocol, error) { return newBalancer(w, s), nil })

// Balancer is the hash table and every peer's part in balancing it.
type Balancer struct {
	w        *world.World
	settings *Settings
	net      *world.Net
	// Objects and identifiers have their own streams, so that all schemes meet the same ones.
	rand, objectRand, idRand *world.Rand

	objects circle[int32] // the value is the weight
	servers circle[server]
	hosts   []host    // by slot
	hosted  [][]int32 // each peer's servers, by slot
	weight  int64     // of all objects
	// perCapacity is the weight that fills one unit of capacity.
	perCapacity float64
	alarm       float64 // the utilization whose crossing wakes a peer

	woken       []world.Peer // they act in the next step, ahead of their period
	replies     *world.Mailbox[report]
	directories []directory
	newOrders   *world.Mailbox[order]
	orders      []order
	transfers   []Transfer
	log         decisionLog

	meters
	scratch
}

// scratch holds buffers that mean nothing between calls.
type scratch struct {
	neighbours []world.Peer
	keys       []chord.ID
	round      []report
	held, pool []holding
	highest    []float64
}

func newBalancer(w *world.World, s *Settings) *Balancer {
	b := &Balancer{
		w: w, settings: s, meters: newMeters(w),
		net:  w.Net("vs_msgs", "Messages per peer per cycle that balance virtual servers."),
		rand: w.Stream("vservers"), objectRand: w.Stream("vservers objects"), idRand: w.Stream("vservers ids"),
		alarm:       never,
		hosts:       world.Table[host](w.Slots()),
		hosted:      world.Table[[]int32](w.Slots()),
		directories: make([]directory, (len(w.Live())+peersPerDirectory-1)/peersPerDirectory),
	}
	b.replies, b.newOrders = world.NewMailbox[report](b.net), world.NewMailbox[order](b.net)
	b.placeFirstServers()
	b.placeFirstObjects()
	b.rescale()
	return b
}

// Step runs one second.
func (b *Balancer) Step() {
	b.alarm = never
	if alarm := b.scheme().alarm; alarm != nil {
		b.alarm = alarm(b.settings)
	}
	b.turnOverObjects()
	b.rescale()
	b.advanceTransfers()
	b.readReplies()
	b.followOrders()
	b.takeTurns()
	b.runDirectories()
	b.measure()
}

// rescale makes the whole table's utilization equal the world's load. A change
// of load thus makes every object hotter or cooler at once.
func (b *Balancer) rescale() {
	if capacity := b.w.TotalCapacity(); capacity > 0 {
		b.perCapacity = float64(max(b.weight, 1)) / (b.w.Load() * float64(capacity))
	}
}

// takeTurns lets each peer act once a period, and the woken ones now.
func (b *Balancer) takeTurns() {
	scheme := b.scheme()
	for _, p := range b.woken {
		if b.w.Alive(p) {
			b.host(p).woken = false
			b.act(p, scheme.urgently)
		}
	}
	b.woken = b.woken[:0]
	for slot := b.w.Cycle() % b.settings.Period; slot < len(b.hosts); slot += b.settings.Period {
		if p := b.w.PeerAt(slot); p != world.None {
			b.act(p, scheme.periodically)
		}
	}
}

func (b *Balancer) act(p world.Peer, rule func(*Balancer, world.Peer)) {
	if rule == nil {
		return
	}
	if !b.host(p).busy {
		b.reshape(p)
	}
	rule(b, p)
}

// wake has a peer act in the next step if it is overloaded.
func (b *Balancer) wake(p world.Peer) {
	if h := b.host(p); !h.woken && b.excess(h) > 0 {
		h.woken = true
		b.woken = append(b.woken, p)
	}
}

// level is the load at which a peer has a given utilization.
func (b *Balancer) level(h *host, utilization float64) float64 {
	return utilization * float64(h.capacity) * b.perCapacity
}

// excess is the load above the upper threshold. It is positive for an overloaded peer.
func (b *Balancer) excess(h *host) float64 { return float64(h.load) - b.level(h, b.settings.Upper) }

// deficit is the load missing to the lower threshold. It is positive for an underloaded peer.
func (b *Balancer) deficit(h *host) float64 { return b.level(h, b.settings.Lower) - float64(h.load) }

func (b *Balancer) utilization(h *host) float64 { return float64(h.load) / b.level(h, 1) }

// Utilization is a live peer's load over its capacity.
func (b *Balancer) Utilization(p world.Peer) float64 { return b.utilization(b.host(p)) }

// Settings returns the settings in force.
func (b *Balancer) Settings() Settings { return *b.settings }

var never = math.Inf(1)
