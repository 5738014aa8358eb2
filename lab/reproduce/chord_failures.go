package reproduce

import (
	"context"
	"fmt"
	"math"
	"slices"

	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/world"
)

// The network of the 2003 paper, whose nodes also route by their 20 successors.
var chord2003 = []string{"chord.successors=20", "chord.shortcuts=true", "chord.probe=0", "chord.keys=0", "load=1"}

// The papers' clock: a cycle is a second, a message takes 50 ms, and a node's rounds are 15 to 45 s apart.
var chordPapersClock = []string{"network.delay=50ms", "chord.stabilize_period=30", "churn.model=exponential", "churn.period=1", "chord.lookups=0.02"}

// chordSteadyState runs twice so many cycles, and returns the mean hops, the
// mean timeouts and the share of failed lookups in the second half.
func chordSteadyState(ctx context.Context, w *world.World, cycles int) ([]float64, error) {
	var lookups, failed float64
	for half, sign := range []float64{-1, 1} {
		if err := lab.Advance(ctx, w, (half+1)*cycles, nil); err != nil {
			return nil, err
		}
		started, _ := w.Last().Get("chord_lookups")
		missed, _ := w.Last().Get("chord_failed")
		lookups, failed = lookups+sign*started, failed+sign*missed
	}
	hops, _ := w.Summary().Get("chord_hops")
	timeouts, _ := w.Summary().Get("chord_timeouts")
	return []float64{hops, timeouts, failed / lookups}, nil
}

// chordTable is one of the 2003 paper's two tables.
type chordTable struct {
	experiment, file, label, xLabel string
	columns                         []chordColumn
}

type chordColumn struct{ x, hops, timeouts, failuresPer10k float64 }

// fill measures every column, and returns the largest gap in hops and the most failures per 10,000.
func (t chordTable) fill(r *Report, measure func(x float64) ([][]float64, error)) (gap, failures float64, err error) {
	f := r.Figure(t.file, "Lookups under "+t.experiment, t.xLabel, "per lookup")
	f.Caption = "1,000 nodes that also route by their 20 successors."
	hops, timeouts := f.Add("hops", figure.Line), f.Add("timeouts", figure.Line)
	paperHops, paperTimeouts := f.AddPublished("hops", figure.Dots), f.AddPublished("timeouts", figure.Dots)
	for _, c := range t.columns {
		got, err := measure(c.x)
		if err != nil {
			return 0, 0, err
		}
		name := fmt.Sprintf(t.label, c.x)
		gap = max(gap, math.Abs(r.Add(t.experiment, name, "mean hops", c.hops, got[0]...).Measured-c.hops))
		r.Add(t.experiment, name, "mean timeouts", c.timeouts, got[1]...)
		failures = max(failures, r.Add(t.experiment, name, "failures per 10,000", c.failuresPer10k, scaled(1e4, got[2])...).Measured)
		hops.Add(c.x, got[0]...)
		timeouts.Add(c.x, got[1]...)
		paperHops.Add(c.x, c.hops)
		paperTimeouts.Add(c.x, c.timeouts)
	}
	return gap, failures, nil
}

func chordMassFailure(ctx context.Context, r *Report) error {
	table := chordTable{"simultaneous failure", "failure", "%v failed", "share of nodes failed, with no repair", []chordColumn{
		{0, 3.84, 0, 0}, {0.1, 4.03, 0.60, 0}, {0.2, 4.22, 1.17, 0}, {0.3, 4.44, 2.02, 0}, {0.4, 4.69, 3.23, 0}, {0.5, 5.09, 5.10, 0},
	}}
	gap, failures, err := table.fill(r, func(share float64) ([][]float64, error) {
		settings := append([]string{"chord.stabilize_period=0", "chord.lookups=0"}, chord2003...)
		// The lookups all start early in the measured half, so that the slowest ends within it.
		const half = 200
		events := fmt.Sprintf(`{at=%d,do="set",key="chord.lookups",value=%v},{at=%d,do="set",key="chord.lookups",value=0}`, half+20, 10/(1-share), half+21)
		if share > 0 {
			events += fmt.Sprintf(`,{at=1,do="kill",fraction=%v}`, share)
		}
		return chordSeeds(ctx, Scale(r, 20, 3), append(settings, "events=["+events+"]"), func(w *world.World) ([]float64, error) {
			return chordSteadyState(ctx, w, half)
		})
	})
	r.Findf("With up to half the nodes dead and no repair, paths are within %.2f hops of the 2003 table, and the worst case has %.2g failures in 10,000 lookups. "+
		"Our timeouts include the wait for a dead owner.", gap, failures)
	return err
}

