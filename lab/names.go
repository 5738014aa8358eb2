package lab

import (
	"peerscope/internal/tomlfile"
	"peerscope/world"
	"slices"
)

// Union appends to names those of more that it lacks.
func Union(names, more []string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// MetricNames returns the metrics' names.
func MetricNames(metrics []world.Metric) []string {
	names := make([]string, len(metrics))
	for i, m := range metrics {
		names[i] = m.Name
	}
	return names
}

// CheckMetrics refuses a wanted metric that is not among the known ones.
func CheckMetrics(wanted, known []string) error { return CheckNames("metric", wanted, known) }

// CheckNames is CheckMetrics for another kind of name.
func CheckNames(kind string, wanted, known []string) error {
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return tomlfile.Unknown(kind, name, known)
		}
	}
	return nil
}
