package reproduce

import (
	"context"
	"fmt"
	"math"
	"slices"

	"peerscope/lab"
	"peerscope/lab/figure"
)

func init() {
	register("mycoload", "Mycoload: clustering and load balancing, and our rules beside the paper's", mycoloadTolerances,
		mycoloadTable, mycoloadChurn, mycoloadDisruption, mycoloadThroughput,
		mycoloadRivals, mycoloadDelay, mycoloadPlusTargets, mycoloadPlusRobustness, mycoloadPlusRules)
}

func mycoloadSeeds(r *Report) int { return Scale(r, 10, 1) }

// mycoloadTraces is Replicate that keeps each cycle's RTO and traffic.
func mycoloadTraces(ctx context.Context, preset string, seeds int, settings ...string) (lab.Runs, error) {
	return replicateTraced(ctx, preset, seeds, []string{"rto", "topology_msgs", "balance_msgs", "throughput"}, settings...)
}

// mycoloadPeriod is the reference world's time between bursts.
const mycoloadPeriod = 10

// mycoloadCurve plots a point for each period, within which messages come in a spike.
func mycoloadCurve(series *figure.Series, runs lab.Runs, metric string) {
	for last := mycoloadPeriod; last <= runs[0].Summary.Cycle; last += mycoloadPeriod {
		series.Add(float64(last), mycoloadPeriodMeans(runs, metric, last)...)
	}
}

func mycoloadPeriodMeans(runs lab.Runs, metric string, last int) []float64 {
	return mycoloadEach(mycoloadSpan(runs, metric, last-mycoloadPeriod+1, last), meanOf)
}

// mycoloadTableII is the paper's Table II.
var mycoloadTableII = []struct {
	peers, types                         int
	load, cycles, rto, topology, balance float64
}{
	{100, 10, .7, 76, .96, 2.75, 1.60},
	{100, 10, .9, 138, .89, 4.63, 3.35},
	{1000, 20, .7, 75, .91, 4.09, 3.03},
	{1000, 40, .7, 72, .92, 4.24, 3.01},
	{1000, 60, .7, 74, .93, 4.38, 3.01},
	{1000, 80, .7, 79, .94, 4.54, 3.01},
	{1000, 100, .3, 64, .77, 4.70, 2.24},
	{1000, 100, .5, 64, .79, 4.70, 2.62},
	{1000, 100, .7, 83, .94, 4.70, 3.02},
	{1000, 100, .9, 222, .92, 4.70, 3.46},
	{5000, 100, .7, 82, .91, 4.09, 3.03},
}

func mycoloadTable(ctx context.Context, r *Report) error {
	f := r.Figure("table", "Table II: RTO at convergence", "row of the table", "RTO")
	measured, published := f.Add("RTO", figure.Bars), f.AddPublished("RTO", figure.Bars)
	least, most, split := math.Inf(1), math.Inf(-1), 0.0
	for i, row := range mycoloadTableII {
		runs, err := Replicate(ctx, "mycoload", mycoloadSeeds(r),
			set("peers", row.peers), set("types", row.types), set("load", row.load))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%d: %d peers, %d types, %.0f%%", i+1, row.peers, row.types, 100*row.load)
		rto := r.Add("Table II", name, "rto", row.rto, runs.Values("rto")...)
		r.Add("Table II", name, "converge_cycles", row.cycles, runs.Values("converge_cycles")...)
		r.Add("Table II", name, "topology_msgs", row.topology, runs.Values("topology_msgs")...)
		r.Add("Table II", name, "balance_msgs", row.balance, runs.Values("balance_msgs")...)
		clusters := r.Add("Table II", name, "clusters", None, runs.Values("clusters")...)
		least, most = min(least, rto.Measured-row.rto), max(most, rto.Measured-row.rto)
		split = max(split, clusters.Measured/float64(row.types))
		f.X.Names = append(f.X.Names, fmt.Sprint(i+1))
		measured.Add(float64(i), runs.Values("rto")...)
		published.Add(float64(i), row.rto)
	}
	r.Findf("In Table II our RTO differs from the paper's by %+.3f to %+.3f, with at most %.2f clusters per type. "+
		"Our topology count includes the queries by which a hypha looks two hops away, which the authors' simulator leaves free.", least, most, split)
	return nil
}

