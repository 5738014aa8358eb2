// Package lab runs scenarios without a screen: once, over many seeds, or side
// by side. Its subpackages sweep grids, reproduce papers and draw the results.
package lab

import (
	"context"
	"fmt"

	"peerscope/world"
	"peerscope/world/metric"
)

// Advance steps a world up to a cycle. It calls afterCycle, unless that is nil,
// after every step. A world that was interrupted must not be used again.
func Advance(ctx context.Context, w *world.World, cycle int, afterCycle func() error) error {
	for w.Cycle() < cycle {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.StepContext(ctx); err != nil {
			return err
		}
		if afterCycle == nil {
			continue
		}
		if err := afterCycle(); err != nil {
			return err
		}
	}
	return nil
}

// Violated returns an error that describes the world's first violation, if it had any.
func Violated(w *world.World) error {
	first, count := w.Violations()
	switch count {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("a violation at %v", first[0])
	}
	return fmt.Errorf("%d violations, the first at %v", count, first[0])
}

// Outcome is what is kept of a finished run.
type Outcome struct {
	Summary world.Row
	// Histograms holds the distributions, those of the peers' values included.
	Histograms []metric.NamedHistogram
	Violation  error
	traces     map[string][]float64
}

// Run runs a scenario to its end. It keeps the traced metrics of every cycle.
func Run(ctx context.Context, s *world.Scenario, traced ...string) (Outcome, error) {
	w, err := world.NewContext(ctx, s)
	if err != nil {
		return Outcome{}, err
	}
	var trace func() error
	traces := map[string][]float64{}
	if len(traced) > 0 {
		if err := CheckMetrics(traced, MetricNames(w.Metrics())); err != nil {
			return Outcome{}, err
		}
		trace = func() error {
			row := w.Last()
			for _, metric := range traced {
				value, _ := row.Get(metric)
				traces[metric] = append(traces[metric], value)
			}
			return nil
		}
	}
	if err := Advance(ctx, w, s.Cycles, trace); err != nil {
		return Outcome{}, err
	}
	return Outcome{w.Summary(), w.Samples().All(), Violated(w), traces}, nil
}
