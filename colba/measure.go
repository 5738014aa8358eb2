package colba

import (
	"math"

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

// measure follows one chain. Its recent sums fade over the window.
type measure struct {
	cycle, total            Tally
	finished, dropped, time float64
}

// tolerableDrops is the share of its requests that a chain may lose and still
// meet its bound. Without a limit, dropping work would improve the figure.
const tolerableDrops = 0.01

func (m *measure) active() bool { return m.finished+m.dropped >= 0.5 }

func (m *measure) response() float64 {
	if m.finished < 0.5 {
		return world.Missing
	}
	return m.time / m.finished
}

func (m *measure) dropShare() float64 {
	if !m.active() {
		return world.Missing
	}
	return m.dropped / (m.finished + m.dropped)
}

func (m *measure) meets(bound float64) bool {
	return m.response() < bound && m.dropShare() <= tolerableDrops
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
	d.met = w.Mean(prefix+"slo_met", under+"Share of chains whose recent mean response is below their bound, with at most 1% of requests dropped.")
	d.response = w.Mean(prefix+"response_mean", under+"Mean cycles that a finished request took through its chain.")
	d.dropped = w.Mean(prefix+"dropped", under+"Share of requests turned away or lost.")
	d.net = w.Net(prefix+"msgs", under+"Messages per peer per cycle that carry requests along chains.")
	d.predicted, d.moves, d.steps = &world.Mean{}, &world.Counter{}, &world.Counter{} // a baseline's go unreported
	if chosen {
		d.predicted = w.Mean("colba_response_predicted", "Mean response by the M/G/1 model, over the chains that it calls stable.")
		d.moves = w.Counter("colba_moves", "Instances moved from one chain to another.")
		d.steps = w.Counter("colba_steps", "Requests routed to an instance.")
	}
}

// measure closes the cycle's tallies.
func (d *deployment) measure() {
	fade := 1 - 1/float64(d.sys.settings.Window)
	for c := range d.measures {
		m := &d.measures[c]
		finished, dropped := float64(m.cycle.Finished), float64(m.cycle.Dropped)
		m.finished, m.dropped, m.time = m.finished*fade+finished, m.dropped*fade+dropped, m.time*fade+m.cycle.Time
		d.response.AddRatio(m.cycle.Time, finished)
		d.dropped.AddRatio(dropped, finished+dropped)
		if predicted := d.terms[c].Predicted; !math.IsInf(predicted, 1) {
			d.predicted.AddRatio(predicted*finished, finished)
		}
		if m.meets(d.sys.chains[c].Bound) {
			d.met.Add(1)
		} else if m.active() {
			d.met.Add(0)
		}
		m.total.add(m.cycle)
		m.cycle = Tally{}
	}
}
