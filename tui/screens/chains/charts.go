package chains

import (
	"peerscope/colba"
	"peerscope/tui/draw"
)

// chart plots the selected chain's history, and its bound.
func (s *snapshot) chart(series ...draw.Series) draw.Chart {
	bounds := s.values(s.policy, func(s colba.Sample) float32 { return s.Bound })
	chart := s.past.Tail(len(bounds)).Chart(append(series, draw.Series{Name: "bound", Style: draw.Warn.Dim(), Values: bounds})...)
	chart.Fine = true
	if s.Seconds > 0 {
		chart.FormatY = s.time
	}
	return chart
}

func (s *snapshot) values(policy int, pick func(colba.Sample) float32) []float64 {
	samples := s.histories[policy]
	samples = samples[len(samples)-len(s.past.Tail(len(samples)).Rows):]
	values := make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = float64(pick(sample))
	}
	return values
}

func drawChart(c draw.Canvas, s *snapshot) {
	chain, unit := s.Chains[s.chain], "cycles"
	if s.Seconds > 0 {
		unit = ""
	}
	c.Pane(measureName(chain)+" response of "+chain.Name, unit).Chart(s.chart(
		draw.Series{Name: "measured", Style: s.hue(s.chain), Values: s.values(s.policy, func(s colba.Sample) float32 { return s.Measured })},
		draw.Series{Name: "predicted", Style: draw.Muted, Values: s.values(s.policy, func(s colba.Sample) float32 { return s.Predicted })},
	))
}

// drawRivals cuts responses off at twice the bound, or an overloaded policy would flatten the others.
func drawRivals(c draw.Canvas, s *snapshot) {
	var series []draw.Series
	for i, policy := range s.policies {
		values := s.values(i, func(s colba.Sample) float32 { return min(s.Measured, 2*s.Bound) })
		series = append(series, draw.Series{Name: policyNames[policy.Policy], Style: draw.Hue(i), Values: values})
	}
	c.Heading(draw.Shorten(s.Chains[s.chain].Name, 14) + ", up to twice its bound").Chart(s.chart(series...))
}
