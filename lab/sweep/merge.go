package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const partialHint = "--partial merges the runs that are finished"

// Merge joins shards into dir, which ends as if the sweep had run there
// unsharded. It writes nothing if a shard is doubled or foreign or, unless
// partial is set, missing or unfinished. One unsharded folder may be unfinished.
//
// It reads only the plans and the runs, never the scenario's settings, so it
// takes the folders of every version.
func Merge(ctx context.Context, shardDirs []string, dir string, partial bool) (merged *Folder, notes []string, err error) {
	shards, err := openShards(shardDirs, partial)
	if err != nil {
		return nil, nil, err
	}
	if !partial && shards[0].Shard != Whole {
		if err := checkComplete(shards); err != nil {
			return nil, nil, fmt.Errorf("%w; %s", err, partialHint)
		}
	}
	source, scenarioFile, notes := chooseScenarioFile(shards)
	plan := source.Plan
	plan.Shard = Whole
	for _, shard := range shards {
		plan.Seeds = max(plan.Seeds, shard.Seeds)
	}
	merged, err = prepareMerge(dir, plan, scenarioFile)
	if err != nil {
		return nil, nil, err
	}
	for _, shard := range shards {
		if err := merged.copyRuns(ctx, shard); err != nil {
			return nil, nil, err
		}
	}
	return merged, notes, nil
}

// prepareMerge leaves alone the scenario of a folder that is merged into itself.
func prepareMerge(dir string, plan Plan, scenarioFile []byte) (*Folder, error) {
	earlier, err := Open(dir)
	if err == nil && earlier.conflict(&plan) == "" && earlier.Shard == Whole && earlier.Seeds == plan.Seeds {
		return earlier, nil
	}
	return Prepare(dir, plan, scenarioFile)
}

func (f *Folder) copyRuns(ctx context.Context, shard *Folder) error {
	copies, active := errgroup.WithContext(ctx)
	copies.SetLimit(mostWrites)
	for i := 0; i < shard.Runs() && active.Err() == nil; i++ {
		if r := shard.run(i); shard.has(r) && !f.has(r) {
			copies.Go(func() error { return f.copyRun(shard, r) })
		}
	}
	return cmp.Or(copies.Wait(), ctx.Err())
}

func (f *Folder) copyRun(shard *Folder, r run) error {
	rec, err := shard.load(r)
	if err != nil {
		return err
	}
	histograms, err := shard.loadHistograms(r)
	if err != nil {
		return err
	}
	return f.store(r, rec, histograms)
}

// chooseScenarioFile prefers a shard whose scenario is as the sweep wrote it.
func chooseScenarioFile(shards []*Folder) (source *Folder, file []byte, notes []string) {
	source = shards[0]
	intact := false
	for _, shard := range shards {
		text, err := shard.scenarioFile()
		if err != nil {
			notes = append(notes, err.Error())
		}
		if !intact && (err == nil || file == nil && text != nil) {
			source, file, intact = shard, text, err == nil
		} else if err == nil && shard.ScenarioSum == "" && checksum(text) != checksum(file) {
			notes = append(notes, fmt.Sprintf("%s differs from %s, so one may have been edited", shard.path(scenarioName), source.path(scenarioName)))
		}
	}
	return source, file, notes
}

// openShards returns different shards of one sweep.
func openShards(dirs []string, partial bool) ([]*Folder, error) {
	var shards []*Folder
	seen := map[Shard]string{}
	for _, dir := range dirs {
		f, err := Open(dir)
		if err != nil {
			return nil, err
		}
		shards = append(shards, f)
		if err := f.fits(shards[0], partial); err != nil {
			return nil, err
		}
		if twin, doubled := seen[f.Shard]; doubled {
			return nil, fmt.Errorf("shard %v is doubled, in %s and %s", f.Shard, twin, dir)
		}
		seen[f.Shard] = dir
	}
	slices.SortFunc(shards, func(a, b *Folder) int { return a.Shard.Index - b.Shard.Index })
	return shards, nil
}

func checkComplete(shards []*Folder) error {
	present := map[Shard]bool{}
	for _, f := range shards {
		if finished := f.Finished(); finished < f.Runs() {
			return fmt.Errorf("shard %v in %s has only %d of its %d runs", f.Shard, f.Dir, finished, f.Runs())
		}
		present[f.Shard] = true
	}
	var missing []string
	for s := (Shard{1, shards[0].Shard.Of}); s.Index <= s.Of; s.Index++ {
		if !present[s] {
			missing = append(missing, s.String())
		}
	}
	switch len(missing) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("shard %s is missing", missing[0])
	}
	return fmt.Errorf("%d shards are missing: %.200s", len(missing), strings.Join(missing, ", "))
}

func (f *Folder) fits(first *Folder, partial bool) error {
	conflict := f.conflict(&first.Plan)
	switch {
	case conflict != "":
	case partial:
		return nil // a run is the same whichever way it was dealt out
	case f.Seeds != first.Seeds:
		conflict = fmt.Sprintf("a different number of seeds (%d, not %d); %v", f.Seeds, first.Seeds, partialHint)
	case f.Shard.Of != first.Shard.Of:
		conflict = fmt.Sprintf("a different number of shards (%d, not %d); %v", f.Shard.Of, first.Shard.Of, partialHint)
	default:
		return nil
	}
	return fmt.Errorf("%s cannot be merged with %s: it holds results of %s", f.Dir, first.Dir, conflict)
}
