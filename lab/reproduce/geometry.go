package reproduce

import (
	"context"
	"fmt"
	"math"
	"strings"

	"peerscope/chord/geometry"
	"peerscope/internal/parallel"
	"peerscope/lab/figure"
)

func init() {
	register("geometry", "Six routing geometries: hops, resilience and proximity", geometryTolerances,
		geometryBothRules, geometrySequential, geometryLatency)
}

const geometryNodes = 65536

// The paper's figures, as a third party's digest gives them.
var geometryPublished = map[string]struct {
	mean, median, p90 float64
	failed            float64 // percent of paths, with 30% of nodes failed
	bound             string
	class             int // of resilience, from the best
}{
	"tree":      {7.7, 8, 10, 90, "about", 2},
	"hypercube": {7.7, 8, 10, 7, "under", 0},
	"ring":      {7.4, 7, 10, 7, "under", 0},
	"butterfly": {21.4, 21, 28, 90, "about", 2},
	"xor":       {7.7, 8, 10, 20, "about", 1},
	"hybrid":    {7.7, 8, 10, 20, "about", 1},
}

func geometryBothRules(ctx context.Context, r *Report) error {
	r.Findf("The published figures are second-hand, from a digest of the paper. The fitted rules are a reconstruction " +
		"tuned to those figures, so their agreement is no independent evidence. The textbook rules are not tuned.")
	for _, rules := range []geometry.Rules{geometry.Fitted, geometry.Textbook} {
		if err := geometryResilience(ctx, r, rules); err != nil {
			return err
		}
	}
	return nil
}

// geometryTrials holds, by seed, a result for each share of failed nodes.
type geometryTrials [][]geometry.Result

func geometryRun(ctx context.Context, r *Report, o geometry.Options, dead ...float64) (geometryTrials, error) {
	return parallel.Map(ctx, Scale(r, 3, 1), func(seed int) (results []geometry.Result, err error) {
		o := o
		o.Seed = int64(seed + 1)
		n, err := geometry.Build(o)
		if err != nil {
			return nil, err
		}
		for _, share := range dead {
			results = append(results, n.Measure(share, Scale(r, 20000, 2000)))
		}
		return results, nil
	})
}

func (t geometryTrials) each(value func(curve []geometry.Result) float64) (bySeed []float64) {
	for _, curve := range t {
		bySeed = append(bySeed, value(curve))
	}
	return bySeed
}

func (t geometryTrials) failedPercent(step int) []float64 {
	return t.each(func(c []geometry.Result) float64 { return 100 * c[step].Failed })
}

func (t geometryTrials) stretchPercent(step int) []float64 {
	return t.each(func(c []geometry.Result) float64 { return 100 * c[step].Stretch(c[0]) })
}

func geometryResilience(ctx context.Context, r *Report, rules geometry.Rules) error {
	const reported = 3 // the step with 30% failed
	failed := r.Figure("failed-"+string(rules), fmt.Sprintf("Failed paths, %s rules", rules), "% of nodes failed", "% of paths failed")
	stretch := r.Figure("stretch-"+string(rules), fmt.Sprintf("Path stretch, %s rules", rules), "% of nodes failed", "% more hops")
	failed.Caption = "65,536 nodes, no repair and no backtracking. Published points exist for 30% only, and are rough."
	stretch.Caption = "Only paths that arrive count, so a geometry that loses its long paths shows a negative stretch."
	furthest, best, worst := 0.0, [3]float64{100, 100, 100}, [3]float64{}
	for _, shape := range geometry.Shapes {
		t, err := geometryRun(ctx, r, geometry.Options{Shape: shape.Name, Nodes: geometryNodes, Rules: rules}, geometry.Tenths...)
		if err != nil {
			return err
		}
		paper, name := geometryPublished[shape.Name], fmt.Sprintf("%s, %s", shape.Name, rules)
		mean := r.Add("hop count", name, "mean", paper.mean, t.each(func(c []geometry.Result) float64 { return c[0].MeanHops })...)
		r.Add("hop count", name, "median", paper.median, t.each(func(c []geometry.Result) float64 { return c[0].MedianHops })...)
		r.Add("hop count", name, "90th percentile", paper.p90, t.each(func(c []geometry.Result) float64 { return c[0].P90Hops })...)
		lost := r.Add("30% of nodes failed", name, "% of paths failed", paper.failed, t.failedPercent(reported)...).
			Notef("Published as %s %v.", paper.bound, paper.failed).Measured
		r.Add("30% of nodes failed", name, "% path stretch", None, t.stretchPercent(reported)...)
		furthest = max(furthest, math.Abs(mean.Measured/paper.mean-1))
		best[paper.class], worst[paper.class] = min(best[paper.class], lost), max(worst[paper.class], lost)
		failedCurve, stretchCurve := failed.Add(shape.Name, figure.Line), stretch.Add(shape.Name, figure.Line)
		failed.AddPublished(shape.Name, figure.Dots).Add(100*geometry.Tenths[reported], paper.failed)
		for step, dead := range geometry.Tenths {
			failedCurve.Add(100*dead, t.failedPercent(step)...)
			stretchCurve.Add(100*dead, t.stretchPercent(step)...)
		}
	}
	r.Findf("With %s rules, mean hops are within %.1f%% of the published. The published order of resilience "+
		"(ring and hypercube, then XOR and hybrid, then tree and butterfly) %s.",
		rules, 100*furthest, geometryVerdict(worst[0] < best[1] && worst[1] < best[2]))
	return nil
}

