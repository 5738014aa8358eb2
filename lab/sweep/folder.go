package sweep

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"peerscope/internal/safefile"
	"peerscope/internal/table"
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
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", dir, errNoSweep)
	} else if err != nil {
		return nil, err
	}
	if err = json.Unmarshal(data, &f.Plan); err == nil {
		err = f.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", f.path(planName), err)
	}
	return f, nil
}

// Prepare returns a folder for the plan: a new or empty one, or one that holds
// an earlier start on the same sweep, perhaps with fewer seeds.
func Prepare(dir string, plan Plan, scenarioFile []byte) (*Folder, error) {
	f := &Folder{dir, plan}
	write := safefile.Replace
	earlier, err := Open(dir)
	if errors.Is(err, errNoSweep) {
		write, err = safefile.Create, safefile.EmptyDir(dir)
	} else if err == nil {
		err = earlier.admit(&plan)
	}
	if err != nil {
		return nil, err
	}
	// The plan comes first, since it is what marks the folder as a sweep's.
	if err := write(f.path(planName), func(w io.Writer) error { return table.WriteJSON(w, plan) }); err != nil {
		return nil, err
	}
	if err := safefile.Create(f.path(scenarioName), safefile.Bytes(scenarioFile)); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return f, os.MkdirAll(f.path(runsName), 0o777)
}

func (f *Folder) admit(plan *Plan) error {
	conflict := f.conflict(plan)
	switch {
	case conflict != "":
		return fmt.Errorf("%s holds results of %s: name another folder", f.Dir, conflict)
	case f.Shard != plan.Shard:
		return fmt.Errorf("%s holds shard %v, not %v: give each shard a folder of its own", f.Dir, f.Shard, plan.Shard)
	case f.Seeds > plan.Seeds:
		return fmt.Errorf("%s holds a sweep of %d seeds: ask for as many or more, or name another folder", f.Dir, f.Seeds)
	}
	return nil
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

// record is one run's summary, as its file holds it.
type record struct {
	metrics, values []string
	failure         string
}

const failureColumn = "error"

func (f *Folder) store(r run, rec record) error {
	err := safefile.Create(f.runPath(r), func(w io.Writer) error {
		return csv.NewWriter(w).WriteAll([][]string{append(rec.metrics, failureColumn), append(rec.values, rec.failure)})
	})
	if errors.Is(err, fs.ErrExist) {
		return nil // another process on the same sweep got the same result first
	}
	return err
}

func (f *Folder) load(r run) (record, error) {
	file, err := os.Open(f.runPath(r))
	if err != nil {
		return record{}, err
	}
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	if err != nil || len(lines) != 2 || lines[0][len(lines[0])-1] != failureColumn {
		return record{}, fmt.Errorf("%s is damaged: delete it and repeat the sweep command", file.Name())
	}
	last := len(lines[0]) - 1
	return record{lines[0][:last], lines[1][:last], lines[1][last]}, nil
}
