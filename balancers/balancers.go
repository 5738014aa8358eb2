// Package balancers holds our balancing rule, slots, and its rivals: weighted
// random, two choices, join-idle-queue, work stealing, Prequal and a central
// dispatcher. They act at the moment that a request arrives or finishes, pay for
// every message, and cannot see what a request costs.
//
// Package dimexchange runs them, as values of its setting scheme.
package balancers

import (
	"slices"

	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/overlay"
	"peerscope/world/scenario"
)

type scheme uint8

const (
	off scheme = iota
	slots
	weightedRandom
	twoChoices
	idleQueue
	stealing
	prequal
	central
)

const (
	mostGreetings = 4
	// Under a limit on messages, a hub keeps so many a cycle for each member, which leaves room for a star that has grown.
	messagesPerMember = 24
	// It ticks at most once for so many, so that its partners take no more than a third of the limit.
	messagesPerTick = 60
)

// Names lists the schemes, ours first.
var Names = []string{"slots", "weighted-random", "two-choices", "idle-queue", "stealing", "prequal", "central"}

func schemeOf(name string) scheme { return scheme(slices.Index(Names, name) + 1) }

// gossips is whether the scheme draws random peers of its type, and so pays for gossip.
func (s scheme) gossips() bool { return s != off && !s.bindsLate() }

// bindsLate is whether a hub holds requests until it has a good place for them.
func (s scheme) bindsLate() bool { return s == slots || s == central }

func (s scheme) hasHubs() bool { return s.bindsLate() || s == idleQueue }

// Options are the settings that the schemes read. See dimexchange.Settings.
type Options struct {
	Scheme                       string
	StarSize                     int
	OnChange, StarTrades, Nearby bool
}

// env is what the nodes have in common: settings, services, a meter and scratch space.
type env struct {
	Options
	Constants
	scheme scheme
	// wholeCycles is whether requests are served at the end of each cycle, as under unit costs.
	wholeCycles bool
	// punctual is whether a live peer always answers in the time that its distance takes.
	punctual bool
	// queueing is the allowance for messages that wait at a busy peer. Without it, taking the busy for dead would add to the load.
	queueing node.Time
	// greetings is how many contacts a newcomer tries.
	greetings  int
	neighbours overlay.Neighbours
	moves      *Moves
	// dispatchers is by type. It is the free knowledge of the central scheme, and of no other.
	dispatchers []node.Peer

	scratch node.PerCore[scratch] `clone:"drop"`
}

type scratch struct {
	links  []overlay.Link
	words  []uint64
	offers []offer
	dealt  []int // the members that get requests in the deal being made
}

// Cost is what a scheme adds to a protocol's cost, and nothing for any other name.
func Cost(c *world.Config, protocol, name string) scenario.Cost {
	s, peers := schemeOf(name), float64(c.Peers)
	if s == off {
		return scenario.Cost{}
	}
	requests := c.MostArrivals() / 4 // few peers are the fastest
	each := scenario.Cost{Bytes: 400 + 16*cacheSize, Nanoseconds: 300}
	if s == central {
		each.Nanoseconds += min(requests, mostBatches) * peers / float64(c.Types) // each deal looks at every member
	}
	cost := each.Times(peers).Plus(c.Messages(protocol, peers*(2+3*min(requests, mostBatches)), 40))
	if s.gossips() {
		cost = cost.Plus(c.Messages(protocol, 2*peers, 8*entryWords*cacheSize))
	}
	return cost
}

// Layer is the schemes' nodes, as an observer sees them.
type Layer struct {
	w        *world.World
	protocol string
	env      *env
	nodes    *node.Layer[peer, message, env] // nil until a scheme first runs
	pace     float64                         // see paceOf
}

// New returns a layer with no nodes yet. Call it while a protocol is built, once the overlay exists.
func New(w *world.World, protocol string, moves *Moves) *Layer {
	e := &env{wholeCycles: !w.Requests().Continuous(), neighbours: w.Overlay().Neighbours(), moves: moves}
	return &Layer{w: w, protocol: protocol, env: e, pace: paceOf(w)}
}

// Hub returns the peer to which a live one reports, or None.
func (l *Layer) Hub(p node.Peer) node.Peer {
	if !l.env.scheme.hasHubs() {
		return node.None
	}
	return l.nodes.At(p).hub
}

// Step begins a cycle under a scheme. Any name but those in Names stops the nodes.
func (l *Layer) Step(o Options) {
	e, before := l.env, l.env.scheme
	e.Options, e.scheme = o, schemeOf(o.Scheme)
	if e.scheme == off {
		return
	}
	if l.nodes == nil {
		// Only now, so that a run under another scheme does not pay for idle nodes.
		l.nodes = node.Add[peer, message](l.w.Network(), e, l.w.Traffic("balance_msgs", ""))
		l.nodes.AllowCores()
	}
	l.configure()
	if e.scheme != before {
		for name, p := range l.nodes.All {
			*p = peer{}
			l.nodes.Post(name, 0, message{kind: begin})
		}
	}
	if e.scheme == central {
		l.appointDispatchers()
	}
}

// configure derives what an operator would set from the scenario's settings, which may have changed.
func (l *Layer) configure() {
	e, c := l.env, l.w.Config()
	e.Constants, e.greetings, e.queueing = l.constants(), min(c.Types, mostGreetings), 0
	if e.scheme == central {
		e.greetings = 0
	}
	if c.Network.Bandwidth > 0 || c.Network.MessageLimit > 0 {
		e.queueing = node.Cycle
	}
	e.punctual = c.Network.Loss == 0 && e.queueing == 0 && c.Conditions().Jitter == 0
	if limit := float64(c.Network.MessageLimit); limit > 0 {
		e.StarSize = min(e.StarSize, max(2, int(limit*l.pace/messagesPerMember)))
		e.Tick = max(e.Tick, messagesPerTick/limit)
	}
}
