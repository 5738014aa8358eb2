package world_test

import (
	"strings"
	"testing"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func withEvents(t *testing.T, events string) *world.Scenario {
	return worldtest.Scenario(t, "peers=10", "protocols=[]", "cycles=6", "events=["+events+"]")
}

func TestRecoverBringsBackTheSamePeerUnderANewName(t *testing.T) {
	w := worldtest.New(t, withEvents(t, `{at=2,do="kill",peer=3},{at=2,do="kill",peer=5},{at=2,do="kill",peer=7},
		{at=3,do="recover",peer=3},{at=3,do="recover",peer=0},{at=4,do="recover",fraction=1},{at=5,do="join",fraction=0.2}`))
	old := w.PeerAt(3)
	kind, capacity := w.Type(old), w.Capacity(old)
	for cycle, want := range []int{10, 7, 8, 10, 12} {
		if worldtest.Step(t, w, 1); len(w.Live()) != want {
			t.Fatalf("%d peers in cycle %d, not %d", len(w.Live()), cycle+1, want)
		}
	}
	if p := w.PeerAt(3); w.Alive(old) || w.Type(p) != kind || w.Capacity(p) != capacity || w.Slots() != 12 {
		t.Fatalf("%v came back changed, or under its old name", p)
	}
}

func TestExpectIsJudgedAtTheEndOfItsCycle(t *testing.T) {
	w := worldtest.New(t, withEvents(t, `{at=0,do="expect",key="peers_alive",min=10},{at=2,do="expect",key="peers_alive",min=9,max=9},
		{at=2,do="kill",peer=1},{at=2,do="say",text="one is gone"},{at=3,do="expect",key="peers_alive",max=8,text="too many"}`))
	worldtest.Step(t, w, 2)
	w.Step()
	first, count := w.Violations()
	if count != 1 || first[0].String() != "cycle 3, seed 1: expect: peers_alive is 9, and should be at most 8 (too many)" {
		t.Fatalf("got %v", first)
	}
	if worldtest.Value(t, w, "violations") != 1 {
		t.Fatalf("the summary is %v", w.Summary().Values)
	}
}

func TestBadExpectationsAreRefused(t *testing.T) {
	for event, want := range map[string]string{
		`do="expect",key="rt0",min=1`:       `"rto"`,
		`do="expect",key="rto"`:             "a min, a max or both",
		`do="expect",key="rto",min=2,max=1`: "no value can meet",
		`do="kill",peer=1,min=1`:            "takes no min",
		`do="say"`:                          "needs a text",
		`do="expect-recovery"`:              "no protocol of this run",
		`do="expect-recovery",min=2`:        "from 1 to its value + 1",
		`do="expect-recovery",max=2`:        "takes no max",
		`do="expect-recovery",value=-1`:     "whole number of cycles",
	} {
		if _, err := world.New(withEvents(t, "{at=1,"+event+"}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", event, err, want)
		}
	}
}
