package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"peerscope/colba/plan"
	"peerscope/internal/table"
)

var policyWords = map[plan.Policy]string{
	plan.Shared:    "one queue for each service",
	plan.Priority:  "shared queues with priorities and token buckets",
	plan.Partition: "a queue and instances of its own for each chain",
}

func (a *advice) writeText(w io.Writer) error {
	var page planPage
	a.sayVerdict(&page)
	a.sayRemedy(&page)
	if a.sized {
		page.show(a.sizeTable())
	} else if len(a.outcomes) > 1 {
		page.show(a.policyTable())
	}
	if len(a.outcomes) > 1 {
		page.say("Under %s:", a.chosen.Policy)
	}
	page.show(a.chainTable())
	if !a.sized {
		page.show(a.serviceTable())
	}
	a.showDesign(&page)
	a.showSurges(&page)
	a.sayMethod(&page)
	return page.write(w)
}

func (a *advice) sayVerdict(page *planPage) {
	o, label := a.chosen, "Policy"
	if len(a.outcomes) > 1 {
		label = "Recommended"
	}
	verdict, met := "Every chain meets its bound", plan.CountMet(o.Responses)
	if !o.MeetsAll() {
		verdict = fmt.Sprintf("It meets %d of %d bounds", met, len(o.Chains))
	}
	switch {
	case a.sized:
		verdict += fmt.Sprintf(" on %d instances, with a headroom of %.4g%% on all traffic", o.Instances(), 100*a.headroom)
	case !o.MeetsAll() && len(a.outcomes) > 1:
		verdict += ", and no other policy meets more"
	case o.MeetsAll() && o.Growth > 1:
		verdict += fmt.Sprintf(", and all traffic can grow by %s", roughGrowth(o.Growth))
	}
	page.say("%s: %s (%s). %s.", label, o.Policy, policyWords[o.Policy], verdict)
}

func roughGrowth(growth float64) string {
	if growth >= plan.MaxGrowth {
		return fmt.Sprintf("over %d times", plan.MaxGrowth)
	}
	return fmt.Sprintf("about %.0f%%", 100*(growth-1))
}

func (a *advice) sayRemedy(page *planPage) {
	if a.chosen.MeetsAll() {
		return
	}
	const most = 5
	tooSlow := chainsWhere(a.chosen, a.bare, func(r plan.Response) bool { return !r.Met })
	for i, c := range a.given.Chains {
		if !a.bare[i].Met && len(tooSlow) <= most {
			page.say("Chain %s has a %s of %s with no queueing, and its bound is %s. %s",
				c.Name, boundedName(c), planTime(a.bare[i].Bounded.Value), planTime(c.Bound), tooSlowAdvice)
		}
	}
	if len(tooSlow) > most {
		page.say("Chains %s miss their bounds with no queueing. No number of instances helps.", table.InWords(tooSlow))
	}
	if a.remedy == nil || plan.CountMet(a.remedy.Responses) < plan.CountMet(a.bare) {
		return
	}
	var additions []string
	for i, s := range a.remedy.Services {
		if extra := s.Instances - a.given.Services[i].Instances; extra > 0 {
			additions = append(additions, fmt.Sprintf("%d more of %s", extra, s.Name))
		}
	}
	less := ""
	if growth := a.chosen.Growth; growth > 0.01 && growth < 1 {
		less = fmt.Sprintf("about %.0f%%", math.Ceil(100*(1-growth)))
	}
	page.sayRemedy(additions, len(tooSlow) > 0, less)
}

func metOf(responses []plan.Response) planFigure {
	return planFigure(fmt.Sprintf("%d of %d", plan.CountMet(responses), len(responses)))
}

func responseFigure(seconds float64) planFigure {
	if math.IsInf(seconds, 1) {
		return "overloaded"
	}
	return planTime(seconds)
}

func (a *advice) policyTable() *table.Table {
	t := table.New("policy", "bounds met", "in surges", "mean response", "headroom")
	for _, o := range a.outcomes {
		var time, rate, met float64
		for i, c := range o.Chains {
			time, rate = time+c.Rate*o.Responses[i].Mean.Value, rate+c.Rate
		}
		for _, s := range o.Surges {
			met += float64(plan.CountMet(s.Responses)) / float64(len(o.Surges)*len(o.Chains))
		}
		headroom := planFigure("-")
		if o.MeetsAll() && o.Growth >= 1 {
			headroom = planFigure(fmt.Sprintf("+%.0f%%", 100*(o.Growth-1)))
		}
		t.Add(string(o.Policy), metOf(o.Responses), planFigure(fmt.Sprintf("%.0f%%", 100*met)), responseFigure(time/rate), headroom)
	}
	return t
}