func geometryVerdict(holds bool) string {
	if holds {
		return "holds"
	}
	return "does not hold"
}

func geometrySequential(ctx context.Context, r *Report) error {
	for _, shape := range geometry.Shapes {
		t, err := geometryRun(ctx, r, geometry.Options{Shape: shape.Name, Nodes: geometryNodes, Rules: geometry.Fitted, Sequential: 16}, 0, 0.3)
		if err != nil {
			return err
		}
		const experiment = "16 sequential neighbours, 30% failed"
		r.Add(experiment, shape.Name, "% of paths failed", 0, t.failedPercent(1)...)
		row := r.Add(experiment, shape.Name, "% path stretch", None, t.stretchPercent(1)...)
		if shape.Name == "butterfly" {
			row.Published = 700
			row.Notef("Our clockwise fallback may also use the butterfly's long links.")
		}
	}
	return nil
}

func geometryLatency(ctx context.Context, r *Report) error {
	variants := []struct {
		name     string
		pns, prs bool
		xor      float64
	}{{"plain", false, false, 1036}, {"PRS", false, true, 770}, {"PNS", true, false, 139}, {"PNS+PRS", true, true, 136}}
	f := r.Figure("latency", "Proximity", "", "median latency, ms")
	f.Caption = "16,384 nodes on a synthetic plane. The tree cannot choose routes, the hypercube neighbours, the butterfly either. " +
		"The published delays are the Internet's, so they stand in the table only."
	var bars []*figure.Series
	for _, v := range variants {
		bars = append(bars, f.Add(v.name, figure.Bars))
	}
	ordered, compared := true, []string{}
	for x, shape := range geometry.Shapes {
		f.X.Names = append(f.X.Names, shape.Name)
		var median [4]float64
		for i, v := range variants {
			if !shape.Allows(v.pns, v.prs) {
				continue
			}
			t, err := geometryRun(ctx, r, geometry.Options{Shape: shape.Name, Nodes: 16384, Rules: geometry.Fitted, PNS: v.pns, PRS: v.prs}, 0)
			if err != nil {
				return err
			}
			millis := t.each(func(c []geometry.Result) float64 { return c[0].MedianMillis })
			bars[i].Add(float64(x), millis...)
			row := r.Add("latency", shape.Name+", "+v.name, "median ms", None, millis...)
			median[i] = row.Measured
			if shape.Name == "xor" {
				row.Published = v.xor
				row.Notef("Published for Internet delays.")
			}
			if shape.Name == "xor" && i == 0 {
				r.Add("latency", "direct", "median ms", 102, t.each(func(c []geometry.Result) float64 { return c[0].DirectMillis })...)
			}
		}
		if shape.PNS && shape.PRS {
			compared = append(compared, shape.Name)
			ordered = ordered && math.Abs(median[3]/median[2]-1) < 0.1 && median[2] < median[1] && median[1] < median[0]
		}
	}
	r.Findf("The order PNS+PRS ~ PNS (within 10%%) < PRS < plain %s for %s. Our delays are synthetic and PNS samples "+
		"16 candidates an entry, so only the order compares with the paper.", geometryVerdict(ordered), strings.Join(compared, ", "))
	return nil
}
