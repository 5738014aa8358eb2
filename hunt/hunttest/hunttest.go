// Package hunttest runs hunts in tests.
package hunttest

import (
	"strings"
	"testing"

	"peerscope/hunt"
	"peerscope/world"
	"peerscope/world/worldtest"
)

// The most that a shrunk failure may have.
const (
	maxPeers  = 16
	maxEvents = 8
)

// Survives fails the test, and prints a small scenario, if a hunt finds
// anything. The settings, of the form "key=value", stay fixed.
func Survives(t testing.TB, base *world.Scenario, runs int, settings ...string) hunt.Report {
	t.Helper()
	report := search(t, base, runs, settings)
	if f := report.Failure; f != nil {
		t.Fatalf("run %d fails: %v\n%s", f.Run, f.Violation, f.Scenario.BriefTOML())
	}
	return report
}

// Catches demands that a hunt find a violation, shrink it to at most 16 peers and
// 8 events, and write a file that fails in the same way.
func Catches(t testing.TB, base *world.Scenario, runs int, settings ...string) *hunt.Failure {
	t.Helper()
	f := search(t, base, runs, settings).Failure
	if f == nil {
		t.Fatalf("%d runs found nothing", runs)
	}
	file := f.Scenario.BriefTOML()
	if f.Violation.Protocol == "panic" || f.Violation.Protocol == "hang" {
		t.Fatalf("it found no violation, but this: %v\n%s", f.Violation, file)
	}
	if f.Scenario.Peers > maxPeers || len(f.Scenario.Events) > maxEvents {
		t.Errorf("it was shrunk only to this:\n%s", file)
	}
	if got := replay(t, file); got != f.Violation {
		t.Errorf("the hunt found %q, but its file gives %q:\n%s", f.Violation, got, file)
	}
	t.Logf("run %d: %d peers, events %v: %v", f.Run, f.Scenario.Peers, f.Scenario.Events, f.Violation)
	return f
}

// Bug returns a protocol that does nothing but call a function as each cycle
// starts. Run beside another protocol, it can undo one of its rules.
func Bug[P any](name string, bug func(protocol P)) world.Spec {
	return world.Define(name, "A planted bug.", struct{}{}, func(w *world.World, _ *struct{}) (world.Protocol, error) {
		return step(func() {
			for _, protocol := range world.FindAll[P](w) {
				bug(protocol)
			}
		}), nil
	})
}

type step func()

func (s step) Step() { s() }

func search(t testing.TB, base *world.Scenario, runs int, settings []string) hunt.Report {
	t.Helper()
	base, options := base.Clone(), hunt.Options{Runs: runs}
	for _, setting := range settings {
		key, text, _ := strings.Cut(setting, "=")
		if err := base.SetText(key, text); err != nil {
			t.Fatal(err)
		}
		options.Fixed = append(options.Fixed, key)
	}
	h, err := hunt.New(base, options)
	if err != nil {
		t.Fatal(err)
	}
	report, err := h.Search(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if report.Failure != nil {
		report.Failure = h.Shrink(t.Context(), report.Failure)
	}
	return report
}

// replay returns a file's first violation.
func replay(t testing.TB, file []byte) world.Violation {
	t.Helper()
	s, err := world.ParseScenario("failure.toml", file, nil)
	if err != nil {
		t.Fatal(err)
	}
	w := worldtest.New(t, s)
	for range s.Cycles {
		w.Step()
	}
	first, _ := w.Violations()
	return append(first, world.Violation{})[0]
}
