package main

import (
	"math"
	"testing"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() { world.Register(spec) }

func scenario(t *testing.T, settings ...string) *world.Scenario {
	return worldtest.Scenario(t, append([]string{"protocols=averaging", "workload.arrivals=none", "peers=100"}, settings...)...)
}

func TestConforms(t *testing.T) { worldtest.Conforms(t, scenario(t, "churn.rate=0.1")) }

// A peer takes part in 1 + Poisson(1) exchanges a cycle, and each halves its
// share of the variance. So the variance falls by 1/(2√e) a cycle, and the
// error by the root of that.
func TestErrorFallsAsTheoryPredicts(t *testing.T) {
	w := worldtest.New(t, scenario(t, "peers=5000", "averaging.contacts=100"))
	errorAfter := func(cycles int) float64 {
		worldtest.Step(t, w, cycles)
		value, _ := w.Last().Get("averaging_error")
		return value
	}
	early, late := errorAfter(10), errorAfter(10)
	got, want := math.Pow(late/early, 0.1), math.Sqrt(1/(2*math.Sqrt(math.E)))
	if !(math.Abs(got-want) < 0.03) {
		t.Errorf("the error falls by %.3f a cycle, want about %.3f", got, want)
	}
}

func TestCheckCatchesALostShare(t *testing.T) {
	w := worldtest.New(t, scenario(t))
	a, _ := world.Find[*averaging](w)
	a.nodes[0].estimate = 0
	w.Step()
	if _, count := w.Violations(); count != 1 {
		t.Errorf("%d violations, want 1", count)
	}
}