func (a *advice) sizeTable() *table.Table {
	t := table.New("service", "now", "busy")
	total := []any{"in all", a.given.Instances(), planFigure("")}
	met := []any{"bounds met", planFigure(""), planFigure("")}
	for i, load := range a.chosen.Loads() {
		t.Add(a.given.Services[i].Name, a.given.Services[i].Instances, load)
	}
	for _, o := range a.outcomes {
		t.Columns, total, met = append(t.Columns, string(o.Policy)), append(total, o.Instances()), append(met, metOf(o.Responses))
		for i, s := range o.Services {
			t.Rows[i] = append(t.Rows[i], s.Instances)
		}
	}
	t.Add(total...)
	t.Add(met...)
	return t
}

func boundedName(c plan.Chain) string {
	if c.Percentile == 0 {
		return "mean"
	}
	return fmt.Sprint("p", c.Percentile)
}

func estimateFigure(e plan.Estimate) planFigure {
	switch {
	case math.IsInf(e.Value, 1):
		return responseFigure(e.Value)
	case math.IsNaN(e.Low):
		return "~" + planTime(e.Value)
	}
	return planTime(e.Value) + planFigure(fmt.Sprintf(" ±%.0f%%", math.Ceil(100*max(e.High-e.Value, e.Value-e.Low)/max(e.Value, 1e-300))))
}

func (a *advice) chainTable() *table.Table {
	t := table.New("chain", "requests/s", "mean", "p99", "bound", "of bound", "met")
	for i, c := range a.chosen.Chains {
		r, met := a.chosen.Responses[i], "no"
		if r.Met {
			met = "yes"
		}
		if r.Close {
			met += "?"
		}
		t.Add(c.Name, c.Rate, estimateFigure(r.Mean), estimateFigure(r.P99),
			planFigure(boundedName(c)+" ")+planTime(c.Bound), planShare(r.Bounded.Value/c.Bound), met)
	}
	return t
}

func (a *advice) serviceTable() *table.Table {
	t := table.New("service", "instances", "busy", "utilization")
	for _, row := range a.serviceRows(a.chosen).Rows {
		t.Add(row[0], row[1], row[2], planShare(row[3].(float64)))
	}
	return t
}

func (a *advice) showDesign(page *planPage) {
	o := a.chosen
	if o.Policy == plan.Shared {
		return
	}
	visits := make([][]plan.Visit, len(o.Services))
	for _, v := range o.Visits {
		visits[v.Service] = append(visits[v.Service], v)
	}
	t := table.New("service", "instances of each chain")
	if o.Policy == plan.Priority {
		t.Columns[1] = "priorities, highest first"
	}
	for i, s := range o.Services {
		slices.SortStableFunc(visits[i], func(a, b plan.Visit) int { return b.Priority - a.Priority })
		var parts []string
		for _, v := range visits[i] {
			if number := cmp.Or(v.Priority, v.Instances); number > 0 {
				parts = append(parts, fmt.Sprintf("%s: %d", o.Chains[v.Chain].Name, number))
			}
		}
		switch {
		case parts != nil:
			t.Add(s.Name, strings.Join(parts, ", "))
		case visits[i] != nil:
			t.Add(s.Name, "too few to divide, so shared")
		}
	}
	page.show(t)
	if o.Buckets != nil {
		buckets := table.New("chain", "runs last above requests/s", "burst")
		for i, b := range o.Buckets {
			buckets.Add(o.Chains[i].Name, b.Rate, b.Burst)
		}
		page.show(buckets)
	}
}

func (a *advice) showSurges(page *planPage) {
	if len(a.chosen.Surges) == 0 {
		return
	}
	who := "one chain"
	if len(a.chosen.Surges) < len(a.given.Chains) {
		who = fmt.Sprintf("one of the %d busiest chains", len(a.chosen.Surges))
	}
	page.say("If %s has %g times its traffic, and nothing is planned anew:", who, a.Surge)
	t := table.New("surging", "policy", "its mean", "bounds met", "missed by")
	for i, first := range a.chosen.Surges {
		name := a.given.Chains[first.Chain].Name
		for _, o := range a.outcomes {
			responses := o.Surges[i].Responses
			missed := chainsWhere(o, responses, func(r plan.Response) bool { return !r.Met })
			if len(missed) > 4 {
				missed = append(missed[:3], fmt.Sprint(len(missed)-3, " others"))
			}
			t.Add(name, string(o.Policy), estimateFigure(responses[first.Chain].Mean), metOf(responses), table.InWords(missed))
			name = ""
		}
	}
	page.show(t)
}

func (a *advice) sayMethod(page *planPage) {
	text := "Instances compete for the calls in their queue. Times are simulated, with 95% intervals."
	byFormulas := strings.Contains(page.String(), " ~")
	if byFormulas {
		text += " Those with ~ come from formulas alone."
	}
	tooClose := slices.ContainsFunc(a.chosen.Responses, func(r plan.Response) bool { return r.Close })
	if tooClose {
		text += " A ? is too close to call."
	}
	if byFormulas || tooClose {
		text += " A higher --effort simulates more."
	}
	page.say("%s", text)
}
