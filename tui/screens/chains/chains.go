// Package chains is the screen of COLBA: request chains drawn through their
// services, the instances that each holds, and its response against its bound.
package chains

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"peerscope/colba"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
)

// Screen is the Chains tab.
var Screen = screen.Define(
	screen.Info{
		Name: "Chains", Protocol: "colba", Pane: screen.DefinePane("colba", captureAll, drawPane),
		About: "Request chains bargain for each service's instances. Surge one with ] or tighten its bound with {, and watch the others give way.",
		Words: []screen.Word{
			{Term: "service", Meaning: "One kind of work, such as A. Its instances are the peers that do it"},
			{Term: "chain", Meaning: "A kind of request, which passes through several services in order"},
			{Term: "bound", Meaning: "The longest that a chain's response may take, on average unless a percentile is named"},
			{Term: "measured", Meaning: "The response of the chain's recent requests, in cycles unless a unit is shown"},
			{Term: "predicted", Meaning: "What a queueing model expects from the instances that the chain holds"},
			{Term: "COLBA", Meaning: "Each chain holds instances of its own, and a controller moves them to where bounds are at risk"},
			{Term: "shared pool", Meaning: "All chains share all instances, first come, first served"},
			{Term: "priority", Meaning: "All chains share all instances, and the one with least time to spare goes first"},
		},
	},
	capture,
	func() screen.View[query, snapshot] { return &view{} },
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

type view struct {
	cursor draw.Cursor
	policy int
	page   int // what a small terminal shows under the map
	roomy  bool
}

func (v *view) Query() query { return query{v.cursor.Index, v.policy} }

func (v *view) Draw(c draw.Canvas, s *snapshot) {
	v.cursor.Move(0, len(s.Chains))
	lanes := min(len(s.Chains), 10)
	v.roomy = c.W >= 110 && c.H >= 2*lanes+18
	if !v.roomy {
		rows := c.Rows(min(lanes+3, c.H/2+1), draw.Flex(1))
		v.drawMap(rows[0], s)
		v.drawPage(rows[1], s)
		return
	}
	const frames, header, chart = 2, 1, 11
	tables := lanes + frames + header
	mapHeight := lanes + frames + header
	if tall := 2*lanes + frames + 4; c.H >= tall+tables+chart-2 {
		mapHeight = tall
	}
	rows := c.Rows(mapHeight, tables, draw.Flex(1))
	v.drawMap(rows[0], s)
	side := min(max(c.W*3/8, 46), 70)
	middle, bottom := rows[1].Cols(draw.Flex(1), side), rows[2].Cols(draw.Flex(1), side)
	v.drawResponses(middle[0].Pane("Response against the bound", "━ measured  ◆ predicted  ┃ bound"), s)
	v.drawMatrix(middle[1], s)
	drawChart(bottom[0], s)
	drawPolicies(bottom[1], s)
}

const pages = 4

func (v *view) drawPage(c draw.Canvas, s *snapshot) {
	switch v.page {
	case 0:
		rest := v.drawResponses(c.Inset(1, 0), s)
		if rest.H > 6 {
			drawChart(c.Sub(0, c.H-rest.H, c.W, rest.H-1), s)
		}
		drawScore(rest.Row(rest.H-1), s)
	case 1:
		drawChart(c, s)
	case 2:
		drawPolicies(c, s)
	default:
		v.drawMatrix(c, s)
	}
}

// Choices implements screen.Chooser.
func (v *view) Choices(s *snapshot) []screen.Choice {
	var policies []string
	for _, policy := range s.policies {
		policies = append(policies, policyNames[policy.Policy])
	}
	return []screen.Choice{
		screen.Page(&v.page, "responses", "chart", "policies", "matrix"),
		screen.RowByName("chain", "The name of the selected chain.", &v.cursor, s.Chains, func(c colba.ChainState) string { return c.Name }),
		screen.OneOf("policy", "The policy on show, of those that run: COLBA, instance, shared pool, priority.", &v.policy, policies...),
	}
}

func (v *view) Keys(s *snapshot) []screen.Key {
	var chain colba.ChainState
	if v.cursor.Index < len(s.Chains) {
		chain = s.Chains[v.cursor.Index]
	}
	change := func(ui screen.UI, what string, value, low, high float64) {
		ui.Send(world.Event{Do: what, Key: chain.Name, Value: min(max(value, low), high)})
	}
	return append(screen.CursorKeys(&v.cursor, len(s.Chains), "chain"),
		screen.Key{Names: "[ ]", Changes: true, Label: "surge", Help: "Give the selected chain less or more traffic", Do: func(ui screen.UI, which int) {
			change(ui, "surge", math.Round(100*chain.Surge+20*float64(screen.Sign(which)))/100, 0, colba.MaxSurge)
		}},
		screen.Key{Names: "{ }", Changes: true, Label: "bound", Help: "Tighten or loosen the selected chain's bound", Do: func(ui screen.UI, which int) {
			bound := chain.Bound * cmp.Or(s.Seconds, 1) * math.Pow(1.25, float64(screen.Sign(which)))
			bound, _ = strconv.ParseFloat(strconv.FormatFloat(bound, 'g', 3, 64), 64)
			change(ui, "bound", bound, colba.MinBound, colba.MaxBound)
		}},
		screen.Key{Names: "m", Label: "policy", Help: "Show the next of the policies that run side by side", Off: len(s.policies) < 2, Do: func(screen.UI, int) {
			v.policy = (v.policy + 1) % len(s.policies)
		}},
		screen.Key{Names: "r", Changes: true, Label: "rules", Help: "Switch between searching for whole instances and the slides' rounding down", Off: !s.Divides(), Do: func(ui screen.UI, _ int) {
			rounding := "floor"
			if s.floor {
				rounding = "search"
			}
			ui.Send(world.Event{Do: "set", Key: "colba.rounding", Value: rounding})
		}},
		screen.Key{Names: "v", Label: "view", Help: "On a small terminal, show the responses, the chart, the policies or the matrix", Off: v.roomy, Do: func(screen.UI, int) {
			v.page = (v.page + 1) % pages
		}},
	)
}

func captureAll(w *world.World) snapshot {
	sys, _ := world.Find[*colba.System](w)
	s := snapshot{policies: sys.States(), past: screen.Recent(w, colba.HistoryCycles)}
	s.State = s.policies[0]
	return s
}

func drawPane(c draw.Canvas, s *snapshot) {
	c = c.Pane("Chains", metText(s.State))
	if len(s.Chains) > c.H && len(s.Chains) <= 2*c.H && c.W >= 36 {
		halves := c.Cols(draw.Flex(1), 1, draw.Flex(1))
		drawChainGauges(halves[0], s, 0, c.H)
		drawChainGauges(halves[2], s, c.H, len(s.Chains))
		return
	}
	if c.H > len(s.Chains) {
		c.Text(0, 0, draw.Muted, "response against its bound ┃")
		c = c.Below(1)
	}
	if c = drawChainGauges(c, s, 0, len(s.Chains)).Below(1); c.H > 1 {
		drawShares(c, s)
	}
	if c = c.Below(len(s.Services) + 2); c.H > 6 {
		var series []draw.Series
		for i, policy := range s.policies {
			series = append(series, draw.Series{Name: policyNames[policy.Policy], Style: draw.Hue(i), Values: s.series(i, "response_mean")})
		}
		c.Heading("Mean response of all requests").Chart(s.past.Chart(series...))
	}
}
