package reproduce

import (
	"context"
	"fmt"
	"math"
	"slices"

	"peerscope/colba"
	"peerscope/colba/alloc"
	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/world"
	"peerscope/world/scenario"
)

func init() {
	register("colba", "Load balancing across microservices (the slides; routes, rates and times are a reconstruction)", colbaTolerances,
		colbaArrivalRate, colbaWorstResponse, colbaBaselines, colbaCompeting, colbaDay, colbaModel, colbaRounding)
}

var colbaPolicies = []struct{ name, prefix string }{
	{"COLBA", "colba_"},
	{"instance-oriented", colba.MetricPrefix(colba.InstanceOriented)},
	{"microservice-oriented", colba.MetricPrefix(colba.MicroserviceOriented)},
}

func colbaBaselines(ctx context.Context, r *Report) error {
	const experiment = "Baselines on the same requests, steady traffic"
	met := r.Figure("bounds-met", "Bounds met", "load", "share of chains")
	mean := r.Figure("mean-response", "Mean response of finished requests", "load", "cycles")
	met.Y.Max, mean.Y.Log = 1.05, true
	mean.Caption = "From a load of about 0.92 COLBA turns requests away, so its mean there is over fewer of them."
	for _, policy := range colbaPolicies {
		met.Add(policy.name, figure.Line)
		mean.Add(policy.name, figure.Line)
	}
	for _, load := range Scale(r, []float64{0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 1}, []float64{0.5, 0.75, 1}) {
		runs, err := Replicate(ctx, "colba", Scale(r, 8, 2), set("load", load), Scale(r, "cycles=1000", "cycles=400"))
		if err != nil {
			return err
		}
		for i, policy := range colbaPolicies {
			met.Series[i].Add(load, runs.Values(policy.prefix+"slo_met")...)
			mean.Series[i].Add(load, runs.Values(policy.prefix+"response_mean")...)
			if !slices.Contains([]float64{0.5, 0.75, 0.9, 1}, load) {
				continue
			}
			name := fmt.Sprint("load ", load, ", ", policy.name)
			r.Add(experiment, name, "bounds met", None, runs.Values(policy.prefix+"slo_met")...)
			row := r.Add(experiment, name, "mean response", None, runs.Values(policy.prefix+"response_mean")...)
			if dropped := meanOf(runs.Values(policy.prefix + "dropped")); dropped >= 0.001 {
				row.Notef("%.1f%% of requests dropped", 100*dropped)
			}
		}
	}
	return nil
}

// colbaDay runs two days, so that the summary's second half is one whole day.
func colbaDay(ctx context.Context, r *Report) error {
	const experiment = "Baselines over a synthetic day (the slides use a Cyber Monday trace)"
	day := Scale(r, 1440, 480)
	s, err := Variant("colba-day", set("traffic.period", day), set("cycles", 2*day))
	if err != nil {
		return err
	}
	var curves []string
	for _, policy := range colbaPolicies {
		curves = append(curves, policy.prefix+"slo_met")
	}
	runs, err := lab.Replicate(ctx, s, Scale(r, 8, 2), curves...)
	if err != nil {
		return err
	}
	f := r.Figure("day", "Bounds met through a synthetic day", "hour", "share of chains; load")
	f.Y.Max = 1.05
	var met, saved [3]float64
	for i, policy := range colbaPolicies {
		series := f.Add(policy.name, figure.Line)
		for cycle := 1; cycle <= day; cycle += day / 96 {
			series.Add(24*float64(cycle)/float64(day), runs.At(day+cycle, curves[i])...)
		}
		met[i] = r.Add(experiment, policy.name, "bounds met", None, runs.Values(curves[i])...).Measured
		responses := runs.Values(policy.prefix + "response_mean")
		r.Add(experiment, policy.name, "mean response", None, responses...)
		if i > 0 {
			for seed, ours := range runs.Values("colba_response_mean") {
				responses[seed] = 1 - ours/responses[seed]
			}
			saved[i] = r.Add(experiment, policy.name, "share COLBA saves", 0.13, responses...).
				Notef("the paper's abstract claims at least this").Measured
		}
	}
	traffic, rates := f.Add("load", figure.Line), scenario.SyntheticDay()
	for minute := 0; minute < len(rates); minute += 15 {
		traffic.Add(float64(minute)/60, s.Load*rates[minute]/slices.Max(rates))
	}
	r.Findf("Over the day COLBA meets %.1f%% of bounds, and the shared pool %.1f%%. COLBA's mean response is %+.0f%% against the shared pool's: "+
		"without overheads, no partition beats a pool on the mean. It is %+.0f%% against the instance-oriented baseline's, "+
		"which reflects only the delay that we assume for each of that baseline's hops.", 100*met[0], 100*met[2], -100*saved[2], -100*saved[1])
	return runs.Violation()
}

