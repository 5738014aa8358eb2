package world

import (
	"fmt"
	"slices"
)

// graphMetrics describe the overlay. The first censusMetrics come from its census.
var graphMetrics = []Metric{
	{Name: "clusters", Help: "Connected groups of same-type peers."},
	{Name: "components", Help: "Connected parts of the whole overlay."},
	{Name: "degree", Help: "Mean links from a peer to live peers."},
	{Name: "degree_max", Help: "The most links that lead to one peer."},
	{Name: "clustering", Help: "Share of a peer's pairs of neighbours that are linked, as a mean over peers."},
	{Name: "path_length", Help: "Mean hops of a shortest path, over the pairs of peers that have one."},
}

func isGraphMetric(name string) bool {
	return slices.ContainsFunc(graphMetrics, func(m Metric) bool { return m.Name == name })
}

const (
	censusMetrics = 2
	// smallGraph is the most peers whose graph is measured for each frame of a screen.
	smallGraph = 2000
)

// watchedAndLarge is true where a census for each frame of a screen would slow the world.
func (w *World) watchedAndLarge() bool { return w.watched && len(w.live) > 10*smallGraph }

// graphGauges holds values that can cost more than a cycle. So a cycle's row has
// new ones only once in a period, and a summary takes its own.
type graphGauges struct {
	graph      []*Gauge // in the order of graphMetrics
	graphSetIn int      // the cycle
	// graphReading is the last one taken, in the cycle graphReadIn.
	graphReading []float64
	graphReadIn  int
}

func (w *World) addGraphGauges(metrics []Metric) {
	w.metrics.Building("world")
	for _, m := range metrics {
		w.graph = append(w.graph, w.Gauge(m.Name, m.Help))
	}
}

func (w *World) observeOverlay() {
	if !w.overlay.Exists() {
		return
	}
	var values []float64
	switch period := w.settings.Overlay.Period; {
	case w.graphSetIn == 0, w.cycle/period != w.graphSetIn/period, w.cycle == w.settings.Cycles:
		values, w.graphSetIn = w.readGraph(), w.cycle
	case !w.overlay.OneWay() && !w.watchedAndLarge():
		values = w.readCensus() // these links are few, and a chart of clusters should miss no cycle
	}
	for i, value := range values {
		w.graph[i].Set(value)
	}
}

// withGraphNow brings a row up to date, unless an event has changed the graph before it was read.
func (w *World) withGraphNow(row Row) Row {
	changed := w.nextEvent > 0 && w.events[w.nextEvent-1].At > w.cycle
	if !w.overlay.Exists() || changed && !w.hasGraphReading() {
		return row
	}
	for i, value := range w.readGraph() {
		row.Values[slices.IndexFunc(row.Metrics, func(m Metric) bool { return m.Name == graphMetrics[i].Name })] = value
	}
	return row
}

// keepGraph reads a small graph before a change, so that the summary still equals a replay's.
func (w *World) keepGraph() {
	if len(w.live) <= smallGraph {
		w.withGraphNow(w.metrics.Last())
	}
}

func (w *World) hasGraphReading() bool { return w.graphReading != nil && w.graphReadIn == w.cycle }

func (w *World) readGraph() []float64 {
	if !w.hasGraphReading() {
		// The stream depends only on the cycle, so a reading changes no later one.
		m := w.overlay.Measure(w.settings.Overlay.Sample, w.Stream(fmt.Sprint("graph ", w.cycle)))
		w.graphReading, w.graphReadIn = append(w.readCensus(), m.Degree, m.MaxDegree, m.Clustering, m.PathLength), w.cycle
	}
	return w.graphReading
}

func (w *World) readCensus() []float64 {
	shape, clusters := w.overlayShape(), Missing
	if w.clustersMatter() {
		clusters = float64(shape.Clusters)
	}
	return []float64{clusters, float64(shape.Components)}
}

// clustersMatter is false of a routing table or a cache on which nothing is balanced, since those ignore types.
func (w *World) clustersMatter() bool {
	return w.overlay.Exists() && (!w.overlay.OneWay() || w.settings.Workload.Arrivals != "none")
}
