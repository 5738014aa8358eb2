package requests

import (
	"math"

	"peerscope/world/metric"
)

// optimality measures the peers against the optimum: one queue with the whole
// population's capacity, fed the same arrivals.
//
// A request's response time is the number of cycles in which it is present. So
// the requests present, summed over cycles, are the total response time of the
// same requests in either system, including those that have not finished. RTO
// is the ratio of those sums over the last period.
type optimality struct {
	inOptimum int        // requests present there
	window    []presence // the last period's cycles, by cycle modulo period
	inWindow  presence   // their sum

	bursts         []burst // from the oldest unfinished one
	firstBurst     int
	firstInOptimum int     // no earlier burst has requests left in its own optimum
	lastRTO        float64 // of the newest finished burst
	coarsenedTo    int     // bursts up to this cycle have lost their identity
	// improvements holds each burst since the balancer's start that beat all before it.
	improvements []finishedBurst
	balancerFrom int

	rto, burstRTO    *metric.Mean
	response         *metric.Distribution
	converge, stable *metric.Gauge
}

// presence counts requests that are present: in the optimum, and among the peers.
type presence struct{ optimal, measured int }

// burst is the requests that arrived in one period. As in Mycoload, its
// optimum has the whole capacity to itself, which no balancer can beat.
type burst struct {
	size, left, leftInOptimum int
	served                    int
	response                  presence
}

type finishedBurst struct {
	rto      float64
	finished int
}

// convergedShare of the summary's RTO counts as converged.
const convergedShare = 0.98

func (s *System) initOptimality() {
	s.window, s.lastRTO, s.balancerFrom = make([]presence, s.settings.Workload.Period), metric.Missing, 1
	s.rto = s.metrics.Mean("rto", "Response time optimality: the optimal response time over the measured one, unfinished requests included. Only for unit costs.")
	s.burstRTO = s.metrics.Mean("rto_burst", "The same ratio for the newest burst that has finished, along with all earlier ones. It lags.")
	s.converge = s.metrics.Gauge("converge_cycles", "Cycles from the balancer's start until a burst with 98% of the summary's RTO had finished.")
	s.response = s.metrics.BareDistribution("response", "Cycles from a request's arrival to its finish.").
		WithMean("response_mean", "Mean cycles from arrival to finish of the requests served. Under unit costs both cycles count.").
		WithQuantile("response_p50", "The median of those response times.", 0.5).
		WithQuantile("response_p99", "The 99th percentile of those response times.", 0.99)
	s.stable = s.metrics.Gauge("stable", "0 if the queues are still growing, else 1.")
}

// BalancerStarts sets the cycle from which to count converge_cycles.
func (s *System) BalancerStarts(cycle int) { s.balancerFrom = max(cycle, 1) }

func (s *System) period() int { return s.settings.Workload.Period }

func (s *System) burstOf(arrival int) *burst {
	return &s.bursts[(arrival-1)/s.period()-s.firstBurst]
}

func (s *System) noteArrivals(n int) {
	if n == 0 {
		return
	}
	index := (s.cycle - 1) / s.period()
	if len(s.bursts) == 0 {
		s.firstBurst = index
	}
	for s.firstBurst+len(s.bursts) <= index {
		s.bursts = append(s.bursts, burst{})
	}
	b := s.burstOf(s.cycle)
	b.size, b.left, b.leftInOptimum = b.size+n, b.left+n, b.leftInOptimum+n
	s.inOptimum, s.firstInOptimum = s.inOptimum+n, min(s.firstInOptimum, index)
}

func (s *System) noteServed(r Run) {
	if r.Count == 0 {
		return
	}
	response, b := s.cycle-r.Arrival+1, s.burstOf(r.Arrival)
	b.left -= r.Count
	b.served += r.Count
	b.response.measured += response * r.Count
	s.response.AddMany(float64(response), r.Count)
}

func (s *System) compareWithOptimum(present int) {
	now, expired := presence{s.inOptimum, present}, &s.window[s.cycle%s.period()]
	s.inWindow.optimal += now.optimal - expired.optimal
	s.inWindow.measured += now.measured - expired.measured
	*expired = now
	s.serveOptimum()
	s.closeBursts()
	// With no peer alive there is no optimum, and with no request nothing to compare.
	if s.Rate() > 0 && s.inWindow.measured > 0 {
		s.rto.Add(float64(s.inWindow.optimal) / float64(s.inWindow.measured))
		if !math.IsNaN(s.lastRTO) {
			s.burstRTO.Add(s.lastRTO)
		}
	}
}

func (s *System) serveOptimum() {
	s.inOptimum = max(0, s.inOptimum-s.allRoom)
	s.firstInOptimum = max(s.firstInOptimum, s.firstBurst)
	for i := s.firstInOptimum - s.firstBurst; i < len(s.bursts); i++ {
		b := &s.bursts[i]
		b.response.optimal += b.leftInOptimum
		b.leftInOptimum = max(0, b.leftInOptimum-s.allRoom)
		if b.leftInOptimum == 0 && s.firstBurst+i == s.firstInOptimum {
			s.firstInOptimum++
		}
	}
}

func (s *System) closeBursts() {
	for len(s.bursts) > 0 && s.bursts[0].left == 0 && s.bursts[0].leftInOptimum == 0 {
		b, begins := s.bursts[0], s.firstBurst*s.period()+1
		if (s.settings.Workload.Arrivals == "poisson" || s.replaying()) && s.cycle < begins+s.period()-1 {
			return // more of it may arrive
		}
		s.bursts, s.firstBurst = s.bursts[1:], s.firstBurst+1
		if b.served == 0 || begins <= s.coarsenedTo {
			continue
		}
		s.lastRTO = float64(b.response.optimal) / float64(b.size) / (float64(b.response.measured) / float64(b.served))
		if begins >= s.balancerFrom && (len(s.improvements) == 0 || s.lastRTO > s.improvements[len(s.improvements)-1].rto) {
			s.improvements = append(s.improvements, finishedBurst{s.lastRTO, s.cycle})
		}
	}
}

func (s *System) observeConvergence() {
	s.converge.Set(metric.Missing)
	if s.growing() {
		return
	}
	target := convergedShare * s.metrics.SecondHalf(s.rto)
	for _, r := range s.improvements {
		if r.rto >= target {
			s.converge.Set(float64(r.finished - s.balancerFrom + 1))
			return
		}
	}
}
