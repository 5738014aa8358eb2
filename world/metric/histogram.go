package metric

import (
	"math"
	"slices"
)

// Histogram counts samples in bins that are less than 0.8% wide, so its size
// follows their range and not their number. Whole numbers up to 256 are exact.
// It never changes, so it can be handed to another goroutine. The zero value is empty.
type Histogram struct {
	bins []bin `clone:"share"` // in rising order
}

// bin packs a key into its high bits and a count into its low bits, so that bins
// sort by value. The key is the leading bits of the bin's largest value.
type bin uint64

const (
	countBits = 45 // leaves a float's sign, its exponent and 7 more bits
	countMask = 1<<countBits - 1
	signBit   = 1 << 63
)

// binOf rounds up, so that a quantile is never too low.
func binOf(value float64) bin {
	bits := math.Float64bits(value)
	if value < 0 {
		return bin(^bits) &^ countMask
	}
	return bin((bits|signBit)+countMask) &^ countMask
}

func (b bin) key() bin   { return b &^ countMask }
func (b bin) count() int { return int(b & countMask) }

func (b bin) top() float64 {
	if b&signBit == 0 {
		return math.Float64frombits(uint64(^b &^ countMask))
	}
	return math.Float64frombits(uint64(b.key() &^ signBit))
}

// Samples collects samples for a Histogram. The zero value is empty.
type Samples struct{ counts map[bin]int }

// Add counts a value n times, and reports whether it did. One that is Missing or infinite is no sample.
func (s *Samples) Add(value float64, n int) bool {
	if n <= 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return false
	}
	if s.counts == nil {
		s.counts = map[bin]int{}
	}
	s.counts[binOf(value)] += n
	return true
}

// Histogram returns what was counted.
func (s *Samples) Histogram() Histogram {
	if len(s.counts) == 0 {
		return Histogram{}
	}
	bins := make([]bin, 0, len(s.counts))
	for key, count := range s.counts {
		bins = append(bins, key|bin(count))
	}
	slices.Sort(bins)
	return Histogram{bins}
}

// All visits the largest value and the count of each bin, in rising order.
func (h Histogram) All(yield func(top float64, count int) bool) {
	for _, b := range h.bins {
		if !yield(b.top(), b.count()) {
			return
		}
	}
}

// CDF visits each bin's largest value, and the share of the samples up to it.
func (h Histogram) CDF(yield func(value, share float64) bool) {
	total, soFar := float64(h.Count()), 0
	for value, count := range h.All {
		soFar += count
		if !yield(value, float64(soFar)/total) {
			return
		}
	}
}

// Count returns the number of samples.
func (h Histogram) Count() int {
	total := 0
	for _, b := range h.bins {
		total += b.count()
	}
	return total
}

// Quantile returns the nearest-rank q-quantile, or Missing if nothing was counted.
func (h Histogram) Quantile(q float64) float64 {
	rank := max(1, int(math.Ceil(q*float64(h.Count())-1e-9)))
	for _, b := range h.bins {
		rank -= b.count()
		if rank <= 0 {
			return b.top()
		}
	}
	return Missing
}

// ShareUpTo returns the share of the samples that are at most a value, or Missing if there are none.
func (h Histogram) ShareUpTo(value float64) float64 {
	end, _ := slices.BinarySearch(h.bins, binOf(value)|countMask)
	return ratio{float64(Histogram{h.bins[:end]}.Count()), float64(h.Count())}.mean()
}

// Plus returns the samples of both.
func (h Histogram) Plus(other Histogram) Histogram { return h.merge(other, 1) }

// since leaves out what an earlier state of the histogram held.
func (h Histogram) since(earlier Histogram) Histogram { return h.merge(earlier, -1) }

func (h Histogram) merge(other Histogram, sign int) Histogram {
	if len(other.bins) == 0 {
		return h
	}
	mine, merged := h.bins, make([]bin, 0, max(len(h.bins), len(other.bins)))
	for _, b := range other.bins {
		for len(mine) > 0 && mine[0] < b.key() {
			merged, mine = append(merged, mine[0]), mine[1:]
		}
		count := sign * b.count()
		if len(mine) > 0 && mine[0].key() == b.key() {
			count, mine = count+mine[0].count(), mine[1:]
		}
		if count > 0 {
			merged = append(merged, b.key()|bin(count))
		}
	}
	return Histogram{append(merged, mine...)}
}
