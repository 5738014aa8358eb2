package node

import (
	"reflect"
	"unsafe"

	"peerscope/internal/prefetch"
)

// In a large world each event would wait for memory: for itself, for its node, and for
// the list that the node keeps. The scheduler knows who is next, so it asks for each a batch ahead of the other.
const (
	prefetchBatch = 16
	// prefetchFrom is the size of a layer that no longer fits the nearer caches.
	prefetchFrom = 1 << 20
	// prefetchBytes is the most that is read of a node, and of its row. Put busy fields first.
	prefetchBytes = 256
)

func (l *Layer[N, M, E]) isLarge() bool {
	return len(l.slots)*int(unsafe.Sizeof(slot[N]{}))+8*len(l.c.rows.words) > prefetchFrom
}

// firstList returns the offset in a slot of the first slice of a value at an offset, or 0 if none is prefetched with the node.
func firstList(t reflect.Type, at uintptr) uintptr {
	switch {
	case at >= prefetchBytes:
	case t.Kind() == reflect.Slice:
		return at
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if found := firstList(f.Type, at+f.Offset); found > 0 {
				return found
			}
		}
	}
	return 0
}

// batch returns the nth batch of what is to come.
func batch[T any](coming []T, nth int) []T {
	return coming[min(nth*prefetchBatch, len(coming)):min((nth+1)*prefetchBatch, len(coming))]
}

// prefetchNodes takes slots' numbers, or turns, and those of them whose rows are wanted too.
func (l *Layer[N, M, E]) prefetchNodes(slots, rows []uint64) {
	prefetch.Rows(l.slots, 1, min(unsafe.Sizeof(slot[N]{}), prefetchBytes), slots)
	prefetch.Rows(l.c.net.load.inCycle, 1, 1, slots)
	if each := l.c.rows.each; each > 0 {
		prefetch.Rows(l.c.rows.words, each, min(8*uintptr(each), prefetchBytes), rows)
	}
}

// prefetchLists takes a batch of the same, whose nodes have been asked for.
func (l *Layer[N, M, E]) prefetchLists(slots []uint64) {
	if l.listOffset == 0 {
		return
	}
	var lists [prefetchBatch]uint64
	n := 0
	for _, key := range slots {
		if slot := int(uint32(key)); slot < len(l.slots) {
			lists[n] = uint64(*(*uintptr)(unsafe.Add(unsafe.Pointer(&l.slots[slot]), l.listOffset)))
			n += int(min(lists[n], 1))
		}
	}
	prefetch.Addresses(prefetchBytes/2, lists[:n])
}

// prefetchTurns asks for the lists of the batch that begins, and for the nodes of the next.
func (l *Layer[N, M, E]) prefetchTurns(turns []uint64) {
	l.prefetchLists(batch(turns, 0))
	l.prefetchNodes(batch(turns, 1), batch(turns, 1))
}

// prefetchEvents asks for the nodes and payloads of the nth batch of events, the
// lists of the one before, and the events of the one after.
func (s *scheduler[N, M, E, P]) prefetchEvents(keys []uint64, nth int) {
	var rows, payloads [prefetchBatch]uint64
	events, next := s.c.calendar.events, batch(keys, nth)
	if nth > 0 {
		s.prefetchLists(s.receivers[:s.receiving])
	}
	messages := 0
	for i, key := range next {
		e := &events[uint32(key)]
		s.receivers[i], rows[messages], payloads[i] = uint64(e.to.Slot()), uint64(e.to.Slot()), uint64(e.payload)
		messages += int(min(e.to^e.from, 1)) // most timers find that they are no longer needed
	}
	s.receiving = len(next)
	s.prefetchNodes(s.receivers[:len(next)], rows[:messages])
	if words := s.c.payloads.words; len(words) > 0 {
		prefetch.Rows(words, 1, prefetchBytes/2, payloads[:len(next)])
	}
	prefetch.Rows(events, 1, unsafe.Sizeof(events[0]), batch(keys, nth+1))
}

// prefetchInstant leaves out a run of answers to one peer, which has just asked.
func (l *Layer[N, M, E]) prefetchInstant(arriving []event[M]) {
	var slots [prefetchBatch]uint64
	arriving = batch(arriving, 0)
	if arriving[0].to == arriving[len(arriving)-1].to {
		return
	}
	for i := range arriving {
		slots[i] = uint64(arriving[i].to.Slot())
	}
	l.prefetchNodes(slots[:len(arriving)], slots[:len(arriving)])
	l.prefetchLists(slots[:len(arriving)])
}
