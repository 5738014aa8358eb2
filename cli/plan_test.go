package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"peerscope/colba/plan"
	"peerscope/internal/table"
	"peerscope/internal/tomlfile"
)

func FuzzPlan(f *testing.F) {
	for _, name := range []string{"shop", "pages"} {
		data, err := os.ReadFile("../examples/" + name + ".plan.toml")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
		f.Add(strings.Replace(string(data), "arrival_rate = 4", "arrival_rate = 40000", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := tomlfile.Parse("f", []byte(text))
		if err != nil {
			return
		}
		system, err := plan.Read(file, false)
		if err != nil {
			return
		}
		a := &advice{given: system, Options: plan.Options{Policies: plan.Policies, Surge: 2, Effort: 0.01}}
		if err := errors.Join(a.compute(t.Context(), true), a.writeText(io.Discard), table.WriteJSON(io.Discard, a.json())); err != nil {
			t.Fatal(err)
		}
		problem, err := system.Problem()
		if err != nil {
			return
		}
		slides := &slidesPlan{Problem: problem}
		slides.solve(0.01)
		if err := errors.Join(slides.writeText(io.Discard), table.WriteJSON(io.Discard, slides.json())); err != nil {
			t.Fatal(err)
		}
		for i, counts := range slides.Allocation {
			if c := problem.Chains[i]; !c.Meets(c.Response(counts)) {
				t.Errorf("chain %q misses its bound", c.Name)
			}
		}
	})
}

// BenchmarkPlan runs the whole command. Each synthetic system misses some bound,
// so the search for a remedy is included.
func BenchmarkPlan(b *testing.B) {
	write := func(s *plan.System) string {
		path := filepath.Join(b.TempDir(), "plan.toml")
		if err := os.WriteFile(path, []byte(s.Text(nil)), 0o600); err != nil {
			b.Fatal(err)
		}
		return path
	}
	large := write(plan.Family{Chains: 1000, Services: 600, Load: 0.9}.Draw(1))
	for _, c := range [][]string{
		{"shop", "../examples/shop.plan.toml"},
		{"100x100", write(plan.Family{Chains: 100, Services: 100, Load: 0.9}.Draw(1))},
		{"100x100/size", write(plan.Family{Chains: 100, Services: 100, Load: 0.9}.Draw(1)), "--size"},
		{"1000x600", large},
		{"1000x600/slides", large, "--policy=colba"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				cmd := planCommand()
				cmd.SetArgs(c[1:])
				cmd.SetOut(io.Discard)
				cmd.SetErr(io.Discard)
				if code := report(io.Discard, cmd.ExecuteContext(b.Context())); code == exitBadInput {
					b.Fatal("the file was refused")
				}
			}
		})
	}
}
