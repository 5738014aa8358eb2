package world

import "sort"

// Run is a number of requests that arrived in the same cycle.
type Run struct{ Arrival, Count int }

// queue holds requests oldest first. Its runs before head are spent.
type queue struct {
	runs   []Run
	head   int
	length int
}

func (q *queue) waiting() []Run { return q.runs[q.head:] }

// add puts requests in their place by age, which is nearly always the back.
func (q *queue) add(r Run) {
	q.length += r.Count
	at := len(q.runs)
	if at > q.head && q.runs[at-1].Arrival > r.Arrival {
		at = q.head + sort.Search(at-q.head, func(i int) bool { return q.runs[q.head+i].Arrival > r.Arrival })
	}
	if at > q.head && q.runs[at-1].Arrival == r.Arrival {
		q.runs[at-1].Count += r.Count
		return
	}
	q.runs = append(q.runs, r)
	if at < len(q.runs)-1 {
		copy(q.runs[at+1:], q.runs[at:])
		q.runs[at] = r
	}
}

// takeOldest removes up to limit requests of the oldest run.
func (q *queue) takeOldest(limit int) Run {
	r := &q.runs[q.head]
	taken := Run{r.Arrival, min(limit, r.Count)}
	r.Count -= taken.Count
	q.length -= taken.Count
	if r.Count == 0 {
		q.head++
		q.compact()
	}
	return taken
}

// compact waits until half the runs are spent, so a long queue costs no more per run than a short one.
func (q *queue) compact() {
	if 2*q.head >= len(q.runs) {
		q.runs = q.runs[:copy(q.runs, q.runs[q.head:])]
		q.head = 0
	}
}

// moveNewest gives the n newest requests to another queue.
func (q *queue) moveNewest(n int, to *queue) {
	first, moved := len(q.runs), 0
	for moved < n {
		first--
		moved += q.runs[first].Count
	}
	kept := moved - n // of the oldest run touched
	q.runs[first].Count -= kept
	for _, r := range q.runs[first:] {
		to.add(r)
	}
	q.runs[first].Count = kept
	q.runs = q.runs[:first+min(kept, 1)]
	q.length -= n
	q.compact()
}

// QueueLength returns how many requests wait at a peer.
func (w *World) QueueLength(p Peer) int { return w.queues[p.Slot()].length }

// Queue returns a peer's waiting requests, oldest first. The slice is valid until they next change.
func (w *World) Queue(p Peer) []Run { return w.queues[p.Slot()].waiting() }

// MoveRequests moves the n newest of a peer's requests to another of its type.
// The caller sends the message that carries them.
func (w *World) MoveRequests(from, to Peer, n int) {
	switch {
	case n == 0 || from == to:
	case n < 0 || n > w.QueueLength(from) || !w.Alive(to) || w.Type(from) != w.Type(to):
		w.Violate("world", "%v cannot give %d of its %d requests to %v", from, n, w.QueueLength(from), to)
	default:
		w.queues[from.Slot()].moveNewest(n, &w.queues[to.Slot()])
	}
}
