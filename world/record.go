package world

import (
	"math"
	"slices"
	"strconv"
)

// HistoryCycles is how many rows a watched world keeps.
const HistoryCycles = 2000

// maxMarks bounds the marks. Up to twice as many cycles, a summary's second
// half starts exactly in the middle; beyond, within 0.4% of the run's length.
const maxMarks = 512

type metrics struct {
	source    string   // the protocol being built
	catalogue []Metric `clone:"share"`
	meters    []any
	means     []*Mean
	quantiles []*Quantile

	row      []float64 // of the last cycle
	observed bool      // its gauges are in it
	watched  bool
	history  []Row  `clone:"shallow"`
	marks    []mark `clone:"shallow"`
	stride   int
}

// mark is the running totals after a cycle that may yet be the middle of the run.
type mark struct {
	cycle      int
	tallies    []tally
	histograms []Histogram
}

// Row is a value for each of a world's metrics. It never changes, so it can be
// handed to another goroutine.
type Row struct {
	Cycle   int
	Metrics []Metric
	// Values line up with Metrics, and may be Missing.
	Values []float64
}

// Get returns a metric's value, and whether it exists.
func (r Row) Get(name string) (value float64, known bool) {
	if i := metricIndex(r.Metrics, name); i >= 0 {
		return r.Values[i], !math.IsNaN(r.Values[i])
	}
	return Missing, false
}

func metricIndex(metrics []Metric, name string) int {
	return slices.IndexFunc(metrics, func(m Metric) bool { return m.Name == name })
}

// Metrics lists what the world and its protocols measure. The caller must not change it.
func (w *World) Metrics() []Metric { return w.catalogue }

// MetricIndex returns a metric's place in every Row, or -1.
func (w *World) MetricIndex(name string) int { return metricIndex(w.catalogue, name) }

// Watch makes the world keep a History from the next cycle on. It changes no result.
func (w *World) Watch() { w.watched = true }

// History returns a watched world's last rows, oldest first. The slice is valid until the next step.
func (w *World) History() []Row { return w.history }

// Last returns the values of the last cycle.
func (w *World) Last() Row {
	w.finishRow()
	return Row{w.cycle, w.catalogue, slices.Clone(w.row)}
}

// Summary returns counts for the whole run so far, states at its end, and rates over its second half.
func (w *World) Summary() Row {
	summary := w.Last()
	for i, meter := range w.meters {
		switch m := meter.(type) {
		case *Mean:
			summary.Values[i] = w.secondHalfMean(m)
		case *Quantile:
			summary.Values[i] = m.run.quantileSince(w.marks[0].histograms[m.index], m.q)
		}
	}
	return summary
}

func (w *World) secondHalfMean(m *Mean) float64 {
	middle := w.marks[0].tallies[m.index]
	mean := tally{m.run.sum - middle.sum, m.run.weight - middle.weight}.mean()
	// The last digits are the subtraction's rounding, which would put a perfect RTO above 1.
	mean, _ = strconv.ParseFloat(strconv.FormatFloat(mean, 'g', 12, 64), 64)
	return mean
}

func (w *World) closeCycle() {
	w.row, w.observed = w.row[:0], false
	for _, meter := range w.meters {
		w.row = append(w.row, closeMeter(meter))
	}
	w.updateMarks()
	if w.watched {
		w.history = append(w.history[max(0, len(w.history)+1-HistoryCycles):], w.Last())
	}
}

// closeMeter returns a meter's value for the cycle, and readies it for the next.
func closeMeter(meter any) float64 {
	value := Missing
	switch m := meter.(type) {
	case *Counter:
		value = float64(m.total)
	case *Mean:
		value = m.cycle.mean()
		m.run, m.cycle = tally{m.run.sum + m.cycle.sum, m.run.weight + m.cycle.weight}, tally{}
	case *Quantile:
		value = m.cycle.Quantile(m.q)
		m.run.reach(len(m.cycle.bins))
		for bin, n := range m.cycle.bins {
			m.run.bins[bin] += n
		}
		m.cycle.bins = m.cycle.bins[:0]
	}
	return value
}

// finishRow adds the gauges. Some cost a pass over every peer, so they wait until someone asks.
func (w *World) finishRow() {
	if w.observed {
		return
	}
	w.observed = true
	w.liveGauge.Set(float64(len(w.live)))
	w.observeOverlay()
	w.observeConvergence()
	for _, r := range w.protocols {
		if observer, ok := r.protocol.(Observer); ok {
			observer.Observe()
		}
	}
	for i, meter := range w.meters {
		if g, ok := meter.(*Gauge); ok {
			w.row[i] = g.value
		}
	}
}

// updateMarks keeps marks[0] at the middle of the run, or just before it.
func (w *World) updateMarks() {
	w.stride = max(w.stride, 1)
	if w.cycle%w.stride == 0 {
		m := mark{w.cycle, make([]tally, len(w.means)), make([]Histogram, len(w.quantiles))}
		for i, mean := range w.means {
			m.tallies[i] = mean.run
		}
		for i, q := range w.quantiles {
			m.histograms[i].bins = slices.Clone(q.run.bins)
		}
		w.marks = append(w.marks, m)
	}
	for len(w.marks) > 1 && w.marks[1].cycle <= w.cycle/2 {
		w.marks = w.marks[1:]
	}
	if len(w.marks) > maxMarks+1 {
		w.stride *= 2
		first := w.marks[0].cycle
		w.marks = slices.DeleteFunc(w.marks, func(m mark) bool { return m.cycle != first && m.cycle%w.stride != 0 })
	}
}
