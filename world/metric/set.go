package metric

import (
	"math"
	"slices"
	"strconv"
)

// HistoryCycles is how many rows a watched world keeps.
const HistoryCycles = 2000

// maxMidpoints bounds the midpoints. Up to twice as many cycles, a summary's second
// half starts exactly in the middle; beyond, within 0.4% of the run's length.
const maxMidpoints = 512

// Set is all the metrics of one world.
type Set struct {
	cycle         int      // the last one closed
	source        string   // the protocol being built
	metrics       []Metric `clone:"share"`
	meters        []any
	means         []*Mean
	distributions []*Distribution

	row       []float64  // of the last cycle
	history   []Row      `clone:"shallow"`
	midpoints []midpoint `clone:"shallow"`
	stride    int        // cycles between midpoints
}

// Building names the source of the metrics that are added next.
func (s *Set) Building(source string) { s.source = source }

// midpoint is the running totals after a cycle that may yet be the middle of the run.
type midpoint struct {
	cycle      int
	ratios     []ratio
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
func (s *Set) Metrics() []Metric { return s.metrics }

// Keep adds the last row to the History.
func (s *Set) Keep() {
	s.history = append(s.history[max(0, len(s.history)+1-HistoryCycles):], s.Last())
}

// History returns the last rows that were kept, oldest first. The slice is valid until the next step.
func (s *Set) History() []Row { return s.history }

// Last returns the values of the last cycle.
func (s *Set) Last() Row {
	return Row{s.cycle, s.metrics, slices.Clone(s.row)}
}

// Summary returns counts for the whole run so far, states at its end, and rates over its second half.
func (s *Set) Summary() Row {
	summary := s.Last()
	for i, meter := range s.meters {
		switch m := meter.(type) {
		case *Mean:
			summary.Values[i] = s.SecondHalf(m)
		case *Quantile:
			summary.Values[i] = m.of.secondHalf().Quantile(m.q)
		case *Peak:
			if len(m.records) > 0 {
				summary.Values[i] = m.records[0].value
			}
		}
	}
	return summary
}

// SecondHalf returns a mean's value in the summary.
func (s *Set) SecondHalf(m *Mean) float64 {
	middle := s.midpoints[0].ratios[m.index]
	mean := ratio{m.run.sum - middle.sum, m.run.weight - middle.weight}.mean()
	// The last digits are the subtraction's rounding, which would put a perfect RTO above 1.
	mean, _ = strconv.ParseFloat(strconv.FormatFloat(mean, 'g', 12, 64), 64)
	return mean
}

// Close ends a cycle's row. No metric can be added after cycle 0 has been closed.
func (s *Set) Close(cycle int) {
	s.cycle, s.row = cycle, s.row[:0]
	for _, d := range s.distributions {
		d.closeCycle()
	}
	for _, meter := range s.meters {
		s.row = append(s.row, closeMeter(meter, cycle))
	}
	s.updateMidpoints()
}

// closeMeter returns a meter's value for the cycle, and readies it for the next.
func closeMeter(meter any, cycle int) float64 {
	value := Missing
	switch m := meter.(type) {
	case *Counter:
		value = float64(m.total)
	case *Mean:
		value = m.cycle.mean()
		m.run, m.cycle = ratio{m.run.sum + m.cycle.sum, m.run.weight + m.cycle.weight}, ratio{}
	case *Quantile:
		value = m.of.last.Quantile(m.q)
	case *Peak:
		value = m.close(cycle)
	}
	return value
}

// ReadGauges puts the gauges into the row. They come last, since some are set only when someone asks.
func (s *Set) ReadGauges() {
	for i, meter := range s.meters {
		if g, ok := meter.(*Gauge); ok {
			s.row[i] = g.value
		}
	}
}

// Recount puts a counter into the row again, after a late addition.
func (s *Set) Recount(c *Counter) { s.row[slices.Index(s.meters, any(c))] = float64(c.total) }

// updateMidpoints keeps midpoints[0] at the middle of the run, or just before it.
func (s *Set) updateMidpoints() {
	s.stride = max(s.stride, 1)
	if s.cycle%s.stride == 0 {
		m := midpoint{s.cycle, make([]ratio, len(s.means)), make([]Histogram, len(s.distributions))}
		for i, mean := range s.means {
			m.ratios[i] = mean.run
		}
		for i, d := range s.distributions {
			m.histograms[i] = d.run
		}
		s.midpoints = append(s.midpoints, m)
	}
	for len(s.midpoints) > 1 && s.midpoints[1].cycle <= s.cycle/2 {
		s.midpoints = s.midpoints[1:]
	}
	if len(s.midpoints) > maxMidpoints+1 {
		s.stride *= 2
		first := s.midpoints[0].cycle
		s.midpoints = slices.DeleteFunc(s.midpoints, func(m midpoint) bool { return m.cycle != first && m.cycle%s.stride != 0 })
	}
}
