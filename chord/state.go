package chord

import (
	"slices"
	"unsafe"

	"peerscope/world/node"
)

// ref is what one node knows of another. The identifier is in halves because
// that packs a ref into 12 bytes, not 16, and refs are most of a ring's memory.
type ref struct {
	low, high uint32
	peer      node.Peer
}

func refTo(id ID, p node.Peer) ref { return ref{uint32(id), uint32(id >> 32), p} }

func (r ref) id() ID { return ID(r.low) | ID(r.high)<<32 }

// refsIn views a row or a payload as refs.
func refsIn(words []uint64) []ref {
	return unsafe.Slice((*ref)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*2/3)
}

// wordsFor is the length of a row or a payload that holds so many refs.
func wordsFor(refs int) int { return (3*refs + 1) / 2 }

// state is a node's state, apart from the tables whose size is a setting. A
// pointer that leads nowhere leads to the node itself.
type state struct {
	self        ref
	successor   ref // the head of its list
	listLength  uint8
	joinTries   uint8 // how many more contacts it will try; 0 once it is on a ring
	nextFinger  uint8
	hasSurplus  bool // it holds keys beyond its reach
	predecessor ref
	// version counts changes to its list. copied is the successor's version that
	// the list was made from, or 0, so that an unchanged list is not sent again.
	version, copied uint16
	due             int32 // the cycle of its next round
	// contacts are the last peers that the bootstrap service named to it.
	contacts [3]node.Peer
	// Digests of what it should share with each neighbour, or 0 if out of date.
	digestAhead, digestBehind uint32
	listWraps                 bool  // its list is short because the ring is
	held                      []key // ascending
}

// layout divides a node's row of words into fingers, successors and reaches.
type layout struct {
	levels                  int
	listAt, reachAt, length int
}

func (s *Settings) layout(nodes int) layout {
	l := layout{levels: s.fingerLevels(nodes)}
	l.listAt = wordsFor(l.levels)
	l.reachAt = l.listAt + wordsFor(s.Successors)
	l.length = l.reachAt + s.Replicas
	return l
}

// env is what the nodes have in common: things to read, and reports to write.
type env struct {
	*Settings
	layout
	width Width
	// These follow the settings, in the form that is quickest to read.
	timeout   node.Time
	recursive bool
	published bool
	flaw      flaw
	// keyIDs stands for hashing a key's name. It is ascending.
	keyIDs []ID `clone:"share"`

	reports reports
	// Scratch space, for one rule at a time.
	words node.PerCore[[]uint64] `clone:"drop"`
	refs  node.PerCore[[]ref]    `clone:"drop"`
}

type context = node.Context[message, env]

// member is one node, for the length of a call. An observer's has no context.
type member struct {
	*state
	id   ID
	row  []uint64
	env  *env
	host *peer
	c    *context
	// sender is the peer whose message it is handling. Only reports read it.
	sender node.Peer
}

// concat returns some lists as one, in scratch space that lasts for one rule.
func (n *member) concat(first []ref, second ...ref) []ref {
	refs := n.env.refs.On(&n.c.Host)
	*refs = append(append((*refs)[:0], first...), second...)
	return *refs
}

// fingers has, for each level, the successor of the point span(level) ahead (section IV-D).
func (n *member) fingers() []ref { return refsIn(n.row[:n.env.listAt]) }

// span is how far ahead a level's finger starts: half the circle, a quarter, and so on.
func span(level int) ID { return 1 << 63 >> level }

func (n *member) successors() []ref { return refsIn(n.row[n.env.listAt:n.env.reachAt])[:n.listLength] }

// listPayload is the successor list, for a message.
func (n *member) listPayload() []uint64 { return n.row[n.env.listAt:][:wordsFor(int(n.listLength))] }

// reaches says how far back from its identifier the node holds keys: as their owner, as their
// first replica, and so on. The last is its reach, beyond which it should hold none.
func (n *member) reaches() []uint64 { return n.row[n.env.reachAt:n.env.length] }

func (n *member) alone() bool { return n.listLength == 0 }

func (n *member) joining() bool { return n.joinTries > 0 }

// setSuccessors cuts a list to length, and before it comes round to the node
// itself: in a small ring, repeats would only pretend to be redundancy.
func (n *member) setSuccessors(list []ref) {
	length, previous := 0, n.id
	for length < min(len(list), n.env.Successors) && list[length].id().Between(previous, n.id) {
		previous = list[length].id()
		length++
	}
	if length < len(list) || length == n.env.Successors {
		n.listWraps = length < n.env.Successors
	}
	head := n.self
	if length > 0 {
		head, n.joinTries = list[0], 0
	}
	if head != n.successor {
		n.report(newSuccessor, n.successor, head)
		n.successor, n.digestAhead = head, 0
	}
	n.copied = 0
	if !slices.Equal(list[:length], n.successors()) {
		n.listLength, n.version = uint8(length), max(1, n.version+1)
		copy(n.successors(), list)
	}
}

func (n *member) setPredecessor(to ref) {
	n.report(newPredecessor, n.predecessor, to)
	n.predecessor, n.digestBehind = to, 0
}
