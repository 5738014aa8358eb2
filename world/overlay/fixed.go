package overlay

import "peerscope/world/node"

// FromFile stands for the protocol of links that a user's file gives.
const FromFile = "overlay.file"

// Slots is what fixed links need to know of the peers.
type Slots interface {
	Population
	// LastAt returns the peer that has or last had a slot.
	LastAt(slot int) node.Peer
}

// fixed links join slots, as cables join machines: they stay when a peer dies,
// which its neighbours are not told, and lead to whoever comes up there next.
type fixed struct {
	peers Slots
	// The neighbours of a slot are ends[starts[slot]:starts[slot+1]].
	starts, ends []int32 `clone:"share"`
}

// ProvideFixed offers links that never change. Link gives the two slots of each; those from slots on are left out.
func (v *View) ProvideFixed(peers Slots, slots, links int, link func(i int) (a, b int)) {
	f := &fixed{peers: peers, starts: make([]int32, slots+1)}
	each := func(visit func(from, to int)) {
		for i := links - 1; i >= 0; i-- {
			if a, b := link(i); a < slots && b < slots {
				visit(a, b)
				visit(b, a)
			}
		}
	}
	// A counting sort: starts first holds where each slot's list ends, and filling it from the back moves that to its start.
	each(func(from, _ int) { f.starts[from]++ })
	for slot := range slots {
		f.starts[slot+1] += f.starts[slot]
	}
	f.ends = make([]int32, f.starts[slots])
	each(func(from, to int) {
		f.starts[from]--
		f.ends[f.starts[from]] = int32(to)
	})
	v.Building(FromFile)
	v.Provide(f, false)
}

func (f *fixed) Links(into []Link, p node.Peer) ([]Link, Role) {
	if p.Slot()+1 >= len(f.starts) {
		return into, Leaf
	}
	for _, slot := range f.ends[f.starts[p.Slot()]:f.starts[p.Slot()+1]] {
		other := f.peers.LastAt(int(slot))
		into = append(into, Link{other, uint16(f.peers.Type(other)), f.peers.Grade(other), Leaf})
	}
	return into, Leaf
}

func (*fixed) Doubt(_, _ node.Peer) {}
