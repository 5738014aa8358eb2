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
	Joining   bool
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
func (r *Ring) Width() Width { return r.env.width }

// Settings returns the ring's settings as they are now. The caller must not change them.
func (r *Ring) Settings() *Settings { return r.settings }

// Len returns the number of live nodes. The methods that take a rank or a key need at least one.
func (r *Ring) Len() int { return r.live.count }

func (r *Ring) ranked(rank int) ref {
	r.live.update()
	return r.live.ascending[rank]
}

func (r *Ring) trueOwner(key ID) ref { return r.ranked(r.Rank(key)) }

// Rank returns the place of a key's true owner among the live nodes, clockwise from zero.
func (r *Ring) Rank(key ID) int {
	r.live.update()
	return r.live.rank(key)
}

// Node returns the node of a rank.
func (r *Ring) Node(rank int) Node {
	n := r.member(r.ranked(rank))
	return Node{n.id, n.self.peer, r.link(n.successor, rank+1), r.track(n.self), n.joining()}
}

// link judges a pointer that should lead to the node of a rank.
func (r *Ring) link(to ref, rank int) Link {
	link := Link{to.id(), Right, r.track(to)}
	if !r.alive(to) {
		link.Verdict = Dead
	} else if to != r.ranked(rank%r.Len()) {
		link.Verdict = Wrong
	}
	return link
}

// Tables returns the tables of the node of a rank.
func (r *Ring) Tables(rank int) Tables {
	n := r.member(r.ranked(rank))
	t := Tables{Node: r.Node(rank), Predecessor: r.link(n.predecessor, rank+r.Len()-1)}
	// Each is judged by the live one before it, so that one fault does not spoil the rest of the list.
	previous := rank
	for _, successor := range n.successors() {
		t.Successors = append(t.Successors, r.link(successor, previous+1))
		if r.alive(successor) {
			previous = r.Rank(successor.id())
		}
	}
	for level, finger := range slices.Backward(n.fingers()) {
		start := t.ID + span(level)
		t.Fingers = append(t.Fingers, Finger{int(r.env.width) - 1 - level, start, r.link(finger, r.Rank(start))})
	}
	t.Owned = r.keysOwned(n.state)
	t.Replicas = len(n.held) - t.Owned
	return t
}

// KeysOwned returns how many stored keys a live peer's nodes hold as their true owners.
func (r *Ring) KeysOwned(p world.Peer) (count int) {
	r.live.update()
	host := r.layer.At(p)
	for i := range int(host.nodes) {
		count += r.keysOwned(host.state(i))
	}
	return count
}

// Keys returns the stored keys' identifiers, ascending. The caller must not change them.
func (r *Ring) Keys() []ID { return r.env.keyIDs }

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
	return last, r.meters.anyLast
}

// Edges visits each node's successor and distinct fingers, as links between their peers.
func (r *Ring) Edges(visit func(from, to world.Peer, kind string)) {
	for rank := range r.Len() {
		n := r.member(r.ranked(rank))
		edge := func(to ref, kind string) {
			if r.alive(to) && to != n.self {
				visit(n.self.peer, to.peer, kind)
			}
		}
		edge(n.successor, "successor")
		previous := n.successor
		for _, finger := range slices.Backward(n.fingers()) {
			if finger != previous {
				edge(finger, "finger")
				previous = finger
			}
		}
	}
}

// Held returns the keys that the node of a rank stores, as owner or not.
func (r *Ring) Held(rank int) []ID {
	var keys []ID
	for _, k := range r.member(r.ranked(rank)).held {
		keys = append(keys, r.env.keyIDs[k])
	}
	return keys
}

// Refresh implements world.Refresher.
func (r *Ring) Refresh() { r.shape.upToDate = false }
