package sweep

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"peerscope/internal/parallel"
	"peerscope/lab"
	"peerscope/world"
	"peerscope/world/scenario"
)

// Run performs, on all cores, the runs that the folder lacks. A run that fails
// is recorded as such, and the others go on.
func (f *Folder) Run(ctx context.Context, base *world.Scenario) error {
	runs := f.Runs()
	stride := scatter(runs)
	if slices.ContainsFunc(f.Grid.Keys(), scenario.ReadsFile) {
		stride = 1 // cell by cell, so that each reads its files once
	}
	cells := &cellCache{grid: f.Grid, base: base}
	writes, ctx := errgroup.WithContext(ctx)
	writes.SetLimit(mostWrites)
	err := parallel.Each(ctx, runs, func(i int) error {
		r := f.run(int(int64(i) * stride % int64(runs)))
		if f.has(r) {
			return nil
		}
		outcome, err := cells.run(ctx, r)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		rec := newRecord(outcome.Summary, cmp.Or(err, outcome.Violation))
		writes.Go(func() error { return f.store(r, rec, outcome.Histograms) })
		return nil
	})
	return cmp.Or(writes.Wait(), err)
}

// cellCache keeps the scenario of the latest cell, which may hold large files.
type cellCache struct {
	grid lab.Grid
	base *world.Scenario

	mu   sync.Mutex
	cell int
	load func() (*world.Scenario, error)
}

func (c *cellCache) scenario(cell int) (*world.Scenario, error) {
	c.mu.Lock()
	if c.load == nil || c.cell != cell {
		c.cell, c.load = cell, sync.OnceValues(func() (*world.Scenario, error) { return c.grid.Scenario(c.base, cell) })
	}
	load := c.load
	c.mu.Unlock()
	return load()
}

// run returns a panic as an error.
func (c *cellCache) run(ctx context.Context, r run) (outcome lab.Outcome, err error) {
	err = parallel.Protect(func() error {
		shared, err := c.scenario(r.cell)
		if err != nil {
			return err
		}
		s := *shared
		s.Seed = r.seed
		outcome, err = lab.Run(ctx, &s)
		return err
	})
	return outcome, err
}

// scatter returns a stride that visits 0 to n-1 once each, evenly spread. Cheap
// and costly cells are then mixed, so that the time left can be estimated.
func scatter(n int) int64 {
	const goldenRatio = 0.618
	stride := int(goldenRatio*float64(n)) + 1
	for gcd(stride, n) != 1 {
		stride++
	}
	return int64(stride)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
