package sheet

import (
	"slices"
	"strings"
	"unicode"
)

// noSeparator makes each line one cell. No text holds it.
const noSeparator = '\x1e'

// separators begins with those that are least likely to be part of a cell.
var separators = []rune{'\t', ';', '|', ',', ' '}

// sampleSize is how many lines, spread over the file, propose a reading. Every line must then fit it.
const sampleSize = 200

// chooseSeparator takes the first that makes the most sense of at least half the lines.
func (s *Sheet) chooseSeparator(text string) error {
	s.separator = noSeparator
	if s.readsAs(OneColumn) {
		return nil
	}
	lines := sampleLines(text)
	votes, voters := map[rune]int{}, 0
	anyValues := slices.ContainsFunc(lines, func(line string) bool { _, digits := bestSeparators(line); return digits > 0 })
	for _, line := range lines {
		if best, digits := bestSeparators(line); digits > 0 || !anyValues {
			voters++
			for _, separator := range best {
				votes[separator]++
			}
		}
	}
	i := slices.IndexFunc(separators, func(separator rune) bool { return votes[separator] > 0 && 2*votes[separator] >= voters })
	if i < 0 {
		return nil
	}
	s.separator = separators[i]
	if between, ok := betweenNames(lines); ok && s.separator == ' ' && s.options.Wide {
		s.separator = between
		return nil
	}
	if s.separator == ' ' && anyValues && commasAfterWords(lines) {
		s.separator = ','
		return nil
	}
	if !anyValues || votes[noSeparator] < votes[s.separator] || s.options.Wide || s.readsAs(Columns) {
		return nil
	}
	return s.chooseOneColumnOrMore(lines)
}

// betweenNames returns the separator of lines like "Node 1,Node 2", whose spaces are inside names.
func betweenNames(lines []string) (separator rune, ok bool) {
	for _, separator := range separators[:len(separators)-1] {
		fitting := 0
		for _, line := range lines {
			cells := splitLine(line, separator)
			if len(cells) > 1 && kindOf(cells[1]) == Text && strings.ContainsFunc(cells[0], unicode.IsLetter) && !strings.Contains(line, "{") {
				fitting++
			}
		}
		if 2*fitting > len(lines) {
			return separator, true
		}
	}
	return 0, false
}

// commasAfterWords reports whether the lines are like "Mar 1,5". Spaces would make
// more numbers of them, but only by breaking up a time in an unknown form.
func commasAfterWords(lines []string) bool {
	width, fitting := len(splitLine(lines[len(lines)-1], ',')), 0
	for _, line := range lines {
		cells := splitLine(line, ',')
		if len(cells) == width && width > 1 && slices.ContainsFunc(cells, isNumber) && strings.ContainsFunc(line, unicode.IsLetter) {
			fitting++
		}
	}
	return 2*fitting >= len(lines)
}

// sampleLines returns the first lines, where headings are, and others from all over.
func sampleLines(text string) []string {
	var lines []string
	stride, n := strings.Count(text, "\n")/sampleSize+1, 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		n++
		if n <= 10 || n%stride == 0 {
			const enough = 1000
			lines = append(lines, strings.TrimSuffix(line[:min(len(line), enough)], "\n"))
		}
	}
	return lines
}

// bestSeparators returns those under which the most of a line's digits are in numbers and times.
func bestSeparators(line string) (best []rune, digits int) {
	for _, separator := range append(slices.Clip(separators), noSeparator) {
		cells := splitLine(line, separator)
		if len(cells) < 2 && separator != noSeparator {
			continue
		}
		n := 0
		for _, cell := range cells {
			if kindOf(cell).isValue() {
				n += countDigits(cell)
			}
		}
		if n > digits {
			best, digits = nil, n
		}
		if n == digits {
			best = append(best, separator)
		}
	}
	return best, digits
}

// chooseOneColumnOrMore settles whether the mark in lines like 1,250 or 1 250 is part of a number.
func (s *Sheet) chooseOneColumnOrMore(lines []string) error {
	first := slices.IndexFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return !strings.HasPrefix(line, ",") && kindOf(line).isValue()
	})
	if first < 0 {
		return nil
	}
	var example string
	var starts []float64
	ragged, plain := false, true
	for _, line := range lines[first:] {
		line = strings.TrimSpace(line)
		cells := splitLine(line, s.separator)
		if len(cells) < 2 {
			ragged = true
			continue
		}
		digits, unit := cutUnit(line)
		plain = plain && digits != "" && unit == ""
		start, _ := parseNumber(cells[0], '.')
		example, starts = line, append(starts, start)
	}
	switch {
	case !plain && s.separator == ' ':
		s.separator = noSeparator // the space is before a unit, or inside a time
	case first > 0 && len(splitLine(lines[first-1], s.separator)) > 1 && (!ragged || s.separator != ' '):
	case first > 0 && ragged:
		s.separator = noSeparator
	case first > 0 || ragged || !strictlyMonotone(starts):
		return s.ask("read_as", []string{OneColumn, Columns}, "%.40q could be one number or two columns", example)
	}
	return nil
}
