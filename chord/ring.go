package chord

import (
	"math/bits"
	"slices"

	"peerscope/world"
)

// ref is what one node knows of another: its identifier and its address, an
// index into Ring.nodes. Once another node has the address, the ref is dead.
// The identifier is in halves because that packs a ref into 12 bytes, not 16,
// and refs are most of a ring's memory.
type ref struct {
	low, high uint32
	index     int32
}

func refTo(id ID, index int32) ref { return ref{uint32(id), uint32(id >> 32), index} }

func (r ref) id() ID { return ID(r.low) | ID(r.high)<<32 }

// node is the state that nearly every message touches. A node that knows
// nobody is its own successor and predecessor.
type node struct {
	id          ID
	peer        world.Peer // None while the address is unused
	successor   ref        // the head of its list
	predecessor ref
	// version counts changes to its list, and copied is the successor's version
	// that the list was made from, so an unchanged list is not copied again.
	version, copied uint32
	due             int32 // cycle of its next round
	tip             int32 // the address from which to probe next, or noTip
	listed          uint8 // length of its list
	nextFinger      uint8
	suspicious      bool // it has just seen a tear, and will probe next round
	// The keys that it shares with its neighbour on that side may have changed.
	unsyncedAhead, unsyncedBehind bool

	_ [4]byte // to fill one cache line
}

const (
	noTip     = -1
	turnBlock = 1024 // nodes whose state stays in the processor's cache while they take turns
)

// Ring is every Chord node of a world. A peer's nodes have neighbouring addresses.
type Ring struct {
	w        *world.World
	settings *Settings
	width    Width

	nodes []node
	lists []ref // settings.Successors places for each node
	// fingers[level][address] is the successor of the point 2^-(level+1) of the
	// circle ahead. Deeper levels than the population needs would only repeat
	// the successor, and are left out.
	fingers [][]ref
	store   store
	roster  roster

	net, lookupNet   *world.Net
	rand, lookupRand *world.Rand
	upcoming         []ID // identifiers for the next nodes
	meters           meters
	surveyed         survey

	turns   []int32 // scratch for the addresses whose round is due
	errands []errand
	warmth  uint64 // what warming read, kept so that the compiler keeps the reads
	draft   []ref  // scratch for a list
	silent  []ref  // scratch for the nodes that one lookup has given up on
}

func newRing(w *world.World, s *Settings) (world.Protocol, error) {
	r := &Ring{
		w: w, settings: s, width: Width(s.Bits),
		rand: w.Stream("chord"), lookupRand: w.Stream("chord lookups"),
		net:       w.Net("chord_msgs", "Messages per peer per cycle that maintain the ring, its fingers and its keys."),
		lookupNet: w.Net("chord_lookup_msgs", "Messages per peer per cycle that route lookups."),
		meters:    newMeters(w),
	}
	r.makeRoom()
	r.upcoming = r.firstIDs()
	for address := range int32(len(r.nodes)) {
		r.place(address, w.PeerAt(int(address)/s.VirtualNodes))
	}
	r.upcoming = slices.Clone(r.upcoming) // to free the used ones
	r.roster.settle()
	r.dealKeys(w.Stream("chord keys"))
	switch s.Start {
	case "stable":
		r.wire(1)
	case "loopy":
		r.wire(2)
	}
	return r, nil
}

// Step runs the rounds of maintenance that are due, then the cycle's lookups.
func (r *Ring) Step() {
	r.surveyed.fresh = false
	if r.settings.StabilizePeriod > 0 {
		r.runRounds()
	}
	r.roster.settle()
	r.republish()
	r.runErrands()
	r.runLookups()
}

// runRounds gives the nodes their turns, in random order within each block of
// addresses. World.Order would sweep a large population nearly in order of
// slots, which here is clockwise, and that would slow the ring's repair.
func (r *Ring) runRounds() {
	// A round that is further off than any period allows was set under a longer one.
	now, furthest := r.w.Cycle(), r.w.Cycle()+2*r.settings.StabilizePeriod
	for first := 0; first < len(r.nodes); first += turnBlock {
		block := r.nodes[first:min(first+turnBlock, len(r.nodes))]
		r.turns = r.turns[:0]
		for i := range block {
			if due := int(block[i].due); due <= now || due > furthest {
				r.turns = append(r.turns, int32(first+i))
			}
		}
		r.warmRounds()
		world.Shuffle(r.rand, r.turns)
		for _, address := range r.turns {
			r.round(address)
		}
	}
}

// Handle carries out the tangle event.
func (r *Ring) Handle(world.Event) {
	r.surveyed.fresh = false
	r.roster.settle()
	r.wire(2)
}

// makeRoom extends the tables to the world's slots.
func (r *Ring) makeRoom() {
	addresses := r.w.Slots() * r.settings.VirtualNodes
	r.nodes = world.Extend(r.nodes, addresses)
	r.lists = world.Extend(r.lists, addresses*r.settings.Successors)
	r.store.held = world.Extend(r.store.held, addresses)
	r.store.reaches = world.Extend(r.store.reaches, addresses*r.settings.Replicas)
	r.roster.arcStarts = world.Extend(r.roster.arcStarts, addresses)
	for level := range r.fingers {
		r.fingers[level] = world.Extend(r.fingers[level], addresses)
	}
	for len(r.fingers) < r.levels() {
		level := world.Table[ref](addresses)
		for address := range level {
			level[address] = r.nodes[address].successor
		}
		r.fingers = append(r.fingers, level)
	}
}

// levels is how many fingers a node keeps. A ring narrow enough to work through by hand has them all.
func (r *Ring) levels() int {
	const spare, least, narrow = 2, 8, 16
	if r.width <= narrow {
		return int(r.width)
	}
	return min(int(r.width), max(least, bits.Len(uint(len(r.nodes)))+spare))
}

// addresses returns the range of a peer's nodes.
func (r *Ring) addresses(p world.Peer) (first, end int32) {
	first = int32(p.Slot() * r.settings.VirtualNodes)
	return first, first + int32(r.settings.VirtualNodes)
}

func (r *Ring) self(address int32) ref { return refTo(r.nodes[address].id, address) }

// host returns the peer to which a message for the node goes: None if it is gone.
func (r *Ring) host(to ref) world.Peer {
	if n := &r.nodes[to.index]; n.id == to.id() {
		return n.peer
	}
	return world.None
}

func (r *Ring) successors(address int32) []ref {
	return r.lists[int(address)*r.settings.Successors:][:r.nodes[address].listed]
}

// ask is one request of maintenance and its reply, repeated before it gives up.
func (r *Ring) ask(from world.Peer, to ref) bool {
	host := r.host(to)
	for range world.Attempts {
		if r.net.Call(from, host) {
			return true
		}
	}
	return false
}

// span is how far ahead a level's finger starts.
func span(level int) ID { return 1 << 63 >> level }
