package reproduce

import (
	"context"
	"fmt"
	"math"
	"slices"

	"peerscope/chord"
	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/lab/stats"
	"peerscope/world"
)

func init() {
	register("chord", "Chord: path length, key balance, failures, churn and healing", chordTolerances,
		chordPaths, chordBalance, chordKeyLoss, chordMassFailure, chordGracefulChurn, chordCrashChurn, chordHealing)
}

// chordSeeds measures a variant of the chord preset, freshly built, over several
// seeds. It returns each of the measured values as a list by seed.
func chordSeeds(ctx context.Context, seeds int, settings []string, measure func(*world.World) ([]float64, error)) ([][]float64, error) {
	s, err := Variant("chord", settings...)
	if err != nil {
		return nil, err
	}
	bySeed, err := lab.Seeds(ctx, s, seeds, func(s *world.Scenario) ([]float64, error) {
		w, err := world.New(s)
		if err != nil {
			return nil, err
		}
		values, err := measure(w)
		if err != nil {
			return nil, err
		}
		return values, lab.Violated(w)
	})
	if err != nil {
		return nil, err
	}
	byValue := make([][]float64, len(bySeed[0]))
	for _, values := range bySeed {
		for i, value := range values {
			byValue[i] = append(byValue[i], value)
		}
	}
	return byValue, nil
}

func chordPaths(ctx context.Context, r *Report) error {
	f := r.Figure("path", "Path length", "log2 of the number of nodes", "hops to the key's predecessor")
	measured, published := f.Add("mean", figure.Line), f.AddPublished("mean", figure.Line)
	f.Caption = "Lookups by fingers alone on a stable ring, beside half of log2 N."
	furthest, failed, lookups := 0.0, 0.0, 0.0
	for power := 3; power <= 14; power++ {
		runs, err := Replicate(ctx, "chord", Scale(r, 10, 2),
			set("peers", 1<<power), "cycles=20", "load=1", set("chord.lookups", 2000/math.Exp2(float64(power))))
		if err != nil {
			return err
		}
		half, hops := float64(power)/2, runs.Values("chord_hops")
		measured.Add(float64(power), hops...)
		published.Add(float64(power), half)
		row := r.Add("path length", fmt.Sprint(1<<power, " nodes"), "mean hops", half, hops...)
		furthest = max(furthest, math.Abs(row.Measured-half))
		for seed, count := range runs.Values("chord_lookups") {
			lookups, failed = lookups+count, failed+runs.Values("chord_failed")[seed]
		}
	}
	r.Findf("From 8 to 16,384 nodes the mean path is within %.2f hops of half of log2 N. Of %.0f lookups on these stable rings, %.0f failed or were wrong.",
		furthest, lookups, failed)
	return nil
}

func chordKeySpread(w *world.World) ([]float64, error) {
	ring, _ := world.Find[*chord.Ring](w)
	var owned []float64
	for _, p := range w.Live() {
		owned = append(owned, float64(ring.KeysOwned(p)))
	}
	mean := meanOf(owned)
	return []float64{stats.Quantile(owned, 0.01) / mean, stats.Quantile(owned, 0.99) / mean, slices.Max(owned)}, nil
}

