package lab

import (
	"context"
	"fmt"
	"math"
	"peerscope/internal/parallel"
	"peerscope/world"
)

// MaxSeeds is the most replicates of one scenario.
const MaxSeeds = 100_000

// CheckSeeds refuses a number of replicates that cannot count up from the first seed.
func CheckSeeds(first int64, seeds int) error {
	if seeds < 1 || seeds > MaxSeeds {
		return fmt.Errorf("seeds: %d is out of range (1 to %d)", seeds, MaxSeeds)
	}
	if first > math.MaxInt64-int64(seeds-1) {
		return fmt.Errorf("seed: %d leaves no room for %d seeds", first, seeds)
	}
	return nil
}

// Seeds calls measure on all cores, with copies of the scenario whose seeds
// count up from its own.
func Seeds[T any](ctx context.Context, s *world.Scenario, seeds int, measure func(*world.Scenario) (T, error)) ([]T, error) {
	if err := CheckSeeds(s.Seed, seeds); err != nil {
		return nil, err
	}
	return parallel.Map(ctx, seeds, func(i int) (T, error) { return measure(withSeed(s, s.Seed+int64(i))) })
}

func withSeed(s *world.Scenario, seed int64) *world.Scenario {
	s = s.Clone()
	s.Seed = seed
	return s
}

// Runs holds an outcome for each seed.
type Runs []Outcome

// Replicate is Run over several seeds.
func Replicate(ctx context.Context, s *world.Scenario, seeds int, traced ...string) (Runs, error) {
	return Seeds(ctx, s, seeds, func(s *world.Scenario) (Outcome, error) { return Run(ctx, s, traced...) })
}

// Values returns a metric of each run's summary, which may be world.Missing.
func (runs Runs) Values(metric string) []float64 {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i], _ = run.Summary.Get(metric)
	}
	return values
}

// At returns a traced metric of each run in one cycle. The first cycle is 1.
func (runs Runs) At(cycle int, metric string) []float64 {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i] = run.traces[metric][cycle-1]
	}
	return values
}

// Violation returns the first run's violation, if any run had one.
func (runs Runs) Violation() error {
	for _, run := range runs {
		if run.Violation != nil {
			return run.Violation
		}
	}
	return nil
}
