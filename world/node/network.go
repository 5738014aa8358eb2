package node

import (
	"context"
	"slices"
	"sync"
	"time"
)

// World is what the network asks of the population. No node can reach it.
type World interface {
	Live() []Peer
	Alive(p Peer) bool
	Type(p Peer) int
	Rate(p Peer) float64
	Grade(p Peer) uint8
	Contact(p Peer, r *Rand) Peer
	Violate(protocol, format string, args ...any)
}

// Queues holds the peers' requests. Cargo is requests packed for a message.
type Queues interface {
	// LengthAt returns how many requests are at a peer, and how many of them could move.
	LengthAt(p Peer, now Time) (length, movable int)
	// Watch must come before Work, which also returns when its counts will next change.
	Watch()
	Work(p Peer, now Time) (done Work, next Time)
	// Pack takes a peer's n newest or oldest requests, which can move, and appends them to cargo.
	Pack(cargo []uint64, from Peer, n int, oldest bool, now Time) []uint64
	// Unpack adds cargo to a queue, and returns the number of requests. It refuses those of another type.
	Unpack(cargo []uint64, to Peer, now Time) (n int, taken bool)
	// Travel notes how many more requests are between peers. It and Return come at a cycle's end,
	// while the others are called for different peers at the same time.
	Travel(more int)
	// Return brings dropped cargo back to its sender after a cycle has ended.
	Return(cargo []uint64, from Peer, afterCycle int)
	Describe(cargo []uint64) string
}

// Conditions are the network's settings.
type Conditions struct {
	Delay
	// Matrix adds to the delay of every protocol.
	Matrix Matrix
	// Extra adds to the delay of the protocols that it names.
	Extra            map[string]Delay
	Loss, Duplicates float64
	// Bandwidth is each uplink's bytes a second, or 0 for no limit.
	Bandwidth float64
	// MessageLimit is how many messages a peer sends and receives in a cycle, or 0 for any number.
	MessageLimit int
	CycleTime    time.Duration
}

// Network carries every protocol's messages and keeps the clock. Only the
// world, observers and protocols that are central hold it.
type Network struct {
	world      World
	queues     Queues
	seed       int64
	placeSeed  uint64
	conditions Conditions
	delays     delays // of a protocol that has no extra
	now        Time   // the start of the step under way, or of the next
	protocol   string // the one being built
	layers     []runner
	starters   int

	turns     []uint64 // for each slot, its phase above the slot's number
	unsorted  bool
	phaseRand *Rand
	sides     []sides // by slot; nil while the network is whole
	lastGroup int32
	troubles  []trouble // by slot; nil until there has been one
	drifting  bool      // some clock has not always been right
	uplinks   []Time    // by slot, when it falls idle
	load      load

	// maxEvents is the most that one layer may have in flight.
	maxEvents int

	interceptions []Interception
	// least is the shortest delay in any layer.
	least Time
	team  team
	// What nodes do to the world in a cycle waits in these until its end.
	playing    bool
	violations Log[violation]
	travelling PerCore[int]
	returns    Log[droppedCargo]
	contacting sync.Mutex

	tracer *tracer `clone:"drop"`
}

// runner is a Layer of any types, or one core's part of it.
type runner interface {
	host() *Host
	configure()
	add(p Peer)
	start(p Peer)
	remove(p Peer, graceful bool)
	beginCycle(turns []uint64)
	run(ctx context.Context, from, until Time) error
	endCycle() (played int)
	traceInFlight(tap *Tap)
	state(p Peer, ownNames bool) []Field
	cargo(visit func(cargo []uint64))

	allowsSeveralCores() bool
	split(cores int) []runner
	exchange()
	collect()
	orderTimers()
}

// NewNetwork returns a network for a world that will start with a number of peers.
func NewNetwork(w World, queues Queues, seed int64, peers int) *Network {
	return &Network{
		world: w, queues: queues, seed: seed, starters: peers, turns: make([]uint64, 0, peers),
		placeSeed: NewRand(seed, "places").Uint64(), phaseRand: NewRand(seed, "phases"), maxEvents: 1 << 27,
	}
}

// Configure applies to messages sent from now on. Loss also meets those in flight.
func (n *Network) Configure(c Conditions) {
	delayed := n.least > 0
	n.conditions, n.delays = c, c.commonDelays()
	n.fitLimits()
	n.refresh()
	if delayed && n.least == 0 {
		for _, l := range n.layers {
			l.orderTimers()
		}
	}
}

