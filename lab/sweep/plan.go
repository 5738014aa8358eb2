// Package sweep runs a grid of settings over several seeds into a folder, from
// which an interrupted sweep resumes and the shards of a large one are merged.
//
// Each finished run is a file of its own, written atomically. All else in the
// folder is derived from those files, so nothing is kept in memory for a run
// and no interruption can leave a state that needs repair.
package sweep

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"peerscope/lab"
	"peerscope/world"
	"peerscope/world/scenario"
)

// MaxRuns is the largest sweep.
const MaxRuns = 1_000_000

// Plan identifies a sweep. A folder takes only the runs of its own plan.
type Plan struct {
	Version string `json:"version"`
	// Digest covers the resolved scenario of every cell.
	Digest    string   `json:"digest"`
	Grid      lab.Grid `json:"vary"`
	FirstSeed int64    `json:"first_seed"`
	Seeds     int      `json:"seeds"`
	Shard     Shard    `json:"shard"`
	// ScenarioSum shows whether the folder's scenario file was edited. The first release wrote none.
	ScenarioSum string `json:"scenario_sha256,omitempty"`
}

// Shard is one of several parts of a sweep. Its runs are dealt out in turn.
type Shard struct {
	Index int `json:"index"` // from 1
	Of    int `json:"of"`
}

// Whole is the shard that holds every run.
var Whole = Shard{1, 1}

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	index, of, _ := strings.Cut(text, "/")
	var s Shard
	s.Index, _ = strconv.Atoi(index) // what is not a number is 0, and refused below
	s.Of, _ = strconv.Atoi(of)
	if !s.valid() {
		return Shard{}, fmt.Errorf("shard: %q is not of the form I/N, with I from 1 to N and N at most %d", text, MaxRuns)
	}
	return s, nil
}

func (s Shard) valid() bool    { return s.Index >= 1 && s.Index <= s.Of && s.Of <= MaxRuns }
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Of) }

// Description is what a sweep's scenarios have to say before any runs.
type Description struct {
	// File is the base scenario, from which `run --set` can repeat any cell.
	File []byte
	// Kinds holds one cell's scenario for each set of protocols in the grid.
	Kinds []*world.Scenario
	Notes []string
}

// Describe completes a plan from its base scenario.
func (p *Plan) Describe(base *world.Scenario) (Description, error) {
	p.FirstSeed = base.Seed
	if err := p.check(); err != nil {
		return Description{}, err
	}
	var d Description
	var notes scenario.Notes
	digest, saved := sha256.New(), base.Clone()
	err := p.Grid.Each(base, func(_ int, s *world.Scenario) {
		notes.Add(s)
		s.Name, s.About = "", ""
		digest.Write(s.Outline())
		// A file holds only the tables of the protocols that it lists.
		saved.Protocols = lab.Union(saved.Protocols, s.Protocols)
		if !slices.ContainsFunc(d.Kinds, func(k *world.Scenario) bool { return slices.Equal(k.Protocols, s.Protocols) }) {
			d.Kinds = append(d.Kinds, s)
		}
	})
	if saved.Validate() != nil {
		saved = base // the protocols cannot all run together, and the file must open
	}
	p.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	d.File, d.Notes = saved.TOML(), notes.List()
	p.ScenarioSum = checksum(d.File)
	return d, err
}

// checksum ignores the line ends, which a copy to Windows may change.
func checksum(text []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(text, []byte("\r"), nil)))
}

func (p *Plan) check() error {
	if err := lab.CheckSeeds(p.FirstSeed, p.Seeds); err != nil {
		return err
	}
	runs := p.Seeds
	for _, axis := range p.Grid {
		runs *= len(axis.Values)
		if runs < 1 || runs > MaxRuns {
			return fmt.Errorf("a sweep has 1 to %d runs", MaxRuns)
		}
	}
	if !p.Shard.valid() {
		return fmt.Errorf("there is no shard %v", p.Shard)
	}
	return nil
}

// run is one replicate of one cell.
type run struct {
	cell int
	seed int64
}

// Runs returns the number of runs in the plan's shard.
func (p *Plan) Runs() int {
	return (p.Grid.Cells()*p.Seeds + p.Shard.Of - p.Shard.Index) / p.Shard.Of
}

// run returns the shard's i-th run, in the order of results.csv.
func (p *Plan) run(i int) run {
	n := p.Shard.Index - 1 + i*p.Shard.Of
	return run{n / p.Seeds, p.FirstSeed + int64(n%p.Seeds)}
}

func (p *Plan) describe(r run) string {
	return strings.Join(append(p.Grid.Settings(r.cell), fmt.Sprint("seed=", r.seed)), " ")
}

// conflict says why two plans' runs cannot stand together, or is empty. It
// leaves the shard and the number of seeds to the caller.
func (p *Plan) conflict(other *Plan) string {
	switch {
	case p.Version != other.Version:
		return fmt.Sprintf("a different version (%s, not %s)", p.Version, other.Version)
	case !slices.EqualFunc(p.Grid, other.Grid, func(a, b lab.Axis) bool { return reflect.DeepEqual(a, b) }):
		return fmt.Sprintf("a different grid (%s, not %s)", gridText(p.Grid), gridText(other.Grid))
	case p.FirstSeed != other.FirstSeed:
		return fmt.Sprintf("a different first seed (%d, not %d)", p.FirstSeed, other.FirstSeed)
	case p.Digest != other.Digest:
		return "a different scenario (see its " + scenarioName + ")"
	}
	return ""
}

func gridText(grid lab.Grid) string {
	if len(grid) == 0 {
		return "nothing varied"
	}
	var axes []string
	for _, axis := range grid {
		axes = append(axes, fmt.Sprintf("%s=%.60s", axis.Key, strings.Join(axis.Values, ",")))
	}
	return strings.Join(axes, " ")
}
