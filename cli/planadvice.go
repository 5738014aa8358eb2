package cli

import (
	"context"
	"errors"

	"peerscope/colba/plan"
	"peerscope/colba/rabbitmq"
	"peerscope/internal/table"
)

// advice is all that `plan` says about a system.
type advice struct {
	given *plan.System
	plan.Options
	outcomes []*plan.Outcome
	chosen   *plan.Outcome
	// If sized, the outcomes are for the traffic with its headroom.
	sized    bool
	headroom float64
	// If bounds are missed: the chosen policy with more instances, and the
	// responses with no waiting.
	remedy *plan.Outcome
	bare   []plan.Response
}

func (f *planFlags) advise(system *plan.System) error {
	a := &advice{given: system, sized: f.size, Options: plan.Options{Policies: plan.Policies, Effort: f.Effort, Seed: uint64(f.Seed)}}
	if f.policy.value != "best" {
		a.Policies = []plan.Policy{plan.Policy(f.policy.value)}
	}
	if f.size {
		a.headroom = f.Headroom
	} else if f.reportsInFull() {
		a.Surge = f.Surge
	}
	ctx := f.out.cmd.Context()
	if err := untilInterrupted(ctx, func() error { return a.compute(ctx, f.reportsInFull()) }); err != nil {
		return err
	}
	warnUnconfirmed(f.out.cmd, system)
	if err := f.printAdvice(a); err != nil {
		return err
	}
	switch {
	case a.chosen.MeetsAll():
		return nil
	case len(a.Policies) == 1 || a.sized:
		return failed(errors.New("not every bound is met"))
	}
	return failed(errors.New("no policy meets every bound"))
}

func (f *planFlags) printAdvice(a *advice) error {
	if !f.forBroker() {
		return f.out.print(result{Rows: a.rows(), Text: a.writeText, JSON: a.json()})
	}
	definitions, err := rabbitmq.Define(a.chosen.System, a.chosen.Design)
	if err != nil {
		return err
	}
	return failed(table.WriteJSON(f.out.cmd.OutOrStdout(), definitions))
}

func (a *advice) compute(ctx context.Context, withRemedy bool) (err error) {
	if a.sized {
		a.outcomes, a.bare, err = plan.Size(ctx, a.given.Scaled(1+a.headroom), a.Options, false)
		if err == nil {
			a.chosen = plan.Smallest(a.outcomes)
		}
		return err
	}
	a.outcomes, err = plan.Compare(ctx, a.given, a.Options)
	if err != nil {
		return err
	}
	a.chosen = plan.Recommend(a.outcomes)
	if a.chosen.MeetsAll() || !withRemedy {
		return nil
	}
	only := a.Options
	only.Policies = []plan.Policy{a.chosen.Policy}
	remedies, bare, err := plan.Size(ctx, a.given, only, true)
	if err == nil {
		a.remedy, a.bare = remedies[0], bare
	}
	return err
}

// rows has a row for each policy and chain or, if sized, for each policy and service.
func (a *advice) rows() *table.Table {
	all := &table.Table{}
	for _, o := range a.outcomes {
		t := chainRows(o)
		if a.sized {
			t = a.serviceRows(o)
		}
		all.Columns = append([]string{"policy", "recommended"}, t.Columns...)
		for _, row := range t.Rows {
			all.Add(append([]any{string(o.Policy), o == a.chosen}, row...)...)
		}
	}
	return all
}

func chainRows(o *plan.Outcome) *table.Table {
	t := table.New("chain", "arrival_rate", "response", "response_low", "response_high", "p99", "p99_low", "p99_high",
		"percentile", "bounded", "bounded_low", "bounded_high", "worst_response", "met", "overloaded", "simulated")
	for i, c := range o.Chains {
		r := o.Responses[i]
		var percentile any
		if c.Percentile != 0 {
			percentile = c.Percentile
		}
		t.Add(c.Name, c.Rate, r.Mean.Value, r.Mean.Low, r.Mean.High, r.P99.Value, r.P99.Low, r.P99.High,
			percentile, r.Bounded.Value, r.Bounded.Low, r.Bounded.High, c.Bound, r.Met, r.Overloaded(), r.Simulated())
	}
	return t
}

func (a *advice) serviceRows(o *plan.Outcome) *table.Table {
	t := table.New("service", "instances", "busy", "utilization", "add")
	for i, load := range o.Loads() {
		s, needed := o.Services[i], o.Services[i].Instances
		if a.remedy != nil {
			needed = a.remedy.Services[i].Instances
		}
		t.Add(s.Name, s.Instances, load, load/float64(s.Instances), needed-a.given.Services[i].Instances)
	}
	return t
}

func (a *advice) json() table.Object {
	o := outcomeJSON(a.chosen)
	o.Set("services", a.serviceRows(a.chosen))
	if a.sized {
		o.Set("sized_for_headroom", a.headroom)
	} else {
		o.Set("surge", a.Surge)
	}
	o.Set("unconfirmed", append([]string{}, a.given.Unconfirmed...))
	var policies []table.Object
	for _, outcome := range a.outcomes {
		policies = append(policies, outcomeJSON(outcome))
	}
	o.Set("policies", policies)
	return o
}

func outcomeJSON(outcome *plan.Outcome) (o table.Object) {
	o.Set("policy", string(outcome.Policy))
	o.Set("met", outcome.MeetsAll())
	o.Set("bounds_met", plan.CountMet(outcome.Responses))
	o.Set("instances", outcome.Instances())
	o.Set("headroom", outcome.Growth-1)
	o.Set("chains", chainRows(outcome))
	queues, buckets := table.New("chain", "service", "priority", "instances"), table.New("chain", "rate", "burst")
	for _, v := range outcome.Visits {
		var own any
		if v.Instances > 0 {
			own = v.Instances
		}
		queues.Add(outcome.Chains[v.Chain].Name, outcome.Services[v.Service].Name, v.Priority, own)
	}
	for i, b := range outcome.Buckets {
		buckets.Add(outcome.Chains[i].Name, b.Rate, b.Burst)
	}
	o.Set("calls", queues)
	o.Set("buckets", buckets)
	surges := table.New("chain", "response", "p99", "bounds_met", "missed")
	for _, s := range outcome.Surges {
		own := s.Responses[s.Chain]
		surges.Add(outcome.Chains[s.Chain].Name, own.Mean.Value, own.P99.Value, plan.CountMet(s.Responses),
			chainsWhere(outcome, s.Responses, func(r plan.Response) bool { return !r.Met }))
	}
	o.Set("surges", surges)
	return o
}

func chainsWhere(o *plan.Outcome, responses []plan.Response, holds func(plan.Response) bool) []string {
	names := []string{}
	for i, r := range responses {
		if holds(r) {
			names = append(names, o.Chains[i].Name)
		}
	}
	return names
}
