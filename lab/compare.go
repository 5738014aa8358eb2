package lab

import (
	"context"
	"fmt"
	"math"
	"strings"

	"peerscope/internal/parallel"
	"peerscope/lab/stats"
	"peerscope/world"
	"peerscope/world/metric"
)

// Comparison is several scenarios run on the same seeds. The first is the
// baseline. It keeps nothing of a single run, so its size does not depend on the seeds.
type Comparison struct {
	Scenarios []*world.Scenario
	Seeds     int

	metrics    []string
	baseline   map[string]float64        // the values of the latest seed
	values     []summaries               // by scenario
	paired     []summaries               // of each scenario minus the baseline
	pooled     [][]metric.NamedHistogram // by scenario
	violations []error                   // the first of each scenario
}

// summaries holds a summary for each metric.
type summaries map[string]stats.Summary

func (m summaries) add(metric string, value float64) {
	s := m[metric]
	s.Add(value)
	m[metric] = s
}

// Compare runs every scenario on seeds that count up from the first scenario's.
// Scenarios with the same world settings then meet the same peers, arrivals and deaths.
func Compare(ctx context.Context, scenarios []*world.Scenario, seeds int) (*Comparison, error) {
	first, n := scenarios[0].Seed, len(scenarios)
	if err := CheckSeeds(first, seeds); err != nil {
		return nil, err
	}
	c := &Comparison{Scenarios: scenarios, Seeds: seeds, baseline: map[string]float64{}, pooled: make([][]metric.NamedHistogram, n), violations: make([]error, n)}
	for range n {
		c.values, c.paired = append(c.values, summaries{}), append(c.paired, summaries{})
	}
	err := parallel.InOrder(ctx, n*seeds, func(i int) (Outcome, error) {
		s := withSeed(scenarios[i%n], first+int64(i/n))
		outcome, err := Run(ctx, s)
		if err != nil {
			err = fmt.Errorf("%s, seed %d: %w", s.Name, s.Seed, err)
		}
		return outcome, err
	}, func(i int, outcome Outcome) { c.add(i%n, outcome) })
	if err != nil {
		return nil, err
	}
	return c, nil
}

// add takes the runs of each seed in turn, the baseline's first.
func (c *Comparison) add(scenario int, run Outcome) {
	if len(c.values[scenario]) == 0 {
		c.metrics = Union(c.metrics, MetricNames(run.Summary.Metrics))
	}
	if c.violations[scenario] == nil {
		c.violations[scenario] = run.Violation
	}
	c.pooled[scenario] = Pool(c.pooled[scenario], run.Histograms)
	for i, m := range run.Summary.Metrics {
		value := run.Summary.Values[i]
		c.values[scenario].add(m.Name, value)
		if scenario == 0 {
			c.baseline[m.Name] = value
		}
		if baseline, ok := c.baseline[m.Name]; ok {
			c.paired[scenario].add(m.Name, value-baseline)
		}
	}
}

// Metrics lists the metrics of all the scenarios.
func (c *Comparison) Metrics() []string { return c.metrics }

// Pooled returns a scenario's samples of a distribution, over all seeds.
func (c *Comparison) Pooled(scenario int, name string) metric.Histogram {
	return HistogramOf(c.pooled[scenario], name)
}

// uses reports whether a key belongs to the world or to a protocol that runs.
func uses(s *world.Scenario, key string) bool {
	protocol, _, _ := strings.Cut(key, ".")
	return s.Table(protocol) == nil || s.Runs(protocol)
}

// Difference is a setting on which two scenarios disagree.
type Difference struct{ Key, A, B string }

func (d Difference) String() string { return fmt.Sprintf("%s (%.40s, %.40s)", d.Key, d.A, d.B) }

// Differences lists where two scenarios disagree, among the settings that both
// use and the events. Names and descriptions do not count.
func Differences(a, b *world.Scenario) []Difference {
	var differences []Difference
	events, _ := a.Setting("events")
	for _, mine := range append(a.Settings(), events) {
		theirs, _ := b.Setting(mine.Key)
		if mine.Key != "name" && mine.Key != "about" && uses(b, mine.Key) && spell(mine) != spell(theirs) {
			differences = append(differences, Difference{mine.Key, spell(mine), spell(theirs)})
		}
	}
	return differences
}

// Contrast is one metric of a scenario beside the baseline's.
type Contrast struct {
	Baseline, Scenario stats.Summary
	// Difference is the scenario minus the baseline, over the seeds where both have a value.
	Difference stats.Summary
}

// Contrast pairs a scenario's runs with the baseline's, seed by seed.
func (c *Comparison) Contrast(scenario int, metric string) Contrast {
	return Contrast{c.values[0][metric], c.values[scenario][metric], c.paired[scenario][metric]}
}

// Significant reports whether the difference's 95% interval leaves out zero.
func (c Contrast) Significant() bool { return math.Abs(c.Difference.Mean()) > c.Difference.Margin95() }

// Violation returns the first violation of any run.
func (c *Comparison) Violation() error {
	for i, err := range c.violations {
		if err != nil {
			return fmt.Errorf("%s: %w", c.Scenarios[i].Name, err)
		}
	}
	return nil
}
