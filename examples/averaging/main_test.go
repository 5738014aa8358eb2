package main

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() { world.Register(spec) }

func scenario(t *testing.T, settings ...string) *world.Scenario {
	return worldtest.Scenario(t, append([]string{"protocols=averaging", "workload.arrivals=none", "peers=100"}, settings...)...)
}

func TestConforms(t *testing.T) { worldtest.Conforms(t, scenario(t, "churn.rate=0.1")) }

// A peer takes part in 1 + Poisson(1) exchanges a cycle, and each halves its
// share of the variance. So the variance falls by 1/(2√e) a cycle, and the
// error by the root of that.
func TestErrorFallsAsTheoryPredicts(t *testing.T) {
	w := worldtest.New(t, scenario(t, "peers=5000", "averaging.contacts=100"))
	errorAfter := func(cycles int) float64 {
		worldtest.Step(t, w, cycles)
		value, _ := w.Last().Get("averaging_error")
		return value
	}
	early, late := errorAfter(10), errorAfter(10)
	got, want := math.Pow(late/early, 0.1), math.Sqrt(1/(2*math.Sqrt(math.E)))
	if !(math.Abs(got-want) < 0.03) {
		t.Errorf("the error falls by %.3f a cycle, want about %.3f", got, want)
	}
}

func TestCheckCatchesALostShare(t *testing.T) {
	w := worldtest.New(t, scenario(t))
	a, _ := world.Find[*averaging](w)
	a.nodes[0].estimate = 0
	w.Step()
	if _, count := w.Violations(); count != 1 {
		t.Errorf("%d violations, want 1", count)
	}
}

func TestFromAModuleOutsideTheCheckout(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	checkout, _ := filepath.Abs("../..")
	dir := t.TempDir()
	for _, file := range []string{"main.go", "../../go.mod", "../../go.sum"} {
		data, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, filepath.Base(file)), data, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(want string, args ...string) {
		t.Helper()
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("%v: %v, want %q in\n%s", args, err, want, out)
		}
	}
	// Starting from the checkout's requirements keeps the test off the network.
	run("", "go", "mod", "edit", "-module=mine", "-require=peerscope@v0.0.0", "-replace=peerscope="+checkout)
	program := filepath.Join(dir, "mine.exe")
	run("", "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program)
	run("by gossip", program, "presets")
	run("[averaging]", program, "presets", "show", "averaging")
	run(`"averaging_error": 0.`, program, "run", "averaging", "--format", "json")
	run("*", program, "compare", "averaging", "--vary", "averaging.contacts=1,20", "--cycles", "50")
	run("4 runs", program, "sweep", "averaging", "--vary", "averaging.epoch=5,25", "--seeds", "2", "--metrics", "averaging_error", "--out", "out")
}
