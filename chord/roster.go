package chord

import (
	"cmp"
	"slices"

	"peerscope/world"
)

// roster is the observer's list of live nodes. No node routes by it. Changes
// wait until settle, which then costs one pass however many there were.
type roster struct {
	members       []ref // ascending
	arcStarts     []ID  // by address: the true predecessor's identifier
	count         int
	changes       map[ID]int32 // to the address that has the identifier now, or vacant
	spare, sorted []ref        // scratch
}

const vacant = -1

func (ro *roster) add(n ref) {
	ro.note(n.id(), n.index)
	ro.count++
}

func (ro *roster) remove(n ref) {
	ro.note(n.id(), vacant)
	ro.count--
}

func (ro *roster) note(id ID, address int32) {
	if ro.changes == nil {
		ro.changes = map[ID]int32{}
	}
	ro.changes[id] = address
}

func (ro *roster) has(id ID) bool {
	if address, changed := ro.changes[id]; changed {
		return address != vacant
	}
	return len(ro.members) > 0 && ro.members[ro.rank(id)].id() == id
}

func (ro *roster) settle() {
	if len(ro.changes) == 0 {
		return
	}
	changes := ro.sorted[:0]
	for id, address := range ro.changes {
		changes = append(changes, refTo(id, address))
	}
	slices.SortFunc(changes, func(a, b ref) int { return cmp.Compare(a.id(), b.id()) })
	merged, rest := slices.Grow(ro.spare[:0], ro.count), ro.members
	for _, change := range changes {
		place, present := search(rest, change.id())
		merged, rest = append(merged, rest[:place]...), rest[place:]
		if present {
			rest = rest[1:]
		}
		if change.index != vacant {
			merged = append(merged, change)
		}
	}
	merged = append(merged, rest...)
	ro.members, ro.spare, ro.sorted = merged, ro.members[:0], changes[:0]
	if clear(ro.changes); len(changes) > ro.count/8+64 { // a rare flood is not worth keeping room for
		ro.changes, ro.sorted = nil, nil
	}
	if ro.count > 0 {
		previous := ro.members[ro.count-1].id()
		for _, member := range ro.members {
			ro.arcStarts[member.index], previous = previous, member.id()
		}
	}
}

func search(ascending []ref, id ID) (place int, present bool) {
	return slices.BinarySearchFunc(ascending, id, func(n ref, id ID) int { return cmp.Compare(n.id(), id) })
}

// rank returns the place among the members, of which there must be one, of a key's owner.
func (ro *roster) rank(key ID) int {
	place, _ := search(ro.members, key)
	return place % len(ro.members)
}

// owns reports whether a live node is a key's true owner.
func (ro *roster) owns(n ref, key ID) bool { return key.Within(ro.arcStarts[n.index], n.id()) }

func (ro *roster) random(rand *world.Rand) ref { return ro.members[rand.IntN(ro.count)] }
