package requests

import (
	"slices"

	"peerscope/world/node"
)

// request is one request of a world that serves in continuous time.
type request struct {
	arrival node.Time
	// cost is the cycles that it takes at capacity 1. No node can read it.
	cost float64
}

// server is one peer's queue in continuous time. It has no events of its own:
// whoever looks at it first brings it up to that moment.
type server struct {
	// queue from head on is the request in service, then the others, oldest first.
	queue []request
	head  int
	speed float64
	// The request in service runs from began to ends.
	began, ends node.Time
	now         node.Time
	// coming from next on holds this cycle's arrivals that are still ahead, in order.
	coming []request
	next   int
	// responses are those of this cycle, which the world collects at its end.
	responses []node.Time
	work      node.Work
}

// longestService keeps the clock from overflowing, whatever a log says.
const longestService = 1 << 30

func (v *server) length() int { return len(v.queue) - v.head }

// movable leaves out the request in service, unless it has only this moment begun.
func (v *server) movable() int {
	if v.length() > 0 && v.began < v.now {
		return v.length() - 1
	}
	return v.length()
}

// advance plays the arrivals and completions up to a moment, in their order.
func (v *server) advance(to node.Time) {
	for {
		arrives := to + 1
		if v.next < len(v.coming) {
			arrives = v.coming[v.next].arrival
		}
		switch {
		case v.length() > 0 && v.ends <= min(to, arrives):
			v.finish()
		case arrives <= to:
			v.now = max(v.now, arrives)
			v.add(v.coming[v.next : v.next+1])
			v.next++
			v.work.Arrived++
		default:
			v.now = max(v.now, to)
			return
		}
	}
}

// admitAtStart takes a burst in one merge, which one by one could be slow behind a long queue.
func (v *server) admitAtStart() {
	for v.next < len(v.coming) && v.coming[v.next].arrival <= v.now {
		v.next++
	}
	v.add(v.coming[:v.next])
	v.work.Arrived += uint32(v.next)
}

func (v *server) finish() {
	v.now = v.ends
	v.responses = append(v.responses, v.now-v.queue[v.head].arrival)
	v.work.Finished++
	v.head++
	if v.length() > 0 {
		v.begin()
	}
}

func (v *server) begin() {
	v.began = v.now
	v.ends = v.now + max(1, node.Cycles(min(v.queue[v.head].cost/v.speed, longestService)))
}

// add merges requests, which are oldest first, into those that wait.
func (v *server) add(requests []request) {
	if v.head > 0 && 2*v.head >= len(v.queue) {
		v.queue, v.head = v.queue[:copy(v.queue, v.queue[v.head:])], 0
	}
	idle, last := v.length() == 0, len(v.queue)-1
	v.queue = append(v.queue, requests...)
	for at, r := len(v.queue)-1, len(requests)-1; r >= 0; at-- {
		if last > v.head && v.queue[last].arrival > requests[r].arrival {
			v.queue[at] = v.queue[last]
			last--
		} else {
			v.queue[at] = requests[r]
			r--
		}
	}
	if idle && v.length() > 0 {
		v.begin()
	}
}

// takeNewest removes up to n requests, and returns them oldest first. The slice lasts until the next add.
func (v *server) takeNewest(n int) []request {
	keep := len(v.queue) - min(n, v.movable())
	taken := v.queue[keep:]
	v.queue = v.queue[:keep]
	if keep == v.head {
		sortByArrival(taken) // the one that had begun may be the younger
	}
	return taken
}

// takeOldest is takeNewest from the other end.
func (v *server) takeOldest(n int) []request {
	n = min(n, v.movable())
	from, serving := v.head, v.movable() < v.length()
	v.head += n
	if serving {
		inService := v.queue[from]
		copy(v.queue[from:], v.queue[from+1:][:n])
		v.queue[v.head] = inService
	} else if v.length() > 0 {
		v.begin()
	}
	sortByArrival(v.queue[from:v.head])
	return v.queue[from:v.head]
}

// nextChange returns when a request next arrives or finishes, as far as is settled.
func (v *server) nextChange() node.Time {
	next := node.Never
	if v.length() > 0 {
		next = v.ends
	}
	if v.next < len(v.coming) {
		next = min(next, v.coming[v.next].arrival)
	}
	return next
}

func sortByArrival(requests []request) {
	slices.SortStableFunc(requests, func(a, b request) int { return int(a.arrival - b.arrival) })
}
