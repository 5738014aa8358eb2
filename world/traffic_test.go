package world_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"peerscope/world"
	"peerscope/world/scenario"
	"peerscope/world/worldtest"
)

func TestLoadFollowsTheRates(t *testing.T) {
	for period, want := range map[string][]float64{
		"4": {0.2, 0.4, 0.8, 0, 0.2},
		"8": {0.2, 0.2, 0.4, 0.4, 0.8},
		"2": {0.3, 0.4, 0.3},
	} {
		w := worldtest.New(t, worldtest.Scenario(t, "peers=20", "load=0.8", "traffic.rates=10,20,40,0", "traffic.period="+period))
		for _, load := range want {
			if w.Step(); math.Abs(w.Requests().Load()-load) > 1e-12 {
				t.Errorf("period %s, cycle %d: load is %v, want %v", period, w.Cycle(), w.Requests().Load(), load)
			}
		}
	}
}

func TestRequestsFollowTheDay(t *testing.T) {
	settings := []string{"peers=100", "workload.arrivals=poisson"}
	steady := worldtest.Value(t, worldtest.Run(t, worldtest.Scenario(t, settings...)), "requests_arrived")
	s := worldtest.Scenario(t, append(settings, "traffic.day=true")...)
	day, want := scenario.SyntheticDay(), 0.0
	for _, rate := range day {
		want += rate / slices.Max(day) / float64(len(day))
	}
	if got := worldtest.Value(t, worldtest.Run(t, s), "requests_arrived") / steady; math.Abs(got-want) > 0.02 {
		t.Errorf("the day brought %.3f of the steady traffic, want %.3f", got, want)
	}
	worldtest.Conforms(t, s)
}

func TestWorldOpensNoFile(t *testing.T) {
	_, err := world.New(worldtest.Scenario(t, "traffic.file=rates.csv"))
	if err == nil || !strings.Contains(err.Error(), "traffic.file: can only be given") {
		t.Errorf("got %v, want a refusal", err)
	}
}
