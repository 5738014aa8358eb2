package node

import "strconv"

// Peer names one peer for life. A newcomer may get a dead peer's slot, but not
// its name (until the slot has been reused 127 times), so a stale Peer is dead.
type Peer uint32

// None is no peer. It is never alive.
const None Peer = 0

const (
	slotBits    = 24
	generations = 127
)

// NextPeer names a newcomer to a slot, whose last peer may be None.
func NextPeer(slot int, last Peer) Peer { return (last>>slotBits%generations+1)<<slotBits | Peer(slot) }

// Slot is a small number that no other live peer has, for indexing per-peer state.
func (p Peer) Slot() int { return int(p & (1<<slotBits - 1)) }

// salt is what a peer's random streams and its place are drawn from: its name as it would
// be with 22 bits of slot, with the other two on top. Presets and lessons rely on what their seeds give.
func (p Peer) salt() uint64 { return uint64(p>>slotBits<<22|p&(1<<22-1)) | uint64(p>>22&3)<<40 }

func (p Peer) String() string {
	if p == None {
		return "none"
	}
	return "p" + strconv.Itoa(p.Slot())
}