func chordBalance(ctx context.Context, r *Report) error {
	f := r.Figure("balance", "Keys per peer", "virtual nodes per peer", "keys, as a multiple of the mean")
	f.Caption = "A million keys on 10,000 peers."
	names := []string{"1st percentile", "99th percentile"}
	var measured, published []*figure.Series
	for _, name := range names {
		measured, published = append(measured, f.Add(name, figure.Line)), append(published, f.AddPublished(name, figure.Dots))
	}
	furthest := 0.0
	for _, c := range []struct {
		keys, virtual int
		published     [3]float64
	}{
		{50, 1, [3]float64{0, 4.6, 457}}, {100, 1, [3]float64{0, 4.8, None}}, {100, 2, [3]float64{None, None, None}},
		{100, 5, [3]float64{None, None, None}}, {100, 10, [3]float64{None, None, None}}, {100, 20, [3]float64{0.5, 1.6, None}},
	} {
		settings := []string{"peers=10000", "chord.replicas=1", set("chord.keys", c.keys), set("chord.virtual_nodes", c.virtual)}
		spread, err := chordSeeds(ctx, Scale(r, 10, 1), settings, chordKeySpread)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%d keys a peer, %d virtual", c.keys, c.virtual)
		for i, percentile := range names {
			row := r.Add("key balance", name, percentile+" / mean", c.published[i], spread[i]...)
			if c.published[i] > 0 {
				furthest = max(furthest, math.Abs(row.Measured/c.published[i]-1))
			}
			if c.keys == 100 {
				measured[i].Add(float64(c.virtual), spread[i]...)
				published[i].Add(float64(c.virtual), c.published[i])
			}
		}
		if !math.IsNaN(c.published[2]) {
			r.Add("key balance", name, "most keys", c.published[2], spread[2]...).Notef("The published figure is one run's extreme.")
		}
	}
	r.Findf("On 10,000 peers, the percentiles of keys per peer that are published as above zero are met within %.1f%%.", 100*furthest)
	return nil
}

func chordHealing(ctx context.Context, r *Report) error {
	const lasts, patience = 50, 300
	f := r.Figure("healing", "Healing a ring of 1,000 peers", "cycles after the cause ends", "share of right successors")
	f.Caption = "Stabilization alone repairs neither pathology."
	for _, c := range []struct {
		name       string
		cause, end world.Event
	}{
		{"partition", world.Event{Do: "partition", Fraction: 0.5}, world.Event{Do: "heal"}},
		{"loopy ring", world.Event{Do: "heal"}, world.Event{Do: "tangle"}},
	} {
		var slowest [2]float64
		for i, variant := range []struct {
			name     string
			settings []string
		}{{c.name, nil}, {c.name + ", no probes", []string{"chord.probe=0"}}} {
			correct, err := chordSeeds(ctx, Scale(r, 30, 3), variant.settings, func(w *world.World) ([]float64, error) {
				if _, err := chordAfter(ctx, w, c.cause, lasts, "chord_correct"); err != nil {
					return nil, err
				}
				return chordAfter(ctx, w, c.end, patience, "chord_correct")
			})
			if err != nil {
				return err
			}
			series := f.Add(variant.name, figure.Line)
			for cycle, shares := range correct[:lasts] {
				series.Add(float64(cycle+1), shares...)
			}
			cycles := chordCyclesToHeal(correct)
			slowest[i] = slices.Max(cycles)
			r.Add("healing", variant.name, "cycles to heal", None, cycles...)
			r.Add("healing", variant.name, "right at the end", None, correct[patience-1]...)
		}
		verdicts := [2]string{}
		for i, cycles := range slowest {
			verdicts[i] = fmt.Sprintf("the slowest run heals in %.0f cycles", cycles)
			if math.IsNaN(cycles) {
				verdicts[i] = fmt.Sprintf("some or all runs are still broken after %d cycles", patience)
			}
		}
		r.Findf("After a %s of 1,000 peers, %s. Without probes, %s.", c.name, verdicts[0], verdicts[1])
	}
	return nil
}

// chordAfter applies an event and returns a metric for each of the following cycles.
func chordAfter(ctx context.Context, w *world.World, e world.Event, cycles int, metric string) (values []float64, err error) {
	if err := w.Do(e); err != nil {
		return nil, err
	}
	err = lab.Advance(ctx, w, w.Cycle()+cycles, func() error {
		value, _ := w.Last().Get(metric)
		values = append(values, value)
		return nil
	})
	return values, err
}

// chordCyclesToHeal returns, by seed, the first cycle from which every successor stays right, or None.
func chordCyclesToHeal(correct [][]float64) []float64 {
	cycles := slices.Repeat([]float64{None}, len(correct[0]))
	for seed := range cycles {
		for cycle := len(correct); cycle > 0 && correct[cycle-1][seed] == 1; cycle-- {
			cycles[seed] = float64(cycle)
		}
	}
	return cycles
}
