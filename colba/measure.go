package colba

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"peerscope/colba/plan"
	"peerscope/colba/sim"
	"peerscope/world"
)

// Tally counts the requests of a chain that have ended.
type Tally struct {
	Finished, Dropped int
	Time              float64 // the responses of the finished, summed
}

func (t *Tally) add(other Tally) {
	t.Finished, t.Dropped, t.Time = t.Finished+other.Finished, t.Dropped+other.Dropped, t.Time+other.Time
}

// MeanSince is the mean response of the requests finished after an earlier tally.
func (t Tally) MeanSince(earlier Tally) float64 {
	return (t.Time - earlier.Time) / float64(t.Finished-earlier.Finished)
}

// chainStats follows one chain. Its recent sums fade over the window.
type chainStats struct {
	cycle, total            Tally
	finished, dropped, time float64
	recent                  *histogram // only for a bound on a percentile
	history                 [HistoryCycles]Sample
}

// histogram has eight bins to an octave, from 2^-24 cycles up.
type histogram [320]float64

const binsPerOctave, lowestOctave = 8, -24

func (h *histogram) add(response float64) {
	h[int(min(max(binsPerOctave*(math.Log2(response)-lowestOctave), 0), float64(len(h)-1)))]++
}

// above returns the response that a weight of them exceeds.
func (h *histogram) above(weight float64) float64 {
	bin := len(h) - 1
	for ; bin > 0 && weight >= h[bin]; bin-- {
		weight -= h[bin]
	}
	return math.Exp2((float64(bin+1)-weight/h[bin])/binsPerOctave + lowestOctave)
}

// tolerableDrops is the share of its requests that a chain may lose and still
// meet its bound. Without a limit, dropping work would improve the figure.
const tolerableDrops = 0.01

func (m *chainStats) active() bool { return m.finished+m.dropped >= 0.5 }

// response is the recent mean, or percentile if the chain's bound is on one.
func (m *chainStats) response(c *plan.Chain) float64 {
	switch {
	case m.finished < 0.5:
		return world.Missing
	case m.recent != nil:
		return m.recent.above(m.finished * (1 - c.Percentile/100))
	}
	return m.time / m.finished
}

func (m *chainStats) dropShare() float64 {
	if !m.active() {
		return world.Missing
	}
	return m.dropped / (m.finished + m.dropped)
}

func (m *chainStats) meets(c *plan.Chain) bool {
	return m.response(c) < c.Bound && m.dropShare() <= tolerableDrops
}

type metrics struct {
	met, response, predicted, dropped *world.Mean
	moves, steps                      *world.Counter
}

// MetricPrefix begins the names of the metrics of a policy that runs beside the chosen one.
func MetricPrefix(policy string) string {
	if policy == MicroserviceOriented {
		policy = "pool"
	}
	return "colba_" + policy + "_"
}

func (d *deployment) addMetrics() {
	w, prefix, under := d.sys.w, "colba_", ""
	chosen := d.policy == d.sys.settings.Policy
	if !chosen {
		prefix, under = MetricPrefix(d.policy), "Under the "+d.policy+" policy: "
	}
	d.met = w.Mean(prefix+"slo_met", under+"Share of chains whose recent mean response, or percentile, is below their bound, with at most 1% of requests dropped.")
	d.response = w.Mean(prefix+"response_mean", under+"Mean cycles that a finished request took through its chain.")
	d.dropped = w.Mean(prefix+"dropped", under+"Share of requests turned away or lost.")
	d.net.traffic = w.Traffic(prefix+"msgs", under+"Messages per peer per cycle that carry requests along chains.")
	d.net.losses = w.Stream("net " + prefix + "msgs")
	d.predicted, d.moves, d.steps = &world.Mean{}, &world.Counter{}, &world.Counter{} // a baseline's go unreported
	if chosen {
		d.predicted = w.Mean("colba_response_predicted", "Mean response by the queueing model, over the chains that it calls stable.")
		d.moves = w.Counter("colba_moves", "Instances moved from one chain to another.")
		d.steps = w.Counter("colba_steps", "Requests routed to an instance.")
	}
}

// measure closes the cycle's tallies.
func (d *deployment) measure() {
	fade := 1 - 1/float64(d.sys.settings.Window)
	for c := range d.stats {
		d.stats[c].fade(fade)
	}
	for _, o := range d.sim.Ended {
		d.stats[o.Chain].add(o)
	}
	d.sim.Ended = d.sim.Ended[:0]
	for c := range d.stats {
		m, chain := &d.stats[c], &d.sys.given.Chains[c]
		finished, dropped := float64(m.cycle.Finished), float64(m.cycle.Dropped)
		m.finished, m.dropped, m.time = m.finished+finished, m.dropped+dropped, m.time+m.cycle.Time
		d.response.AddRatio(m.cycle.Time, finished)
		d.dropped.AddRatio(dropped, finished+dropped)
		if predicted := d.grants[c].mean; !math.IsInf(predicted, 1) {
			d.predicted.AddRatio(predicted*finished, finished)
		}
		if m.meets(chain) {
			d.met.Add(1)
		} else if m.active() {
			d.met.Add(0)
		}
		m.total.add(m.cycle)
		m.cycle = Tally{}
		m.history[d.sys.w.Cycle()%HistoryCycles] = Sample{float32(m.response(chain)), float32(d.grants[c].Predicted), float32(chain.Bound)}
	}
}

func (m *chainStats) fade(by float64) {
	m.finished, m.dropped, m.time = by*m.finished, by*m.dropped, by*m.time
	if m.recent != nil {
		floats.Scale(by, m.recent[:])
	}
}

func (m *chainStats) add(o sim.Outcome) {
	if o.Dropped {
		m.cycle.Dropped++
		return
	}
	m.cycle.Finished++
	m.cycle.Time += o.Response
	if m.recent != nil {
		m.recent.add(o.Response)
	}
}