func (n *Network) refresh() {
	n.least = Never
	for _, l := range n.layers {
		l.configure()
		n.least = min(n.least, l.host().least)
	}
	if !n.canSplit() {
		n.regroup(1)
	}
}

func (c *Conditions) commonDelays() delays { return delays{matrix: c.Matrix}.plus(c.Delay) }

func (c *Conditions) delaysOf(protocol string) delays {
	return c.commonDelays().plus(c.Extra[protocol])
}

// RoundTrip is what Host.RoundTrip returns in a protocol.
func (c *Conditions) RoundTrip(protocol string) Time {
	d := c.delaysOf(protocol)
	return 2*(d.longest()+c.sendingTime(usualBytes)) + 1
}

// Building names the protocol to which the next layers belong.
func (n *Network) Building(protocol string) { n.protocol = protocol }

// Add gives a newcomer a blank node in every layer. Start then starts them.
func (n *Network) Add(p Peer) {
	if p.Slot() == len(n.turns) {
		n.addSlot()
	}
	if n.sides != nil {
		n.sides[p.Slot()] = sides{}
	}
	n.Restore(p)
}

// Restore is Add for a peer that restarts, and so finds the cuts as it left them.
func (n *Network) Restore(p Peer) {
	if n.troubles != nil {
		n.troubles = lengthen(n.troubles, len(n.turns))
		n.clearTroubles(p)
	}
	if p.Slot() < len(n.uplinks) {
		n.uplinks[p.Slot()] = 0
	}
	n.load.join(p)
	n.fitLimits()
	for _, l := range n.layers {
		l.add(p)
	}
}

// addSlot draws a phase. The first peers take their turns in the order of their
// slots, which reads memory in order and has no bearing on anything else.
func (n *Network) addSlot() {
	slot, phase := len(n.turns), n.phaseRand.Float64()
	if slot < n.starters {
		phase = (float64(slot) + phase) / float64(n.starters)
	} else {
		n.unsorted = true
	}
	n.turns = append(n.turns, uint64(min(Time(phase*float64(Cycle)), Cycle-1))<<32|uint64(slot))
	if n.sides != nil {
		n.sides = append(n.sides, sides{})
	}
}

// Start calls the Start method of a peer's nodes, the lowest layer first.
func (n *Network) Start(p Peer) {
	for _, l := range n.layersOf(p) {
		l.start(p)
	}
}

// Remove ends a peer's nodes. A graceful leaver's may send their last words.
func (n *Network) Remove(p Peer, graceful bool) {
	for _, l := range slices.Backward(n.layersOf(p)) {
		l.remove(p, graceful)
	}
}

// Now returns the time at which the next cycle starts or, in a protocol's Step, this one.
func (n *Network) Now() Time { return n.now }

// Ticks converts simulated time.
func (n *Network) Ticks(d time.Duration) Time {
	return Cycles(float64(d) / float64(n.conditions.CycleTime))
}

// Millis converts to simulated milliseconds.
func (n *Network) Millis(t Time) float64 {
	return t.InCycles() * float64(n.conditions.CycleTime) / float64(time.Millisecond)
}

// HasNodes reports whether a protocol has added a layer.
func (n *Network) HasNodes(protocol string) bool {
	return slices.ContainsFunc(n.layers, func(l runner) bool { return l.host().protocol == protocol })
}

// Position returns a peer's place.
func (n *Network) Position(p Peer) Position {
	at := placeOf(n.placeSeed, p)
	return Position{float32(at.x) / (1 << placeBits), float32(at.y) / (1 << placeBits)}
}

// Delay returns how long a protocol's message takes between two peers, for
// observers and protocols that are central. It draws the jitter from r, unless that is nil.
func (n *Network) Delay(protocol string, from, to Peer, r *Rand) Time {
	if from == to {
		return 0
	}
	d := &n.delays
	if extra, has := n.conditions.Extra[protocol]; has {
		d = new(d.plus(extra))
	}
	wait := d.between(n.placeSeed, from, to)
	if r != nil && d.jitter > 0 {
		wait += Time(r.IntN(int(d.jitter)))
	}
	return wait
}

// Cargo visits the requests that are in flight.
func (n *Network) Cargo(visit func(cargo []uint64)) {
	for _, l := range n.layers {
		l.cargo(visit)
	}
}
