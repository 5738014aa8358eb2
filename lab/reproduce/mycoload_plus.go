package reproduce

import (
	"context"
	"fmt"
	"strings"

	"peerscope/lab"
)

// mycoloadMessages returns each run's topology and balancing messages together.
func mycoloadMessages(runs lab.Runs) []float64 {
	total := runs.Values("topology_msgs")
	for i, balance := range runs.Values("balance_msgs") {
		total[i] += balance
	}
	return total
}

// mycoloadPlusTargets sets our rules beside what the paper reports for its own.
func mycoloadPlusTargets(ctx context.Context, r *Report) error {
	for _, c := range []struct {
		setting string
		rto     float64
	}{{"load=0.3", .77}, {"load=0.5", .79}, {"load=0.7", .94}, {"load=0.9", .92}, {"churn.rate=0.2", .78}} {
		runs, err := Replicate(ctx, "mycoload-plus", Scale(r, 5, 1), c.setting)
		if err != nil {
			return err
		}
		r.Add("Our rules", c.setting, "rto", c.rto, runs.Values("rto")...)
		if c.setting == "load=0.7" {
			r.Add("Our rules", c.setting, "converge_cycles", 83, runs.Values("converge_cycles")...)
			r.Add("Our rules", c.setting, "messages", 7.72, mycoloadMessages(runs)...)
		}
		if c.setting == "churn.rate=0.2" {
			r.Add("Our rules", c.setting, "messages", 8.3+2.6, mycoloadMessages(runs)...)
		}
	}
	return nil
}

// mycoloadPlusRobustness races both sets of rules on other worlds.
func mycoloadPlusRobustness(ctx context.Context, r *Report) error {
	type other struct {
		settings string
		seeds    int
	}
	seeds, ahead := Scale(r, 3, 1), 0
	worlds := []other{
		{"workload.arrivals=poisson", seeds}, {"workload.hot_share=0.5", seeds}, {"workload.type_skew=0.1", seeds},
		{"network.loss=0.05", seeds}, {"types=5", seeds}, {"types=500", seeds},
		Scale(r, other{"peers=20000 cycles=200", 1}, other{"peers=2000 cycles=200", 1}),
	}
	for _, w := range worlds {
		var rto, messages [2]float64
		for i, preset := range []string{"mycoload", "mycoload-plus"} {
			runs, err := Replicate(ctx, preset, w.seeds, strings.Fields("cycles=300 "+w.settings)...)
			if err != nil {
				return err
			}
			whose := [...]string{"paper's ", "our "}[i]
			rto[i] = r.Add("Other worlds", w.settings, whose+"rto", None, runs.Values("rto")...).Measured
			messages[i] = r.Add("Other worlds", w.settings, whose+"messages", None, mycoloadMessages(runs)...).Measured
		}
		if rto[1] >= rto[0] && messages[1] <= messages[0] {
			ahead++
		}
	}
	r.Findf("Our rules are at least as good as the paper's, in RTO and in messages, in %d of %d other worlds.", ahead, len(worlds))
	return nil
}

// mycoloadPlusRules shows what each of our rules contributes, by leaving it out.
func mycoloadPlusRules(ctx context.Context, r *Report) error {
	for _, without := range []string{
		"", "myconet.biomass_factor=1", "myconet.meet_by_type=false", "myconet.spot_pairs=false", "myconet.forage=false",
		"myconet.quiet_links=false", "myconet.lazy_gossip=false",
		"dimexchange.scheme=proportional", "dimexchange.on_change=false", "dimexchange.star_trades=false",
	} {
		name := "all rules"
		if without != "" {
			_, name, _ = strings.Cut(without, ".")
		}
		// Light load with large types tests the balancing, and churn tests the overlay.
		for _, w := range []struct{ name, settings string }{{"calm", "load=0.3 types=10"}, {"churn", "churn.rate=0.2"}} {
			settings := strings.Fields(fmt.Sprint(w.settings, " ", without, " cycles=", Scale(r, 200, 120)))
			runs, err := Replicate(ctx, "mycoload-plus", Scale(r, 3, 1), settings...)
			if err != nil {
				return err
			}
			r.Add("Each rule left out", name, w.name+" rto", None, runs.Values("rto")...)
			r.Add("Each rule left out", name, w.name+" messages", None, mycoloadMessages(runs)...)
		}
	}
	r.Findf("Each rule is left out of mycoload-plus in two worlds: calm has 10 types at 30%% load, and churn replaces 20%% of the peers every 10 cycles.")
	return nil
}
