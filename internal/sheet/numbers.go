package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Numbers reads a column with a decimal point or a decimal comma, whichever fits
// all of it. A missing value is NaN. The cells may share a unit, which is
// returned, and have prefixes such as the K of "1.2K req/s".
func (c *Column) Numbers() (numbers []float64, unit string, err error) {
	s := c.sheet
	unit = c.baseUnit()
	switch {
	case c.hasPointOrComma() && s.readsAs(DecimalComma):
		numbers, err = c.numbersWith(',', unit)
	case !c.hasPointOrComma() || s.readsAs(DecimalPoint):
		numbers, err = c.numbersWith('.', unit)
	default:
		numbers, err = c.numbersEitherWay(unit)
	}
	return numbers, unit, err
}

func (c *Column) hasPointOrComma() bool {
	for i := range c.sheet.Rows() {
		if strings.ContainsAny(c.Cell(i), ".,") {
			return true
		}
	}
	return false
}

func (c *Column) numbersEitherWay(unit string) ([]float64, error) {
	point, pointErr := c.numbersWith('.', unit)
	comma, commaErr := c.numbersWith(',', unit)
	switch {
	case commaErr != nil && pointErr != nil && len(comma) > len(point):
		return nil, commaErr
	case commaErr != nil:
		return point, pointErr
	case pointErr != nil:
		return comma, nil
	}
	// Where the comma is decimal, spreadsheets separate cells by semicolons or tabs.
	separator := c.sheet.separator
	for i := range point {
		doubtful := separator == ';' || separator == '\t' || separator != ',' && strings.Contains(c.Cell(i), ",")
		if doubtful && point[i] != comma[i] && !math.IsNaN(point[i]) {
			return nil, c.sheet.ask("read_as", []string{DecimalPoint, DecimalComma}, "%v", c.Errorf(i, "could be %v or %v", point[i], comma[i]))
		}
	}
	return point, nil
}

// numbersWith returns the numbers up to the first cell that is none.
func (c *Column) numbersWith(decimal byte, unit string) ([]float64, error) {
	numbers := make([]float64, 0, c.sheet.Rows())
	for i := range c.sheet.Rows() {
		if isMissing(c.Cell(i)) {
			numbers = append(numbers, math.NaN())
			continue
		}
		digits, own := cutUnit(c.Cell(i))
		number, ok := parseNumber(digits, decimal)
		if !ok {
			return numbers, c.Errorf(i, "is not a number")
		}
		factor, ok := scale(own, unit)
		if !ok && number != 0 {
			return numbers, c.Errorf(i, "has the unit %q, unlike other cells of its column", own)
		}
		numbers = append(numbers, number*factor)
	}
	return numbers, nil
}

var prefixes = map[string]float64{
	"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6, "G": 1e9, "Bil": 1e9, "T": 1e12, "Tri": 1e12,
	"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40, "m": 1e-3, "µ": 1e-6, "μ": 1e-6, "u": 1e-6, "n": 1e-9,
}

// scale returns how many of the base make one of a unit.
func scale(unit, base string) (factor float64, ok bool) {
	if unit == base {
		return 1, true
	}
	prefix, ok := strings.CutSuffix(unit, base)
	factor, known := prefixes[strings.TrimSpace(prefix)]
	// Alone, m may be a million or a minute.
	return factor, ok && known && (factor >= 1 || base != "")
}

// baseUnit returns the longest ending of the first number's unit that fits the most cells after it.
func (c *Column) baseUnit() string {
	base, found := "", false
	for i := range c.sheet.Rows() {
		digits, unit := cutUnit(c.Cell(i))
		if strings.Trim(digits, "0.,") == "" {
			continue // zero needs no unit
		}
		if !found {
			base, found = unit, true
		}
		for shorter := base; unit != base; shorter = shorter[1:] {
			_, fitsBase := scale(base, shorter)
			if _, fits := scale(unit, shorter); fits && fitsBase {
				base = shorter
				break
			}
			if shorter == "" {
				return base
			}
		}
	}
	return strings.TrimSpace(base)
}

// cutUnit cuts a cell after its last digit, if what follows could be a unit.
func cutUnit(cell string) (digits, unit string) {
	end := len(cell)
	for end > 0 && !isDigit(cell[end-1]) {
		end--
	}
	if end == len(cell) {
		return cell, ""
	}
	unit = strings.TrimSpace(strings.TrimPrefix(cell[end:], "."))
	notUnit := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("%/ ", r) }
	if len(unit) > 20 || strings.ContainsFunc(unit, notUnit) {
		return "", ""
	}
	return cell[:end], unit
}

func isNumber(cell string) bool {
	digits, _ := cutUnit(cell)
	_, point := parseNumber(digits, '.')
	if point {
		return true
	}
	_, comma := parseNumber(digits, ',')
	return comma
}

// grouped matches the whole part of a number with marks for thousands, India's included.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((\D\d{3})*|(\D\d{2})*)\D\d{3}$`)

const groupMarks = " '’\u00a0\u202f"

func parseNumber(text string, decimal byte) (float64, bool) {
	thousands := ","
	if decimal == ',' {
		thousands = "."
	}
	if !isPlain(text) || decimal == ',' {
		whole, fraction, hasFraction := strings.Cut(text, string(decimal))
		if strings.ContainsAny(whole, groupMarks+thousands) && grouped.MatchString(whole) {
			whole = strings.Map(func(r rune) rune {
				if strings.ContainsRune(groupMarks+thousands, r) {
					return -1
				}
				return r
			}, whole)
		}
		text = whole
		if hasFraction {
			text += "." + fraction
		}
		if !isPlain(text) || strings.Contains(whole, ".") {
			return 0, false
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, false
	}
	return number, true
}

// isPlain keeps strconv from reading hexadecimal, underscores and infinities.
func isPlain(text string) bool {
	for i := range len(text) {
		if b := text[i]; !isDigit(b) && b != '.' && b != '-' && b != '+' && b != 'e' && b != 'E' {
			return false
		}
	}
	return true
}
