package lab

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"peerscope/internal/tomlfile"
)

// rangeForm is FIRST..LAST, with an optional :STEP or :xFACTOR.
var rangeForm = regexp.MustCompile(`^(-?\.?\d[^:/]*?) *\.\. *(-?\d[^:/]*?)(?: *: *([x*]?)(.+))?$`)

// expand returns the values of a range, or else the text itself.
func expand(text string) ([]string, error) {
	parts := rangeForm.FindStringSubmatch(text)
	if parts == nil {
		return []string{text}, nil
	}
	values, err := expandRange(parts[1], parts[2], parts[4], parts[3] != "")
	if err != nil {
		return nil, fmt.Errorf("%.60q %w", text, err)
	}
	return values, nil
}

var errRangeForm = errors.New("is not a range like 1..5, 0.1..0.9:0.2, 10ms..50ms:10ms or 100..10000:x10")

func expandRange(from, to, by string, multiplies bool) ([]string, error) {
	last, unit := quantity(to)
	first, firstUnit := quantity(from)
	step, stepUnit := quantity(by)
	if by == "" {
		if unit != "" || first != math.Trunc(first) || last != math.Trunc(last) {
			return nil, errors.New("needs a step, as in 0.1..0.9:0.2 or 10ms..50ms:10ms")
		}
		step = 1
	}
	switch {
	case math.IsNaN(first + last + step), firstUnit != unit && first != 0, multiplies && stepUnit != "", !multiplies && stepUnit != unit:
		return nil, errRangeForm
	case last < first:
		return nil, errors.New("must begin with its lower end")
	case multiplies && (step <= 1 || first <= 0):
		return nil, errors.New("needs a factor above 1, and a first value above 0")
	case step <= 0:
		return nil, errors.New("needs a step above 0")
	}
	var values []string
	for i := 0.0; len(values) <= MaxCells; i++ {
		value := first + i*step
		if multiplies {
			value = first * math.Pow(step, i)
		}
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 13, 64), 64) // so that 0.1 + 0.2 is 0.3
		if value > last {
			return values, nil
		}
		values = append(values, strconv.FormatFloat(value, 'f', -1, 64)+unit)
	}
	return nil, fmt.Errorf("has more than %d values", MaxCells)
}

// SameValue reports whether two values of a key differ only in spelling, as 50% and 0.5 do.
func SameValue(a, b string) bool {
	first, unit := quantity(a)
	second, otherUnit := quantity(b)
	return first == second && (unit == otherUnit || first == 0) || strings.EqualFold(strings.Trim(a, `"'`), strings.Trim(b, `"'`))
}

// quantity reads a number, a percentage or a time, which it gives in milliseconds. Anything else is NaN.
func quantity(text string) (value float64, unit string) {
	if tomlfile.Field("", &value).Assign(text) == nil {
		return value, ""
	}
	if d, err := time.ParseDuration(text); err == nil {
		return float64(d) / float64(time.Millisecond), "ms"
	}
	return math.NaN(), ""
}
