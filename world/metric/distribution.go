package metric

import (
	"fmt"
	"slices"
)

// Distribution takes samples, such as latencies. Its mean and quantiles are
// metrics of kind Rate, and its histogram can be drawn as a CDF.
type Distribution struct {
	name, help string
	set        *Set
	index      int // into a midpoint's histograms
	mean       *Mean

	cycle     Samples
	last, run Histogram
	listener  func(value float64, n int) `clone:"drop"`
}

// Add takes one sample. A value that is Missing or infinite is none.
func (d *Distribution) Add(value float64) { d.AddMany(value, 1) }

// AddMany takes a sample n times.
func (d *Distribution) AddMany(value float64, n int) {
	if !d.cycle.Add(value, n) {
		return
	}
	if d.mean != nil {
		d.mean.AddRatio(value*float64(n), float64(n))
	}
	if d.listener != nil {
		d.listener(value, n)
	}
}

// Distribution adds the metrics NAME, which is the mean, NAME_p50 and NAME_p99.
// The help names the samples, as in "Time until a lookup is answered."
func (s *Set) Distribution(name, help string) *Distribution {
	return s.BareDistribution(name, help).WithMean(name, help+" The mean.").
		WithQuantile(name+"_p50", "The median of "+name+".", 0.5).
		WithQuantile(name+"_p99", "The 99th percentile of "+name+".", 0.99)
}

// BareDistribution leaves the choice of metrics to WithMean and WithQuantile.
func (s *Set) BareDistribution(name, help string) *Distribution {
	if s.distribution(name) != nil || s.midpoints != nil {
		panic(fmt.Sprintf("metric: distribution %q must be added once, while its protocol is built", name))
	}
	d := &Distribution{name: name, help: help, set: s, index: len(s.distributions)}
	s.distributions = append(s.distributions, d)
	return d
}

// WithMean adds the samples' exact mean as a metric.
func (d *Distribution) WithMean(name, help string) *Distribution {
	d.mean = d.set.Mean(name, help)
	d.set.metrics[len(d.set.metrics)-1].Of = d.name
	return d
}

// WithQuantile adds a metric, such as the median for q = 0.5.
func (d *Distribution) WithQuantile(name, help string, q float64) *Distribution {
	d.quantile(name, help, q)
	return d
}

func (d *Distribution) quantile(name, help string, q float64) *Quantile {
	m := add(d.set, name, help, Rate, &Quantile{q, d})
	d.set.metrics[len(d.set.metrics)-1].Of = d.name
	return m
}

func (d *Distribution) closeCycle() {
	d.last = d.cycle.Histogram()
	d.run = d.run.Plus(d.last)
	clear(d.cycle.counts)
}

func (d *Distribution) secondHalf() Histogram {
	return d.run.since(d.set.midpoints[0].histograms[d.index])
}

// Quantile is a metric of kind Rate: one quantile of whole-number samples.
type Quantile struct {
	q  float64
	of *Distribution
}

// Add takes a sample n times.
func (q *Quantile) Add(sample, n int) { q.of.AddMany(float64(sample), n) }

// Quantile adds a metric, such as the median for q = 0.5.
func (s *Set) Quantile(name, help string, q float64) *Quantile {
	return s.BareDistribution(name, help).quantile(name, help, q)
}

func (s *Set) distribution(name string) *Distribution {
	i := slices.IndexFunc(s.distributions, func(d *Distribution) bool { return d.name == name })
	if i < 0 {
		return nil
	}
	return s.distributions[i]
}

// NamedHistogram is a distribution's samples under its name.
type NamedHistogram struct {
	Name, Help string
	Histogram
}

// Histograms returns each distribution over the run's second half, as the summary has it.
func (s *Set) Histograms() []NamedHistogram {
	histograms := make([]NamedHistogram, len(s.distributions))
	for i, d := range s.distributions {
		histograms[i] = NamedHistogram{d.name, d.help, d.secondHalf()}
	}
	return histograms
}

// Listen passes on a distribution's samples as they are taken, and reports
// whether there is one of that name. A clone of the world has no listener.
func (s *Set) Listen(name string, listener func(value float64, n int)) bool {
	d := s.distribution(name)
	if d != nil {
		d.listener = listener
	}
	return d != nil
}