func mycoloadChurn(ctx context.Context, r *Report) error {
	f := r.Figure("churn", "Figure 6: continuous churn", "cycle", "RTO")
	for _, level := range []struct{ rate, rto, topology float64 }{{.05, .90, 5.8}, {.10, None, 6.8}, {.15, None, 7.6}, {.20, .78, 8.3}} {
		runs, err := mycoloadTraces(ctx, "mycoload", mycoloadSeeds(r), set("churn.rate", level.rate))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%.0f%% churn", 100*level.rate)
		r.Add("Churn", name, "rto", level.rto, runs.Values("rto")...)
		r.Add("Churn", name, "topology_msgs", level.topology, runs.Values("topology_msgs")...)
		r.Add("Churn", name, "balance_msgs", 2.6, runs.Values("balance_msgs")...)
		mycoloadCurve(f.Add(name, figure.Line), runs, "rto")
		if !math.IsNaN(level.rto) {
			f.AddPublished(name, figure.Dots).Add(float64(runs[0].Summary.Cycle), level.rto)
		}
	}
	return nil
}

// mycoloadSpan returns each run's values of a traced metric over cycles from first to last.
func mycoloadSpan(runs lab.Runs, metric string, first, last int) [][]float64 {
	byRun := make([][]float64, len(runs))
	for cycle := first; cycle <= last; cycle++ {
		for i, value := range runs.At(cycle, metric) {
			byRun[i] = append(byRun[i], value)
		}
	}
	return byRun
}

func mycoloadEach(byRun [][]float64, reduce func([]float64) float64) []float64 {
	values := make([]float64, len(byRun))
	for i, span := range byRun {
		values[i] = reduce(span)
	}
	return values
}

func mycoloadDisruption(ctx context.Context, r *Report) error {
	const at, end = 300, 600
	f := r.Figure("disruption", "Figure 7: peers replaced at cycle 300", "cycle", "RTO")
	f.Marks = []figure.Mark{{Label: "published, without disruption", At: 0.94}}
	for _, size := range []struct{ fraction, spike float64 }{{.3, 8.1}, {.5, 9.4}, {.8, 10.8}} {
		runs, err := mycoloadTraces(ctx, "mycoload", mycoloadSeeds(r),
			fmt.Sprintf(`events=[{at=%d, do="replace", fraction=%v}]`, at, size.fraction))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%.0f%% replaced", 100*size.fraction)
		add := func(metric string, published float64, byRun [][]float64, reduce func([]float64) float64) {
			r.Add("Disruption", name, metric, published, mycoloadEach(byRun, reduce)...)
		}
		add("rto in cycles 250-299", None, mycoloadSpan(runs, "rto", at-50, at-1), meanOf)
		add("lowest rto afterwards", None, mycoloadSpan(runs, "rto", at, end), slices.Min)
		add("rto in cycles 551-600", None, mycoloadSpan(runs, "rto", end-49, end), meanOf)
		add("peak topology_msgs", size.spike, mycoloadSpan(runs, "topology_msgs", at, end), slices.Max)
		r.Add("Disruption", name, "components at the end", 1, runs.Values("components")...)
		mycoloadCurve(f.Add(name, figure.Line), runs, "rto")
	}
	return nil
}

