package lab

import (
	"context"
	"fmt"
	"math"
	"slices"

	"peerscope/internal/parallel"
	"peerscope/lab/stats"
	"peerscope/world"
)

// Comparison is several scenarios run on the same seeds. The first is the baseline.
type Comparison struct {
	Scenarios []*world.Scenario
	Runs      []Runs // one for each scenario
}

// Compare runs every scenario on seeds that count up from the first scenario's.
// Scenarios with the same world settings then meet the same peers, arrivals and deaths.
func Compare(ctx context.Context, scenarios []*world.Scenario, seeds int) (*Comparison, error) {
	first := scenarios[0].Seed
	if err := CheckSeeds(first, seeds); err != nil {
		return nil, err
	}
	outcomes, err := parallel.Map(ctx, len(scenarios)*seeds, func(i int) (Outcome, error) {
		s := withSeed(scenarios[i%len(scenarios)], first+int64(i/len(scenarios)))
		outcome, err := Run(ctx, s)
		if err != nil {
			err = fmt.Errorf("%s, seed %d: %w", s.Name, s.Seed, err)
		}
		return outcome, err
	})
	if err != nil {
		return nil, err
	}
	c := &Comparison{scenarios, make([]Runs, len(scenarios))}
	for i, outcome := range outcomes {
		c.Runs[i%len(scenarios)] = append(c.Runs[i%len(scenarios)], outcome)
	}
	return c, nil
}

// Metrics lists the metrics of all the scenarios.
func (c *Comparison) Metrics() []string {
	var names []string
	for _, runs := range c.Runs {
		names = Union(names, MetricNames(runs[0].Summary.Metrics))
	}
	return names
}

// Union appends to names those of more that it lacks.
func Union(names, more []string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Contrast is one metric of a scenario beside the baseline's.
type Contrast struct {
	Baseline, Scenario stats.Summary
	// Difference is the scenario minus the baseline, over the seeds where both have a value.
	Difference stats.Summary
}

// Contrast pairs a scenario's runs with the baseline's, seed by seed.
func (c *Comparison) Contrast(scenario int, metric string) Contrast {
	baseline, values := c.Runs[0].Values(metric), c.Runs[scenario].Values(metric)
	contrast := Contrast{Baseline: stats.Of(baseline...), Scenario: stats.Of(values...)}
	for i := range values {
		contrast.Difference.Add(values[i] - baseline[i])
	}
	return contrast
}

// Clear reports whether the difference's 95% interval leaves out zero.
func (c Contrast) Clear() bool { return math.Abs(c.Difference.Mean()) > c.Difference.Margin95() }

// Violation returns the first violation of any run.
func (c *Comparison) Violation() error {
	for i, runs := range c.Runs {
		if err := runs.Violation(); err != nil {
			return fmt.Errorf("%s: %w", c.Scenarios[i].Name, err)
		}
	}
	return nil
}
