package traces

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"peerscope/colba/plan"
	"peerscope/colba/sim"
	"peerscope/internal/table"
	"peerscope/internal/tomlfile"
)

const (
	// MaxDepth is how deeply spans may nest.
	MaxDepth = 200
	// MinSampling is the least share of requests that can have been traced.
	MinSampling = 1e-9
	// The traced times include waiting, so a service gets slots enough to add next to none.
	shareWaiting = 0.002
)

// Given is what the user knows and traces may lack.
type Given struct {
	// Sampling is the share of requests that were traced, or 0.
	Sampling  float64
	Instances map[string]int
}

// Measurement is a system, and how it was arrived at.
type Measurement struct {
	plan.System
	Traced []Traced // by chain
	// Notes tell what was read, and what was repaired or left out.
	Notes []string
}

// Traced is what the traces show of a chain's responses, in seconds.
type Traced struct {
	Requests  int
	Mean, P99 float64
}

// Measure describes the system that made the spans.
func Measure(spans []Span, given Given) (*Measurement, error) {
	f := &requestFinder{names: map[[2]string]string{}}
	traces := groupByTrace(spans, &f.repairs)
	seconds, paused := window(traces)
	for _, trace := range traces {
		f.addTrace(trace)
	}
	if f.tooDeep {
		return nil, fmt.Errorf("spans are nested more than %d deep", MaxDepth)
	}
	m, services := &Measurement{}, &serviceTable{index: map[string]int{}}
	sampled := true
	for _, c := range groupByChain(f.requests, &f.repairs) {
		rate := 0.0
		for _, r := range slices.Concat(c.requests, c.fragments) {
			rate += 1 / cmp.Or(given.Sampling, r.sampling, 1) / cmp.Or(seconds, 1)
			sampled = sampled && cmp.Or(given.Sampling, r.sampling) > 0
		}
		m.addChain(c.requests, rate, services)
	}
	if len(m.Chains) == 0 {
		return nil, errors.New("the traces hold no timed span of any service")
	}
	m.Notes = f.notes(len(spans), len(traces), seconds, paused)
	switch {
	case seconds == 0:
		m.ask("What are the arrival rates? The traces all start at one time, so each counts as one a second. Set each arrival_rate.")
	case !sampled:
		m.ask("What share of requests was traced? The traces do not say, so the rates assume all. Import again with --sampling 1%%, or whatever it was.")
	}
	if err := m.addServices(services, given.Instances); err != nil {
		return nil, err
	}
	m.ask("What are the bounds? Each worst_response is twice the traced 99th percentile.")
	return m, nil
}

func (m *Measurement) ask(format string, args ...any) {
	m.Unconfirmed = append(m.Unconfirmed, fmt.Sprintf(format, args...))
}

// window returns the seconds in which the traces were recorded, and those
// between recordings, which do not count.
func window(traces [][]*node) (seconds, paused float64) {
	var gaps []float64
	for i := 1; i < len(traces); i++ {
		gaps = append(gaps, (startOf(traces[i])-startOf(traces[i-1]))/1e6)
	}
	if gaps == nil {
		return 0, 0
	}
	slices.Sort(gaps)
	pause, counted := max(60, 100*gaps[(len(gaps)-1)*9/10]), 0
	for _, gap := range gaps {
		if gap > pause {
			paused += gap
		} else {
			seconds, counted = seconds+gap, counted+1
		}
	}
	return seconds / float64(counted) * float64(len(traces)), paused
}

type chain struct{ requests, fragments []request }

// groupByChain returns the busiest first. A request that has lost its root, and
// begins with a call that whole requests make further in, only counts towards their rate.
func groupByChain(requests []request, counts *repairs) (chains []*chain) {
	// inner has the chain within which each operation is called.
	byName, inner := map[string]*chain{}, map[string]*chain{}
	var mark func(c *call, in *chain)
	mark = func(c *call, in *chain) {
		for _, next := range c.calls {
			name := strings.ToLower(next.String())
			inner[name] = cmp.Or(inner[name], in)
			mark(next, in)
		}
	}
	add := func(r request) *chain {
		name := strings.ToLower(r.chain)
		if byName[name] == nil {
			byName[name] = &chain{}
			chains = append(chains, byName[name])
		}
		byName[name].requests = append(byName[name].requests, r)
		return byName[name]
	}
	anyRootless := slices.ContainsFunc(requests, func(r request) bool { return r.rootless })
	for _, r := range requests {
		if r.rootless {
			continue
		}
		c := add(r)
		if anyRootless {
			mark(r.call, c)
		}
	}
	counted := map[string]bool{}
	for _, r := range requests {
		if !r.rootless {
			continue
		}
		name := strings.ToLower(r.chain)
		switch whole := inner[name]; {
		case whole == nil || byName[name] != nil:
			add(r)
		case !counted[r.trace]:
			whole.fragments, counted[r.trace] = append(whole.fragments, r), true
			counts.fragments++
		}
	}
	slices.SortStableFunc(chains, func(a, b *chain) int { return len(b.requests) - len(a.requests) })
	return chains
}

