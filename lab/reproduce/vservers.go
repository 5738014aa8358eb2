package reproduce

import (
	"context"
	"fmt"
	"slices"

	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/vservers/lse"
)

func init() {
	register("vservers", "Virtual servers with the Load Sharing Edge (Ragab, 2011)", vserversTolerances,
		vserversFigures, vserversRules, vserversAtOtherLoads)
}

// vserversCase is a point of the grid behind figures 2 to 4.
type vserversCase struct {
	load    float64
	servers int
	arrival int // seconds between newcomers among 4,096 peers
}

var (
	vserversLoads    = []float64{0.5, 0.6, 0.7, 0.8, 0.9}
	vserversCounts   = []int{2, 4, 8, 12, 24}
	vserversPlotted  = []int{4, 12, 24}
	vserversArrivals = []int{10, 60}
)

type vserversGrid map[vserversCase]lab.Runs

func (g vserversGrid) mean(c vserversCase, metric string) float64 {
	return meanOf(g[c].Values(metric))
}

func (g vserversGrid) addRows(r *Report, experiment, name string, c vserversCase, metrics ...string) {
	for _, metric := range metrics {
		r.Add(experiment, name, metric, None, g[c].Values(metric)...)
	}
}

// vserversRun runs the paper's world. A quick run has fewer peers with the same lifetimes.
func vserversRun(ctx context.Context, r *Report, settings ...string) (lab.Runs, error) {
	return Replicate(ctx, "vservers", Scale(r, 10, 3), append(settings, Scale(r, "peers=4096", "peers=512"))...)
}

func vserversFigures(ctx context.Context, r *Report) error {
	grid, err := vserversRunGrid(ctx, r)
	if err != nil {
		return err
	}
	r.Findf("The paper's text gives the directions of figures 2 to 5 and one number, so it is those that are tested. " +
		"It leaves out the thresholds, the bandwidth, the laws of load and capacity and the definition of bandwidth lost; ours are in docs/vservers.md. " +
		"A case counts only if the 95%% confidence interval of its difference, paired by seed, leaves out 0. A ± gives that interval.")
	vserversFigure2(r, grid)
	vserversFigure3(r, grid)
	vserversFigure4(r, grid)
	vserversFigure5(r)
	return nil
}

func vserversRunGrid(ctx context.Context, r *Report) (vserversGrid, error) {
	grid := vserversGrid{}
	for _, load := range vserversLoads {
		for _, servers := range vserversCounts {
			for _, arrival := range vserversArrivals {
				if servers != 12 && load != 0.8 && (arrival != 10 || !slices.Contains(vserversPlotted, servers)) {
					continue
				}
				runs, err := vserversRun(ctx, r, set("load", load), set("vservers.servers", servers),
					set("churn.period", arrival))
				if err != nil {
					return nil, err
				}
				grid[vserversCase{load, servers, arrival}] = runs
			}
		}
	}
	return grid, nil
}

func vserversMethod(r *Report) string {
	return fmt.Sprintf("The paper's rule on %s, over the second of two 1,200 s. Bands are one standard deviation. "+
		"The paper's text gives no values to set beside them.",
		vserversScale(r))
}

func vserversScale(r *Report) string {
	return Scale(r, "4,096 peers and 10 seeds", "512 peers and 3 seeds")
}

func vserversChurn(arrival int) string { return fmt.Sprintf("a newcomer every %d s", arrival) }

func vserversFigure2(r *Report, g vserversGrid) {
	f := r.Figure("2-lmr-by-load", "Figure 2: load moved against utilization", "utilization", "load moved in 1,200 s over stored load")
	f.Caption = vserversMethod(r)
	var smaller, larger vserversClaim
	for _, arrival := range vserversArrivals {
		balancer, dht := f.Add("balancer, "+vserversChurn(arrival), figure.Line), f.Add("DHT, "+vserversChurn(arrival), figure.Line)
		for _, load := range vserversLoads {
			c := vserversCase{load, 12, arrival}
			balancer.Add(load, g[c].Values("vs_lmr")...)
			dht.Add(load, g[c].Values("vs_dht_lmr")...)
			g.addRows(r, "figure 2", fmt.Sprintf("load %g, churn %d s", load, arrival), c, "vs_lmr", "vs_moved_vs_dht")
			smaller.belowOne(g[c].Values("vs_moved_vs_dht"))
			if arrival == 60 {
				larger.below(g[c].Values("vs_lmr"), g[vserversCase{load, 12, 10}].Values("vs_lmr"), 1)
			}
		}
	}
	ratio := func(load float64, arrival int) float64 {
		return g.mean(vserversCase{load, 12, arrival}, "vs_moved_vs_dht")
	}
	r.Findf("Figure 2, that the balancer moves less than the DHT itself: %s. From utilization 0.5 to 0.9 it moves %.2f to %.2f times "+
		"the DHT's load with %s, and %.2f to %.2f times with one every 60 s. That faster churn raises the LMR: %s.",
		smaller, ratio(0.5, 10), ratio(0.9, 10), vserversChurn(10), ratio(0.5, 60), ratio(0.9, 60), larger)
}

