package sweep

import (
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peerscope/internal/table"
	"peerscope/lab"
	"peerscope/presets"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryRowCanBeRepeatedAlone(t *testing.T) {
	// The base sets a key of a protocol that only some cells run.
	base := worldtest.Scenario(t, "peers=30", "types=2", "cycles=40", "protocols=myconet", "dimexchange.start=15")
	plan := Plan{Seeds: 2, Shard: Whole, Grid: must(lab.ParseGrid([]string{"protocols=myconet,myconet+dimexchange", "load=0.5,0.9"}))}
	described, err := plan.Describe(base)
	f := must(Prepare(t.TempDir(), must(plan, err), described.File))
	if err := f.Run(t.Context(), base); err != nil {
		t.Fatal(err)
	}
	must(f.Collect(t.Context()))

	rows := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(f.path(ResultsName)))))).ReadAll())
	if len(rows) != 9 {
		t.Fatalf("%d lines, want a header and 8 runs", len(rows))
	}
	for _, row := range rows[1:] {
		s := must(presets.Load(f.path(scenarioName)))
		summary := worldtest.Run(t, must(s, presets.Apply(s, "protocols="+row[0], "load="+row[1], "seed="+row[2]))).Summary()
		for i, metric := range rows[0][3:] {
			if value, _ := summary.Get(metric); table.Field(value) != row[3+i] {
				t.Errorf("%v: %s is %q in the sweep and %v alone", row[:3], metric, row[3+i], value)
			}
		}
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	dir, plan := t.TempDir(), Plan{Version: "v1.0.0", Seeds: 1, Shard: Whole}
	must(Prepare(dir, plan, nil))
	plan.Version = "v1.1.0"
	if _, err := Prepare(dir, plan, nil); err == nil || !strings.Contains(err.Error(), "different version (v1.0.0, not v1.1.0)") {
		t.Errorf("got %v", err)
	}
}

func TestShardsHoldEveryRunOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := Plan{Seeds: rapid.IntRange(1, 30).Draw(t, "seeds"), Grid: lab.Grid{{Values: make([]string, rapid.IntRange(1, 9).Draw(t, "cells"))}}}
		shards, seen := rapid.IntRange(1, 12).Draw(t, "shards"), map[run]bool{}
		var sizes []int
		for index := 1; index <= shards; index++ {
			plan.Shard = Shard{index, shards}
			n := plan.Runs()
			for i := range n {
				r := plan.run(i * int(scatter(n)) % n)
				if seen[r] || r.cell >= plan.Grid.Cells() {
					t.Fatalf("run %v is doubled or outside the grid", r)
				}
				seen[r] = true
			}
			sizes = append(sizes, n)
		}
		if len(seen) != plan.Grid.Cells()*plan.Seeds || slices.Max(sizes) > slices.Min(sizes)+1 {
			t.Fatalf("the shards hold %v runs", sizes)
		}
	})
}

func FuzzOpen(f *testing.F) {
	f.Add(`{"vary":[{"key":"load","values":["1","2"]}],"first_seed":1,"seeds":2,"shard":{"index":1,"of":2}}`)
	f.Add(`{"vary":[{"values":[]}],"seeds":2,"shard":{"index":3,"of":2}}`)
	f.Fuzz(func(t *testing.T, text string) {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/"+planName, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if f, err := Open(dir); err == nil && f.Runs() > 0 {
			if last := f.run(f.Runs() - 1); f.Runs() > MaxRuns || last.cell >= f.Grid.Cells() {
				t.Errorf("%s was accepted", f.describe(last))
			}
		}
	})
}

// Run it with -cpu 1,2 on an idle machine.
func BenchmarkSweep(b *testing.B) {
	base := must(presets.Get("mycoload"))
	plan := Plan{Seeds: 8, Shard: Whole, Grid: must(lab.ParseGrid([]string{"load=0.5,0.9"}))}
	for range b.N {
		f := must(Prepare(b.TempDir(), plan, nil))
		if err := f.Run(b.Context(), base); err != nil {
			b.Fatal(err)
		}
		res := must(f.Collect(b.Context()))
		if err := res.Plot(b.Context(), res.Varying()); err != nil {
			b.Fatal(err)
		}
	}
}

func TestACellReadsItsFileOnce(t *testing.T) {
	file := filepath.Join(t.TempDir(), "rates.csv")
	if err := os.WriteFile(file, []byte("1\n2\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	cells := cellCache{grid: lab.Grid{{Key: "traffic.file", Values: []string{file, file}}}, base: world.NewScenario()}
	_, first := cells.scenario(0)
	removed := os.Remove(file)
	_, again := cells.scenario(0)
	if err := errors.Join(first, removed, again); err != nil {
		t.Error(err)
	}
	if _, err := cells.scenario(1); err == nil {
		t.Error("the next cell did not read the file")
	}
}