// mycoloadThroughput is section IV-F. The paper gives no set-up beyond full
// load, so this takes the reference world, with balancing from the start.
func mycoloadThroughput(ctx context.Context, r *Report) error {
	const cycles, period = 300, mycoloadPeriod
	f := r.Figure("throughput", "Section IV-F: throughput at full load", "messages per peer so far", "throughput, as a share of capacity")
	f.X.Log = true
	for _, rival := range []struct {
		preset    string
		published [2]float64
	}{{"mycoload", [2]float64{145, 529}}, {"mycoload-plus", [2]float64{None, None}}, {"link-swap", [2]float64{1000, None}}} {
		runs, err := mycoloadTraces(ctx, rival.preset, mycoloadSeeds(r), "load=1", "dimexchange.start=1", set("cycles", cycles))
		if err != nil {
			return err
		}
		series, spent := f.Add(rival.preset, figure.Line), make([]float64, len(runs))
		cost := [2][]float64{slices.Repeat([]float64{None}, len(runs)), slices.Repeat([]float64{None}, len(runs))}
		for last := period; last <= cycles; last += period {
			mean := func(metric string) []float64 { return mycoloadPeriodMeans(runs, metric, last) }
			throughput, topology, balance := mean("throughput"), mean("topology_msgs"), mean("balance_msgs")
			for i := range runs {
				spent[i] += period * (topology[i] + balance[i])
				for level, share := range [2]float64{0.9, 0.995} {
					if throughput[i] >= share && math.IsNaN(cost[level][i]) {
						cost[level][i] = spent[i]
					}
				}
			}
			series.Add(meanOf(spent), throughput...)
		}
		r.Add("Throughput", rival.preset, "messages per peer to 90%", rival.published[0], cost[0]...)
		r.Add("Throughput", rival.preset, "messages per peer to 99.5%", rival.published[1], cost[1]...)
		r.Add("Throughput", rival.preset, "throughput", None, runs.Values("throughput")...)
	}
	r.Findf("Throughput is taken over each period of %d cycles, for %d cycles, and 99.5%% stands for the paper's 100%%. "+
		"The paper's 1,000 messages for link-swap is a lower bound, from a world of equal capacities; here capacities differ, which equal queues ignore.", period, cycles)
	return nil
}

// mycoloadRivals is figure 4, with the other balancers on the same world.
func mycoloadRivals(ctx context.Context, r *Report) error {
	rto := r.Figure("reference", "Figure 4: the reference experiment", "cycle", "RTO")
	rto.Marks = []figure.Mark{{Label: "balancing starts", At: 50, Upright: true}, {Label: "published", At: 0.94}}
	rto.Caption = "mycoload-plus lies under ideal."
	traffic := r.Figure("messages", "Figure 4: messages in the reference experiment", "cycle", "messages per peer per cycle")
	for _, preset := range []string{"mycoload", "mycoload-plus", "ideal", "two-choices", "link-swap", "unbalanced"} {
		runs, err := mycoloadTraces(ctx, preset, mycoloadSeeds(r))
		if err != nil {
			return err
		}
		r.Add("Balancers", preset, "rto", None, runs.Values("rto")...)
		r.Add("Balancers", preset, "balance_msgs", None, runs.Values("balance_msgs")...)
		mycoloadCurve(rto.Add(preset, figure.Line), runs, "rto")
		switch preset {
		case "ideal":
			r.Add("Balancers", preset, "converge_cycles", None, runs.Values("converge_cycles")...).Notef("the floor")
		case "mycoload", "mycoload-plus":
			mycoloadCurve(traffic.Add(preset+", topology", figure.Line), runs, "topology_msgs")
			mycoloadCurve(traffic.Add(preset+", balancing", figure.Line), runs, "balance_msgs")
		}
	}
	return nil
}

// mycoloadDelay leaves the paper's cycle model, in which messages take no time.
func mycoloadDelay(ctx context.Context, r *Report) error {
	f := r.Figure("delay", "The reference world with delay", "mean one-way delay, in cycles", "RTO")
	for _, preset := range []string{"mycoload", "mycoload-plus", "stealing"} {
		series := f.Add(preset, figure.Line)
		for _, delay := range Scale(r, []float64{0.1, 0.5, 1, 3}, []float64{0.1, 1}) {
			runs, err := Replicate(ctx, preset, mycoloadSeeds(r), "cycles=300", set("network.delay", delay))
			if err != nil {
				return err
			}
			r.Add("Delay", fmt.Sprint(preset, ", delay ", delay), "rto", None, runs.Values("rto")...)
			series.Add(delay, runs.Values("rto")...)
		}
	}
	return nil
}