func vserversFigure3(r *Report, g vserversGrid) {
	f := r.Figure("3-lmr-by-servers", "Figure 3: load moved against virtual servers, at utilization 0.8", "virtual servers per peer",
		"load moved in 1,200 s over stored load")
	f.Caption = vserversMethod(r)
	var falls, overall vserversClaim
	lmr := func(servers, arrival int) float64 { return g.mean(vserversCase{0.8, servers, arrival}, "vs_lmr") }
	for _, arrival := range vserversArrivals {
		series := f.Add(vserversChurn(arrival), figure.Line)
		for i, servers := range vserversCounts {
			c := vserversCase{0.8, servers, arrival}
			series.Add(float64(servers), g[c].Values("vs_lmr")...)
			g.addRows(r, "figure 3", fmt.Sprintf("%d servers, churn %d s", servers, arrival), c, "vs_lmr", "vs_p999")
			if i > 0 {
				falls.below(g[c].Values("vs_lmr"), g[vserversCase{0.8, vserversCounts[i-1], arrival}].Values("vs_lmr"), 1)
			}
		}
	}
	change := func(arrival int) string {
		gap := overall.below(g[vserversCase{0.8, 24, arrival}].Values("vs_lmr"), g[vserversCase{0.8, 4, arrival}].Values("vs_lmr"), 1)
		return fmt.Sprintf("from %.3f to %.3f (%s)", lmr(4, arrival), lmr(24, arrival), gap)
	}
	fast, slow := change(10), change(60)
	r.Findf("Figure 3, that more virtual servers move less load, from 4 servers to 24: %s. The LMR goes %s with %s, and %s with one every 60 s. "+
		"Step by step from 2 servers: %s. With 2 it is %.3f and %.3f: a peer keeps its last server, so little can move.",
		overall, fast, vserversChurn(10), slow, falls, lmr(2, 10), lmr(2, 60))
}

func vserversFigure4(r *Report, g vserversGrid) {
	f := r.Figure("4-bandwidth-lost", "Figure 4: bandwidth lost against utilization", "utilization", "share of moved load in stale transfers")
	f.Caption = vserversMethod(r)
	for _, servers := range vserversPlotted {
		series := f.Add(fmt.Sprint(servers, " servers"), figure.Line)
		for _, load := range vserversLoads {
			lost := g[vserversCase{load, servers, 10}].Values("vs_bandwidth_lost")
			series.Add(load, lost...)
			r.Add("figure 4", fmt.Sprintf("load %g, %d servers", load, servers), "vs_bandwidth_lost", None, lost...)
		}
	}
	var less vserversClaim
	change := func(load float64) string {
		const metric = "vs_bandwidth_lost"
		few, many := vserversCase{load, 4, 10}, vserversCase{load, 24, 10}
		gap := less.below(g[many].Values(metric), g[few].Values(metric), 100)
		return fmt.Sprintf("from %.1f%% to %.1f%% (%s points) at %g", 100*g.mean(few, metric), 100*g.mean(many, metric), gap, load)
	}
	high, higher := change(0.8), change(0.9)
	r.Findf("Figure 4, that more virtual servers lose less bandwidth at high utilization: %s. From 4 servers to 24 the loss goes %s, and %s.",
		less, high, higher)
}

// vserversQuantile is figure 5's 0.9-quantile in milliseconds: overload 5, underload 2, both queues alike.
func vserversQuantile(load, mu float64) float64 {
	return 1000 * lse.Edge{
		Sender:   lse.Fall{Lambda: load * mu, Mu: mu, Steps: 5},
		Receiver: lse.Climb{Lambda: load * mu, Mu: mu, Threshold: 10, Steps: 2},
	}.Quantile(0.9)
}

func vserversFigure5(r *Report) {
	const published, assumedMu = 9.94, 100.0
	f := r.Figure("5-quantile", "Figure 5: the edge's 0.9-quantile at overload 5 and underload 2", "utilization", "quantile (ms)")
	f.Caption = "The rates are assumed: a peer with 12 servers serves 100 a second, and its rates grow in proportion to its servers. The lower threshold is 10."
	f.Marks = []figure.Mark{{Label: "the paper's 9.94 ms", At: published}}
	for _, servers := range vserversPlotted {
		series := f.Add(fmt.Sprint(servers, " servers"), figure.Line)
		for tenths := 1; tenths <= 10; tenths++ {
			series.Add(float64(tenths)/10, vserversQuantile(float64(tenths)/10, assumedMu*float64(servers)/12))
		}
	}
	var falls vserversClaim // computed, so it needs no interval
	for _, load := range vserversLoads {
		r.Add("figure 5", fmt.Sprintf("load %g, mu 100/s", load), "quantile_ms", None, vserversQuantile(load, assumedMu))
		if vserversQuantile(load+0.1, assumedMu) < vserversQuantile(load, assumedMu) {
			falls.held++
		} else {
			falls.failed++
		}
	}
	at := vserversQuantile(0.8, assumedMu)
	r.Add("figure 5", "the paper's example", "quantile_ms", published, at).Notef("load 0.8 and mu 100/s assumed")
	r.Findf("Figure 5, that the quantile shrinks as utilization grows: %s. Its 9.94 ms can only be fitted, not reproduced: the paper gives no rates, "+
		"and the quantile is inversely proportional to them. At utilization 0.8, mu = 100/s gives %.2f ms and mu = %.1f/s gives 9.94 ms. "+
		"That more servers shrink the quantile cannot be tested either, because their number is not in the paper's formulas; "+
		"it follows only if each server is assumed to add its own traffic.", falls, at, assumedMu*at/published)
}
