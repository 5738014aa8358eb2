// Package metric holds a world's meters, and turns them into a row for each cycle and a summary.
package metric

import (
	"fmt"
	"math"
	"slices"
)

// Missing stands for a value that does not exist. It is a NaN, so test with
// math.IsNaN, and show it as null, an empty cell or a dash.
var Missing = math.NaN()

// Kind says how a metric's cycles make up its summary.
type Kind string

// The kinds of metric.
const (
	// Count is a total since the start, in a cycle's row and in the summary.
	Count Kind = "count"
	// State is the value at the end of the cycle, or of the run.
	State Kind = "state"
	// Rate covers one cycle in a row, and the run's second half in the summary.
	Rate Kind = "rate"
)

// Metric describes one measured value.
type Metric struct {
	Name, Help string
	Kind       Kind
	// Source is the protocol that measures it, or "world".
	Source string
	// Of names the distribution of which it is the mean or a quantile, if any.
	Of string
}

// Counter is a metric of kind Count.
type Counter struct{ total int }

// Add counts n more.
func (c *Counter) Add(n int) { c.total += n }

// Total returns the count so far.
func (c *Counter) Total() int { return c.total }

// Gauge is a metric of kind State. It is Missing until set.
type Gauge struct{ value float64 }

// Set gives it a value, which may be Missing.
func (g *Gauge) Set(value float64) { g.value = value }

// Value returns what was last set.
func (g *Gauge) Value() float64 { return g.value }

// Mean is a metric of kind Rate: a sum divided by a weight. It is Missing while the weight is 0.
type Mean struct {
	cycle, run ratio
	index      int // into a midpoint's ratios
}

type ratio struct{ sum, weight float64 }

func (t ratio) mean() float64 {
	if t.weight <= 0 {
		return Missing
	}
	return t.sum / t.weight
}

// Add takes one sample.
func (m *Mean) Add(sample float64) { m.AddRatio(sample, 1) }

// AddRatio adds to the numerator and the denominator.
func (m *Mean) AddRatio(sum, weight float64) {
	m.cycle.sum += sum
	m.cycle.weight += weight
}

// Peak is a metric of kind Rate whose summary is the largest of its cycles.
type Peak struct {
	cycle float64
	// records holds the cycles of the second half that no later one has reached, the highest first.
	records []record
}

type record struct {
	cycle int
	value float64
}

// close ends a cycle, and forgets those up to the middle of the run.
func (p *Peak) close(cycle int) float64 {
	if cycle == 0 {
		return Missing
	}
	latest := record{cycle, p.cycle}
	p.records = slices.DeleteFunc(p.records, func(r record) bool { return r.cycle <= cycle/2 || r.value <= latest.value })
	p.records, p.cycle = append(p.records, latest), 0
	return latest.value
}

// Add raises the cycle's value, which starts at 0.
func (p *Peak) Add(value float64) { p.cycle = max(p.cycle, value) }

// Counter adds a metric. Like Gauge, Mean and Quantile, it is for use while a protocol is built.
func (s *Set) Counter(name, help string) *Counter {
	return add(s, name, help, Count, &Counter{})
}

// Gauge adds a metric.
func (s *Set) Gauge(name, help string) *Gauge {
	return add(s, name, help, State, &Gauge{Missing})
}

// Mean adds a metric.
func (s *Set) Mean(name, help string) *Mean {
	m := &Mean{index: len(s.means)}
	s.means = append(s.means, m)
	return add(s, name, help, Rate, m)
}

// Peak adds a metric.
func (s *Set) Peak(name, help string) *Peak { return add(s, name, help, Rate, &Peak{}) }

func add[M any](s *Set, name, help string, kind Kind, meter *M) *M {
	if metricIndex(s.metrics, name) >= 0 || s.midpoints != nil {
		panic(fmt.Sprintf("metric: metric %q must be added once, while its protocol is built", name))
	}
	s.metrics = append(s.metrics, Metric{Name: name, Help: help, Kind: kind, Source: s.source})
	s.meters = append(s.meters, meter)
	return meter
}
