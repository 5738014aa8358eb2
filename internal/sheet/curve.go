package sheet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// curve is one series: each rate holds from its time until the next.
type curve struct {
	times []float64 // rising, with one more than the rates
	rates []float64
}

// repairs is what had to be mended in the rows of some curves.
type repairs struct {
	sum                      bool // the rates of one time are added, not averaged
	unsorted                 bool
	repeated, missing, holes lineCount
	strayLine                int // of a time far from all the others
}

// newCurve sorts rows by time, averages those of one time, and fills in missing rates.
func (s *Sheet) newCurve(rows []int, times, rates []float64, r *repairs) curve {
	byTime := func(a, b int) int { return cmp.Compare(times[a], times[b]) }
	if !slices.IsSortedFunc(rows, byTime) {
		newestFirst := slices.IsSortedFunc(rows, func(a, b int) int { return byTime(b, a) })
		r.unsorted = r.unsorted || !newestFirst
		slices.SortStableFunc(rows, byTime)
	}
	var c curve
	var lines []int
	for len(rows) > 0 {
		sum, known, n := 0.0, 0.0, 0
		for ; n < len(rows) && times[rows[n]] == times[rows[0]]; n++ {
			if n > 0 {
				r.repeated.add(s.Line(rows[n]))
			}
			if rate := rates[rows[n]]; !math.IsNaN(rate) {
				sum, known = sum+rate, known+1
			}
		}
		if r.sum {
			known = min(known, 1)
		}
		c.times, c.rates, lines = append(c.times, times[rows[0]]), append(c.rates, sum/known), append(lines, s.Line(rows[0]))
		rows = rows[n:]
	}
	first := slices.IndexFunc(c.rates, func(rate float64) bool { return !math.IsNaN(rate) })
	if first < 0 {
		return curve{}
	}
	for i, rate := range c.rates {
		if math.IsNaN(rate) {
			r.missing.add(lines[i])
			c.rates[i] = c.rates[max(i-1, first)]
		}
	}
	c.times = append(c.times, c.times[len(lines)-1]+c.lastStep(lines, r))
	return c
}

// lastStep returns how long the last rate holds: as long as the one before it,
// unless that is a hole. It also counts the holes.
func (c curve) lastStep(lines []int, r *repairs) float64 {
	steps := gaps(c.times)
	if len(steps) == 0 {
		return 1
	}
	usual, span := slices.Sorted(slices.Values(steps))[(len(steps)-1)/2], c.times[len(steps)]-c.times[0]
	for i, step := range steps {
		if step > 1.9*usual {
			r.holes.add(lines[i])
		}
		if step > 0.99*span && len(steps) >= 5 {
			r.strayLine = lines[i+1]
			if i < len(steps)/2 {
				r.strayLine = lines[i]
			}
		}
	}
	if last := steps[len(steps)-1]; last <= 1.9*usual {
		return last
	}
	return usual
}

func (s *Sheet) noteRepairs(r repairs) error {
	if r.strayLine > 0 {
		return fmt.Errorf("line %d: this time is so far from the others that one rate would fill the curve", r.strayLine)
	}
	if r.unsorted {
		s.note("sorted the rows by time")
	}
	switch {
	case r.sum && r.repeated.count == 0:
		s.note("%s has no effect, because the file has one series", s.key("series"))
	case r.sum:
		s.note("added the rates of each time")
	case r.repeated.count > 0:
		s.note("a time is repeated on %v; took the mean of its rates", r.repeated)
	}
	if r.missing.count > 0 {
		s.note("the rate is missing on %v; the one before it holds, or at the start the first", r.missing)
	}
	if r.holes.count > 0 {
		s.note("there is a gap in the times after %v; the rate before it holds", r.holes)
	}
	return nil
}

// resample returns the curves' summed means over equal intervals, as short as
// the shortest in the file if most allows.
func (s *Sheet) resample(curves []curve, most int) []float64 {
	// Months, and samples that are a little late, count as even.
	if c := curves[0]; len(curves) == 1 && len(c.rates) <= most && evenlySpaced(c.times, 0.11) {
		return c.rates
	}
	from, to, shortest := math.Inf(1), math.Inf(-1), math.Inf(1)
	for _, c := range curves {
		from, to = min(from, c.times[0]), max(to, c.times[len(c.rates)])
		if len(c.rates) > 1 {
			shortest = min(shortest, slices.Min(gaps(c.times)))
		}
	}
	intervals := max(1, math.Round((to-from)/shortest))
	if !(intervals <= float64(most)) {
		intervals = float64(most)
		s.note("averaged the curve over %d equal intervals", most)
	}
	even := make([]float64, int(intervals))
	place := func(at float64) float64 { return (at - from) * intervals / (to - from) }
	for _, c := range curves {
		for i, rate := range c.rates {
			start, end := place(c.times[i]), place(c.times[i+1])
			for k := max(0, int(start)); k < len(even) && float64(k) < end; k++ {
				even[k] += rate * (min(end, float64(k+1)) - max(start, float64(k)))
			}
		}
	}
	return even
}
