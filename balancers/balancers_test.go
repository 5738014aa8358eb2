package balancers_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"peerscope/balancers"
	"peerscope/dimexchange"
	"peerscope/presets"
	"peerscope/world"
	"peerscope/world/worldtest"
)

const hidden = " workload.arrivals=poisson workload.cost=exponential "

func scenario(t *testing.T, scheme, settings string) *world.Scenario {
	t.Helper()
	s, _ := presets.Get("mycoload-plus")
	common := "peers=40 types=2 cycles=80 dimexchange.start=1 dimexchange.scheme=" + scheme + " "
	if err := presets.Apply(s, strings.Fields(common+settings)...); err != nil {
		t.Fatal(err)
	}
	return s
}

func measure(t *testing.T, scheme, settings, metric string) float64 {
	t.Helper()
	return worldtest.Value(t, worldtest.Run(t, scenario(t, scheme, settings)), metric)
}

func TestTranscripts(t *testing.T) { worldtest.Transcripts(t, "testdata/*.txt", nil) }

// Package dimexchange does the same under unit costs.
func TestConforms(t *testing.T) {
	for _, scheme := range balancers.Names {
		worldtest.Conforms(t, scenario(t, scheme, hidden+"peers=16 dimexchange.star_size=4 network.delay=0.1 churn.rate=0.1 churn.graceful=0.5"))
	}
}

func TestEveryRequestFinishes(t *testing.T) {
	for _, scheme := range balancers.Names {
		w := worldtest.Run(t, scenario(t, scheme, hidden+`peers=30 cycles=200 network.delay=0.4 network.jitter=1 network.loss=0.2 network.duplicates=0.2
			churn.rate=0.1 dimexchange.star_size=8 events=[{at=60,do="set",key="load",value=0}]`))
		if arrived, served := worldtest.Value(t, w, "requests_arrived"), worldtest.Value(t, w, "requests_served"); arrived != served {
			t.Errorf("%s: %v arrived and %v were served", scheme, arrived, served)
		}
	}
}

func TestEverySchemeBalancesOnAnyOverlay(t *testing.T) {
	for _, overlay := range []string{"", "protocols=dimexchange", "protocols=newscast,dimexchange"} {
		unbalanced := measure(t, "none", hidden+overlay, "response_mean")
		for _, scheme := range balancers.Names {
			if got := measure(t, scheme, hidden+"network.delay=0.1 "+overlay, "response_mean"); got > unbalanced/4 {
				t.Errorf("%s with %q: the mean response is %.2f, and %.2f with no balancing", scheme, overlay, got, unbalanced)
			}
		}
	}
}

func TestOnlySchemesThatDrawPeersGossip(t *testing.T) {
	for _, scheme := range balancers.Names {
		idle := measure(t, scheme, "load=0", "balance_msgs")
		if hubsOnly := scheme == "slots" || scheme == "central"; hubsOnly != (idle < 0.5) {
			t.Errorf("%s sends %.2f messages per peer per cycle with nothing to do", scheme, idle)
		}
	}
}

func hubOf(w *world.World, p world.Peer) world.Peer {
	b, _ := world.Find[*dimexchange.Balancer](w)
	return b.Hub(p)
}

func starSizes(w *world.World) []int {
	sizes := map[world.Peer]int{}
	for _, p := range w.Live() {
		sizes[hubOf(w, p)]++
	}
	var all []int
	for _, n := range sizes {
		all = append(all, n)
	}
	slices.Sort(all)
	return all
}

func TestStarsMergeAndSplitToTheirSize(t *testing.T) {
	w := worldtest.Run(t, scenario(t, "slots", hidden+"peers=90 types=1 cycles=30 network.delay=0.1"))
	if sizes := starSizes(w); len(sizes) != 1 {
		t.Errorf("90 peers form stars of %v", sizes)
	}
	worldtest.Do(t, w, world.Event{Do: "set", Key: "dimexchange.star_size", Value: 16})
	worldtest.Step(t, w, 30)
	if sizes := starSizes(w); sizes[0] < 4 || slices.Max(sizes) > 24 {
		t.Errorf("at a size of 16 the stars are %v", sizes)
	}
}

func TestStarsMeetOnASettledOverlay(t *testing.T) {
	if rto := measure(t, "slots", "peers=500 types=5 load=0.3 dimexchange.start=40 cycles=140", "rto"); rto < 0.998 {
		t.Errorf("RTO is %.4f", rto)
	}
}

