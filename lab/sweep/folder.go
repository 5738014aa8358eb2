package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"peerscope/internal/safefile"
	"peerscope/internal/table"
	"peerscope/internal/userfile"
	"peerscope/presets"
)

const (
	planName     = "sweep.json"
	scenarioName = "scenario.toml"
	runsName     = "runs"
	plotsName    = "plots"
	summaryName  = "summary.csv"
	// ResultsName is the file with a row for each run.
	ResultsName = "results.csv"
)

var errNoSweep = errors.New("holds no sweep: there is no " + planName + " in it")

// Folder is where one sweep, or one shard of it, keeps its runs.
type Folder struct {
	Dir string
	Plan
}

// Open returns the folder of an existing sweep.
func Open(dir string) (*Folder, error) {
	f := &Folder{Dir: dir}
	data, err := os.ReadFile(f.path(planName))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("%s %w", dir, errNoSweep)
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &f.Plan)
	if err == nil {
		err = f.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", f.path(planName), err)
	}
	return f, nil
}

// Prepare returns a folder for the plan: a new or empty one, or one that holds
// an earlier start on the same sweep, perhaps with another number of seeds.
func Prepare(dir string, plan Plan, scenarioFile []byte) (*Folder, error) {
	write := safefile.Replace
	earlier, err := Open(dir)
	if errors.Is(err, errNoSweep) {
		write, err = safefile.Create, safefile.EmptyDir(dir)
	} else if err == nil {
		err = earlier.checkResumable(&plan)
	}
	if err != nil {
		return nil, err
	}
	f := &Folder{dir, plan}
	// The plan comes first, since it is what marks the folder as a sweep's.
	if err := write(f.path(planName), func(w io.Writer) error { return table.WriteJSON(w, plan) }); err != nil {
		return nil, err
	}
	if scenarioFile != nil {
		if err := safefile.Create(f.path(scenarioName), safefile.Bytes(scenarioFile)); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return f, os.MkdirAll(f.path(runsName), 0o777)
}

// checkResumable refuses a plan that would spoil the folder. If the folder's scenario
// file is to stay, the plan takes over its checksum.
func (f *Folder) checkResumable(plan *Plan) error {
	conflict := f.conflict(plan)
	switch {
	case f.Version != plan.Version:
		return fmt.Errorf("%s holds results of %s: name another folder. `peerscope merge --partial %[1]s --out NEW` reads the runs that it holds", f.Dir, conflict)
	case conflict != "":
		return fmt.Errorf("%s holds results of %s: name another folder", f.Dir, conflict)
	case f.Shard != plan.Shard:
		return fmt.Errorf("%s holds shard %v, not %v: give each shard a folder of its own", f.Dir, f.Shard, plan.Shard)
	case f.Seeds > plan.Seeds && f.Finished() == f.Runs():
		return fmt.Errorf("%s holds a sweep of %d seeds, all finished: ask for as many or more, or name another folder", f.Dir, f.Seeds)
	}
	switch _, err := f.scenarioFile(); {
	case err == nil:
		plan.ScenarioSum = f.ScenarioSum
	case !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: move it away, and this command writes it anew", err)
	}
	return nil
}

// scenarioFile returns the file's content, with an error if it was edited.
func (f *Folder) scenarioFile() ([]byte, error) {
	text, err := userfile.Read(f.path(scenarioName), presets.MaxSavedBytes)
	if err != nil {
		return nil, err
	}
	if f.ScenarioSum != "" && checksum(text) != f.ScenarioSum {
		return text, fmt.Errorf("%s was edited, so it no longer describes the runs", f.path(scenarioName))
	}
	return text, nil
}

func (f *Folder) path(name string) string { return filepath.Join(f.Dir, name) }

func (f *Folder) runPath(r run) string {
	return filepath.Join(f.Dir, runsName, fmt.Sprintf("%d-%d.csv", r.cell+1, r.seed))
}

func (f *Folder) has(r run) bool {
	_, err := os.Stat(f.runPath(r))
	return err == nil
}

// Finished counts the runs that the folder already holds.
func (f *Folder) Finished() int {
	finished := 0
	for i := range f.Runs() {
		if f.has(f.run(i)) {
			finished++
		}
	}
	return finished
}

// RunsOutsidePlan counts the runs that remain from a plan with more seeds.
func (f *Folder) RunsOutsidePlan() int {
	entries, _ := os.ReadDir(f.path(runsName)) // an unreadable folder fails elsewhere
	runs := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return safefile.IsClutter(e.Name()) || filepath.Ext(e.Name()) != ".csv" })
	return len(runs) - f.Finished()
}
