// Package stats summarises a metric over several runs.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Summary describes the values added so far, in constant memory. It leaves out
// NaN, which stands for a value that does not exist, and its own figures are
// NaN where there are too few values to give them.
type Summary struct {
	N       int
	mean    float64
	squares float64 // of the distances from the mean
}

// Of summarises values.
func Of(values ...float64) Summary {
	var s Summary
	for _, v := range values {
		s.Add(v)
	}
	return s
}

// Add takes one more value, by Welford's method.
func (s *Summary) Add(v float64) {
	if math.IsNaN(v) {
		return
	}
	s.N++
	step := v - s.mean
	s.mean += step / float64(s.N)
	s.squares += step * (v - s.mean)
}

// Mean returns the arithmetic mean.
func (s Summary) Mean() float64 {
	if s.N == 0 {
		return math.NaN()
	}
	return s.mean
}

// Deviation returns the sample standard deviation.
func (s Summary) Deviation() float64 {
	if s.N < 2 {
		return math.NaN()
	}
	return math.Sqrt(s.squares / float64(s.N-1))
}

// Margin95 returns half the width of the mean's 95% confidence interval, by
// Student's t.
func (s Summary) Margin95() float64 {
	if s.N < 2 {
		return math.NaN()
	}
	t := distuv.StudentsT{Sigma: 1, Nu: float64(s.N - 1)}.Quantile(0.975)
	return t * s.Deviation() / math.Sqrt(float64(s.N))
}

// Interval95 returns the ends of the mean's 95% confidence interval.
func (s Summary) Interval95() (low, high float64) {
	margin := s.Margin95()
	return s.Mean() - margin, s.Mean() + margin
}

// Quantile returns the smallest value that at least the share q of the values
// do not exceed.
func Quantile(values []float64, q float64) float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(sorted) == 0 {
		return math.NaN()
	}
	slices.Sort(sorted)
	return stat.Quantile(q, stat.Empirical, sorted, nil)
}
