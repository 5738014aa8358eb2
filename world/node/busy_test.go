package node

import (
	"testing"
	"time"
)

// cyclesOnSeveral plays 1,000 cycles of 10 ms on a made-up clock, and counts those on two cores.
func cyclesOnSeveral(b *busyWatch, lost, used time.Duration) (several int) {
	clock := 1000 * used
	for range 1000 {
		if b.rests() {
			continue
		}
		several++
		b.begin(clock)
		clock += used
		b.end(2, 10*time.Millisecond, lost, clock)
	}
	return several
}

func TestOnlyABusyMachineGetsOneCore(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name       string
		lost, used time.Duration
		several    int
	}{
		{"quiet", 2 * ms, 19 * ms, 1000},
		{"quiet, with no processor time to read", 2 * ms, 0, 1000},
		{"another process", 1 * ms, 13 * ms, 80},
		{"other work in this process", 5 * ms, 20 * ms, 80},
	} {
		if got := cyclesOnSeveral(&busyWatch{}, c.lost, c.used); got != c.several {
			t.Errorf("%s: %d cycles on several cores, want %d", c.name, got, c.several)
		}
	}
}

func TestQuietCyclesShortenTheNextRest(t *testing.T) {
	b := busyWatch{lastRest: longestRest}
	cyclesOnSeveral(&b, 0, 20*time.Millisecond)
	b.end(2, busyStretch, busyStretch, 0)
	if b.resting != shortestRest {
		t.Errorf("rests for %d cycles, want %d", b.resting, shortestRest)
	}
}
