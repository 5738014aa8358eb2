package reproduce

import (
	"context"
	"fmt"
	"math"
	"testing"
)

func TestChordAndGeometryMeetTheirPapers(t *testing.T) {
	for _, c := range []struct {
		fill               func(context.Context, *Report) error
		metric             string
		absolute, relative float64
	}{
		{chordPaths, "mean hops", 0.3, 0},
		{chordMassFailure, "mean hops", 0.3, 0},
		{chordGracefulChurn, "mean hops", 0.3, 0},
		{func(ctx context.Context, r *Report) error { return geometryResilience(ctx, r, "fitted") }, "mean", 0, 0.05},
	} {
		r, compared := &Report{Quick: true}, 0
		if err := c.fill(t.Context(), r); err != nil {
			t.Fatal(err)
		}
		for _, row := range r.Rows {
			if row.Metric != c.metric {
				continue
			}
			if compared++; !(math.Abs(row.Measured-row.Published) <= c.absolute+c.relative*row.Published) {
				t.Errorf("%+v", row)
			}
		}
		if compared == 0 {
			t.Errorf("no row of %q", c.metric)
		}
	}
}

func TestChordCountsAsHealedOnlyWhenItStaysRight(t *testing.T) {
	correct := [][]float64{{1, 0.5}, {0.9, 1}, {1, 1}, {1, 0.9}}
	if got := fmt.Sprint(chordCyclesToHeal(correct)); got != "[3 NaN]" {
		t.Error(got)
	}
}
