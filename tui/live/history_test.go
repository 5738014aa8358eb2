package live

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"peerscope/world"
	"peerscope/world/worldtest"
)

// A plainVersion is what a version should be, kept with nothing shared.
type plainVersion struct {
	events      []userEvent
	cycle, done int
}

func TestAnyJourneyEqualsAPlainReplayAndItsSavedFile(t *testing.T) {
	events := []world.Event{{Do: "replace", Fraction: 0.5}, {Do: "set", Key: "load", Value: 1.1}, {Do: "join", Fraction: 0.1}}
	const undo, redo = -4, -5
	slow, quick := newScenario(t, "faulty.slow=true"), newScenario(t)
	journey := rapid.SliceOfN(rapid.OneOf(rapid.IntRange(redo, -1), rapid.IntRange(redo, 30)), 20, 20)
	for example := range 8 {
		v := start(t, Options{RewindBytes: []int{1, 150_000, 0}[example%3]}, slow)
		versions, present := []plainVersion{{}}, 0
		for _, move := range journey.Example(example) {
			switch now := &versions[present]; {
			case move == undo:
				present = max(present-1, 0)
				must(t, v.Undo())
			case move == redo:
				present = min(present+1, len(versions)-1)
				must(t, v.Redo())
			case move < 0:
				e := events[-move-1]
				next := plainVersion{append(slices.Clone(now.events[:now.done]), userEvent{cycle: now.cycle, event: e}), now.cycle, now.done + 1}
				present++
				versions = slices.Insert(versions, present, next)
				must(t, v.Send("", e))
			case move != now.cycle:
				now.cycle = move
				now.done = len(slices.DeleteFunc(slices.Clone(now.events), func(a userEvent) bool { return a.cycle >= move }))
				must(t, v.Jump(move))
			}
			want := versions[present]
			if f := settled(t, v); f.Cycle != want.cycle || f.summary(0) != replay(t, quick, want.events[:want.done], want.cycle) {
				t.Fatalf("journey %v differs from a replay of %v", journey.Example(example), want)
			}
		}
		var saved *world.Scenario
		f := settled(t, v, v.Jump(35), v.RequestRun(func(s *world.Scenario) { saved = s }))
		if f.summary(0) != (summaryProbe{}).Capture(worldtest.Run(t, saved)) {
			t.Errorf("journey %v differs from its saved run", journey.Example(example))
		}
	}
}

func TestAFullHistoryGivesUpNoRunThatWasChanged(t *testing.T) {
	s, x := newScenario(t), world.Event{Do: "replace", Fraction: 0.5}
	v := start(t, Options{UndoSteps: 5}, s)
	before := settled(t, v, v.Step(3), v.Send("", x), v.Send("", x), v.Step(3))
	for range 20 {
		must(t, v.Load("", s), v.Step(1))
	}
	if f := settled(t, v, v.Undo(), v.Undo(), v.Undo(), v.Undo()); f.summary(0) != before.summary(0) {
		t.Errorf("the oldest version is at cycle %d", f.Cycle)
	}
}

func TestOneUndoTakesBackAllTheEventsOfAChange(t *testing.T) {
	x := world.Event{Do: "kill", Fraction: 0.5}
	v := start(t, Options{}, newScenario(t))
	before := settled(t, v, v.Step(3))
	if f := settled(t, v, v.Send("", x, x), v.Undo()); f.summary(0) != before.summary(0) {
		t.Error("some of it stayed")
	}
	if f := settled(t, v, v.Send("", x, world.Event{Do: "kill", Peer: new(99)})); f.summary(0) != before.summary(0) {
		t.Error("some of a refused change stayed")
	}
}

// BenchmarkChange times one more change to a run that has had a thousand.
func BenchmarkChange(b *testing.B) {
	v := start(b, Options{}, newScenario(b))
	change := func(i int) { settled(b, v, v.Send("", world.Event{Do: "set", Key: "load", Value: float64(i%9) / 10})) }
	for i := range 1000 {
		change(i)
	}
	for b.Loop() {
		change(3)
		settled(b, v, v.Undo())
	}
}
