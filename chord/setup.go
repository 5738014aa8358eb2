package chord

import (
	"encoding/binary"
	"math"
	"slices"

	"peerscope/world"
)

// What is here is done from outside, as an experimenter would, and costs no message.

func (r *Ring) setUp() {
	for _, number := range r.settings.IDs {
		r.upcoming = append(r.upcoming, r.env.width.ID(uint64(number)))
	}
	for slot := range r.w.Slots() {
		if p := r.w.PeerAt(slot); p != world.None {
			r.place(p, 0)
		}
	}
	r.live.update()
	r.checker.beyondAssumptions = r.settings.Start != "stable"
	r.dealKeys(r.drawKeys(r.w.Stream("chord keys")))
	switch r.settings.Start {
	case "stable":
		r.wire(1)
	case "loopy":
		r.wire(2)
	default:
		return
	}
	r.dealContacts(r.w.Stream("chord contacts"))
}

// place starts each of a peer's missing nodes as a ring of its own, and reports whether the circle had room.
func (r *Ring) place(p world.Peer, joinTries uint8) bool {
	for host := r.layer.At(p); int(host.nodes) < r.settings.VirtualNodes; host.nodes++ {
		if r.live.count == r.settings.room() {
			return false
		}
		index, self := int(host.nodes), refTo(r.freeID(), p)
		if index == 1 {
			host.needExtra().others = make([]state, r.settings.VirtualNodes-1)
		}
		*host.state(index) = state{self: self, successor: self, predecessor: self, version: 1, joinTries: joinTries}
		n := r.memberAt(p, index)
		fill(n.fingers(), self)
		fill(n.reaches(), math.MaxUint64)
		r.live.add(self, index, joinTries > 0)
	}
	return true
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// placeWaiting lets in those that found the circle full, as far as there is room now.
func (r *Ring) placeWaiting() {
	r.waiting = slices.DeleteFunc(r.waiting, func(p world.Peer) bool {
		host := r.layer.At(p)
		if host == nil {
			return true
		}
		had := int(host.nodes)
		placed := r.place(p, r.settings.joinTries())
		for i := had; i < int(host.nodes); i++ {
			r.noteOutsideChange()
			r.layer.Post(p, 0, message{kind: startJoin, to: host.state(i).self.id()})
		}
		return placed
	})
}

// freeID hashes new network addresses until one gives an unused identifier
// (section IV-B). That stands for an authority that hands out addresses: across
// a partition, nodes could not detect a collision themselves.
func (r *Ring) freeID() ID {
	for {
		var id ID
		if len(r.upcoming) > 0 {
			id, r.upcoming = r.upcoming[0], r.upcoming[1:]
		} else {
			id = r.hashed(r.idRand.Uint64())
		}
		if !r.live.has(id) {
			return id
		}
	}
}

// hashed returns the identifier of a name of eight bytes.
func (r *Ring) hashed(name uint64) ID {
	var bytes [8]byte
	binary.BigEndian.PutUint64(bytes[:], name)
	return r.env.width.Hash(bytes[:])
}

// widenFingers adds a level to every finger table when the population has
// doubled. That stands for the full table, whose further levels would repeat the successor.
func (r *Ring) widenFingers() {
	wider := r.settings.layout(r.w.Slots() * r.settings.VirtualNodes)
	if wider.levels <= r.env.levels {
		return
	}
	before, rows := *r.env, make([][]uint64, r.w.Slots())
	for p := range r.layer.All {
		rows[p.Slot()] = r.layer.Words(p)
	}
	r.env.layout = wider
	r.layer.Reserve(wider.length * r.settings.VirtualNodes)
	for p, host := range r.layer.All {
		for i := range int(host.nodes) {
			old, n := host.member(i, &before, rows[p.Slot()], nil), r.memberAt(p, i)
			fill(n.fingers(), n.successor)
			copy(n.fingers(), old.fingers())
			copy(n.successors(), old.successors())
			copy(n.reaches(), old.reaches())
		}
	}
}

// wire sets every node's tables: into a correct ring for one lap, or for two into
// a loop that visits every other node and then the rest. Stabilization finds no fault with either.
func (r *Ring) wire(laps int) {
	inParts(r.live.count, func(from, to int) {
		r.wireLists(laps, from, to)
		r.wireFingers(laps, from, to)
	})
}

// wireLists sets the successors of the nodes with some ranks, and those successors' predecessors.
func (r *Ring) wireLists(laps, from, to int) {
	nodes, list := r.live.ascending, make([]ref, r.settings.Successors)
	next := func(rank int) int {
		if rank+laps < len(nodes) {
			return rank + laps
		}
		return (rank + 1) % laps % len(nodes)
	}
	for rank := from; rank < to; rank++ {
		ahead := rank
		for i := range list {
			ahead = next(ahead)
			list[i] = nodes[ahead]
		}
		n, successor := r.member(nodes[rank]), r.member(list[0])
		n.setSuccessors(list)
		successor.setPredecessor(n.self)
		r.live.noteChange(change{at: r.w.Network().Now(), node: n.self})
	}
}

// wireFingers needs no search: the fingers of one level move on round the circle as the ranks rise.
func (r *Ring) wireFingers(laps, from, to int) {
	cursors := make([]int, r.env.levels)
	for rank := from; rank < to; rank++ {
		n := r.member(r.ahead(rank, 0))
		for level, places := range cursors {
			places = max(places-1, 1)
			for places < r.live.count && r.ahead(rank, places).id()-n.id < span(level) {
				places++
			}
			n.fingers()[level], cursors[level] = r.ahead(rank, places+places%laps), places
		}
	}
}

// dealContacts gives the first nodes the contacts that they would remember from joining.
func (r *Ring) dealContacts(rand *world.Rand) {
	peers := r.w.Live()
	for _, host := range r.layer.All {
		for i := range int(host.nodes) {
			contacts := &host.state(i).contacts
			for c := range contacts {
				contacts[c] = peers[rand.IntN(len(peers))]
			}
		}
	}
}

// drawKeys returns the stored keys' identifiers, ascending.
func (r *Ring) drawKeys(rand *world.Rand) []ID {
	drawn := r.settings.Keys * len(r.w.Live())
	ids := make([]ID, drawn, drawn+len(r.settings.KeyIDs))
	for k := range ids {
		ids[k] = ID(rand.Uint64()) // as yet the key's name
	}
	inParts(drawn, func(from, to int) {
		for k := from; k < to; k++ {
			ids[k] = r.hashed(uint64(ids[k]))
		}
	})
	for _, number := range r.settings.KeyIDs {
		ids = append(ids, r.env.width.ID(uint64(number)))
	}
	slices.Sort(ids)
	return ids
}

// dealKeys puts each key on its owner and the following nodes.
func (r *Ring) dealKeys(ids []ID) {
	nodes := r.live.count
	r.env.keyIDs = ids
	r.copies = copies{count: slices.Repeat([]int32{int32(min(r.settings.Replicas, nodes))}, len(ids)), holderLeft: make([]int32, len(ids))}
	inParts(nodes, func(from, to int) {
		for rank := from; rank < to && !r.w.Interrupted(); rank++ {
			n := r.member(r.ahead(rank, 0))
			for back := 1; back <= r.settings.Replicas && back < nodes; back++ {
				n.reaches()[back-1] = r.ahead(rank, nodes-back).id().Distance(n.id) - 1
			}
			n.held = keysBehind(ids, n.id, n.reach())
		}
	})
}

// keysBehind returns every key at most reach before id.
func keysBehind(ids []ID, id ID, reach uint64) []key {
	first, _ := slices.BinarySearch(ids, id-ID(reach))
	count := 0
	for count < len(ids) && ids[(first+count)%len(ids)].Distance(id) <= reach {
		count++
	}
	keys := make([]key, count)
	for i := range keys {
		keys[i] = key((first + i) % len(ids))
	}
	slices.Sort(keys)
	return keys
}
