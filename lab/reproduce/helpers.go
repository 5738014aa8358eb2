package reproduce

import (
	"context"
	"fmt"

	"peerscope/lab"
	"peerscope/lab/stats"
	"peerscope/presets"
	"peerscope/world"
)

// Variant returns a preset changed by settings of the form KEY=VALUE.
func Variant(preset string, settings ...string) (*world.Scenario, error) {
	s, err := presets.Get(preset)
	if err != nil {
		return nil, err
	}
	return s, presets.Apply(s, settings...)
}

// Replicate runs a Variant over several seeds. A violation is an error.
func Replicate(ctx context.Context, preset string, seeds int, settings ...string) (lab.Runs, error) {
	return replicateTraced(ctx, preset, seeds, nil, settings...)
}

// replicateTraced is Replicate that keeps some metrics of every cycle.
func replicateTraced(ctx context.Context, preset string, seeds int, traced []string, settings ...string) (lab.Runs, error) {
	s, err := Variant(preset, settings...)
	if err != nil {
		return nil, err
	}
	runs, err := lab.Replicate(ctx, s, seeds, traced...)
	if err != nil {
		return nil, err
	}
	return runs, runs.Violation()
}

// set returns a setting in the form that Variant takes.
func set(key string, value any) string { return fmt.Sprint(key, "=", value) }

func meanOf(values []float64) float64 { return stats.Of(values...).Mean() }

func scaled(factor float64, values []float64) (products []float64) {
	for _, value := range values {
		products = append(products, factor*value)
	}
	return products
}

// oneIf makes a sample whose mean is the share of cases in which something holds.
func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
