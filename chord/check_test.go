package chord

import (
	"fmt"
	"strings"
	"testing"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func TestEachCheckCatchesItsFlawUnderFaults(t *testing.T) {
	for flaw, want := range map[string]string{
		"none": "", "blind-adoption": "which is dead", "greedy-owner": "both its neighbours are right",
		"early-drop": "dropped the last copy", "loyal-successor": "and should have",
	} {
		w, r := start(t, "peers=100", "chord.flaw="+flaw, "chord.lookups=2", "chord.replicas=1", "chord.stabilize_period=3",
			"churn.rate=0.2", "network.loss=0.1", "network.duplicates=0.1")
		worldtest.Do(t, w, world.Event{Do: "isolate", Fraction: 0.05})
		for range 100 {
			w.Step()
		}
		worldtest.Do(t, w, world.Event{Do: "heal"})
		worldtest.Do(t, w, world.Event{Do: "set", Key: "churn.rate", Value: 0})
		worldtest.Do(t, w, world.Event{Do: "set", Key: "network.loss", Value: 0})
		for range 150 {
			w.Step()
		}
		first, count := w.Violations()
		got := fmt.Sprint(first, r.Recovered())
		if !strings.Contains(got, want) || want == "" && (count > 0 || r.Recovered() != nil) {
			t.Errorf("%s: got %s, want %q", flaw, got, want)
		}
	}
}

func TestALookupMayNotFailOnACorrectRing(t *testing.T) {
	w, r := start(t, "peers=50", "chord.stabilize_period=0", "network.loss=0.05")
	for _, self := range r.live.ascending {
		n := r.member(self)
		n.listLength, n.predecessor = 0, self // it takes itself for the owner of everything
	}
	for range 5 {
		w.Step()
	}
	if first, _ := w.Violations(); !strings.Contains(fmt.Sprint(first), "although every successor is right") {
		t.Errorf("got %v", first)
	}
}

func TestANewcomerOwnsNothingUntilItHasJoined(t *testing.T) {
	w, r := classroom(t, "chord.lookups=50")
	worldtest.Do(t, w, world.Event{Do: "join", Fraction: 0.1})
	newcomer := r.trueOwner(r.env.width.ID(26))
	if got := r.Trace(0, r.env.width.ID(24)); got.Verdict != Right || got.TrueOwner != r.env.width.ID(32) {
		t.Errorf("%+v", got)
	}
	// Once it has a successor it counts, even if nobody has heard of it.
	for r.member(newcomer).joinTries > 0 {
		worldtest.Step(t, w, 1)
	}
	if got := r.rightAnswer(r.env.width.ID(24), r.trueOwner(r.env.width.ID(32)), w.Network().Now()); got != newcomer {
		t.Errorf("the owner is %s", r.name(got.id()))
	}
}

func TestPublishedRulesRepairWhatThePapersShow(t *testing.T) {
	w, r := start(t, "peers=100", "chord.rules=published")
	for _, do := range []string{"join", "kill", "leave", "replace"} {
		worldtest.Do(t, w, world.Event{Do: do, Fraction: 0.2})
		worldtest.Step(t, w, 60)
		if err := r.defect(); err != nil {
			t.Fatalf("after %s: %v", do, err)
		}
	}
}

func TestOnlyFaultsBeyondThePapersAssumptionsExcuseTheirRules(t *testing.T) {
	for victims, excused := range map[[2]uint64]bool{{14, 32}: false, {14, 21}: true} {
		w, r := classroom(t, "chord.rules=published", "chord.successors=2", "chord.stabilize_period=5", "chord.fingers_per_round=0")
		for _, id := range victims {
			worldtest.Do(t, w, world.Event{Do: "kill"}.On(r.trueOwner(r.env.width.ID(id)).peer))
		}
		worldtest.Step(t, w, 1)
		if r.defect() == nil || (r.Recovered() == nil) != excused {
			t.Errorf("%v: %v", victims, r.Recovered())
		}
	}
}
