package lab

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"peerscope/internal/deepcopy"
	"peerscope/lab/stats"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func TestReplicatesAreRunsWithConsecutiveSeeds(t *testing.T) {
	s := worldtest.Scenario(t, "peers=30", "cycles=25", "seed=10", "churn.rate=0.2")
	runs, err := Replicate(t.Context(), s, 3, "requests_served")
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range runs.Values("requests_served") {
		if want := worldtest.Value(t, worldtest.Run(t, withSeed(s, int64(10+i))), "requests_served"); got != want {
			t.Errorf("replicate %d served %v, and its seed alone %v", i, got, want)
		}
	}
	if last := runs.At(25, "requests_served"); !slices.Equal(last, runs.Values("requests_served")) {
		t.Errorf("the last cycle's counts %v are not the summaries'", last)
	}
}

func TestPairingCancelsWhatTheWorldsShare(t *testing.T) {
	a := worldtest.Scenario(t, "peers=30", "cycles=10", "load=0.70")
	b := worldtest.Scenario(t, "peers=30", "cycles=10", "load=0.72", "seed=500")
	c, err := Compare(t.Context(), []*world.Scenario{a, b}, 8)
	if err != nil {
		t.Fatal(err)
	}
	x := c.Contrast(1, "requests_arrived")
	if !x.Significant() || x.Difference.Mean() > x.Baseline.Margin95() {
		t.Errorf("a difference of %v ± %v should be clear, though it is small beside the mean's ± %v",
			x.Difference.Mean(), x.Difference.Margin95(), x.Baseline.Margin95())
	}
	if x := c.Contrast(1, "absent"); x.Significant() || x.Difference != (stats.Summary{}) {
		t.Errorf("a missing metric gave %+v", x)
	}
}

func TestRunStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, worldtest.Scenario(t, "cycles=1000000000")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSeedsCannotOverflow(t *testing.T) {
	if CheckSeeds(math.MaxInt64, 1) != nil || CheckSeeds(math.MaxInt64, 2) == nil {
		t.Error("the last seed must allow one replicate and no more")
	}
}

func TestAComparisonDoesNotGrowWithItsSeeds(t *testing.T) {
	s := worldtest.Scenario(t, "peers=2", "types=1", "cycles=1", "protocols=")
	size := func(seeds int) int {
		c, err := Compare(t.Context(), []*world.Scenario{s, s}, seeds)
		if err != nil || c.Contrast(1, "requests_arrived").Difference.N != seeds {
			t.Fatal(c, err)
		}
		_, bytes := deepcopy.Of(c)
		return bytes
	}
	if few, many := size(2), size(200); many != few {
		t.Errorf("%d bytes for 2 seeds, and %d for 200", few, many)
	}
}
