package newscast

import "peerscope/world/node"

// Entry is what gossip says of a peer. From the top bit down: when the peer
// issued it (15 bits, wrapping), its tag (2), its type (16) and its name (31).
// Within 256 cycles, the fresher of two entries is the larger once the clock is subtracted.
type Entry uint64

// Tag is two bits that a protocol spreads with a peer's entry, such as its role.
type Tag uint8

const (
	typeShift  = 31
	tagShift   = 47
	stampShift = 49
	// stampUnit is how finely an entry tells the time.
	stampUnit = node.Cycle / 128
)

// Peer returns whom the entry is about.
func (e Entry) Peer() node.Peer { return node.Peer(e & (1<<typeShift - 1)) }

// Type returns that peer's service type.
func (e Entry) Type() int { return int(uint16(e >> typeShift)) }

// Tag returns that peer's tag, as it was when the entry was issued.
func (e Entry) Tag() Tag { return Tag(e >> tagShift & 3) }

func stamp(t node.Time) Entry { return Entry(uint64(t)/uint64(stampUnit)) << stampShift }

func (e Entry) age(now node.Time) node.Time {
	return node.Time((stamp(now)>>stampShift-e>>stampShift)&(1<<(64-stampShift)-1)) * stampUnit
}

// issue backdates by up to a cycle, at random. Stamps of whole cycles would favour
// the peers whose turn is early, and exact ones would make neighbours' caches alike.
func issue(h *node.Host, tag Tag) Entry {
	return stamp(h.Now()-node.Time(h.Rand().Uint64()%uint64(node.Cycle))) |
		Entry(tag&3)<<tagShift | Entry(h.Type())<<typeShift | Entry(h.Self())
}
