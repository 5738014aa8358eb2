package world

import (
	"strings"
)

// Last returns the values of the last cycle. Those of the overlay's graph may be up to overlay.period cycles old.
func (w *World) Last() Row {
	w.observe()
	return w.metrics.Last()
}

// Summary returns counts for the whole run so far, states at its end, and rates over its second half.
func (w *World) Summary() Row {
	w.observe()
	if w.watched && len(w.live) > smallGraph {
		return w.metrics.Summary() // a screen asks in every frame
	}
	return w.withGraphNow(w.metrics.Summary())
}

func (w *World) closeCycle() {
	w.metrics.Close(w.cycle)
	w.observed, w.shapeIsNew = false, false
	w.judgeExpectations()
	if w.watched {
		w.observe()
		w.metrics.Keep()
	}
}

// observe sets the gauges. Some cost a pass over every peer, so they wait until someone asks.
func (w *World) observe() {
	if w.observed {
		return
	}
	w.observed = true
	w.liveGauge.Set(float64(len(w.live)))
	w.observeOverlay()
	w.requests.Observe()
	for _, observer := range FindAll[Observer](w) {
		observer.Observe()
	}
	w.metrics.ReadGauges()
}

// RelevantMetrics returns the metrics worth showing to a person. It leaves out
// those of an overlay or a workload that this run lacks. Without a workload the
// world has only its head count to give, so the protocols' metrics come first.
func (w *World) RelevantMetrics() []Metric {
	requests := w.Config().Workload.Arrivals != "none" || w.requests.Used()
	var own, protocols []Metric
	for _, m := range w.Metrics() {
		relevant := requests
		switch {
		case m.Source != "world":
			protocols, relevant = append(protocols, m), false
		case m.Name == "rto", m.Name == "rto_burst", m.Name == "converge_cycles":
			relevant = requests && !w.requests.Continuous()
		case m.Name == "contacts":
			relevant = w.contacts.Total() > 0
		case m.Name == "violations", m.Name == "peak_msgs", strings.HasPrefix(m.Name, "peers_"):
			relevant = true
		case strings.HasPrefix(m.Name, "topology_"):
			relevant = w.overlay.Exists() && (!w.overlay.OneWay() || w.Traffic("topology_msgs", "").Sent() > 0)
		case m.Name == "clusters":
			relevant = w.clustersMatter()
		case isGraphMetric(m.Name):
			relevant = w.overlay.Exists()
		}
		if relevant {
			own = append(own, m)
		}
	}
	if requests {
		return append(own, protocols...)
	}
	return append(protocols, own...)
}
