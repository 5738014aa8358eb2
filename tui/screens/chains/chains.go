// Package chains is the screen of COLBA: request chains drawn through their
// services, the instances that each holds, and its response against its bound.
package chains

import (
	"cmp"
	"math"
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
	mapHeight := tables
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
		screen.Key{Names: "[ ]", Changes: true, Label: "surge", Help: "Give the selected chain less or more traffic",
			Do: func(ui screen.UI, which int) {
				change(ui, "surge", math.Round(100*chain.Surge+20*float64(screen.Sign(which)))/100, 0, colba.MaxSurge)
			}},
		screen.Key{Names: "{ }", Changes: true, Label: "bound", Help: "Tighten or loosen the selected chain's bound",
			Do: func(ui screen.UI, which int) {
				bound := chain.Bound * cmp.Or(s.Seconds, 1) * math.Pow(1.25, float64(screen.Sign(which)))
				bound, _ = strconv.ParseFloat(strconv.FormatFloat(bound, 'g', 3, 64), 64)
				change(ui, "bound", bound, colba.MinBound, colba.MaxBound)
			}},
		screen.Key{Names: "m", Label: "policy", Help: "Show the next of the policies that run side by side",
			Off: len(s.policies) < 2, Do: func(screen.UI, int) {
				v.policy = (v.policy + 1) % len(s.policies)
			}},
		screen.Key{Names: "r", Changes: true, Label: "rules", Help: "Switch between searching for whole instances and the slides' rounding down",
			Off: !s.Divides(), Do: func(ui screen.UI, _ int) {
				rounding := "floor"
				if s.floor {
					rounding = "search"
				}
				ui.Send(screen.Set("colba.rounding", rounding))
			}},
		screen.Key{Names: "v", Label: "view", Help: "On a small terminal, show the responses, the chart, the policies or the matrix",
			Off: v.roomy, Do: func(screen.UI, int) {
				v.page = (v.page + 1) % pages
			}},
	)
}
