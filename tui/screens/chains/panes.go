package chains

import (
	"fmt"
	"math"

	"peerscope/colba"
	"peerscope/tui/draw"
	"peerscope/world"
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

func responseText(response float64) string {
	if math.IsInf(response, 1) {
		return "∞"
	}
	return draw.Fixed(response, 2)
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
			return []draw.Cell{
				{Text: fmt.Sprintf("%.14s", chain.Name), Style: s.hue(i)}, {Text: "×" + draw.Fixed(chain.Surge, 1), Style: surge},
				{Text: responseText(chain.Measured), Style: draw.Bold}, {Text: responseText(chain.Predicted)}, {Text: responseText(chain.Bound)},
				{Paint: gauge(chain, s.hue(i), true)}, {Text: string(glyph) + " " + words, Style: style},
			}
		},
	})
}

func (v *view) drawMatrix(c draw.Canvas, s *snapshot) {
	c = c.Pane("Allocation", fmt.Sprintf("▲▼ in the last %d cycles", colba.ChangeCycles))
	first := s.Chains[v.cursor.Index].Steps[0].Service / 6 * 6
	services := s.Services[first:min(first+16, len(s.Services))]
	columns := []draw.Column{{}}
	for i := range services {
		columns = append(columns, draw.Column{Title: world.TypeName(first + i), Width: 5, Grow: len(services) <= 6})
	}
	top := window(v.cursor.Index, c.H-1, len(s.Chains))
	c.Table(draw.Table{Columns: columns, Gap: 1, Rows: len(s.Chains) - top, Row: func(row int) []draw.Cell {
		chain := s.Chains[top+row]
		cells := []draw.Cell{{Text: fmt.Sprintf("%.10s ", chain.Name), Style: s.hue(top + row)}}
		for i, service := range services {
			cell := draw.Cell{Text: "·", Style: draw.Faint}
			if step, ok := chain.Find(first + i); ok {
				if cell = (draw.Cell{Text: countText(step, service) + changeText(step)}); step.Change != 0 {
					cell.Style = changeStyle(step) | draw.Reverse
				}
			}
			cells = append(cells, cell)
		}
		return cells
	}})
}

func drawChart(c draw.Canvas, s *snapshot) {
	past := s.past.Tail(len(s.history))
	samples := s.history[len(s.history)-len(past.Rows):]
	series := func(name string, style draw.Style, pick func(colba.Sample) float32) draw.Series {
		values := make([]float64, len(samples))
		for i, sample := range samples {
			values[i] = float64(pick(sample))
		}
		return draw.Series{Name: name, Style: style, Values: values}
	}
	chart := past.Chart(
		series("measured", s.hue(s.charted), func(s colba.Sample) float32 { return s.Measured }),
		series("predicted", draw.Muted, func(s colba.Sample) float32 { return s.Predicted }),
		series("bound", draw.Warn.Dim(), func(s colba.Sample) float32 { return s.Bound }),
	)
	chart.Fine = true
	c.Pane("Mean response of "+s.Chains[s.charted].Name, "cycles").Chart(chart)
}

var policyNames = map[string]string{
	colba.ChainOriented: "COLBA", colba.InstanceOriented: "instance", colba.MicroserviceOriented: "shared pool",
}

func drawPolicies(c draw.Canvas, s *snapshot) {
	c = c.Pane("Policies", "on the same requests")
	recent := snapshot{policies: s.policies, past: s.past.Tail(30)}
	rest := c.Table(draw.Table{
		Columns: []draw.Column{{}, {Title: "bounds met", Width: 10, Grow: true}, {Title: "mean", Right: true}, {Title: "dropped", Right: true}},
		Rows:    len(s.policies),
		Row: func(i int) []draw.Cell {
			policy := s.policies[i]
			return []draw.Cell{
				{Text: policyNames[policy.Policy], Style: draw.Bold}, {Paint: func(c draw.Canvas) { drawVerdicts(c, policy) }},
				{Text: responseText(draw.Mean(recent.series(i, "response_mean")))},
				{Text: draw.Percent(draw.Mean(recent.series(i, "dropped")))},
			}
		},
	})
	remark := "Short of overload a shared pool has the lower mean, but it is blind to bounds. The instance policy is COLBA with a delay at each hop."
	if len(s.policies) == 1 {
		remark = "The colba preset, or the setting colba.baselines, runs both baselines beside this one."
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

// drawBrief lists some chains with their gauges, for the Overview.
func drawBrief(c draw.Canvas, s *snapshot, from, to int) draw.Canvas {
	return c.Table(draw.Table{
		Columns: []draw.Column{{}, {}, {Width: 5, Grow: true}, {Width: 4, Right: true}}, Gap: 1, Rows: to - from,
		Row: func(row int) []draw.Cell {
			chain, hue := s.Chains[from+row], s.hue(from+row)
			glyph, style, _ := verdict(chain)
			return []draw.Cell{
				{Text: fmt.Sprintf("%.10s", chain.Name), Style: hue}, {Text: string(glyph), Style: style},
				{Paint: gauge(chain, hue, false)}, {Text: draw.Fixed(chain.Measured, 1)},
			}
		},
	})
}

// drawShares shows how each service is divided among its chains.
func drawShares(c draw.Canvas, s *snapshot) {
	c.Text(0, 0, draw.Muted, "instances of each service, by chain")
	for i, service := range s.Services[:min(len(s.Services), c.H)] {
		parts := []draw.Part{{Size: 1, Style: draw.Muted, Glyph: '┅'}}
		if !service.Shared {
			parts = nil
			for n, chain := range s.Chains {
				if step, ok := chain.Find(i); ok {
					parts = append(parts, draw.Part{Size: float64(step.Instances), Style: s.hue(n), Glyph: []rune("■▪")[len(parts)%2]})
				}
			}
		}
		c.Text(0, i+1, draw.Bold, world.TypeName(i))
		c.Sub(3, i+1, c.W-3, 1).Stack(parts...)
	}
}
