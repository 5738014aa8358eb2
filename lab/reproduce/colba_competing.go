package reproduce

import (
	"context"
	"fmt"

	"peerscope/colba"
	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/world"
)

var colbaCompetitors = []struct{ name, prefix string }{
	{"priorities", "colba_"},
	{"COLBA", colba.MetricPrefix(colba.ChainOriented)},
	{"shared pool", colba.MetricPrefix(colba.MicroserviceOriented)},
}

// colbaCompeting goes beyond the slides: instances compete for calls, as on a broker.
func colbaCompeting(ctx context.Context, r *Report) error {
	const experiment = "Competing consumers on the same requests (not on the slides)"
	for _, surge := range []float64{1, 3} {
		traffic, words := "steady", "steady traffic"
		if surge > 1 {
			traffic, words = "tripled", "each chain tripled in turn"
		}
		f := r.Figure("competing-"+traffic, "Bounds met with competing consumers: "+words, "load", "share of chains")
		f.Y.Max = 1.05
		for _, policy := range colbaCompetitors {
			f.Add(policy.name, figure.Line)
		}
		var met [3]float64
		for _, load := range Scale(r, []float64{0.5, 0.7, 0.9, 0.95}, []float64{0.95}) {
			runs, err := colbaSurgeEach(ctx, r, load, surge)
			if err != nil {
				return err
			}
			name := fmt.Sprint("load ", load, ", ", traffic, ", ")
			for i, policy := range colbaCompetitors {
				f.Series[i].Add(load, runs[policy.prefix+"slo_met"]...)
				met[i] = r.Add(experiment, name+policy.name, "bounds met", None, runs[policy.prefix+"slo_met"]...).Measured
				r.Add(experiment, name+policy.name, "mean response", None, runs[policy.prefix+"response_mean"]...).
					Notef("%.1f%% of requests dropped", 100*meanOf(runs[policy.prefix+"dropped"]))
			}
		}
		r.Findf("With competing consumers at a load of 0.95 and %s, priorities meet %.0f%% of bounds, COLBA %.0f%% and the shared pool %.0f%%.",
			words, 100*met[0], 100*met[1], 100*met[2])
	}
	return nil
}

// colbaSurgeEach runs a world for each of the seven chains, in which that one
// surges. It returns the metrics' values over those worlds.
func colbaSurgeEach(ctx context.Context, r *Report, load, surge float64) (map[string][]float64, error) {
	s, err := Variant("colba-surge", set("load", load), Scale(r, "cycles=1000", "cycles=200"))
	if err != nil {
		return nil, err
	}
	values := map[string][]float64{}
	for chain := 1; chain <= 7; chain++ {
		s.Seed, s.Events = int64(10*chain), []world.Event{{At: s.Cycles / 10, Do: "surge", Key: fmt.Sprint("c", chain), Value: surge}}
		runs, err := lab.Replicate(ctx, s, Scale(r, 2, 1))
		if err == nil {
			err = runs.Violation()
		}
		if err != nil {
			return nil, err
		}
		for _, policy := range colbaCompetitors {
			for _, metric := range []string{"slo_met", "response_mean", "dropped"} {
				values[policy.prefix+metric] = append(values[policy.prefix+metric], runs.Values(policy.prefix+metric)...)
			}
		}
	}
	return values, nil
}
