package chains

import (
	"fmt"
	"math"

	"peerscope/colba"
	"peerscope/tui/draw"
)

// verdict says how a chain fares, by a glyph and in words as well as by colour.
func verdict(c colba.ChainState) (glyph rune, style draw.Style, words string) {
	switch {
	case c.Admitted < 1:
		return '✗', draw.Bad, draw.Percent(1-c.Admitted) + " shed"
	case math.IsNaN(c.Dropped):
		return '·', draw.Muted, "idle"
	case c.Met:
		return '✓', draw.Good, "met"
	case c.Last:
		return '✗', draw.Warn, "runs last"
	case c.Waived:
		return '✗', draw.Warn, "given up"
	case !(c.Measured >= c.Bound):
		return '✗', draw.Bad, draw.Percent(c.Dropped) + " lost"
	}
	return '✗', draw.Bad, "missed"
}

func metText(s colba.State) string {
	met := 0
	for _, c := range s.Chains {
		if c.Met {
			met++
		}
	}
	return fmt.Sprintf("%d of %d met", met, len(s.Chains))
}

// gauge paints a response on a scale that puts every chain's bound in one column.
func gauge(chain colba.ChainState, style draw.Style, predicted bool) func(draw.Canvas) {
	return func(c draw.Canvas) {
		bound := c.W * 4 / 5
		share := func(response float64) float64 { return min(1, response/chain.Bound*(float64(bound)+0.5)/float64(c.W)) }
		c.Meter(style, share(chain.Measured))
		c.Set(bound, 0, draw.Plain, '┃')
		if predicted && chain.Predicted > 0 {
			c.Set(min(int(share(chain.Predicted)*float64(c.W)), c.W-1), 0, draw.Plain, '◆')
		}
	}
}

// measureName is what a chain's bound limits.
func measureName(chain colba.ChainState) string {
	if chain.Percentile == 0 {
		return "Mean"
	}
	return fmt.Sprint("p", chain.Percentile)
}

func (v *view) drawResponses(c draw.Canvas, s *snapshot) draw.Canvas {
	return c.Table(draw.Table{
		Columns: []draw.Column{
			{Title: "chain"}, {Title: "traffic", Right: true}, {Title: "measured", Right: true}, {Title: "predicted", Right: true},
			{Title: "bound", Right: true}, {Width: 10, Grow: true}, {Width: 11},
		},
		Rows: len(s.Chains), Cursor: &v.cursor,
		Row: func(i int) []draw.Cell {
			chain, surge := s.Chains[i], draw.Muted
			if chain.Surge != 1 {
				surge = draw.Accent | draw.Bold
			}
			glyph, style, words := verdict(chain)
			bound := s.time(chain.Bound)
			if chain.Percentile != 0 {
				bound = measureName(chain) + " " + bound
			}
			return []draw.Cell{
				{Text: draw.Shorten(chain.Name, max(14, c.W-70)), Style: s.hue(i)}, {Text: "×" + draw.Fixed(chain.Surge, 1), Style: surge},
				{Text: s.time(chain.Measured), Style: draw.Bold}, {Text: s.time(chain.Predicted)}, {Text: bound},
				{Paint: gauge(chain, s.hue(i), true)}, {Text: string(glyph) + " " + words, Style: style},
			}
		},
	})
}

func (v *view) drawMatrix(c draw.Canvas, s *snapshot) {
	switch {
	case s.Divides():
		c = c.Pane("Allocation", fmt.Sprintf("▲▼ in the last %d cycles", colba.ChangeCycles))
	case s.Policy == colba.Prioritized:
		c = c.Pane("Priorities", "1st is served first")
	default:
		c = c.Pane("Allocation", "every service is shared")
	}
	width := 5
	for _, service := range s.Services {
		width = max(width, min(draw.Width(service.Name), 8))
	}
	services := s.visibleServices(max(1, (c.W-1-min(s.nameWidth(), 11))/(width+1)))
	columns := []draw.Column{{}}
	for _, i := range services {
		columns = append(columns, draw.Column{Title: draw.Shorten(s.Services[i].Name, width), Width: width, Grow: len(services) <= 6})
	}
	top := pageStart(v.cursor.Index, c.H-1, len(s.Chains))
	c.Table(draw.Table{Columns: columns, Gap: 1, Rows: len(s.Chains) - top, Row: func(row int) []draw.Cell {
		chain := s.Chains[top+row]
		cells := []draw.Cell{{Text: draw.Shorten(chain.Name, 11) + " ", Style: s.hue(top + row)}}
		for _, i := range services {
			cell := draw.Cell{Text: "·", Style: draw.Faint}
			if step, ok := chain.Find(i); ok {
				cell = draw.Cell{Text: countText(step, s.Services[i]) + changeText(step)}
				if step.Change != 0 {
					cell.Style = changeStyle(step) | draw.Reverse
				}
			}
			cells = append(cells, cell)
		}
		return cells
	}})
}

var policyNames = map[string]string{
	colba.ChainOriented: "COLBA", colba.InstanceOriented: "instance", colba.MicroserviceOriented: "shared pool", colba.Prioritized: "priority",
}

func (s *snapshot) nameWidth() (width int) {
	for _, chain := range s.Chains {
		width = max(width, draw.Width(chain.Name))
	}
	return width
}

func drawPolicies(c draw.Canvas, s *snapshot) {
	note := "same requests, random dispatch"
	if s.Competing {
		note = "same requests, competing consumers"
	}
	c = c.Pane("Policies", note)
	recent := snapshot{policies: s.policies, past: s.past.Tail(30)}
	rest := c.Table(draw.Table{
		Columns: []draw.Column{{}, {Title: "bounds met", Width: 10, Grow: true}, {Title: "mean", Right: true}, {Title: "dropped", Right: true}},
		Rows:    len(s.policies),
		Row: func(i int) []draw.Cell {
			policy, mark := s.policies[i], " "
			if i == s.policy {
				mark = "▸"
			}
			return []draw.Cell{
				{Text: mark + policyNames[policy.Policy], Style: draw.Bold}, {Paint: func(c draw.Canvas) { drawVerdicts(c, policy) }},
				{Text: s.time(draw.Mean(recent.series(i, "response_mean")))},
				{Text: draw.Percent(draw.Mean(recent.series(i, "dropped")))},
			}
		},
	})
	if len(s.policies) > 1 && rest.H > 7 {
		drawRivals(rest.Below(1), s)
		return
	}
	remark := "Short of overload a shared pool has the lower mean, but it is blind to bounds. The instance policy is COLBA with a delay at each hop."
	switch {
	case len(s.policies) == 1:
		remark = "The colba and colba-surge presets, or the setting colba.baselines, run rivals beside this one."
	case s.Competing:
		remark = "The priority policy shares every instance as the pool does, but serves the chain with least time to spare first."
	}
	if len(draw.Lines(remark, rest.W)) < rest.H {
		rest.Below(1).Wrap(draw.Muted, remark)
	}
}

func drawVerdicts(c draw.Canvas, policy colba.State) {
	if len(policy.Chains) > c.W {
		c.Text(0, 0, draw.Plain, metText(policy))
		return
	}
	for i, chain := range policy.Chains {
		glyph, style, _ := verdict(chain)
		c.Set(i*min(2, c.W/len(policy.Chains)), 0, style, glyph)
	}
}

func drawScore(c draw.Canvas, s *snapshot) {
	pen := c.At(0, 0)
	for _, policy := range s.policies {
		pen = pen.Put(draw.Muted, policyNames[policy.Policy]+" ").Put(draw.Bold, metText(policy)+"   ")
	}
}
