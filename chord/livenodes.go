package chord

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"peerscope/internal/hugepage"
	"peerscope/world"
	"peerscope/world/node"
)

// liveNodes is the observer's list. No node routes by it. Joins and departures
// wait for update, which then costs one pass however many there were.
type liveNodes struct {
	ascending []ref
	count     int
	// arcs has what each node truly owns, by the node's number: perPeer places for each slot.
	arcs    []arc
	times   []changeTimes // likewise
	perPeer int
	pending map[ID]world.Peer // to the peer that has the identifier now, or None
	spare   []ref             `clone:"drop"`
}

type arc struct{ from, to ID }

// changeTimes says when a node first had a successor, and when that or its predecessor last changed.
type changeTimes struct{ joined, changed node.Time }

func newLiveNodes(peers, perPeer int) liveNodes {
	nodes := peers * perPeer
	return liveNodes{perPeer: perPeer, arcs: hugepage.Make[arc](nodes), times: hugepage.Make[changeTimes](nodes), pending: make(map[ID]world.Peer, nodes)}
}

// add takes a peer's node with its place among that peer's.
func (l *liveNodes) add(n ref, index int, joining bool) {
	first := n.peer.Slot() * l.perPeer
	l.arcs, l.times = world.Extend(l.arcs, first+l.perPeer), world.Extend(l.times, first+l.perPeer)
	l.arcs[first+index].to, l.times[first+index] = n.id(), changeTimes{}
	if joining {
		l.times[first+index].joined = math.MaxInt64
	}
	l.pending[n.id()] = n.peer
	l.count++
}

func (l *liveNodes) remove(n ref) {
	l.pending[n.id()] = world.None
	l.count--
}

func (l *liveNodes) noteChange(c change) {
	t := &l.times[l.number(c.node)]
	t.changed = c.at
	if c.kind == newSuccessor {
		t.joined = min(t.joined, c.at)
	}
}

func (l *liveNodes) has(id ID) bool {
	if p, changed := l.pending[id]; changed {
		return p != world.None
	}
	_, present := search(l.ascending, id)
	return present
}

// number returns a live node's place in arcs and times.
func (l *liveNodes) number(n ref) int {
	number := n.peer.Slot() * l.perPeer
	for l.perPeer > 1 && l.arcs[number].to != n.id() {
		number++
	}
	return number
}

// update merges the pending joins and departures into the list.
func (l *liveNodes) update() {
	if len(l.pending) == 0 {
		return
	}
	changes := make([]ref, 0, len(l.pending))
	for id, p := range l.pending {
		changes = append(changes, refTo(id, p))
	}
	slices.SortFunc(changes, func(a, b ref) int { return cmp.Compare(a.id(), b.id()) })
	l.pending = map[ID]world.Peer{}

	merged, rest := slices.Grow(l.spare[:0], l.count), l.ascending
	places := make([]int, len(changes))
	for i, change := range changes {
		place, present := search(rest, change.id())
		merged, rest = append(merged, rest[:place]...), rest[place:]
		if present {
			rest = rest[1:]
		}
		places[i] = len(merged)
		if change.peer != world.None {
			merged = append(merged, change)
		}
	}
	merged = append(merged, rest...)
	l.ascending, l.spare = merged, l.ascending
	if l.count == 0 {
		return
	}
	for _, place := range places { // only a newcomer's arc and the next one can have changed
		l.updateArc(place)
		l.updateArc(place + 1)
	}
}

func (l *liveNodes) updateArc(rank int) {
	l.arcs[l.number(l.ascending[rank%l.count])].from = l.ascending[(rank+l.count-1)%l.count].id()
}

func search(ascending []ref, id ID) (place int, present bool) {
	place = sort.Search(len(ascending), func(i int) bool { return ascending[i].id() >= id })
	return place, place < len(ascending) && ascending[place].id() == id
}

// rank returns the place of a key's owner in the list, which must not be empty.
func (l *liveNodes) rank(key ID) int {
	place, _ := search(l.ascending, key)
	return place % len(l.ascending)
}

// predecessor returns the identifier of a live node's true predecessor.
func (l *liveNodes) predecessor(n ref) ID { return l.arcs[l.number(n)].from }

// owns reports whether a live node is a key's true owner.
func (l *liveNodes) owns(n ref, key ID) bool { return key.Within(l.predecessor(n), n.id()) }

func (l *liveNodes) random(rand *world.Rand) ref { return l.ascending[rand.IntN(l.count)] }
