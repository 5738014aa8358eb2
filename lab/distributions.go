package lab

import (
	"slices"

	"peerscope/world/metric"
)

// Pool adds a run's distributions to those of the same name.
func Pool(pooled, run []metric.NamedHistogram) []metric.NamedHistogram {
	for _, s := range run {
		if i := histogramIndex(pooled, s.Name); i >= 0 {
			pooled[i].Histogram = pooled[i].Plus(s.Histogram)
		} else {
			pooled = append(pooled, s)
		}
	}
	return pooled
}

// HistogramOf returns the samples of the distribution with a name, or none.
func HistogramOf(histograms []metric.NamedHistogram, name string) metric.Histogram {
	if i := histogramIndex(histograms, name); i >= 0 {
		return histograms[i].Histogram
	}
	return metric.Histogram{}
}

func histogramIndex(histograms []metric.NamedHistogram, name string) int {
	return slices.IndexFunc(histograms, func(s metric.NamedHistogram) bool { return s.Name == name })
}

// HistogramNames returns the distributions' names.
func HistogramNames(histograms []metric.NamedHistogram) []string {
	names := make([]string, len(histograms))
	for i, s := range histograms {
		names[i] = s.Name
	}
	return names
}
