package newscast

import (
	"slices"

	"peerscope/world/node"
)

// Merger is scratch space that nodes share. It carries nothing from one call to the next.
type Merger struct {
	parts node.PerCore[merger] `clone:"drop"`
}

type merger struct {
	// seen holds the number of the merge above each name that it has taken.
	seen [seenSize]uint64
	pass uint64

	left, right, merged [2 * 2 * MaxSize]Entry
}

const seenSize = 2048

// merge returns a spare word, then the freshest entries of two caches about
// peers other than p and q. It is the simulation's hottest loop, so it avoids
// branches, which the processor would mispredict half the time. Its indexes
// are bytes into arrays of 256, so they need no bounds checks.
func (m *merger) merge(a, b []Entry, wanted int, p, q node.Peer, now node.Time) []Entry {
	m.pass += 1 << 32
	if m.pass == 0 {
		m.seen, m.pass = [seenSize]uint64{}, 1<<32
	}
	clock, pass := stamp(now+stampUnit), m.pass
	m.seen[p%seenSize], m.seen[q%seenSize] = pass|uint64(p), pass|uint64(q) // q last, so only p can lose its place
	// Each list ends in an entry older than any.
	m.left[copy(m.left[:], a)], m.right[copy(m.right[:], b)] = clock, clock
	i, j, taken := uint8(0), uint8(0), uint8(1)
	for all := uint8(len(a) + len(b)); i+j < all && taken <= uint8(wanted); {
		x, y := m.left[i]-clock, m.right[j]-clock
		fromLeft := Entry(oneIf(x > y))
		i, j = i+uint8(fromLeft), j+1-uint8(fromLeft)
		e := (y ^ (x^y)&-fromLeft) + clock
		m.merged[taken] = e
		mark := pass | uint64(e.Peer())
		difference := m.seen[e%seenSize] ^ mark
		if difference-1 < 1<<32-1 { // another peer of this merge has its place in the table
			taken += uint8(oneIf(e.Peer() != p && !mentions(m.merged[1:taken], e.Peer())))
			continue
		}
		taken += uint8(oneIf(difference != 0))
		m.seen[e%seenSize] = mark
	}
	return m.merged[:taken]
}

func mentions(entries []Entry, p node.Peer) bool {
	return slices.ContainsFunc(entries, func(e Entry) bool { return e.Peer() == p })
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
