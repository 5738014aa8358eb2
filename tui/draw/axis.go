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

func (s scale) share(v float64) float64 { return unit((v - s.lo) / (s.hi - s.lo)) }

// step returns which of n evenly spaced places, from lo to hi, is nearest to v.
func (s scale) step(v float64, n int) int { return int(math.Round(s.share(v) * float64(n-1))) }

// ticks returns round values that cut s into at most n parts, and a way to write them.
func (s scale) ticks(n int, format func(float64) string) ([]float64, func(float64) string) {
	step := roundStep((s.hi - s.lo) / float64(max(n, 1)))
	var ticks []float64
	for i := range n + 1 {
		if v := (math.Ceil(s.lo/step-1e-9) + float64(i)) * step; v <= s.hi+step*1e-9 {
			ticks = append(ticks, v)
		}
	}
	if len(ticks) < 2 {
		ticks, step = []float64{s.lo, s.hi}, step/10
	}
	switch {
	case format != nil:
	case step < 1e-5 || step >= 1e4:
		format = Number
	default:
		format = func(v float64) string { return Fixed(v, max(int(math.Ceil(-math.Log10(step)-1e-9)), 0)) }
	}
	return ticks, format
}

// evenParts returns into how many parts to cut an axis of so many rows, such
// that the labels are evenly spaced if they can be.
func (s scale) evenParts(rows int) int {
	most := min(rows/2, 6)
	for n := most; n >= 2; n-- {
		ticks, _ := s.ticks(n, Number)
		even := len(ticks) > 2
		for i := 2; i < len(ticks); i++ {
			even = even && s.step(ticks[i], rows)+s.step(ticks[i-2], rows) == 2*s.step(ticks[i-1], rows)
		}
		if even {
			return n
		}
	}
	return most
}

// yAxis draws an axis down the left of c and returns its width.
func (c Canvas) yAxis(y scale, format func(float64) string) int {
	ticks, format := y.ticks(y.evenParts(c.H), format)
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
	return width + 2
}

// xAxis writes labels along the first row of c.
func (c Canvas) xAxis(x scale, format func(float64) string) {
	ticks, format := x.ticks(c.W/9, format)
	for _, v := range ticks {
		c.Plotter().Label(CellCentre(x.step(v, c.W), 0), Faint, format(v))
	}
}
