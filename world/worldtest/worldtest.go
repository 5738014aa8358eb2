// Package worldtest helps to test protocols against what the world demands of them.
package worldtest

import (
	"fmt"
	"strings"
	"testing"

	"peerscope/internal/deepcopy"
	"peerscope/world"
)

// Scenario returns the defaults changed by settings of the form "key=value".
func Scenario(t testing.TB, settings ...string) *world.Scenario {
	t.Helper()
	s := world.NewScenario()
	for _, setting := range settings {
		key, text, _ := strings.Cut(setting, "=")
		if err := s.SetText(key, text); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// New builds a scenario's world.
func New(t testing.TB, s *world.Scenario) *world.World {
	t.Helper()
	w, err := world.New(s)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// Step runs a number of cycles, and fails the test on a violation.
func Step(t testing.TB, w *world.World, cycles int) {
	t.Helper()
	for range cycles {
		w.Step()
	}
	if first, count := w.Violations(); count > 0 {
		t.Fatalf("%d violations, first at %v", count, first[0])
	}
}

// Run builds a scenario's world and steps it to its end.
func Run(t testing.TB, s *world.Scenario) *world.World {
	t.Helper()
	w := New(t, s)
	Step(t, w, s.Cycles)
	return w
}

// Do applies an event now.
func Do(t testing.TB, w *world.World, e world.Event) {
	t.Helper()
	if err := w.Do(e); err != nil {
		t.Fatal(err)
	}
}

// Value returns a metric of the summary, which must exist.
func Value(t testing.TB, w *world.World, metric string) float64 {
	t.Helper()
	value, known := w.Summary().Get(metric)
	if !known {
		t.Fatalf("%s has no value at cycle %d", metric, w.Cycle())
	}
	return value
}

// Conforms runs a scenario through every kind of disruption, and demands no
// violation and the same results from a watched run, a clone taken midway and
// a replay of the saved file. One disruption isolates every peer, and a protocol
// that still moves requests fails, unless it is world.Central. Keep the scenario small.
func Conforms(t testing.TB, s *world.Scenario) {
	t.Helper()
	const calm = 12
	disruptions := []world.Event{
		{Do: "set", Key: "network.loss", Value: 0.1}, {Do: "replace", Fraction: 0.5},
		{Do: "partition", Fraction: 0.4}, {Do: "join", Fraction: 0.5}, {Do: "heal"},
		{Do: "isolate", Fraction: 1}, {Do: "heal"}, {Do: "set", Key: "network.jitter", Value: 0.7},
		{Do: "set", Key: "network.duplicates", Value: 0.1}, {Do: "mute", Fraction: 0.3}, {Do: "heal"},
		{Do: "set", Key: "load", Value: 1.5}, {Do: "leave", Fraction: 0.3}, {Do: "attack", Fraction: 0.5},
		{Do: "set", Key: "load", Value: 0}, {Do: "kill", Fraction: 1}, {Do: "join", Fraction: 1},
		{Do: "set", Key: "load", Value: 0.7},
	}
	w := New(t, s)
	w.Watch()
	for _, e := range disruptions {
		clone, _, err := deepcopy.Checked(w)
		if err != nil {
			t.Fatalf("at cycle %d: %v", w.Cycle(), err)
		}
		for _, each := range []*world.World{w, clone} {
			Step(t, each, calm)
			Do(t, each, e)
		}
		same(t, "a clone", w, clone)
	}
	Step(t, w, calm)
	saved, err := world.ParseScenario("saved.toml", w.Recorded().TOML(), nil)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "an unwatched replay of the saved run", w, Run(t, saved))
}

func same(t testing.TB, what string, original, other *world.World) {
	t.Helper()
	want, got := original.Summary(), other.Summary()
	for i, m := range want.Metrics {
		if fmt.Sprint(got.Values[i]) != fmt.Sprint(want.Values[i]) {
			t.Fatalf("at cycle %d, %s has %s = %v, not %v", want.Cycle, what, m.Name, got.Values[i], want.Values[i])
		}
	}
}
