package world

import "math"

// optimality measures the peers against the optimum: one queue with the whole
// population's capacity, fed the same arrivals.
//
// A request's response time is the number of cycles in which it is present. So
// the requests present, summed over cycles, are the total response time of the
// same requests in either system, including those that have not finished. RTO
// is the ratio of those sums over the last period.
type optimality struct {
	optimum queue
	window  []presence // the last period's cycles, by cycle modulo period
	inSpan  presence   // their sum

	bursts      []burst // from the oldest unfinished one
	firstBurst  int
	lastRTO     float64 // of the newest finished burst
	coarsenedTo int     // bursts up to this cycle have lost their identity
	// records holds each burst since the balancer's start that beat all before it.
	records      []record
	balancerFrom int

	rto, burstRTO, response *Mean
	responseP99             *Quantile
	converge                *Gauge
}

type presence struct{ optimal, measured int }

// burst is the requests that arrived in one period.
type burst struct {
	size, left, leftInOptimum int
	served                    int
	response                  presence
}

type record struct {
	rto      float64
	finished int
}

// convergedShare of the summary's RTO counts as converged.
const convergedShare = 0.98

func (w *World) initOptimality() {
	w.window, w.lastRTO, w.balancerFrom = make([]presence, w.settings.Workload.Period), Missing, 1
	w.rto = w.Mean("rto", "Response time optimality: the optimal response time over the measured one, unfinished requests included.")
	w.burstRTO = w.Mean("rto_burst", "The same ratio for the newest burst that has finished, along with all earlier ones. It lags.")
	w.converge = w.Gauge("converge_cycles", "Cycles from the balancer's start until a burst with 98% of the summary's RTO had finished.")
	w.response = w.Mean("response_mean", "Mean cycles from arrival to finish, counting both, of the requests served.")
	w.responseP99 = w.Quantile("response_p99", "The 99th percentile of those response times.", 0.99)
}

// BalancerStarts tells the world the cycle from which to count converge_cycles.
func (w *World) BalancerStarts(cycle int) { w.balancerFrom = max(cycle, 1) }

func (w *World) burstOf(arrival int) *burst {
	return &w.bursts[(arrival-1)/len(w.window)-w.firstBurst]
}

func (w *World) noteArrivals(n int) {
	if n == 0 {
		return
	}
	index := (w.cycle - 1) / len(w.window)
	if len(w.bursts) == 0 {
		w.firstBurst = index
	}
	for w.firstBurst+len(w.bursts) <= index {
		w.bursts = append(w.bursts, burst{})
	}
	b := w.burstOf(w.cycle)
	b.size, b.left, b.leftInOptimum = b.size+n, b.left+n, b.leftInOptimum+n
	w.optimum.add(Run{w.cycle, n})
}

func (w *World) noteServed(r Run) {
	if r.Count == 0 {
		return
	}
	response, b := w.cycle-r.Arrival+1, w.burstOf(r.Arrival)
	b.left -= r.Count
	b.served += r.Count
	b.response.measured += response * r.Count
	w.response.AddRatio(float64(response*r.Count), float64(r.Count))
	w.responseP99.Add(response, r.Count)
}

func (w *World) compareWithOptimum(present int) {
	now, expired := presence{w.optimum.length, present}, &w.window[w.cycle%len(w.window)]
	w.inSpan.optimal += now.optimal - expired.optimal
	w.inSpan.measured += now.measured - expired.measured
	*expired = now
	w.serveOptimum()
	w.closeBursts()
	// With no peer alive there is no optimum, and with no request nothing to compare.
	if w.capacity > 0 && w.inSpan.measured > 0 {
		w.rto.Add(float64(w.inSpan.optimal) / float64(w.inSpan.measured))
		if !math.IsNaN(w.lastRTO) {
			w.burstRTO.Add(w.lastRTO)
		}
	}
}

func (w *World) serveOptimum() {
	for room := w.capacity; room > 0 && w.optimum.length > 0; {
		r := w.optimum.takeOldest(room)
		room -= r.Count
		b := w.burstOf(r.Arrival)
		b.leftInOptimum -= r.Count
		b.response.optimal += (w.cycle - r.Arrival + 1) * r.Count
	}
}

func (w *World) closeBursts() {
	for len(w.bursts) > 0 && w.bursts[0].left == 0 && w.bursts[0].leftInOptimum == 0 {
		b, begins := w.bursts[0], w.firstBurst*len(w.window)+1
		if w.settings.Workload.Arrivals == "poisson" && w.cycle < begins+len(w.window)-1 {
			return // more of it may arrive
		}
		w.bursts, w.firstBurst = w.bursts[1:], w.firstBurst+1
		if b.served == 0 || begins <= w.coarsenedTo {
			continue
		}
		w.lastRTO = float64(b.response.optimal) / float64(b.size) / (float64(b.response.measured) / float64(b.served))
		if begins >= w.balancerFrom && (len(w.records) == 0 || w.lastRTO > w.records[len(w.records)-1].rto) {
			w.records = append(w.records, record{w.lastRTO, w.cycle})
		}
	}
}

func (w *World) observeConvergence() {
	w.converge.Set(Missing)
	target := convergedShare * w.secondHalfMean(w.rto)
	for _, r := range w.records {
		if r.rto >= target {
			w.converge.Set(float64(r.finished - w.balancerFrom + 1))
			return
		}
	}
}
