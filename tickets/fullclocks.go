package tickets

import (
	"slices"

	"peerscope/world"
)

// fullClocks checks causal delivery against vector clocks that have a column for
// each sender, and know nothing of tickets. An entry is the number of that
// sender's latest event in the causal past. To stay bounded, a column is reused
// once all of its sender's events have expired. Numbers only rise, so what the
// column held before can never be mistaken for a newer event.
type fullClocks struct {
	peers   []fullClock // by index
	columns []uint64    // the latest event in each
	senders int         // ever
}

// A fullClock is one peer's.
type fullClock struct {
	entries   []uint64
	column    int
	published uint64 // its latest event, or 0
}

// A fullStamp is an event's number, and its sender's clock at the time.
type fullStamp struct {
	number  uint64
	column  int
	entries []uint64
}

func (f *fullClocks) of(index int) *fullClock {
	f.peers = world.Extend(f.peers, index+1)
	p := &f.peers[index]
	p.entries = world.Extend(p.entries, len(f.columns))
	return p
}

// publish stamps a new event. Events up to expired are over.
func (f *fullClocks) publish(index int, number, expired uint64, stamp *fullStamp) {
	p := f.of(index)
	if p.published == 0 {
		f.senders++
	}
	if p.published <= expired {
		p.column = slices.IndexFunc(f.columns, func(latest uint64) bool { return latest <= expired })
	}
	if p.column < 0 {
		p.column, f.columns, p.entries = len(f.columns), append(f.columns, 0), append(p.entries, 0)
	}
	p.published, f.columns[p.column], p.entries[p.column] = number, number, number
	*stamp = fullStamp{number, p.column, append(stamp.entries[:0], p.entries...)}
}

// deliver reports whether the peer has delivered neither this event nor any effect of it before.
func (f *fullClocks) deliver(index int, stamp *fullStamp) (inOrder bool) {
	entries := f.of(index).entries
	inOrder = entries[stamp.column] < stamp.number
	for i, number := range stamp.entries {
		entries[i] = max(entries[i], number)
	}
	return inOrder
}

func (f *fullClocks) forget(index int) {
	if index < len(f.peers) {
		f.peers[index] = fullClock{entries: f.peers[index].entries[:0]}
	}
}