func (m *Measurement) addChain(requests []request, rate float64, services *serviceTable) {
	var roots []*call
	var responses []float64
	for _, r := range requests {
		roots, responses = append(roots, r.call), append(responses, (r.end-r.start)/1e6)
	}
	slices.Sort(responses)
	traced := Traced{len(roots), stat.Mean(responses, nil), stat.Quantile(0.99, stat.Empirical, responses, nil)}
	chain := plan.Chain{Name: requests[0].chain, Rate: rate, Bound: max(2*traced.P99, 1e-3), Percentile: 99, Chain: mergeRequests(roots, services)}
	calls := false
	plan.EachStep(chain.Steps, func(step *sim.Step, _ float64) { calls = calls || step.Time > 0 })
	if calls {
		m.Chains, m.Traced = append(m.Chains, chain), append(m.Traced, traced)
	}
}

// serviceTable numbers services as they are met, and keeps their hosts.
type serviceTable struct {
	index map[string]int
	names []string
	hosts []map[string]bool
}

func (s *serviceTable) add(calls []*call) int {
	key := strings.ToLower(calls[0].service)
	at, ok := s.index[key]
	if !ok {
		at = len(s.names)
		s.index[key] = at
		s.names, s.hosts = append(s.names, calls[0].service), append(s.hosts, map[string]bool{})
	}
	for _, c := range calls {
		if c.host != "" {
			s.hosts[at][c.host] = true
		}
	}
	return at
}

func (m *Measurement) addServices(seen *serviceTable, given map[string]int) error {
	for i, name := range seen.names {
		m.Services = append(m.Services, plan.Service{Name: name, Instances: max(1, len(seen.hosts[i])), Concurrency: 1})
	}
	known := map[int]bool{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at, ok := seen.index[strings.ToLower(strings.TrimSpace(name))]
		if !ok {
			return fmt.Errorf("--instances: %w", tomlfile.Unknown("service", name, seen.names))
		}
		m.Services[at].Instances, known[at] = given[name], true
	}
	var counted, guessed []string
	for i, load := range m.Loads() {
		s := &m.Services[i]
		s.Concurrency = int(min(math.Ceil(float64(plan.LeastSlots(min(load, 1e12), shareWaiting))/float64(s.Instances)), plan.MaxConcurrency))
		switch {
		case known[i]:
		case len(seen.hosts[i]) > 0:
			counted = append(counted, s.Name)
		default:
			guessed = append(guessed, s.Name)
		}
	}
	if guessed != nil {
		m.ask("How many instances are there of %s? The traces do not say, so each has 1. Set instances, or import again with --instances NAME=N.", table.InWords(guessed))
	}
	if counted != nil {
		m.ask("Are there more instances of %s? Each has as many as the traces show hosts.", table.InWords(counted))
	}
	m.ask("How many requests does an instance serve at once? Each concurrency is the least that adds next to no waiting at the traced rates.")
	return nil
}

func (counts repairs) notes(spans, traces int, seconds, paused float64) []string {
	notes := []string{
		fmt.Sprintf("Measured from %d spans in %d traces, over %v.", spans, traces, plan.Seconds(seconds)),
		"Times measured under load include waiting, so they overstate the work. Traces from a quiet hour are best.",
	}
	if paused > 0 {
		notes = append(notes, fmt.Sprintf("Long pauses with no trace, %v in all, were taken for time between recordings.", plan.Seconds(paused)))
	}
	for _, fault := range []struct {
		count int
		what  string
	}{
		{counts.untimed, "Spans left out for lack of a start or a duration"},
		{counts.circular, "Traces left out because their spans are each other's parents"},
		{counts.orphans, "Spans whose parent is missing, put under the span that encloses them"},
		{counts.fragments, "Traces whose root is missing, counted only towards the rates"},
		{counts.skewed, "Spans moved into their parents because clocks disagree"},
	} {
		if fault.count > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d.", fault.what, fault.count))
		}
	}
	return notes
}

// Text returns the plan file.
func (m *Measurement) Text() string {
	var notes []string
	for _, t := range m.Traced {
		notes = append(notes, fmt.Sprintf("Traced: mean %v and p99 %v, of %d.", plan.Seconds(t.Mean), plan.Seconds(t.P99), t.Requests))
	}
	return "# " + strings.Join(m.Notes, "\n# ") + "\n\n" + m.System.Text(notes)
}