func colbaModel(ctx context.Context, r *Report) error {
	const experiment = "The M/G/1 model against the simulation, load 0.7, fixed allocation"
	worst := 0.0
	for _, discipline := range []string{"sharing", "fifo"} {
		for _, law := range []string{"exponential", "constant", "pareto"} {
			s, err := Variant("colba", "colba.baselines=false", "colba.period=1000000", "colba.alarm=0",
				"colba.discipline="+discipline, "colba.service_times="+law, Scale(r, "cycles=10000", "cycles=2000"))
			if err != nil {
				return err
			}
			errs, err := lab.Seeds(ctx, s, Scale(r, 4, 1), func(s *world.Scenario) (float64, error) { return colbaModelError(ctx, s) })
			if err != nil {
				return err
			}
			row := r.Add(experiment, discipline+", "+law, "worst chain's error", None, errs...)
			if discipline == "fifo" && law != "exponential" {
				row.Notef("outside the model's assumptions")
			} else {
				worst = max(worst, slices.Max(errs))
			}
		}
	}
	r.Findf("Where the model's assumptions hold, no chain's measured mean in any run is more than %.1f%% from its prediction.", 100*worst)
	return nil
}

func colbaModelError(ctx context.Context, s *world.Scenario) (worst float64, err error) {
	w, err := world.New(s)
	if err != nil {
		return 0, err
	}
	phase, err := colbaObserve(ctx, w, 100, s.Cycles)
	if err != nil {
		return 0, err
	}
	for c, chain := range colbaChains(w) {
		worst = max(worst, math.Abs(phase.response[c]/chain.Predicted-1))
	}
	return worst, nil
}

func colbaRounding(ctx context.Context, r *Report) error {
	const experiment = "Rounding down against the search, on synthetic problems of 7 chains and 6 services"
	feasible, failed, optimal := 0, 0, 0
	for _, c := range []struct {
		name        string
		load, scale float64
	}{{"load 0.5", 0.5, 1}, {"load 0.7", 0.7, 1}, {"load 0.85", 0.85, 1}, {"load 0.7, 10x pools", 0.7, 10}} {
		family := alloc.Family{Chains: 7, Services: 6, Load: c.load, Scale: c.scale, BoundLow: 1.2, BoundHigh: 3}
		var proved, broken, losses, bounds []float64
		for seed := range Scale(r, 1000, 100) {
			p := family.Draw(world.NewRand(int64(seed), "colba rounding"))
			best := alloc.Solve(p, 1)
			proved = append(proved, oneIf(best.Status == alloc.Optimal || best.Status == alloc.Infeasible))
			if best.Allocation == nil {
				continue
			}
			floored := alloc.Floor(p, alloc.Relax(p))
			loss := best.Objective - floored.Objective
			feasible++
			broken = append(broken, oneIf(math.IsInf(loss, 1)))
			if math.IsInf(loss, 1) {
				failed++
				continue
			}
			optimal += int(oneIf(loss < 1e-9))
			losses, bounds = append(losses, loss), append(bounds, floored.LossBound)
		}
		r.Add(experiment, c.name, "search: share proved", None, meanOf(proved))
		r.Add(experiment, c.name, "floor: share broken", None, meanOf(broken)).Notef("of %d feasible problems", len(broken))
		if len(losses) > 0 {
			r.Add(experiment, c.name, "floor: objective lost", None, losses...).
				Notef("in the other %d, where the slides' bound averages %.2g", len(losses), meanOf(bounds))
		}
	}
	r.Findf("Of %d feasible problems, rounding down is unstable or breaks a bound in %d, and is optimal in %d.", feasible, failed, optimal)
	return ctx.Err()
}
