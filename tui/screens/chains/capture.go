package chains

import (
	"cmp"
	"math"
	"slices"

	"peerscope/colba"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
)

// query is the selected chain, and the policy on view.
type query struct{ chain, policy int }

type snapshot struct {
	colba.State                  // of the policy on view
	policies    []colba.State    // the chosen one first
	query                        // as far as it could be met
	histories   [][]colba.Sample // of the selected chain, by policy
	past        screen.Past
	floor       bool
}

func capture(w *world.World, q query) snapshot {
	sys, _ := world.Find[*colba.System](w)
	s := captureAll(w)
	s.query = query{min(q.chain, len(s.Chains)-1), q.policy % len(s.policies)}
	s.State = s.policies[s.policy]
	for policy := range s.policies {
		s.histories = append(s.histories, sys.History(policy, s.chain))
	}
	s.floor = w.Settings().Table("colba").(*colba.Settings).Rounding == "floor"
	return s
}

func captureAll(w *world.World) snapshot {
	sys, _ := world.Find[*colba.System](w)
	s := snapshot{policies: sys.States(), past: screen.Recent(w, colba.HistoryCycles)}
	s.State = s.policies[0]
	return s
}

// time writes cycles, or real time if the chains come from a plan file.
func (s *snapshot) time(cycles float64) string {
	seconds := cycles * s.Seconds
	switch {
	case math.IsInf(cycles, 1):
		return "∞"
	case s.Seconds == 0 || math.IsNaN(cycles):
		return draw.Fixed(cycles, 2)
	case seconds > 0 && seconds < 0.01:
		return draw.Fixed(1000*seconds, 2) + "ms"
	case seconds < 1:
		return draw.Fixed(1000*seconds, 0) + "ms"
	}
	return draw.Fixed(seconds, 2) + "s"
}

// visibleServices picks as many services as there is room for: the selected chain's, and those after its first.
func (s *snapshot) visibleServices(room int) (services []int) {
	add := func(service int) {
		if len(services) < room && !slices.Contains(services, service) {
			services = append(services, service)
		}
	}
	steps := s.Chains[s.chain].Steps
	for _, step := range steps {
		add(step.Service)
	}
	for i := range s.Services {
		add((steps[0].Service/6*6 + i) % len(s.Services))
	}
	slices.Sort(services)
	return services
}

// hue gives a chain its colour. The slides name theirs after colours.
func (s *snapshot) hue(chain int) draw.Style {
	named := map[string]draw.Style{"red": draw.Bad, "green": draw.Good, "blue": draw.Accent}
	return cmp.Or(named[s.Chains[chain].Name], draw.Hue(chain))
}

// series returns the recent values of a metric of the i-th policy.
func (s *snapshot) series(i int, metric string) []float64 {
	if i == 0 {
		return s.past.Series("colba_" + metric)
	}
	return s.past.Series(colba.MetricPrefix(s.policies[i].Policy) + metric)
}
