package draw

import (
	"math"
	"strconv"
	"strings"
)

// Dash stands for a value that does not exist.
const Dash = "–"

func missing(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

// Number gives three significant digits, and whole numbers below 10,000 in
// full: 0.987, 3.10, 42, 1234, 12.3k, 4.56M.
func Number(v float64) string {
	size := math.Abs(v)
	switch {
	case missing(v):
		return Dash
	case size >= 1e15 || size != 0 && size < 1e-3:
		return strconv.FormatFloat(v, 'e', 0, 64)
	case size >= 9999.5:
		power := int(math.Log10(size*1.0005)) / 3
		return significant(v/math.Pow10(3*power)) + " kMGTP"[power:power+1]
	case v == math.Trunc(v):
		return Fixed(v, 0)
	}
	return significant(v)
}

func significant(v float64) string {
	decimals := 0
	for _, limit := range [...]float64{99.95, 9.995, 0.9995} {
		if math.Abs(v) < limit {
			decimals++
		}
	}
	return Fixed(v, decimals)
}

// Fixed gives v with that many decimals.
func Fixed(v float64, decimals int) string {
	if missing(v) || math.Abs(v) >= 1e15 {
		return Number(v)
	}
	if math.Abs(v) < math.Pow10(-decimals)/2 {
		v = 0 // not "-0.00"
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// Percent gives a share as 70% or 2.5%, and never rounds to 0% or 100%.
func Percent(share float64) string {
	v := share * 100
	switch {
	case missing(v):
		return Dash
	case v > 0 && v < 0.1:
		return "<0.1%"
	case v > 99 && v < 100:
		return Fixed(min(v, 99.9), 1) + "%"
	case math.Abs(v) < 10:
		return strings.TrimSuffix(Fixed(v, 1), ".0") + "%"
	}
	return Fixed(v, 0) + "%"
}

// Count gives a whole number with its thousands separated: 1,000,000.
func Count[T ~int | ~int32 | ~int64 | ~uint32](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// WholeLabel is Count for an axis of whole things. It gives no label between them.
func WholeLabel(v float64) string {
	if v != math.Trunc(v) {
		return ""
	}
	return Count(int(v))
}

// Plural gives a count with its noun: 1 ring, 3 rings.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}
