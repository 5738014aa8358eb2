package node

import (
	"fmt"
	"reflect"

	"peerscope/internal/hugepage"
)

// Layer is one protocol's nodes, one on each peer, as an observer sees them.
type Layer[N, M, E any] struct {
	c Context[M, E]
	*nodes[N, M, E]
}

// nodes is what a layer's parts on all cores share.
type nodes[N, M, E any] struct {
	slots       []slot[N]
	seed        uint64
	parts       []*Layer[N, M, E] // by core
	allowsCores bool
	listOffset  uintptr // in a slot, of the list to prefetch
	// watches is by slot, and nil unless the nodes are Workers.
	watches []watch
}

type slot[N any] struct {
	identity
	node N
}

// Add puts a node of type N on every peer, present and future, and counts its
// messages as the first class of traffic. Call it while a protocol is built.
// The nodes start once every protocol has been built. A layer that is added
// later, in a Step, begins with nodes that have not been started.
//
// It panics if the types would let a node reach the world or another node.
func Add[N, M, E any, P interface {
	*N
	Node[M, E]
}](net *Network, env *E, traffic *Traffic, more ...*Traffic) *Layer[N, M, E] {
	checkLocality[N, M, E]()
	net.regroup(1)
	earlier := 0
	for _, other := range net.layers {
		if other.host().protocol == net.protocol {
			earlier++
		}
	}
	l := &Layer[N, M, E]{nodes: &nodes[N, M, E]{
		seed:       NewRand(net.seed, fmt.Sprint(net.protocol, " nodes ", earlier)).Uint64(),
		slots:      make([]slot[N], 0, len(net.turns)),
		listOffset: firstList(reflect.TypeFor[slot[N]](), 0),
	}}
	l.parts, l.c.rows = append(l.parts, l), &rows{}
	hugepage.Advise(l.slots)
	l.c.net, l.c.protocol, l.c.Env, l.c.layer = net, net.protocol, env, len(net.layers)
	l.c.traffic = append([]*Traffic{traffic}, more...)
	l.c.calendar.horizon, l.c.calendar.far = net.now+(nearCycles-1)*Cycle, map[Time]*bucket{}
	_, l.c.sized = any(&l.c.draft).(Sizer)
	net.layers = append(net.layers, &scheduler[N, M, E, P]{Layer: l})
	net.refresh()
	l.addSlots()
	for _, p := range net.world.Live() {
		l.add(p)
	}
	return l
}

// Classify says as which class of traffic each message counts, by its place in
// the call of Add. The function must hold no state.
func (l *Layer[N, M, E]) Classify(class func(m *M) int) { l.c.classify = class }

// Reserve gives each node a row of words, for state whose size is a setting.
// Unlike a slice in the node, the row is copied quickly, and prefetched.
func (l *Layer[N, M, E]) Reserve(words int) {
	*l.c.rows = rows{make([]uint64, words*len(l.slots)), words}
	hugepage.Advise(l.c.rows.words)
}

// Expect makes room for so many messages and timers in flight. It changes no
// result, but spares a large world the garbage of growing to that size.
func (l *Layer[N, M, E]) Expect(events int) {
	const most = 1 << 23
	q := &l.c.calendar
	q.events = append(make([]event[M], 0, min(events, most)), q.events...)
	hugepage.Advise(q.events)
}

// Step does nothing: the network runs the nodes. It lets a Layer, or a struct
// that embeds one, be a world.Protocol.
func (l *Layer[N, M, E]) Step() {}

// Env returns what the nodes have in common.
func (l *Layer[N, M, E]) Env() *E { return l.c.Env }

// At returns a peer's node, or nil if the peer is dead. The pointer lasts until the next join.
func (l *Layer[N, M, E]) At(p Peer) *N {
	if p.Slot() >= len(l.slots) || l.slots[p.Slot()].name != p {
		return nil
	}
	return &l.slots[p.Slot()].node
}

// Words returns the row of a live peer's node.
func (l *Layer[N, M, E]) Words(p Peer) []uint64 { return l.c.row(p.Slot()) }

// All visits the live peers' nodes, in the order of their slots.
func (l *Layer[N, M, E]) All(yield func(p Peer, n *N) bool) {
	for i := range l.slots {
		if s := &l.slots[i]; s.name != vacant && !yield(s.name, &s.node) {
			return
		}
	}
}

