package world

import "math/bits"

// Under lasting overload a queue would gain a run in every cycle, and each death
// or transfer would take ever longer. So arrivals more than exactAge cycles ago
// are rounded down, by less than 1% of their age, and their runs merge. RTO
// counts requests and not their ages, so it stays exact; the merged bursts have
// none of their own.
const (
	exactAge      = 1024
	coarsenPeriod = 256
)

func (w *World) coarsenBacklog() {
	earliest := w.firstBurst*len(w.window) + 1
	if w.cycle%coarsenPeriod != 0 || len(w.bursts) == 0 || w.cycle-earliest <= exactAge {
		return
	}
	w.coarsenedTo, w.lastRTO = w.cycle-exactAge, Missing
	for _, queues := range [...][]queue{w.queues, w.orphans} {
		for i := range queues {
			w.coarsen(&queues[i], earliest)
		}
	}
}

// coarsen rebuilds a queue in place. No request is moved to a burst that has closed.
func (w *World) coarsen(q *queue, earliest int) {
	runs := q.waiting()
	*q = queue{runs: q.runs[:0]}
	for _, r := range runs {
		if age := w.cycle - r.Arrival; age > exactAge {
			grain := 1 << (bits.Len(uint(age)) - exactBits)
			w.burstOf(r.Arrival).left -= r.Count
			r.Arrival = max(r.Arrival-r.Arrival%grain, earliest)
			w.burstOf(r.Arrival).left += r.Count
		}
		q.add(r)
	}
}
