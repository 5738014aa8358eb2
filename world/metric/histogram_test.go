package metric

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func histogramOf(values []float64) Histogram {
	var s Samples
	for _, v := range values {
		s.Add(v, 1)
	}
	return s.Histogram()
}

var anyValue = rapid.OneOf(
	rapid.Map(rapid.IntRange(-256, 256), func(n int) float64 { return float64(n) }),
	rapid.Float64Range(1e-12, 1e12), rapid.Float64Range(-1e12, -1e-12))

func TestQuantilesAreRoundedUpByLessThanOnePercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, percent := rapid.SliceOfN(anyValue, 1, 200).Draw(t, "values"), rapid.IntRange(1, 100).Draw(t, "percent")
		h := histogramOf(values)
		slices.Sort(values)
		want, got := values[(len(values)*percent+99)/100-1], h.Quantile(float64(percent)/100)
		if exact := want == math.Trunc(want) && math.Abs(want) <= 256; got < want || got-want > 0.008*math.Abs(want) || exact && got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
		if share := h.ShareUpTo(want); share < float64(percent)/100-1e-9 {
			t.Fatalf("only %v are up to %v", share, want)
		}
	})
}

func TestHistogramsAddAndSubtract(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.SliceOf(anyValue).Draw(t, "a"), rapid.SliceOf(anyValue).Draw(t, "b")
		both := histogramOf(a).Plus(histogramOf(b))
		if !slices.Equal(both.bins, histogramOf(slices.Concat(a, b)).bins) || !slices.Equal(both.since(histogramOf(a)).bins, histogramOf(b).bins) {
			t.Fatal("the bins differ")
		}
		var again Samples
		for value, count := range both.All {
			again.Add(value, count)
		}
		if !slices.Equal(again.Histogram().bins, both.bins) {
			t.Fatal("a histogram changes when it is written and read")
		}
	})
}

func TestSummariesCoverTheSecondHalf(t *testing.T) {
	var s Set
	d, peak := s.Distribution("wait", "Waits."), s.Peak("peak", "")
	heard := 0
	s.Listen("wait", func(_ float64, n int) { heard += n })
	s.Close(0)
	for cycle := 1; cycle <= 200; cycle++ {
		d.Add(float64(cycle))
		d.Add(Missing)
		peak.Add(float64(1000 - cycle))
		s.Close(cycle)
	}
	for name, want := range map[string]float64{"wait": 150.5, "wait_p50": 150, "wait_p99": 199, "peak": 899} {
		if got, _ := s.Summary().Get(name); got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if last, _ := s.Last().Get("wait_p50"); last != 200 || heard != 200 || s.Histograms()[0].Count() != 100 {
		t.Errorf("the last median is %v, and %d samples were heard", last, heard)
	}
}
