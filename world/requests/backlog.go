package requests

import (
	"math/bits"

	"peerscope/world/metric"
)

// Under lasting overload a queue would gain a run in every cycle, and each death
// or transfer would take ever longer. So arrivals more than exactAge cycles ago
// are rounded down, by less than 1% of their age, and their runs merge. RTO
// counts requests and not their ages, so it stays exact; the merged bursts have
// none of their own.
const (
	exactAge      = 1024
	coarsenPeriod = 256
	// ageBits is how many of an age's top bits stay exact.
	ageBits = 8
)

func (s *System) coarsenBacklog() {
	earliest := s.firstBurst*s.period() + 1
	if s.cycle%coarsenPeriod != 0 || len(s.bursts) == 0 || s.cycle-earliest <= exactAge {
		return
	}
	s.coarsenedTo, s.lastRTO = s.cycle-exactAge, metric.Missing
	for _, queues := range [...][]queue{s.queues, s.orphanRuns} {
		for i := range queues {
			s.coarsen(&queues[i], earliest)
		}
	}
}

// coarsen rounds the arrivals in a queue, but not to before earliest, since the bursts there have closed.
func (s *System) coarsen(q *queue, earliest int) {
	runs := q.waiting()
	*q = queue{runs: q.runs[:0]}
	for _, r := range runs {
		if age := s.cycle - r.Arrival; age > exactAge {
			grain := 1 << (bits.Len(uint(age)) - ageBits)
			s.burstOf(r.Arrival).left -= r.Count
			r.Arrival = max(r.Arrival-r.Arrival%grain, earliest)
			s.burstOf(r.Arrival).left += r.Count
		}
		q.add(r)
	}
}
