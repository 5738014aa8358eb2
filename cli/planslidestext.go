package cli

import (
	"fmt"
	"io"
	"math"
	"slices"

	"peerscope/colba/alloc"
	"peerscope/internal/table"
)

func (p *slidesPlan) writeText(w io.Writer) error {
	var page planPage
	if p.Allocation != nil {
		p.showAllocation(&page)
	} else {
		p.showCauses(&page)
	}
	return page.write(w)
}

func (p *slidesPlan) showAllocation(page *planPage) {
	objective := p.Solution.Objective
	if p.Status == alloc.Optimal {
		page.say("Status: optimal. Every chain meets its bound, and no plan is better.")
	} else {
		page.say("Status: feasible. Every chain meets its bound. No plan's objective is more than %.2g higher; "+
			"a higher --effort may close that gap.", p.Ceiling-objective)
	}
	chains := table.New("chain", "requests/s", "response", "bound", "of bound", "headroom")
	steps := table.New("chain", "service", "instances", "utilization", "response")
	for i, c := range p.Chains {
		counts := p.Allocation[i]
		response := c.Response(counts)
		chains.Add(c.Name, c.Rate, planTime(response), planTime(c.Bound), planShare(response/c.Bound), "+"+planShare(c.Headroom(counts)))
		for j, s := range c.Steps {
			load := c.Rate * s.Time
			steps.Add(c.Name, p.Services[s.Service].Name, counts[j],
				planShare(load/float64(counts[j])), planTime(alloc.StepResponse(s.Time, load, counts[j])))
		}
	}
	page.show(chains)
	page.show(steps)
	page.show(p.serviceText())
	page.say("Headroom: all traffic can grow by %s on this plan, and by %s if the instances are divided anew.",
		planShare(p.headroom()), planShare(p.growth))
	page.say("Objective: %.6g. With fractions of instances it would be %.6g, a gap of %.2g.",
		objective, p.Relaxed, max(0, p.Relaxed-objective))
}

func (p *slidesPlan) showCauses(page *planPage) {
	if p.Status == alloc.Infeasible {
		page.say("Status: infeasible. No division of these instances meets every bound.")
	} else {
		page.say("Status: unknown. The search found neither a plan nor a proof that there is none.")
	}
	for _, cause := range p.causes() {
		page.say("%s", cause)
	}
	var additions []string
	for s, extra := range p.diagnosis.Extra {
		if extra > 0 {
			additions = append(additions, fmt.Sprintf("%d more of %s", extra, p.Services[s].Name))
		}
	}
	less := ""
	if p.growth > -1 {
		less = fmt.Sprintf("%.1f%%", math.Ceil(-1000*p.growth)/10)
	}
	page.sayRemedy(additions, len(p.diagnosis.TooSlow) > 0, less)
	page.show(p.serviceText())
}

func (p *slidesPlan) serviceText() *table.Table {
	t := p.serviceRows()
	t.Columns[4] = "least stable"
	for _, row := range t.Rows {
		row[3] = planShare(row[3].(float64))
	}
	if p.Allocation != nil {
		t.Columns = t.Columns[:4]
		for i, row := range t.Rows {
			t.Rows[i] = row[:4]
		}
	}
	return t
}

// causes words the diagnosis, a sentence or two for each cause.
func (p *slidesPlan) causes() []string {
	causes := []string{}
	for _, i := range p.diagnosis.TooSlow {
		c := p.Chains[i]
		causes = append(causes, fmt.Sprintf("Chain %s takes %s with no queueing, and its bound is %s. %s",
			c.Name, planTime(c.BareTime()), planTime(c.Bound), tooSlowAdvice))
	}
	loads, least, users := p.Loads(), p.LeastInstances(), make([][]string, len(p.Services))
	for _, c := range p.Chains {
		for _, s := range c.Steps {
			users[s.Service] = append(users[s.Service], c.Name)
		}
	}
	for _, i := range p.diagnosis.Short {
		s := p.Services[i]
		causes = append(causes, fmt.Sprintf("Service %s needs at least %d instances and has %d. The traffic of %s keeps %s busy, "+
			"and each chain needs whole instances with time to spare.", s.Name, least[i], s.Instances, table.InWords(users[i]), table.Text(loads[i])))
	}
	for _, group := range p.diagnosis.Conflicts {
		causes = append(causes, p.conflictText(group))
	}
	return causes
}

func (p *slidesPlan) conflictText(group []int) string {
	var chains, services []string
	for _, i := range group {
		chains = append(chains, p.Chains[i].Name)
		for _, s := range p.Chains[i].Steps {
			services = append(services, p.Services[s.Service].Name)
		}
	}
	slices.Sort(services)
	text := "Chains " + table.InWords(chains) + " cannot all meet their bounds"
	if len(group) == 1 {
		text = "Chain " + chains[0] + " cannot meet its bound"
	}
	text += " on the instances of " + table.InWords(slices.Compact(services))
	if len(group) < len(p.Chains) {
		text += ", even if the other chains keep only enough to be stable"
	}
	return text + "."
}
