package node

import (
	"maps"
	"slices"

	"peerscope/internal/hugepage"
)

// header is the part of a message that the network reads.
type header struct {
	at, sent Time
	from, to Peer
	payload  uint32
	count    uint32 // orders one sender's messages; it wraps
}

// The flags of a message.
const (
	carriesCargo = 1 << iota
	overflowed   // its sender's uplink was full
	duplicated
	alarm     // no message, but a change in a Worker's queue
	postponed // it has arrived, and waits for its receiver
	withheld  // it has waited out its peers' troubles
	held      // by an interception
)

// before is the order in which a node sees its events.
func (h *header) before(other *header) bool {
	switch {
	case h.at != other.at:
		return h.at < other.at
	case h.from != other.from:
		return h.from < other.from
	}
	return int32(h.count-other.count) < 0
}

// compare is before, for sorting events that differ.
func (h *header) compare(other *header) int {
	if h.before(other) {
		return -1
	}
	return 1
}

type event[M any] struct {
	header
	flags   uint8 // not in the header, so that a small message can share its word
	message M
}

const (
	chunkSize  = 16
	nearCycles = 4
	nearSteps  = nearCycles * stepsPerCycle
)

// calendar holds a layer's future events: in a bucket for each step of the next
// few cycles, and one for each later cycle. Buckets are chains of chunks from
// one pool, so memory follows the events in flight.
type calendar[M any] struct {
	// instant is what was sent with no delay, in order of sending.
	instant []event[M]
	count   uint32
	// Events before stepEnd fall in the step under way, and those before horizon in near.
	stepEnd, horizon Time

	events   []event[M]
	previous []int32 // for each chunk, the one before it in its bucket or among the free
	free     int32   // chunk 0 is never used, and stands for none
	near     [nearSteps]bucket
	far      map[Time]*bucket // by the start of the cycle
	spareFar *bucket          // an empty one, or nil

	// late holds the events added to the step under way, and soon is a heap of their places.
	late       []event[M]
	soon       []int32
	unusedLate []int32

	keys, unsorted []uint64 `clone:"drop"`
	bins           []int32  `clone:"drop"`
}

// bucket is the place after the last event of a chain, or 0 if it is empty.
type bucket int32

// add returns a new event with its times, sender and count. The caller sets the rest.
func (q *calendar[M]) add(now, wait Time, from Peer) (e *event[M]) {
	switch at := now + wait; {
	case wait == 0:
		q.instant = append(q.instant, event[M]{})
		e = &q.instant[len(q.instant)-1]
	case at >= q.stepEnd && at < q.horizon:
		e = q.extend(q.bucketOf(at))
	default:
		e = q.addElsewhere(&header{at: at, from: from, count: q.count})
	}
	q.stamp(&e.header, now, wait, from)
	return e
}

func (q *calendar[M]) stamp(h *header, now, wait Time, from Peer) {
	h.at, h.sent, h.from, h.count = now+wait, now, from, q.count
	q.count++
}

func (q *calendar[M]) bucketOf(at Time) *bucket { return &q.near[uint(at>>stepBits)%uint(nearSteps)] }

// roomNow and roomAt are the usual cases of add, small enough to be inlined.
// They return a place for stamp, or nil if there is more to do.
func (q *calendar[M]) roomNow() *event[M] {
	n := len(q.instant)
	if n == cap(q.instant) {
		return nil
	}
	q.instant = q.instant[:n+1]
	return &q.instant[n]
}

func (q *calendar[M]) roomAt(at Time) *event[M] {
	b := q.bucketOf(at)
	if at < q.stepEnd || at >= q.horizon || *b&(chunkSize-1) == 0 {
		return nil
	}
	*b++
	return &q.events[*b-1]
}

// insert returns a place for an event that already has its header, and is not due at once.
func (q *calendar[M]) insert(h *header) *event[M] {
	if h.at >= q.stepEnd && h.at < q.horizon {
		return q.extend(q.bucketOf(h.at))
	}
	return q.addElsewhere(h)
}

func (q *calendar[M]) addElsewhere(h *header) *event[M] {
	if h.at < q.stepEnd {
		return q.addLate(*h)
	}
	cycle := h.at &^ (Cycle - 1)
	b := q.far[cycle]
	if b == nil {
		b, q.spareFar = q.spareFar, nil
		if b == nil {
			b = new(bucket)
		}
		q.far[cycle] = b
	}
	return q.extend(b)
}

func (q *calendar[M]) extend(b *bucket) *event[M] {
	at := *b
	if at&(chunkSize-1) == 0 {
		at = q.newChunk(at)
	}
	*b = at + 1
	return &q.events[at]
}

func (q *calendar[M]) newChunk(after bucket) bucket {
	if q.free == 0 {
		q.free = int32(max(1, len(q.previous)))
		q.previous = lengthen(q.previous, int(q.free)+1)
		q.events = lengthen(q.events, len(q.previous)*chunkSize)
	}
	chunk := q.free
	q.free, q.previous[chunk] = q.previous[chunk], after.chunk()
	return bucket(chunk * chunkSize)
}

func (b bucket) chunk() int32 { return int32(b-1) / chunkSize }

// chunks visits the places of a bucket's events, a range at a time.
func (q *calendar[M]) chunks(b bucket) func(yield func(from, to int32) bool) {
	return func(yield func(from, to int32) bool) {
		for chunk := b.chunk(); chunk != 0; chunk = q.previous[chunk] {
			if !yield(chunk*chunkSize, int32(b)) {
				return
			}
			b = bucket(q.previous[chunk]+1) * chunkSize
		}
	}
}

func (q *calendar[M]) release(b bucket) {
	for chunk := b.chunk(); chunk != 0; {
		chunk, q.previous[chunk], q.free = q.previous[chunk], q.free, chunk
	}
}

// advance moves the horizon on by a cycle, and deals that cycle's events to their steps.
func (q *calendar[M]) advance() {
	b := q.far[q.horizon]
	delete(q.far, q.horizon)
	q.horizon += Cycle
	if b == nil {
		return
	}
	for from, to := range q.chunks(*b) {
		for i := from; i < to; i++ {
			moved := q.extend(q.bucketOf(q.events[i].at))
			*moved = q.events[i]
		}
	}
	q.release(*b)
	*b, q.spareFar = 0, b
}

// all visits every event, between cycles.
func (q *calendar[M]) all(visit func(e *event[M])) {
	for i := range q.instant {
		visit(&q.instant[i])
	}
	buckets := slices.Clone(q.near[:])
	for _, cycle := range slices.Sorted(maps.Keys(q.far)) {
		buckets = append(buckets, *q.far[cycle])
	}
	for _, b := range buckets {
		for from, to := range q.chunks(b) {
			for i := from; i < to; i++ {
				visit(&q.events[i])
			}
		}
	}
}

// lengthen adds zero values until a slice has the length. It doubles, since
// append's smaller steps would leave four times a large table as garbage.
func lengthen[T any](s []T, length int) []T {
	if length > cap(s) {
		grown := make([]T, len(s), max(length, 2*cap(s)))
		hugepage.Advise(grown)
		copy(grown, s)
		s = grown
	}
	return append(s, make([]T, max(0, length-len(s)))...)
}
