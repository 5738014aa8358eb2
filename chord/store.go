package chord

import (
	"math"
	"math/bits"
	"slices"

	"peerscope/world"
)

// key is a stored key, as an index into store.ids.
type key = int32

type store struct {
	ids  []ID    `clone:"share"` // ascending
	held [][]key // by address, ascending
	// reaches has settings.Replicas places for each node: how far back it holds
	// keys as their owner, as their first replica, and so on. Each node learns
	// them from its predecessor.
	reaches []uint64

	copies  []int32 // by key; for observers
	missing int     // keys with no copy

	republished int     // the key that was stored last
	owed        float64 // the fraction of a key that was not yet due
	parcel      []key   // scratch
}

func (r *Ring) reach(address int32) []uint64 {
	return r.store.reaches[int(address)*r.settings.Replicas:][:r.settings.Replicas]
}

// dealKeys puts each key on its owner and the following nodes.
func (r *Ring) dealKeys(rand *world.Rand) {
	s, members := &r.store, r.roster.members
	s.ids = make([]ID, r.settings.Keys*len(r.w.Live()), r.settings.Keys*len(r.w.Live())+len(r.settings.KeyIDs))
	for k := range s.ids {
		s.ids[k] = r.hashed(rand)
	}
	for _, number := range r.settings.KeyIDs {
		s.ids = append(s.ids, r.width.ID(uint64(number)))
	}
	slices.Sort(s.ids)
	s.copies = make([]int32, len(s.ids))
	for rank, member := range members {
		reach := r.reach(member.index)
		for back := 1; back <= len(reach) && back < len(members); back++ {
			reach[back-1] = members[(rank-back+len(members))%len(members)].id().Distance(member.id()) - 1
		}
		s.held[member.index] = s.keysBehind(member.id(), reach[len(reach)-1])
		for _, k := range s.held[member.index] {
			s.copies[k]++
		}
	}
}

// keysBehind returns every key at most reach before id.
func (s *store) keysBehind(id ID, reach uint64) []key {
	from := id - ID(reach)
	first, _ := slices.BinarySearch(s.ids, from)
	count := 0
	for count < len(s.ids) && s.ids[(first+count)%len(s.ids)].Distance(id) <= reach {
		count++
	}
	keys := make([]key, count)
	for i := range keys {
		keys[i] = key((first + i) % len(s.ids))
	}
	slices.Sort(keys)
	return keys
}

// syncKeys is the exchange between neighbours that both moves and replicates
// keys. The successor takes what it should hold, and hands back all that it does
// not own. A misplaced key thus travels back to its owner, and a copy is dropped
// only after the predecessor has one.
func (r *Ring) syncKeys(address int32, successor ref) {
	s, n, next := &r.store, &r.nodes[address], &r.nodes[successor.index]
	if len(s.ids) > 0 && !r.ask(n.peer, successor) {
		return
	}
	gap := n.id.Distance(next.id)
	reach := r.extendReach(address, successor.index, gap)
	outOfReach := func(k key) bool { return s.ids[k].Distance(next.id) > reach }

	r.receive(successor.index, s.pack(address, func(k key) bool { return !outOfReach(k) }))
	r.receive(address, s.pack(successor.index, func(k key) bool { return s.ids[k].Distance(next.id) >= gap }))
	if lost := s.release(s.pack(successor.index, outOfReach)); lost > 0 {
		r.w.Violate("chord", "%v dropped the last copy of %d keys", next.peer, lost)
	}
	s.held[successor.index] = trimmed(slices.DeleteFunc(s.held[successor.index], outOfReach))
	n.unsyncedAhead, next.unsyncedBehind = false, false
}

// sendStraysHome looks up the owners of keys that are far out of a node's
// reach. A broken ring can leave one anywhere, and handing it back from
// neighbour to neighbour would take a round for each node on the way.
func (r *Ring) sendStraysHome(address int32) {
	const far, most = 8, 4 // times the reach; lookups in a round
	s, self, reach := &r.store, r.self(address), r.reach(address)[r.settings.Replicas-1]
	// Errands may run, and change what is held, at any enqueue.
	for i, sent := 0, 0; i < len(s.held[address]) && sent < most; i++ {
		if k := s.held[address][i]; s.ids[k].Distance(self.id())/far > reach {
			r.enqueue(errand{key: s.ids[k], from: self, asker: address, stored: k, purpose: returnKey})
			sent++
		}
	}
}

// handOver moves a key, if the sender still has it.
func (r *Ring) handOver(from, to int32, k key) {
	s := &r.store
	if i, held := slices.BinarySearch(s.held[from], k); held && from != to {
		r.receive(to, []key{k})
		s.release([]key{k})
		s.held[from] = slices.Delete(s.held[from], i, i+1)
		r.nodes[from].unsyncedBehind = true // in case its reach has grown meanwhile
	}
}

// trimmed frees the room that a crowd of keys has left behind on its way through.
func trimmed(keys []key) []key {
	const slack = 64
	if cap(keys) > 4*len(keys)+slack {
		return slices.Clone(keys)
	}
	return keys
}

// extendReach derives a node's reaches from its predecessor's, and returns the last.
func (r *Ring) extendReach(before, address int32, gap uint64) uint64 {
	theirs, ours := r.reach(before), r.reach(address)
	for i := range ours {
		reach := gap - 1
		if i > 0 {
			var wrapped uint64
			if reach, wrapped = bits.Add64(theirs[i-1], gap, 0); wrapped > 0 {
				reach = math.MaxUint64
			}
		}
		if reach != ours[i] {
			ours[i], r.nodes[address].unsyncedAhead = reach, true
		}
	}
	return ours[len(ours)-1]
}

// pack returns those of a node's keys that are wanted, valid until the next call.
func (s *store) pack(address int32, wanted func(key) bool) []key {
	s.parcel = s.parcel[:0]
	for _, k := range s.held[address] {
		if wanted(k) {
			s.parcel = append(s.parcel, k)
		}
	}
	return s.parcel
}

// receive adds ascending keys to a node's own.
func (r *Ring) receive(address int32, keys []key) {
	s := &r.store
	held, had, place := s.held[address], len(s.held[address]), 0
	for _, k := range keys {
		skipped, present := slices.BinarySearch(held[place:had], k)
		if place += skipped; !present {
			held = append(held, k)
			if s.copies[k]++; s.copies[k] == 1 {
				s.missing--
			}
		}
	}
	if len(held) > had {
		slices.Sort(held)
		s.held[address] = held
		r.nodes[address].unsyncedAhead, r.nodes[address].unsyncedBehind = true, true
		r.meters.keysMoved.Add(len(held) - had)
	}
}

// release counts one copy less of each key, and returns how many have none left.
func (s *store) release(keys []key) (lost int) {
	for _, k := range keys {
		if s.copies[k]--; s.copies[k] == 0 {
			lost++
		}
	}
	s.missing += lost
	return lost
}

// republish has clients store the keys again in turn, each through a random node.
func (r *Ring) republish() {
	s := &r.store
	if r.settings.RepublishPeriod == 0 || r.roster.count == 0 {
		return
	}
	for s.owed += float64(len(s.ids)) / float64(r.settings.RepublishPeriod); s.owed >= 1; s.owed-- {
		s.republished = (s.republished + 1) % len(s.ids)
		from := r.roster.random(r.rand)
		r.enqueue(errand{key: s.ids[s.republished], from: from, asker: from.index, stored: key(s.republished), purpose: storeKey})
	}
}