func TestALostDealIsMadeAgain(t *testing.T) {
	if rto := measure(t, "slots", "peers=100 types=10 network.loss=0.05", "rto"); rto < 0.995 {
		t.Errorf("RTO is %.4f", rto)
	}
}

func TestAStarOutlivesItsHub(t *testing.T) {
	w := worldtest.Run(t, scenario(t, "slots", hidden+"peers=40 types=1 cycles=30 network.delay=0.1"))
	hub := hubOf(w, w.Live()[0])
	worldtest.Do(t, w, world.Event{Do: "kill", Peer: new(hub.Slot())})
	worldtest.Step(t, w, 4)
	heir := hubOf(w, w.Live()[0])
	if sizes := starSizes(w); !w.Alive(heir) || slices.Max(sizes) < 36 {
		t.Errorf("four cycles after the hub's death the stars are %v", sizes)
	}
}

func TestNearbyHubsShortenTheWay(t *testing.T) {
	settings := hidden + "peers=200 types=1 cycles=40 dimexchange.star_size=25 network.delay=0.1 network.spread=1 dimexchange.nearby="
	if near, far := measure(t, "slots", settings+"true", "balance_travel"), measure(t, "slots", settings+"false", "balance_travel"); near > far*2/3 {
		t.Errorf("a request travels for %.3f cycles to nearby hubs, and %.3f to any", near, far)
	}
}

func TestStarsNarrowUnderAMessageLimit(t *testing.T) {
	settings := hidden + "peers=120 types=1 cycles=50 network.delay=0.02 network.message_limit=300"
	if ours, central := measure(t, "slots", settings, "response_mean"), measure(t, "central", settings, "response_mean"); central < 2*ours {
		t.Errorf("the mean response is %.2f, and %.2f with one dispatcher", ours, central)
	}
}

// The constants are times, so they must follow the speed of the peers.
func TestFasterPeersOnlyChangeTheScale(t *testing.T) {
	for _, scheme := range balancers.Names {
		at := func(speed float64) float64 {
			return speed * measure(t, scheme, hidden+fmt.Sprintf("peers=10 types=1 population.capacity=equal population.max_capacity=%g network.delay=%g cycles=%g",
				2*speed, 0.1/speed, 400/speed), "response_mean")
		}
		if slow, fast := at(1), at(8); fast > 1.25*slow || slow > 1.25*fast {
			t.Errorf("%s: %.2f, and %.2f when all is eight times as fast", scheme, slow, fast)
		}
	}
}

// Dealt no more than a window at a time, members idled for a round trip between deals, and the pool grew.
func TestDistantMembersKeepUpWithALongPool(t *testing.T) {
	settings := hidden + "peers=100 types=1 cycles=140 load=0.9 network.delay=0.5 churn.rate=0.2 churn.model=exponential"
	if ours, rival := measure(t, "slots", settings, "response_mean"), measure(t, "idle-queue", settings, "response_mean"); ours > 1.1*rival {
		t.Errorf("the mean response is %.2f, and %.2f under join-idle-queue", ours, rival)
	}
}

// A clock that is ahead makes its peer seem less than no distance away, and keeps its lead after a heal.
func TestAMemberWhoseClockLeadsStillGetsWork(t *testing.T) {
	const settings = "peers=100 types=1 cycles=150 load=0.8 network.delay=0.1 dimexchange.start=1 workload.arrivals=poisson workload.cost="
	const drift = ` events=[{at=5,do="drift",fraction=0.5,value=0.4},{at=25,do="heal"}]`
	for _, scheme := range []string{"slots", "central"} {
		for _, cost := range []string{"constant", "exponential"} {
			calm, drifted := measure(t, scheme, settings+cost, "response_mean"), measure(t, scheme, settings+cost+drift, "response_mean")
			if drifted > 2*calm {
				t.Errorf("%s, %s costs: a response takes %.2f cycles after a drift, and %.2f without", scheme, cost, drifted, calm)
			}
		}
	}
}

func TestTravelIsNotReadFromDriftingClocks(t *testing.T) {
	const settings = hidden + "network.delay=0.1 network.spread=0"
	calm := measure(t, "slots", settings, "balance_travel")
	drifted := measure(t, "slots", settings+` events=[{at=5,do="drift",fraction=0.5,value=0.4}]`, "balance_travel")
	if calm <= 0 || math.Abs(drifted-calm) > calm/1000 {
		t.Errorf("a move takes %v after a drift, and %v without", drifted, calm)
	}
}
