package dimexchange

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"peerscope/myconet"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() { world.Register(myconet.Spec, Spec) }

var schemeNames = []string{"proportional", "equal", "slots", "weighted-random", "two-choices", "idle-queue", "stealing", "prequal", "central", "ideal", "none"}

func run(t *testing.T, settings ...string) *world.World {
	return worldtest.Run(t, worldtest.Scenario(t, append([]string{"peers=200", "cycles=200"}, settings...)...))
}

func TestConforms(t *testing.T) {
	for _, scheme := range schemeNames {
		for _, protocols := range []string{"dimexchange", "myconet,dimexchange"} {
			worldtest.Conforms(t, worldtest.Scenario(t,
				"peers=16", "types=2", "churn.rate=0.1", "churn.graceful=0.5", "protocols="+protocols, "dimexchange.scheme="+scheme))
		}
	}
}

func TestBalancersMeetTheSameArrivalsAndDeaths(t *testing.T) {
	var want string
	for _, scheme := range schemeNames {
		for _, protocols := range []string{"dimexchange", "myconet,dimexchange"} {
			w := run(t, "protocols="+protocols, "dimexchange.scheme="+scheme, "workload.arrivals=poisson", "network.loss=0.1",
				"churn.rate=0.2", "churn.redraw=true", "cycles=60", `events=[{at=20, do="kill", fraction=0.3}]`)
			got := fmt.Sprint(worldtest.Value(t, w, "requests_arrived"), w.Live(), w.Requests().Capacity())
			if want == "" {
				want = got
			} else if got != want {
				t.Errorf("%s over %s met another world", scheme, protocols)
			}
		}
	}
}

func TestTranscripts(t *testing.T) { worldtest.Transcripts(t, "testdata/*.txt", nil) }

func TestDelaySlowsEverySchemeButTheIdeal(t *testing.T) {
	for _, scheme := range []string{"proportional", "equal", "slots", "two-choices", "ideal"} {
		instant := worldtest.Value(t, run(t, "dimexchange.scheme="+scheme), "rto")
		delayed := worldtest.Value(t, run(t, "dimexchange.scheme="+scheme, "network.delay=3"), "rto")
		if (delayed < instant) != (scheme != "ideal") {
			t.Errorf("%s: RTO %v without delay, and %v with", scheme, instant, delayed)
		}
	}
}

// The world's own check follows every request; this shows that all of them also finish.
func TestDroppedTransfersLoseNoRequest(t *testing.T) {
	for _, scheme := range schemeNames {
		w := run(t, "dimexchange.scheme="+scheme, "peers=60", "types=2", "cycles=400", "network.delay=0.7", "network.jitter=1", "network.loss=0.2",
			"network.duplicates=0.2", "churn.rate=0.05", `events=[{at=60, do="set", key="load", value=0}]`)
		if arrived, served := worldtest.Value(t, w, "requests_arrived"), worldtest.Value(t, w, "requests_served"); arrived != served {
			t.Errorf("%s: %v arrived and %v were served", scheme, arrived, served)
		}
	}
}

func TestSchemesRank(t *testing.T) {
	rto := map[string]float64{}
	for _, scheme := range schemeNames {
		rto[scheme] = worldtest.Value(t, run(t, "dimexchange.scheme="+scheme), "rto")
	}
	if rto["ideal"] != 1 || rto["proportional"] < 0.95 || rto["slots"] < 0.95 || rto["equal"] >= rto["proportional"] ||
		rto["none"] >= min(rto["equal"], rto["two-choices"]) {
		t.Errorf("RTO by scheme: %v", rto)
	}
}

func TestOnlyTheIdealWorksWithoutMessages(t *testing.T) {
	for _, scheme := range schemeNames {
		w := run(t, "dimexchange.scheme="+scheme, "cycles=60", `events=[{at=25, do="set", key="network.loss", value=1}]`)
		if moved := worldtest.Value(t, w, "balance_moved"); (moved > 0) != (scheme == "ideal") {
			t.Errorf("%s moved %v requests per peer per cycle with every message lost", scheme, moved)
		}
	}
}

func TestLinkSwapClustersAndKeepsItsLinks(t *testing.T) {
	w := worldtest.New(t, worldtest.Scenario(t, "protocols=dimexchange", "peers=300", "types=5"))
	count := func() (same, all int) {
		for _, p := range w.Live() {
			for _, l := range w.Overlay().Links(p) {
				all++
				if int(l.Type) == w.Type(p) {
					same++
				}
			}
		}
		return same, all
	}
	worldtest.Step(t, w, 1)
	same, all := count()
	for range 150 {
		worldtest.Step(t, w, 1)
		nowSame, nowAll := count()
		if nowSame < same || nowAll != all {
			t.Fatalf("cycle %d: %d same-type links of %d, after %d of %d", w.Cycle(), nowSame, nowAll, same, all)
		}
		same = nowSame
	}
	if 10*same < 9*all {
		t.Errorf("only %d of %d links join one type", same, all)
	}
}

func TestLinkSwapCanBeTurnedOnBeforeBalancingStarts(t *testing.T) {
	clusters := func(events string) float64 {
		w := run(t, "protocols=dimexchange", "cycles=60", "dimexchange.start=100", "dimexchange.link_swap=false", "events="+events)
		return worldtest.Value(t, w, "clusters")
	}
	random, swapped := clusters("[]"), clusters(`[{at=5, do="set", key="dimexchange.link_swap", value=true}]`)
	if swapped > random/2 {
		t.Errorf("%v clusters with swaps, and %v without", swapped, random)
	}
}

func TestFillFinishesAsEarlyAsOneQueue(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		shares := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) share {
			return share{
				capacity: float64(rapid.IntRange(1, 40).Draw(r, "quarters")) / 4,
				carried:  float64(rapid.IntRange(0, 7).Draw(r, "eighths")) / 8,
				length:   rapid.IntRange(0, 60).Draw(r, "length"),
			}
		}), 1, 8).Draw(r, "shares")
		total := sum(shares)
		fill(shares, total.length)
		for cycle := 1; cycle <= 61; cycle++ {
			served, slots := 0, 0
			for _, s := range shares {
				served, slots = served+min(s.target, s.slotsIn(cycle)), slots+s.slotsIn(cycle)
			}
			if served != min(total.length, slots) {
				r.Fatalf("%v serves %d by cycle %d", shares, served, cycle)
			}
		}
		for i := range shares {
			shares[i].length = shares[i].target
		}
		fill(shares, total.length)
		for _, s := range shares {
			if s.target != s.length {
				r.Fatalf("moves requests that would finish no sooner: %v", shares)
			}
		}
	})
}

func TestFlatOverlayJoinsAgainAfterAPartition(t *testing.T) {
	for _, churn := range []string{"churn.rate=0", "churn.rate=0.1"} {
		w := run(t, "protocols=dimexchange", "peers=100", "cycles=300", churn,
			`events=[{at=20, do="partition", fraction=0.5}, {at=200, do="heal"}, {at=200, do="set", key="churn.rate", value=0}]`)
		if parts := worldtest.Value(t, w, "components"); parts != 1 {
			t.Errorf("%s: %v components", churn, parts)
		}
	}
}
