package reproduce

import (
	"context"
	"fmt"

	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/lab/stats"
)

var vserversOurRules = []string{"split=true", "steer=true", "relative=true"}

// vserversVariants are the rules compared in the paper's world. A star marks a reconstruction.
var vserversVariants = []struct {
	name     string
	settings []string
}{
	{"none", []string{"scheme=none"}},
	{"one-to-one*", []string{"scheme=one-to-one", "beta=0"}},
	{"one-to-many*", []string{"scheme=one-to-many", "beta=0"}},
	{"many-to-many*", []string{"scheme=many-to-many", "beta=0"}},
	{"directories*", []string{"scheme=directories", "beta=0"}},
	{"directories* + edge", []string{"scheme=directories"}},
	{"paper, beta 0", []string{"beta=0"}},
	{"paper", nil},
	{"roomiest", []string{"scheme=roomiest"}},
	{"roomiest + split", []string{"scheme=roomiest", "split=true"}},
	{"paper + steer", []string{"steer=true"}},
	{"directories* + our rules", append([]string{"scheme=directories", "beta=0"}, vserversOurRules...)},
	{"paper + our rules", vserversOurRules},
	{"plus", append([]string{"scheme=roomiest"}, vserversOurRules...)},
}

func vserversRules(ctx context.Context, r *Report) error {
	results := map[string]lab.Runs{}
	mean := func(name, metric string) float64 { return meanOf(results[name].Values(metric)) }
	for _, v := range vserversVariants {
		runs, err := vserversRun(ctx, r, inVservers(v.settings)...)
		if err != nil {
			return err
		}
		results[v.name] = runs
	}
	vserversTail(r, "schemes", "The surveyed schemes and the paper's", results,
		"none", "one-to-one*", "one-to-many*", "many-to-many*", "directories*", "paper")
	vserversTail(r, "plus", "Our rules", results, "paper", "roomiest", "roomiest + split", "paper + steer", "plus")
	for _, metric := range []string{"vs_p999", "vs_lmr", "vs_lmr_total", "vs_dht_lmr", "vs_bandwidth_lost", "vs_thrashing", "vs_msgs"} {
		for _, v := range vserversVariants {
			if v.name != "none" || metric == "vs_p999" {
				r.Add("rules", v.name, metric, None, results[v.name].Values(metric)...)
			}
		}
	}
	ruleLowers := func(metric string) string {
		var claim vserversClaim
		gap := claim.below(results["paper"].Values(metric), results["paper, beta 0"].Values(metric), 100)
		return fmt.Sprintf("%s, with %.2f%% against %.2f%% at beta 0 (%s points)", claim, 100*mean("paper", metric), 100*mean("paper, beta 0", metric), gap)
	}
	r.Findf("That the rule tackles out-of-date information, and so loses less bandwidth: %s. That it lessens thrashing: %s.",
		ruleLowers("vs_bandwidth_lost"), ruleLowers("vs_thrashing"))
	tail := func(name string) string {
		s := stats.Of(results[name].Values("vs_p999")...)
		return fmt.Sprintf("%.3f ± %.3f", s.Mean(), s.Margin95())
	}
	times := func(metric string) float64 { return mean("plus", metric) / mean("paper", metric) }
	r.Findf("The paper's algorithm leaves the 99.9th percentile of utilization at %s. Quicker matching and splitting bring it to %s, "+
		"and steering and thresholds that follow the load as well (vservers-plus) to %s, with every move of theirs a timed transfer. That moves %.2f times the paper's load "+
		"in the second half and %.2f times over the whole run, and takes %.1f times its messages. Schemes with a star are reconstructions.",
		tail("paper"), tail("roomiest + split"), tail("plus"), times("vs_lmr"), times("vs_lmr_total"), times("vs_msgs"))
	return nil
}

func inVservers(settings []string) (keyed []string) {
	for _, setting := range settings {
		keyed = append(keyed, "vservers."+setting)
	}
	return keyed
}

// vserversAtOtherLoads leaves the thresholds as they are set, which only our rules do not need.
func vserversAtOtherLoads(ctx context.Context, r *Report) error {
	for _, load := range Scale(r, []float64{0.5, 0.88, 0.93}, []float64{0.88}) {
		for _, v := range vserversVariants {
			if v.name != "paper" && v.name != "plus" && v.name != "directories* + our rules" {
				continue
			}
			runs, err := vserversRun(ctx, r, append(inVservers(v.settings), set("load", load))...)
			if err != nil {
				return err
			}
			for _, metric := range []string{"vs_p999", "vs_lmr", "vs_dht_lmr"} {
				r.Add("other loads", fmt.Sprintf("%s at %g", v.name, load), metric, None, runs.Values(metric)...)
			}
		}
	}
	return nil
}

func vserversTail(r *Report, name, title string, results map[string]lab.Runs, variants ...string) {
	f := r.Figure(name, title, "", "utilization at the 99.9th percentile")
	f.Caption = vserversScale(r) +
		", at utilization 0.8. The line is capacity. A star marks a reconstruction, and plus is roomiest with split, steer and relative."
	f.X.Names, f.Marks = variants, []figure.Mark{{Label: "capacity", At: 1}}
	bars := f.Add("measured", figure.Bars)
	for i, variant := range variants {
		bars.Add(float64(i), results[variant].Values("vs_p999")...)
	}
}
