package node

// load is how many messages one peer has handled, sent and received together.
type load struct {
	inCycle []uint32 // by slot
	total   []uint64 // by slot, until the last cycle
	// busyUntil is when a peer will have worked off its messages, under a limit.
	busyUntil []Time
}

func (l *load) join(p Peer) {
	slot := p.Slot()
	l.inCycle, l.total = lengthen(l.inCycle, slot+1), lengthen(l.total, slot+1)
	l.inCycle[slot], l.total[slot] = 0, 0
	if slot < len(l.busyUntil) {
		l.busyUntil[slot] = 0
	}
}

// fitLimits gives each peer what the limits on its traffic need.
func (n *Network) fitLimits() {
	if n.conditions.Bandwidth > 0 {
		n.uplinks = lengthen(n.uplinks, len(n.turns))
	}
	if n.conditions.MessageLimit > 0 {
		n.load.busyUntil = lengthen(n.load.busyUntil, len(n.turns))
	}
}

// handled counts a central protocol's message, whose ends need not be peers.
func (l *load) handled(p Peer) {
	if p != None && p.Slot() < len(l.inCycle) {
		l.inCycle[p.Slot()]++
	}
}

// EndCycle returns the most messages that one peer has sent and received since the last call.
func (n *Network) EndCycle() (peak int) {
	total, most := n.load.total[:len(n.load.inCycle)], uint32(0)
	for slot, count := range n.load.inCycle {
		most = max(most, count)
		total[slot] += uint64(count)
	}
	clear(n.load.inCycle)
	return int(most)
}

// Handled returns how many messages a live peer has sent and received.
func (n *Network) Handled(p Peer) int { return int(n.load.total[p.Slot()]) }

// waitForProcessor charges the peer for one message, and returns how long that
// must wait. A peer that was quiet handles a cycle's worth at once. All protocols share the limit.
func (h *Host) waitForProcessor() (wait Time, overflows bool) {
	n := h.net
	busyUntil := &n.load.busyUntil[h.peer.name.Slot()]
	if *busyUntil-h.now > Cycle+longestBacklog {
		return 0, true
	}
	*busyUntil = max(*busyUntil, h.now) + Cycle/Time(n.conditions.MessageLimit)
	return max(0, *busyUntil-h.now-Cycle), false
}

// postpone keeps a message that has arrived until its receiver gets to it, or
// drops it. It reports whether it did either.
func (l *Layer[N, M, E]) postpone(e *event[M]) bool {
	wait, overflows := l.c.waitForProcessor()
	if overflows {
		l.drop(e, Lost)
	} else if wait > 0 {
		l.redeliver(e, wait, postponed)
	}
	return overflows || wait > 0
}