// checkPeriod is how many cycles DueForCheck takes to visit everyone.
const checkPeriod = 16

// DueForCheck is All for a checker of what each node holds, which is too costly for every cycle. It visits this cycle's share.
func (l *Layer[N, M, E]) DueForCheck(yield func(p Peer, n *N) bool) {
	part := (l.c.net.now - 1).Cycle() % checkPeriod
	for i := len(l.slots) * part / checkPeriod; i < len(l.slots)*(part+1)/checkPeriod; i++ {
		if s := &l.slots[i]; s.name != vacant && !yield(s.name, &s.node) {
			return
		}
	}
}

// Post stands for a peer's own user: it sets one of the node's timers from
// outside. The wait counts from the start of the next cycle or, in Step, of this one.
func (l *Layer[N, M, E]) Post(p Peer, wait Time, m M) {
	e := l.partOf(p).c.calendar.add(l.c.net.now, max(wait, 0), p)
	e.to, e.payload, e.flags, e.message = p, 0, 0, m
}

// Pending visits the messages and timers that have yet to arrive, in no
// particular order. It is for observers and checkers, between cycles.
func (l *Layer[N, M, E]) Pending(visit func(from, to Peer, m *M, payload []uint64)) {
	l.events(func(e *event[M], payload []uint64) { visit(e.from, e.to, &e.message, payload) })
}

// Local returns the view that another protocol's nodes may keep in their Env.
func (l *Layer[N, M, E]) Local() Local[N] { return Local[N]{l} }

// Local lets a node use the node that another layer has on the same peer, and no other.
type Local[N any] struct {
	layer interface {
		At(p Peer) *N
		Words(p Peer) []uint64
	}
}

// On returns the node on the host.
func (l Local[N]) On(h *Host) *N { return l.layer.At(h.Self()) }

// Words returns that node's row.
func (l Local[N]) Words(h *Host) []uint64 { return l.layer.Words(h.Self()) }

func (l *Layer[N, M, E]) host() *Host { return &l.c.Host }

func (l *Layer[N, M, E]) configure() {
	for _, part := range l.parts {
		part.c.configure()
	}
}

// addSlots keeps up with the network's. Some or all may be free when the layer is added.
func (l *Layer[N, M, E]) addSlots() {
	for len(l.slots) < len(l.c.net.turns) {
		l.slots = append(l.slots, slot[N]{identity: identity{name: vacant}})
	}
}

func (l *Layer[N, M, E]) add(p Peer) {
	l.addSlots()
	l.c.rows.words = lengthen(l.c.rows.words, len(l.slots)*l.c.rows.each)
	clear(l.c.row(p.Slot()))
	w, mixer := l.c.net.world, Rand{l.seed ^ p.salt()*0x9e3779b97f4a7c15}
	l.slots[p.Slot()] = slot[N]{identity: identity{p, uint16(w.Type(p)), w.Grade(p), w.Rate(p) != float64(w.Grade(p)), mixer.Split()}}
	l.watchFrom(p)
}

// enter makes the context a live peer's, between cycles.
func (l *Layer[N, M, E]) enter(p Peer) *N {
	s := &l.slots[p.Slot()]
	l.c.now, l.c.peer, l.c.message = l.c.net.now, &s.identity, &noMessage
	return &s.node
}

// leave drops the context's pointers into the tables, which a clone could not follow.
func (l *Layer[N, M, E]) leave() { l.c.peer, l.c.message = nil, nil }

func (l *Layer[N, M, E]) remove(p Peer, graceful bool) {
	if stopper, ok := any(l.enter(p)).(Stopper[M, E]); ok && graceful {
		stopper.Stop(&l.c)
	}
	l.leave()
	l.slots[p.Slot()] = slot[N]{identity: identity{name: vacant}}
	if p.Slot() < len(l.c.callbacks) {
		l.c.callbacks[p.Slot()] = callbacks[M]{}
	}
}

func (l *Layer[N, M, E]) cargo(visit func(cargo []uint64)) {
	l.events(func(e *event[M], payload []uint64) {
		if e.flags&carriesCargo != 0 {
			visit(payload)
		}
	})
}
