package servers

import (
	"fmt"

	"peerscope/tui/draw"
	"peerscope/vservers"
)

// heat maps a utilization onto the heat scale so that the tiles' glyphs change
// at the thresholds, and the three states show without colour.
func (s *summary) heat(utilization float64) float64 {
	const normal, overloaded = 0.501, 0.751
	switch lower, upper := s.lower, s.upper; {
	case utilization < lower:
		return 0.4 * (utilization / lower) * (utilization / lower)
	case utilization <= upper:
		return normal
	default:
		return min(1, overloaded+(utilization/upper-1))
	}
}

func (s *summary) colour(utilization float64) draw.Style { return draw.Heat(s.heat(utilization)) }

func (s *summary) tail() string { return "p99.9 " + draw.Percent(s.p999) }

func (s *summary) drawHistogram(c draw.Canvas) {
	if s.peers == 0 {
		c.Notice("No peers", "")
		return
	}
	lower, upper := "lower", "upper"
	if c.W > 40 {
		lower, upper = "lower "+draw.Percent(s.lower), "upper "+draw.Percent(s.upper)
	}
	c.Histogram(draw.Histogram{
		Counts: s.bins, To: s.top, StyleAt: s.colour, Unit: "used", Counted: "peers", FormatX: draw.Percent,
		Marks: []draw.Mark{
			{At: s.upper, Label: upper, Style: draw.Bad},
			{At: s.lower, Label: lower, Style: draw.Info},
		},
	})
}

func (s *summary) drawStates(c draw.Canvas) {
	symbol := func(utilization float64, peers int, state string) draw.Symbol {
		return draw.Symbol{Glyph: string(draw.HeatGlyph(s.heat(utilization))), Style: s.colour(utilization), Meaning: draw.Count(peers) + state}
	}
	names := [...]string{" underloaded", " normal", " overloaded"}
	if c.W < 56 {
		names = [...]string{" under", " ok", " over"}
	}
	c.Legend(
		symbol(0.9*s.lower, s.underloaded, names[0]),
		symbol(s.upper, s.peers-s.underloaded-s.over, names[1]),
		symbol(1.2*s.upper, s.over, names[2]),
	)
}

func drawPane(c draw.Canvas, s *summary) {
	parts := c.Pane("Virtual servers", fmt.Sprintf("%s, %s in flight", s.tail(), draw.Count(s.inFlight))).Rows(draw.Flex(1), 1)
	s.drawHistogram(parts[0])
	s.drawStates(parts[1])
}

func (s *snapshot) drawHeat(c draw.Canvas) {
	shares := make([]float64, len(s.tiles))
	for i, utilization := range s.tiles {
		shares[i] = s.heat(utilization)
	}
	legend := min(c.H/8, 1)
	cells := max(1, (c.W-4)*(c.H-2-legend))
	note := "small peers first"
	if each := s.peersPerTile * ((len(shares) + cells - 1) / cells); each > 1 {
		note = fmt.Sprintf("hottest of %s, %s", draw.Count(each), note)
	}
	parts := c.Pane("Peers", note).Rows(draw.Flex(1), legend)
	parts[0].HeatMap(shares)
	s.drawStates(parts[1])
}

func (s *snapshot) drawHistory(c draw.Canvas) {
	chart := s.past.Chart(draw.Series{Values: s.past.Series("vs_p999"), Style: draw.Accent})
	chart.Fine, chart.FormatY = true, draw.Percent
	chart.Levels = []draw.Mark{{At: 1, Label: "capacity"}}
	c.Pane("Utilization at the 99.9th percentile", draw.Percent(s.p999)).Chart(chart)
}

func (s *snapshot) drawCosts(c draw.Canvas) {
	fact := func(label, metric string, format func(float64) string) draw.Fact {
		value, _ := s.totals.Get(metric)
		return draw.Fact{Label: label, Value: format(value)}
	}
	c.Pane("Costs", "rates: second half").Facts(
		fact("bandwidth lost", "vs_bandwidth_lost", draw.Percent),
		fact("thrashing", "vs_thrashing", draw.Percent),
		fact("LMR in "+seconds(s.lmrSeconds), "vs_lmr", draw.Number),
		fact("moved ÷ churn's", "vs_moved_vs_dht", draw.Number),
		fact("over capacity", "vs_over_capacity", draw.Percent),
		fact("transfers", "vs_transfers", draw.Number),
		fact("held", "vs_held", draw.Number),
		fact("servers a peer", "vs_servers", draw.Number),
		fact("messages a peer", "vs_msgs", draw.Number),
	)
}

func (s *snapshot) drawTransfers(c draw.Canvas) {
	c = c.Pane("Transfers in flight", draw.Count(s.inFlight))
	if s.inFlight == 0 {
		c.Notice("None", "")
		return
	}
	utilization := func(u float64) draw.Cell {
		return draw.Cell{Text: draw.Percent(u), Style: draw.Heat(max(s.heat(u), 0.3))}
	}
	c.Table(draw.Table{
		Rows: len(s.transfers), Gap: 1,
		Columns: []draw.Column{
			{Title: "from"}, {}, {Title: "to"}, {}, {Title: "size", Right: true},
			{Title: "progress", Width: 8, Grow: true}, {Title: "left", Width: 5, Right: true},
		},
		Row: func(i int) []draw.Cell {
			t := s.transfers[i]
			left := draw.Cell{Text: seconds(t.secondsLeft)}
			style := draw.Accent
			if t.Stale {
				left, style = draw.Cell{Text: "stale", Style: draw.Warn}, draw.Warn
			}
			return []draw.Cell{
				{Text: t.From.String()}, utilization(t.sender), {Text: t.To.String()}, utilization(t.receiver),
				{Text: draw.Fixed(t.Objects(), 0)},
				{Paint: func(c draw.Canvas) { c.Meter(style, t.progress) }}, left,
			}
		},
	})
}

func (s *snapshot) drawRules(c draw.Canvas) {
	pen := c.At(0, 0).Put(draw.Muted, "beta ").Put(draw.Bold, fmt.Sprint(s.settings.Beta))
	pen = pen.Put(draw.Muted, "  scheme ").Put(draw.Bold, s.scheme.Name)
	rest := pen.Put(draw.Good, extras(s.settings)).Rest()
	about := "  " + describe(s.scheme)
	switch {
	case draw.Width(about) <= rest.W:
		rest.Text(0, 0, draw.Muted, about)
	case s.scheme.Reconstructed:
		rest.Text(0, 0, draw.Muted, "  reconstructed")
	}
}

func extras(s vservers.Settings) (text string) {
	if s.Split {
		text += " +split"
	}
	if s.Steer {
		text += " +steer"
	}
	if s.Pull {
		text += " +pull"
	}
	return text
}

func describe(s vservers.Scheme) string {
	if s.Reconstructed {
		return "reconstructed from " + s.About
	}
	return s.About
}
