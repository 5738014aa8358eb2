package stats

import (
	"math"
	"testing"
)

// Student's sleep data: the paired differences and their textbook interval.
func TestSleepData(t *testing.T) {
	values := []float64{1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4, math.NaN()}
	s := Of(values...)
	for name, pair := range map[string][2]float64{
		"count":     {float64(s.N), 10},
		"mean":      {s.Mean(), 1.58},
		"deviation": {s.Deviation(), 1.229995},
		"low end":   {s.Mean() - s.Margin95(), 0.7001142},
		"median":    {Quantile(values, 0.5), 1.3},
		"maximum":   {Quantile(values, 1), 4.6},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-6) {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestTooFewValues(t *testing.T) {
	for _, v := range []float64{Of().Mean(), Of(1).Deviation(), Of(1).Margin95(), Quantile(nil, 0.5)} {
		if !math.IsNaN(v) {
			t.Errorf("got %v for a figure that does not exist", v)
		}
	}
}
