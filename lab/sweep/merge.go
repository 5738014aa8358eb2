package sweep

import (
	"context"
	"fmt"
	"os"
	"strings"

	"peerscope/internal/parallel"
)

// Merge joins finished shards into dir, which ends as if the sweep had run
// there unsharded. It writes nothing unless each shard is there exactly once.
func Merge(ctx context.Context, shardDirs []string, dir string) (*Folder, error) {
	shards, err := openShards(shardDirs)
	if err != nil {
		return nil, err
	}
	scenarioFile, err := os.ReadFile(shards[0].path(scenarioName))
	if err != nil {
		return nil, err
	}
	plan := shards[0].Plan
	plan.Shard = Whole
	merged, err := Prepare(dir, plan, scenarioFile)
	if err != nil {
		return nil, err
	}
	return merged, parallel.Each(ctx, merged.Runs(), func(i int) error {
		rec, err := shards[i%len(shards)].load(merged.run(i))
		if err != nil {
			return err
		}
		return merged.store(merged.run(i), rec)
	})
}

// openShards returns a full set of finished shards, in order.
func openShards(dirs []string) ([]*Folder, error) {
	var first *Folder
	var shards []*Folder
	for _, dir := range dirs {
		f, err := Open(dir)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first, shards = f, make([]*Folder, f.Shard.Of)
		}
		if err := f.fits(first); err != nil {
			return nil, err
		}
		if twin := shards[f.Shard.Index-1]; twin != nil {
			return nil, fmt.Errorf("shard %v is doubled, in %s and %s", f.Shard, twin.Dir, dir)
		}
		if finished := f.Finished(); finished < f.Runs() {
			return nil, fmt.Errorf("shard %v in %s has only %d of its %d runs: repeat its sweep command", f.Shard, dir, finished, f.Runs())
		}
		shards[f.Shard.Index-1] = f
	}
	var missing []string
	for i, f := range shards {
		if f == nil {
			missing = append(missing, Shard{i + 1, len(shards)}.String())
		}
	}
	switch len(missing) {
	case 0:
		return shards, nil
	case 1:
		return nil, fmt.Errorf("shard %s is missing", missing[0])
	}
	return nil, fmt.Errorf("%d shards are missing: %.200s", len(missing), strings.Join(missing, ", "))
}

func (f *Folder) fits(first *Folder) error {
	conflict := f.conflict(&first.Plan)
	switch {
	case conflict != "":
	case f.Seeds != first.Seeds:
		conflict = fmt.Sprintf("a different number of seeds (%d, not %d)", f.Seeds, first.Seeds)
	case f.Shard.Of != first.Shard.Of:
		conflict = fmt.Sprintf("a different number of shards (%d, not %d)", f.Shard.Of, first.Shard.Of)
	default:
		return nil
	}
	return fmt.Errorf("%s cannot be merged with %s: it holds results of %s", f.Dir, first.Dir, conflict)
}