func chordGracefulChurn(ctx context.Context, r *Report) error {
	table := chordTable{"churn (2003)", "churn", "%v a second", "joins and graceful leaves per second", []chordColumn{
		{0.05, 3.90, 0.05, 0}, {0.1, 3.83, 0.11, 0}, {0.2, 3.81, 0.23, 5}, {0.3, 3.91, 0.34, 8}, {0.4, 4.06, 0.46, 15},
	}}
	gap, failures, err := table.fill(r, func(rate float64) ([][]float64, error) {
		settings := append([]string{"churn.graceful=1", set("churn.rate", rate/1000)}, chordPapersClock...)
		return chordSeeds(ctx, Scale(r, 10, 2), append(settings, chord2003...), func(w *world.World) ([]float64, error) {
			return chordSteadyState(ctx, w, 1500)
		})
	})
	r.Findf("Under joins and graceful leaves, paths are within %.2f hops of the 2003 table, and the worst case has %.2g failures in 10,000 lookups (published: up to 15). "+
		"Our newcomers tell both neighbours as soon as they have found their place, where the paper's wait for stabilization.", gap, failures)
	return err
}

func chordCrashChurn(ctx context.Context, r *Report) error {
	var ratios []float64
	var rerouted float64
	for _, c := range []struct{ rate, percent float64 }{{0.01, 0.3}, {0.02, 1}, {0.05, 2.5}, {0.1, 6.4}} {
		for _, reroute := range []bool{false, true} {
			settings := append([]string{
				"peers=500", "load=1", "chord.keys=0", "chord.probe=0", "chord.fingers_per_round=64",
				set("chord.reroute", reroute), set("churn.rate", c.rate/500),
			}, chordPapersClock...)
			got, err := chordSeeds(ctx, Scale(r, 10, 2), settings, func(w *world.World) ([]float64, error) {
				return chordSteadyState(ctx, w, 2000)
			})
			if err != nil {
				return err
			}
			name, percent := fmt.Sprintf("%v a second", c.rate), scaled(100, got[2])
			if reroute {
				rerouted = max(rerouted, r.Add("churn (2001)", name, "% failed, rerouting", None, percent...).Measured)
			} else {
				row := r.Add("churn (2001)", name, "% failed, no retries", c.percent, percent...).Notef("Read from a plot.")
				ratios = append(ratios, row.Measured/c.percent)
			}
		}
	}
	r.Findf("Under crashes and with no retries, as in the 2001 paper, from %.1f to %.1f times the published share of lookups fail. "+
		"A join takes effect within a second here, so nearly all are due to crashes. With rerouting, our default, the worst share is %.2g%%.",
		slices.Min(ratios), slices.Max(ratios), rerouted)
	return nil
}

func chordKeyLoss(ctx context.Context, r *Report) error {
	for _, share := range []float64{0.05, 0.1, 0.2} {
		for _, c := range []struct {
			replicas  int
			published float64
		}{{1, share}, {3, None}} {
			settings := []string{"peers=10000", "chord.keys=10", "chord.republish_period=0", set("chord.replicas", c.replicas)}
			lost, err := chordSeeds(ctx, Scale(r, 10, 1), settings, func(w *world.World) ([]float64, error) {
				const settling = 20
				placed, err := chordAfter(ctx, w, world.Event{Do: "kill", Fraction: share}, settling, "chord_keys_placed")
				if err != nil {
					return nil, err
				}
				return []float64{1 - placed[settling-1]}, nil
			})
			if err != nil {
				return err
			}
			r.Add("key loss", fmt.Sprintf("%v failed, replicas %d", share, c.replicas), "share of keys lost", c.published, lost[0]...)
		}
	}
	return nil
}
