package lab

import (
	"slices"

	"peerscope/world"
	"peerscope/world/metric"
)

// Pool adds a run's distributions to those of the same name.
func Pool(pooled, run []world.Spread) []world.Spread {
	for _, s := range run {
		if i := spreadIndex(pooled, s.Name); i >= 0 {
			pooled[i].Histogram = pooled[i].Plus(s.Histogram)
		} else {
			pooled = append(pooled, s)
		}
	}
	return pooled
}

// HistogramOf returns the samples of the distribution with a name, or none.
func HistogramOf(spreads []world.Spread, name string) metric.Histogram {
	if i := spreadIndex(spreads, name); i >= 0 {
		return spreads[i].Histogram
	}
	return metric.Histogram{}
}

func spreadIndex(spreads []world.Spread, name string) int {
	return slices.IndexFunc(spreads, func(s world.Spread) bool { return s.Name == name })
}

// SpreadNames returns the distributions' names.
func SpreadNames(spreads []world.Spread) []string {
	names := make([]string, len(spreads))
	for i, s := range spreads {
		names[i] = s.Name
	}
	return names
}
