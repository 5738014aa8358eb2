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
	var own, protocols []Metric
	for _, m := range w.Metrics() {
		if m.Source != "world" {
			protocols = append(protocols, m)
		} else if w.isRelevant(m.Name) {
			own = append(own, m)
		}
	}
	if w.hasWorkload() {
		return append(own, protocols...)
	}
	return append(protocols, own...)
}

func (w *World) hasWorkload() bool {
	return w.settings.Workload.Arrivals != "none" || w.requests.Used()
}

// isRelevant judges one of the world's own metrics.
func (w *World) isRelevant(name string) bool {
	switch {
	case name == "violations", name == "peak_msgs", strings.HasPrefix(name, "peers_"):
		return true
	case name == "rto", name == "rto_burst", name == "converge_cycles":
		return w.hasWorkload() && !w.requests.Continuous()
	case name == "contacts":
		return w.contacts.Total() > 0
	case strings.HasPrefix(name, "topology_"):
		return w.overlay.Exists() && (!w.overlay.OneWay() || w.Traffic("topology_msgs", "").Sent() > 0)
	case name == "clusters":
		return w.clustersMatter()
	case isGraphMetric(name):
		return w.overlay.Exists()
	}
	return w.hasWorkload()
}
