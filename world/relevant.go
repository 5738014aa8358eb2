package world

import "strings"

// RelevantMetrics returns the metrics worth showing to a person. It leaves out
// those of an overlay or a workload that this run lacks. Without a workload the
// world has only its head count to give, so the protocols' metrics come first.
func (w *World) RelevantMetrics() []Metric {
	requests := w.Config().Workload.Arrivals != "none" || w.arrived.Total() > 0
	var own, protocols []Metric
	for _, m := range w.catalogue {
		relevant := requests
		switch {
		case m.Source != "world":
			protocols, relevant = append(protocols, m), false
		case m.Name == "violations", strings.HasPrefix(m.Name, "peers_"):
			relevant = true
		case m.Name == "clusters", m.Name == "components", m.Name == "topology_msgs":
			relevant = w.HasOverlay()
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
