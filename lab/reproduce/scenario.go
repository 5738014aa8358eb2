package reproduce

import (
	"context"

	"peerscope/lab"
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
	s, err := Variant(preset, settings...)
	if err != nil {
		return nil, err
	}
	runs, err := lab.Replicate(ctx, s, seeds)
	if err != nil {
		return nil, err
	}
	return runs, runs.Violation()
}
