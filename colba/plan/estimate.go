package plan

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Estimate is a time, and its 95% confidence interval. The interval is NaN if
// the time comes from formulas, and the time is +Inf under overload.
type Estimate struct{ Value, Low, High float64 }

// Response is how a chain fares.
type Response struct {
	Mean, P99 Estimate
	// Bounded is the mean or the percentile that its bound limits.
	Bounded Estimate
	Met     bool
	// Close is set if the bound lies within the interval.
	Close bool
}

// Simulated tells a measured response from one that formulas gave.
func (r Response) Simulated() bool { return !math.IsNaN(r.Mean.Low) }

// Overloaded tells whether one of the chain's queues grows without end.
func (r Response) Overloaded() bool { return math.IsInf(r.Mean.Value, 1) }

// CountMet counts the bounds that are met.
func CountMet(responses []Response) (met int) {
	for _, r := range responses {
		if r.Met {
			met++
		}
	}
	return met
}

const (
	// Intervals come from the means of consecutive batches, which are nearly
	// independent where single requests are not. studentT belongs to their number.
	batches  = 20
	studentT = 2.093
)

// Summarize estimates a chain's response from at least 20 samples in the order of time.
func Summarize(samples []float64, chain Chain) Response {
	mean, spread := batchMean(samples, func(x float64) float64 { return x })
	r := Response{Mean: Estimate{mean, max(0, mean-spread), mean + spread}, P99: percentile(samples, 99)}
	switch chain.Percentile {
	case 0:
		r.Bounded = r.Mean
	case 99:
		r.Bounded = r.P99
	default:
		r.Bounded = percentile(samples, chain.Percentile)
	}
	r.Met, r.Close = r.Bounded.Value < chain.Bound, r.Bounded.Low < chain.Bound && chain.Bound < r.Bounded.High
	return r
}

// batchMean returns the mean of f over the samples, and half its interval.
func batchMean(samples []float64, f func(float64) float64) (mean, spread float64) {
	var means, sizes [batches]float64
	for b := range means {
		batch := samples[b*len(samples)/batches : (b+1)*len(samples)/batches]
		for _, x := range batch {
			means[b] += f(x)
		}
		sizes[b] = float64(len(batch))
		means[b] /= sizes[b]
	}
	return stat.Mean(means[:], sizes[:]), studentT * stat.StdDev(means[:], nil) / math.Sqrt(batches)
}

// percentile takes its interval from that of the share of samples beyond it (Woodruff, 1952).
func percentile(samples []float64, p float64) Estimate {
	// Sorting is most of the cost, so leave out what is far below.
	var some []float64
	for i := 0; i < len(samples); i += 1 + len(samples)/1000 {
		some = append(some, samples[i])
	}
	slices.Sort(some)
	floor := stat.Quantile(max(0, 1-4*(1-p/100)-0.02), stat.Empirical, some, nil)
	tail := slices.DeleteFunc(slices.Clone(samples), func(x float64) bool { return x < floor })
	slices.Sort(tail)
	at := func(share float64) float64 {
		beyond := int((1 - share) * float64(len(samples)))
		return tail[min(max(len(tail)-1-beyond, 0), len(tail)-1)]
	}
	value := at(p / 100)
	_, spread := batchMean(samples, func(x float64) float64 {
		if x > value {
			return 1
		}
		return 0
	})
	return Estimate{value, at(p/100 - spread), at(p/100 + spread)}
}
