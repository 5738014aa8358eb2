package lse

import "math"

// Span is a round time up to which a plot shows both the beta-quantile and the
// body of the survival curve, but not a tail that would dwarf them.
func (e Edge) Span(beta float64) float64 {
	quantile := e.Quantile(beta)
	span := max(1.2*quantile, min(e.Quantile(0.05), 12*quantile))
	if span == 0 || math.IsInf(span, 1) {
		return 1
	}
	unit := math.Pow(10, math.Floor(math.Log10(span)))
	return math.Ceil(span/unit) * unit
}

// Curve is the survival at two or more evenly spaced times from 0 to span.
func (e Edge) Curve(span float64, points int) []float64 {
	curve := make([]float64, points)
	for i := range curve {
		curve[i] = e.Survival(span * float64(i) / float64(points-1))
	}
	return curve
}
