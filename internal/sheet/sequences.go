package sheet

import (
	"cmp"
	"slices"
	"strings"
)

// sequence returns 0, 1 and so on up to n-1.
func sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// sortedSet returns the different values in rising order.
func sortedSet[T cmp.Ordered](values []T) []T {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// distinct returns the different texts in the order in which they appear, and each text's place among them.
func distinct(texts []string) (different []string, places []int) {
	index := map[string]int{}
	places = make([]int, len(texts))
	for i, text := range texts {
		place, known := index[text]
		if !known {
			place = len(different)
			index[text], different = place, append(different, strings.Clone(text))
		}
		places[i] = place
	}
	return different, places
}

func constant(values []float64) bool { return slices.Min(values) == slices.Max(values) }

// evenlySpaced reports whether the longest step of sorted values exceeds the shortest by at most a share.
func evenlySpaced(sorted []float64, share float64) bool {
	steps := gaps(sorted)
	return len(steps) == 0 || slices.Max(steps) <= slices.Min(steps)*(1+share)
}

func gaps(sorted []float64) []float64 {
	steps := make([]float64, 0, len(sorted))
	for i := 1; i < len(sorted); i++ {
		steps = append(steps, sorted[i]-sorted[i-1])
	}
	return steps
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func monotone(values []float64) bool {
	rises, falls := false, false
	for i := 1; i < len(values); i++ {
		rises, falls = rises || values[i] > values[i-1], falls || values[i] < values[i-1]
	}
	return !rises || !falls
}

func strictlyMonotone(values []float64) bool {
	return monotone(values) && len(slices.Compact(slices.Clone(values))) == len(values)
}
