package colba

import (
	"cmp"
	"slices"

	"peerscope/world"
)

// serve plays out one cycle at every instance.
func (d *deployment) serve() {
	for i := range d.pools {
		p := &d.pools[i]
		d.route(p)
		d.steps.Add(len(d.sorted))
		d.spare = d.spare[:0]
		rest, start := p.held, int32(0)
		for j := range p.instances {
			in, arrivals := &p.instances[j], d.sorted[start:d.ends[j]]
			start = d.ends[j]
			d.queue = append(d.queue[:0], rest[:in.held]...)
			rest = rest[in.held:]
			sortByTime(arrivals)
			d.queue = d.work(p, in.peer, d.queue, arrivals)
			in.held, d.spare = uint16(len(d.queue)), append(d.spare, d.queue...)
		}
		p.held = append(p.held[:0], d.spare...)
	}
}

// work runs one instance through the cycle and returns the requests that it
// still holds. The queue is ordered with the next to finish last.
//
// Given counts the service that each request has had since the cycle began.
// Under sharing it grows more slowly the more requests there are. Under fifo it
// is the clock, and a request must also outlast those ahead of it.
func (d *deployment) work(p *pool, peer world.Peer, queue, arrivals []request) []request {
	var now, given float32
	for i := 0; ; i++ {
		until := float32(1)
		if i < len(arrivals) {
			until = arrivals[i].at
		}
		for n := len(queue); n > 0; n-- {
			next, slowdown := &queue[n-1], float32(n)
			if d.fifo {
				slowdown = 1
			}
			done := now + (next.at-given)*slowdown
			if done > until {
				given += (until - now) / slowdown
				break
			}
			now, given, queue = done, next.at, queue[:n-1]
			next.at, next.from = done, peer
			d.finishStep(next)
		}
		now = until
		if i == len(arrivals) {
			break
		}
		if r := &arrivals[i]; d.deliver(p, r, peer, len(queue)) {
			if r.at = given + r.work; d.fifo && len(queue) > 0 {
				r.at = queue[0].at + r.work
			}
			queue = enqueue(queue, r)
		}
	}
	for i := range queue {
		queue[i].at -= given
		queue[i].born--
	}
	return queue
}

// deliver sends a request to an instance and tells whether it was taken. One
// that the network loses comes again in the next cycle.
func (d *deployment) deliver(p *pool, r *request, to world.Peer, queued int) bool {
	from := r.from
	if from == world.None {
		from = to // clients and the exchange are on both sides of a partition
	}
	switch {
	case !d.net.Insist(from, to):
		r.born--
		d.redeliver(p, *r)
	case queued >= d.sys.settings.QueueLimit:
		d.drop(r)
	default:
		return true
	}
	return false
}

func (d *deployment) finishStep(r *request) {
	if r.step++; int(r.step) < len(d.sys.chains[r.chain].Steps) {
		d.publish(r)
		return
	}
	t := &d.measures[r.chain].cycle
	t.Finished++
	t.Time += float64(r.at - r.born)
}

func (d *deployment) drop(r *request) { d.measures[r.chain].cycle.Dropped++ }

func enqueue(queue []request, r *request) []request {
	queue = append(queue, *r)
	i := len(queue) - 1
	for ; i > 0 && queue[i-1].at < r.at; i-- {
		queue[i] = queue[i-1]
	}
	queue[i] = *r
	return queue
}

// sortByTime is an insertion sort where that is quicker, as it nearly always is.
func sortByTime(requests []request) {
	if len(requests) > 48 {
		slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(a.at, b.at) })
		return
	}
	for i := 1; i < len(requests); i++ {
		r, j := requests[i], i
		for ; j > 0 && requests[j-1].at > r.at; j-- {
			requests[j] = requests[j-1]
		}
		requests[j] = r
	}
}
