package chord

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func disruption(t *rapid.T) world.Event {
	do := rapid.SampledFrom([]string{"join", "kill", "leave", "replace", "partition", "isolate", "heal", "tangle", "set"}).Draw(t, "do")
	amount := float64(rapid.IntRange(1, 9).Draw(t, "tenths")) / 10
	switch do {
	case "set":
		return world.Event{Do: do, Key: "network.loss", Value: amount}
	case "heal", "tangle":
		return world.Event{Do: do}
	}
	return world.Event{Do: do, Fraction: amount}
}

func TestAnyStormEndsInOneCorrectRing(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		between := func(key string, low, high int) string {
			return fmt.Sprint(key, "=", rapid.IntRange(low, high).Draw(t, key))
		}
		oneOf := func(key string, words ...string) string { return key + "=" + rapid.SampledFrom(words).Draw(t, key) }
		w, r := start(outer,
			between("seed", 0, 1<<30), between("peers", 1, 40), between("chord.virtual_nodes", 1, 3),
			between("chord.successors", 1, 8), between("chord.replicas", 1, 4), between("chord.stabilize_period", 1, 3),
			oneOf("chord.bits", "7", "16", "64"), oneOf("chord.routing", "iterative", "recursive"),
			oneOf("chord.shortcuts", "true", "false"), oneOf("chord.start", "stable", "loopy", "alone"),
			oneOf("network.delay", "0", "100ms", "1.5"), oneOf("network.jitter", "0", "0.4"), oneOf("network.duplicates", "0", "0.1"),
			"chord.republish_period=0")
		events := rapid.SliceOfN(rapid.Custom(disruption), 0, 10).Draw(t, "events")
		for _, e := range append(events, world.Event{Do: "heal"}, world.Event{Do: "set", Key: "network.loss", Value: 0}) {
			for range rapid.IntRange(0, 8).Draw(t, "cycles") {
				w.Step()
			}
			if err := w.Do(e); err != nil {
				t.Fatal(err)
			}
		}
		for calm := 0; r.defect() != nil; calm += 20 {
			if calm > 2000 {
				t.Fatal(r.defect())
			}
			for range 20 {
				w.Step()
			}
		}
		for range 200 { // for the lookups that began in the storm
			w.Step()
		}
		failed, lost := r.meters.failed.Total(), r.copies.missing
		for range 20 {
			w.Step()
		}
		if first, count := w.Violations(); count > 0 || r.defect() != nil || r.meters.failed.Total() > failed || r.copies.missing != lost {
			t.Fatalf("the calm ring went wrong: %v %v", first, r.defect())
		}
	})
}

func TestALargeRingRecovers(t *testing.T) {
	w, r := start(t, "peers=2000", "chord.keys=1", "chord.republish_period=0")
	for _, do := range []string{"replace", "kill", "join", "join", "tangle"} {
		worldtest.Do(t, w, world.Event{Do: do, Fraction: 0.5})
		worldtest.Step(t, w, 2)
	}
	worldtest.Step(t, w, 80)
	if err := r.defect(); err != nil {
		t.Error(err)
	}
}

func TestPathologiesNeedTheProbe(t *testing.T) {
	for name, events := range map[string][]world.Event{
		"split": {{Do: "partition", Fraction: 0.5}, {Do: "heal"}},
		"loopy": {{Do: "tangle"}},
	} {
		w, _ := start(t, "peers=300", "chord.probe=0", "chord.successors=20")
		for _, e := range events {
			worldtest.Do(t, w, e)
			worldtest.Step(t, w, 40)
		}
		rings := map[string]float64{"split": 2, "loopy": 1}[name]
		expect(t, w, "chord_rings", rings, rings)
		expect(t, w, "chord_laps", 2, 2)
		expect(t, w, "chord_wrong", 100, 1e9)
		worldtest.Do(t, w, world.Event{Do: "set", Key: "chord.probe", Value: defaults.Probe})
		worldtest.Step(t, w, 50)
		expect(t, w, "chord_correct", 1, 1)
	}
}

func TestAPartitionOfAThousandHealsInFiftyCycles(t *testing.T) {
	for seed, fraction := range []float64{0.5, 0.5, 0.3, 0.1, 0.01} {
		w, _ := start(t, "peers=1000", fmt.Sprint("seed=", seed))
		worldtest.Do(t, w, world.Event{Do: "partition", Fraction: fraction})
		worldtest.Step(t, w, 60)
		expect(t, w, "chord_rings", 2, 10)
		worldtest.Do(t, w, world.Event{Do: "heal"})
		worldtest.Step(t, w, 50)
		expect(t, w, "chord_correct", 1, 1)
		expect(t, w, "chord_rings", 1, 1)
	}
}

func TestRingsThatRememberNobodyFindEachOther(t *testing.T) {
	w, r := start(t, "peers=60", "chord.successors=3", "chord.start=alone")
	worldtest.Do(t, w, world.Event{Do: "partition", Fraction: 0.5})
	worldtest.Step(t, w, 100)
	expect(t, w, "chord_rings", 2, 2)
	for _, self := range r.live.ascending {
		n := r.member(self)
		fill(n.contacts[:], n.successor.peer)
	}
	worldtest.Do(t, w, world.Event{Do: "heal"})
	worldtest.Step(t, w, 100)
	if err := r.Recovered(); err != nil {
		t.Error(err)
	}
}

// Without rerouting, joins fail until a dead node has been dropped.
func TestNewcomersFoundNoSecondRingThatWouldStay(t *testing.T) {
	for seed := range 20 {
		w, _ := start(t, fmt.Sprint("seed=", seed), "peers=30", "network.delay=0", "chord.probe=0", "chord.reroute=false", "chord.stabilize_period=4")
		worldtest.Do(t, w, world.Event{Do: "replace", Fraction: 0.3})
		worldtest.Step(t, w, 100)
		expect(t, w, "chord_correct", 1, 1)
	}
}
