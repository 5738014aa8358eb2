package sweep

import (
	"math"
	"strconv"
	"testing"

	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/world/metric"
)

// threeSeeds holds runs whose metric m, and whose one sample of d, is 10 times the cell plus the seed.
func threeSeeds(t *testing.T) *Results {
	grid := lab.Grid{{Key: "scheme", Values: []string{"a", "b"}}, {Key: "delay", Values: []string{"1s", "0", "40ms"}}}
	f, err := Prepare(t.TempDir(), Plan{Grid: grid, FirstSeed: 1, Seeds: 3, Shard: Whole}, nil)
	for i := 0; err == nil && i < f.Runs(); i++ {
		r := f.run(i)
		var samples metric.Samples
		value := 10*r.cell + int(r.seed)
		samples.Add(float64(value), 1)
		if err = f.storeHistograms(r, []metric.NamedHistogram{{Name: "d", Histogram: samples.Histogram()}}); err == nil {
			err = f.store(r, record{metrics: []string{"m"}, values: []string{strconv.Itoa(value)}}, nil)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	res, err := f.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestACurveHasItsCellsMeansAndStudentsIntervals(t *testing.T) {
	chart, _ := threeSeeds(t).Chart([]string{"delay=1000ms,40ms"}, Interval)
	f, err := chart.Curves("delay", "m")
	if err != nil || len(f.Series) != 2 || f.Series[1].Name != "b" || f.X.Label != "delay (ms)" {
		t.Fatalf("%+v, %v", f, err)
	}
	for i, want := range []figure.Point{{X: 40, Y: 52}, {X: 1000, Y: 32}} {
		if p := f.Series[1].Points[i]; p.X != want.X || p.Y != want.Y || math.Abs(p.Above-4.303/math.Sqrt(3)) > 1e-3 {
			t.Errorf("point %d is %+v", i, p)
		}
	}
}

func TestACDFIsTheMeanOfTheRunsOwn(t *testing.T) {
	chart, _ := threeSeeds(t).Chart([]string{"delay=0", "scheme=b"}, Deviation)
	f, err := chart.CDF(t.Context(), "d", false)
	if err != nil || len(f.Series) != 1 || len(f.Series[0].Points) != 4 {
		t.Fatalf("%+v, %v", f, err)
	}
	for i, p := range f.Series[0].Points[1:] {
		if p.X != float64(41+i) || math.Abs(p.Y-float64(i+1)/3) > 1e-9 || p.Y-p.Below < 0 || p.Y+p.Above > 1 || (p.Below > 0) != (i < 2) {
			t.Errorf("point %d is %+v", i, p)
		}
	}
}
