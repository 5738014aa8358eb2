package chord

import (
	"slices"

	"peerscope/world"
)

// The methods here are for observers, between cycles. They send no messages and
// change no result.

// Verdict is an observer's judgement of a pointer to a node, or of a lookup.
type Verdict uint8

// The verdicts. A lookup that got no answer is Dead.
const (
	Right Verdict = iota
	Wrong
	Dead
)

// Link is a pointer to a node.
type Link struct {
	To      ID
	Verdict Verdict
	// Track tells apart the rings, and the laps of a loopy ring, as of the last call of Health. The fullest is 0.
	Track int
}

// Node is the outline of a live node.
type Node struct {
	ID        ID
	Peer      world.Peer
	Successor Link
	Track     int // as in Link
}

// Finger is an entry of a finger table: the successor of the point 2^Power ahead.
type Finger struct {
	Power int
	Start ID
	Link
}

// Tables is all that a node knows.
type Tables struct {
	Node
	Predecessor     Link
	Successors      []Link
	Fingers         []Finger // nearest first
	Owned, Replicas int      // stored keys
}

// StepKind says what became of one message of a lookup.
type StepKind uint8

// The kinds of step.
const (
	Forwarded StepKind = iota // to a node before the key: a hop
	TimedOut
	Delivered // to a node taken for the owner
)

// Step is a try to reach a node that From named.
type Step struct {
	Kind     StepKind
	From, To ID
	Millis   float64 // since the lookup began
}

// Trace is the course of one lookup.
type Trace struct {
	Origin, Key       ID
	Steps             []Step
	Hops              int
	Millis            float64
	Answer, TrueOwner ID
	Verdict           Verdict
}

// Width returns the width of the ring's identifiers.
func (r *Ring) Width() Width { return r.width }

// Settings returns the ring's settings as they are now. The caller must not change them.
func (r *Ring) Settings() *Settings { return r.settings }

// Len returns the number of live nodes. The methods that take a rank or a key need at least one.
func (r *Ring) Len() int { return r.roster.count }

func (r *Ring) member(rank int) ref {
	r.roster.settle()
	return r.roster.members[rank]
}

// Rank returns the place of a key's true owner among the live nodes, clockwise from zero.
func (r *Ring) Rank(key ID) int {
	r.roster.settle()
	return r.roster.rank(key)
}

// Node returns the node of a rank.
func (r *Ring) Node(rank int) Node {
	address := r.member(rank).index
	n := &r.nodes[address]
	return Node{n.id, n.peer, r.link(n.successor, rank+1), r.surveyed.track(address)}
}

// link judges a pointer that should lead to the node of a rank.
func (r *Ring) link(to ref, rank int) Link {
	link := Link{to.id(), Right, r.surveyed.track(to.index)}
	if r.host(to) == world.None {
		link.Verdict = Dead
	} else if to != r.member(rank%r.Len()) {
		link.Verdict = Wrong
	}
	return link
}

// Tables returns the tables of the node of a rank.
func (r *Ring) Tables(rank int) Tables {
	address := r.member(rank).index
	t := Tables{Node: r.Node(rank), Predecessor: r.link(r.nodes[address].predecessor, rank+r.Len()-1)}
	for i, successor := range r.successors(address) {
		t.Successors = append(t.Successors, r.link(successor, rank+1+i))
	}
	for level, fingers := range slices.Backward(r.fingers) {
		start := t.ID + span(level)
		t.Fingers = append(t.Fingers, Finger{int(r.width) - 1 - level, start, r.link(fingers[address], r.Rank(start))})
	}
	t.Owned = r.keysOwned(address)
	t.Replicas = len(r.store.held[address]) - t.Owned
	return t
}

// KeysOwned returns how many stored keys a live peer's nodes hold as their true owners.
func (r *Ring) KeysOwned(p world.Peer) (count int) {
	r.roster.settle()
	for address, end := r.addresses(p); address < end; address++ {
		count += r.keysOwned(address)
	}
	return count
}

// Keys returns the stored keys' identifiers, ascending. The caller must not change them.
func (r *Ring) Keys() []ID { return r.store.ids }

// RecentHops returns how many recent lookups took 0, 1, 2... hops. Older ones fade.
func (r *Ring) RecentHops() []int {
	counts := r.meters.recentHops[:]
	for len(counts) > 0 && counts[len(counts)-1] == 0 {
		counts = counts[:len(counts)-1]
	}
	return slices.Clone(counts)
}

// LastLookup returns one of the latest real lookups, if there has been any.
func (r *Ring) LastLookup() (last Trace, exists bool) {
	last = r.meters.last
	last.Steps = slices.Clone(last.Steps)
	return last, r.meters.lookups.Total() > 0
}

// Trace shows how a lookup from the node of a rank would go now, if no message were lost.
func (r *Ring) Trace(rank int, key ID) Trace {
	var t Trace
	l := r.newLookup(r.member(rank).index, key, nil)
	r.follow(&l, &t)
	return t
}

// follow routes a lookup and writes its course to t.
func (r *Ring) follow(l *lookup, t *Trace) {
	*t = Trace{Origin: l.at.id(), Key: l.key, Steps: t.Steps[:0], TrueOwner: r.member(r.Rank(l.key)).id()}
	l.trace = t
	r.route(l)
	t.Hops, t.Millis, t.Answer = l.hops, l.millis, l.owner.id()
	switch {
	case !l.found:
		t.Verdict = Dead
	case t.Answer != t.TrueOwner:
		t.Verdict = Wrong
	}
}

// Edges visits each node's successor and distinct fingers, as links between their peers.
func (r *Ring) Edges(visit func(from, to world.Peer, kind string)) {
	for rank := range r.Len() {
		self := r.member(rank)
		n := &r.nodes[self.index]
		edge := func(to ref, kind string) {
			if host := r.host(to); host != world.None && to != self {
				visit(n.peer, host, kind)
			}
		}
		edge(n.successor, "successor")
		previous := n.successor
		for _, fingers := range slices.Backward(r.fingers) {
			if finger := fingers[self.index]; finger != previous {
				edge(finger, "finger")
				previous = finger
			}
		}
	}
}
