package chord

import (
	"encoding/binary"
	"math"
	"slices"

	"peerscope/world"
)

// joinContacts is how many contacts a newcomer tries at once. If none helps, it
// tries another in each round.
const joinContacts = 3

// Join brings a new peer's nodes into the ring.
func (r *Ring) Join(p world.Peer) {
	r.surveyed.fresh = false
	r.makeRoom()
	for address, end := r.addresses(p); address < end; address++ {
		r.enter(address, p)
	}
}

func (r *Ring) enter(address int32, p world.Peer) {
	if !r.place(address, p) {
		return
	}
	for tries := 0; tries < joinContacts && r.nodes[address].listed == 0; tries++ {
		r.startProbe(address)
		r.runErrands()
	}
	// Most of the predecessor's fingers suit the newcomer too, and the rest lead close.
	for level, fingers := range r.fingers {
		fingers[address] = fingers[r.nodes[address].predecessor.index]
		r.fixFinger(address, level)
	}
	r.runErrands()
}

// place starts a node as a ring of its own, unless the circle is full.
func (r *Ring) place(address int32, p world.Peer) bool {
	if r.roster.count == r.settings.room() {
		return false
	}
	self, n := refTo(r.freeID(), address), &r.nodes[address]
	*n = node{
		id: self.id(), peer: p, successor: self, predecessor: self, version: n.version + 1, tip: noTip,
		due:        int32(r.w.Cycle() + r.rand.IntN(r.settings.StabilizePeriod)),
		nextFinger: uint8(r.w.Cycle() % len(r.fingers)),
	}
	for _, level := range r.fingers {
		level[address] = self
	}
	for i := range r.reach(address) {
		r.reach(address)[i] = math.MaxUint64
	}
	r.roster.add(self)
	return true
}

// firstIDs returns the scenario's own identifiers, if it has any. Otherwise,
// where each peer is one node, it deals hashed ones in ascending order, so that
// neighbours on the ring start as neighbours in memory.
func (r *Ring) firstIDs() (ids []ID) {
	for _, number := range r.settings.IDs {
		ids = append(ids, r.width.ID(uint64(number)))
	}
	if len(ids) == 0 && r.settings.VirtualNodes == 1 {
		ids = make([]ID, len(r.nodes))
		for i := range ids {
			ids[i] = r.hashed(r.rand)
		}
		slices.Sort(ids)
	}
	return ids
}

// freeID hashes new network addresses until one gives an unused identifier.
// That stands for an authority that hands out addresses: across a partition,
// nodes could not detect a collision themselves.
func (r *Ring) freeID() ID {
	for {
		var id ID
		if len(r.upcoming) > 0 {
			id, r.upcoming = r.upcoming[0], r.upcoming[1:]
		} else {
			id = r.hashed(r.rand)
		}
		if !r.roster.has(id) {
			return id
		}
	}
}

// hashed returns the identifier of a random name.
func (r *Ring) hashed(rand *world.Rand) ID {
	var name [8]byte
	binary.BigEndian.PutUint64(name[:], rand.Uint64())
	return r.width.Hash(name[:])
}

// Leave takes a peer's nodes out. A crash tells nobody.
func (r *Ring) Leave(p world.Peer, graceful bool) {
	r.surveyed.fresh = false
	for address, end := r.addresses(p); address < end; address++ {
		n := &r.nodes[address]
		if n.peer == world.None {
			continue
		}
		if graceful {
			r.sayGoodbye(address)
		}
		r.meters.keysLost.Add(r.store.release(r.store.held[address]))
		r.store.held[address] = r.store.held[address][:0]
		r.roster.remove(r.self(address))
		n.peer, n.due = world.None, 0
	}
}

// sayGoodbye hands a node's keys and predecessor to its successor, and its list to its predecessor.
func (r *Ring) sayGoodbye(address int32) {
	n, self := &r.nodes[address], r.self(address)
	heir, answered := r.firstAnswering(address)
	if !answered {
		return
	}
	r.receive(heir.index, r.store.held[address])
	if next := &r.nodes[heir.index]; next.predecessor == self {
		next.predecessor, next.unsyncedBehind = n.predecessor, true
	}
	r.adopt(address, heir)
	if r.ask(n.peer, n.predecessor) && r.nodes[n.predecessor.index].successor == self {
		r.setSuccessors(n.predecessor.index, r.successors(address))
		r.nodes[n.predecessor.index].copied = n.copied - 1 // second-hand, so to be copied afresh
	}
}

// standAlone is the state of a node that nobody answers.
func (r *Ring) standAlone(address int32) {
	r.setSuccessors(address, nil)
	r.nodes[address].predecessor = r.self(address)
}

// wire sets every node's tables from outside, as an experimenter would: into a
// correct ring for one lap, or for two into a loop that visits every other node
// and then the rest. Stabilization finds no fault with either.
func (r *Ring) wire(laps int) {
	members := r.roster.members
	next := func(rank int) int {
		if rank+laps < len(members) {
			return rank + laps
		}
		return (rank + 1) % laps % len(members)
	}
	for rank, member := range members {
		r.draft = r.draft[:0]
		for ahead := next(rank); len(r.draft) < r.settings.Successors; ahead = next(ahead) {
			r.draft = append(r.draft, members[ahead])
		}
		r.setSuccessors(member.index, r.draft)
		r.nodes[members[next(rank)].index].predecessor = member
		r.nodes[member.index].unsyncedAhead = laps > 1 // a correct ring starts with its keys in place
	}
	for level, fingers := range r.fingers {
		// Starts ascend with rank, so one pass round the circle finds every finger.
		ahead := 1
		for rank, member := range members {
			ahead = max(ahead, rank+1)
			for ahead < rank+len(members) && members[ahead%len(members)].id()-member.id() < span(level) {
				ahead++
			}
			fingers[member.index] = members[(ahead+(ahead-rank)%laps)%len(members)]
		}
	}
}
