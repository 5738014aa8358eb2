package draw

import "math"

// A scale is the range of values along an axis.
type scale struct{ lo, hi float64 }

// covering widens s to hold the values that exist.
func (s scale) covering(values ...float64) scale {
	const limit = 1e300 // leaves room to subtract and round
	for _, v := range values {
		if (v < s.lo || v > s.hi) && !missing(v) {
			v = max(min(v, limit), -limit)
			s.lo, s.hi = min(s.lo, v), max(s.hi, v)
		}
	}
	return s
}

// rounded widens s to round numbers, so that the axis does not twitch with the data.
func (s scale) rounded() scale {
	if size := max(math.Abs(s.lo), math.Abs(s.hi)); s.hi-s.lo <= max(size*1e-9, 1e-300) {
		s.hi = s.lo + max(size/10, 1)
	}
	step := roundStep((s.hi - s.lo) / 10)
	return scale{math.Floor(s.lo/step+1e-9) * step, math.Ceil(s.hi/step-1e-9) * step}
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that reaches least.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range [...]float64{1, 2, 5} {
		if factor*power >= least*(1-1e-9) {
			return factor * power
		}
	}
	return 10 * power
}

func (s scale) share(v float64) float64 { return clamp((v - s.lo) / (s.hi - s.lo)) }

// step returns which of n evenly spaced places, from lo to hi, is nearest to v.
func (s scale) step(v float64, n int) int { return int(math.Round(s.share(v) * float64(n-1))) }

// multiples returns those of a step that lie in s.
func (s scale) multiples(step float64) (values []float64) {
	const most = 100 // where rounding leaves a step too small to count by
	for i := range most {
		v := (math.Ceil(s.lo/step-1e-9) + float64(i)) * step
		if !(v <= s.hi+step*1e-9) {
			break
		}
		values = append(values, v)
	}
	return values
}

// ticks returns round values that cut s into at most n parts, and a way to write them.
func (s scale) ticks(n int, format func(float64) string) ([]float64, func(float64) string) {
	step := roundStep((s.hi - s.lo) / float64(max(n, 1)))
	ticks := s.multiples(step)
	if len(ticks) < 2 {
		ticks, step = []float64{s.lo, s.hi}, step/10
	}
	return ticks, labels(step, format)
}

// labels returns format or, if that is nil, one with the digits that a step needs.
func labels(step float64, format func(float64) string) func(float64) string {
	switch {
	case format != nil:
		return format
	case step < 1e-5 || step >= 1e4:
		return Number
	}
	return func(v float64) string { return Fixed(v, max(int(math.Ceil(-math.Log10(step)-1e-9)), 0)) }
}

// onRows widens s until round values lie exactly on rows, the same number apart.
// It returns the step between them, or 0 if the rows are too few.
func (s scale) onRows(rows int) (wider scale, step float64) {
	const mostTicks = 7
	wider, least := s, math.Inf(1)
	for apart := 2; apart < rows; apart++ {
		try := roundStep((s.hi - s.lo) * float64(apart) / float64(rows-1))
		perRow := try / float64(apart)
		lo := math.Floor(s.lo/perRow+1e-9) * perRow
		fit := scale{lo, lo + perRow*float64(rows-1)}
		ticks := len(scale{lo, s.hi + perRow/2}.multiples(try))
		// A third label is worth leaving a little of the height unused.
		cost := perRow * (1 + 0.2*float64(max(3-ticks, 0)))
		if fit.hi >= s.hi-perRow*1e-6 && ticks >= 2 && ticks <= mostTicks && cost < least*(1-1e-6) {
			wider, step, least = fit, try, cost
		}
	}
	return wider, step
}

// yAxis draws an axis down the left of c. It returns its width, and the scale that it stands for.
func (c Canvas) yAxis(data scale, format func(float64) string) (int, scale) {
	y, step := data.onRows(c.H)
	ticks := []float64{y.lo, y.hi}
	if step > 0 {
		ticks = scale{y.lo, data.hi + (y.hi-y.lo)/float64(2*c.H-2)}.multiples(step)
	} else {
		step = roundStep((y.hi - y.lo) / 10)
	}
	format = labels(step, format)
	width := 3
	for _, v := range ticks {
		width = max(width, Width(format(v)))
	}
	width = min(width, c.W/2)
	c.Sub(width+1, 0, 1, c.H).Fill(Border, '│')
	for _, v := range ticks {
		row := c.H - 1 - y.step(v, c.H)
		c.Sub(0, row, width, 1).Right(0, Muted, format(v))
		c.set(width+1, row, Border, '┤')
	}
	return width + 2, y
}

// xAxis writes a unit along the first row of c, and labels for a scale that runs from column left.
func (c Canvas) xAxis(left int, x scale, unit string, format func(float64) string) {
	c.Text(0, 0, Faint, unit)
	ticks, format := x.ticks((c.W-left)/9, format)
	for _, v := range ticks {
		c.Plotter().Label(CellCentre(left+x.step(v, c.W-left), 0), Faint, format(v))
	}
}
