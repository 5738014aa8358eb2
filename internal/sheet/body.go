package sheet

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// mostColumns is above the width of the largest square table.
const mostColumns = 20_000

// mostTitleRows is how far down a heading is looked for.
const mostTitleRows = 20

var errNoRows = errors.New("there are no rows of values")

// findBody sets the title, the headings and any totals apart from the rows of values.
func (s *Sheet) findBody() error {
	if len(s.rows) == 0 {
		return errNoRows
	}
	if err := s.makeColumns(commonWidth(s.rows), nil); err != nil {
		return err
	}
	anchor := s.anchor()
	if anchor == nil {
		return nil // words alone cannot show which row is a heading
	}
	start := s.bodyStart(anchor)
	above := s.rows[:start]
	s.rows = s.rows[start:]
	return s.takeBody(above, headingRows(above), anchor)
}

// takeBody makes the columns, once the rows above the values are known. There may be no anchor.
func (s *Sheet) takeBody(above, headings []row, anchor *Column) error {
	s.dropRepeatedHeadings(headings)
	if anchor != nil && len(s.rows) > 0 {
		s.dropFooter(anchor)
	}
	if len(s.rows) == 0 {
		return errNoRows
	}
	width := commonWidth(s.rows)
	if len(headings) > 0 && len(headings[0].cells) > 1 {
		width = len(headings[0].cells)
	}
	for _, r := range s.rows {
		if len(r.cells) > width && slices.ContainsFunc(r.cells[width:], func(cell string) bool { return cell != "" }) {
			return fmt.Errorf("line %d: has %d cells, but the table has %d columns", r.line, len(r.cells), width)
		}
	}
	var skipped lineCount
	for _, r := range above {
		if len(headings) == 0 || r.line != headings[0].line {
			skipped.add(r.line)
		}
	}
	if skipped.count > 0 {
		s.note("left out %v, above the values", skipped)
	}
	return s.makeColumns(width, headings)
}

// commonWidth returns the most frequent number of cells, or of those the latest.
func commonWidth(rows []row) int {
	counts, common := map[int]int{}, 0
	for _, r := range rows {
		counts[len(r.cells)]++
		if counts[len(r.cells)] >= counts[common] {
			common = len(r.cells)
		}
	}
	return common
}

func (s *Sheet) makeColumns(width int, headings []row) error {
	if width > mostColumns {
		return fmt.Errorf("the table has more than the limit of %d columns", mostColumns)
	}
	if err := checkSize(width * len(s.rows)); err != nil {
		return err
	}
	s.Columns = nil
	for i := range width {
		c := &Column{sheet: s, index: i}
		for n, r := range headings {
			if n == 0 || r.cell(i) != "" {
				c.headings = append(c.headings, r.cell(i))
			}
		}
		c.Kind = c.commonKind()
		if c.Kind != Missing || c.Heading() != "" {
			s.Columns = append(s.Columns, c)
		}
	}
	return nil
}

// anchor returns the column whose cells best tell a row of values from a heading,
// since a heading may be a number but is hardly ever a time.
func (s *Sheet) anchor() *Column {
	if columns := append(s.columnsOf(Time), s.columnsOf(Number)...); len(columns) > 0 {
		return columns[0]
	}
	return nil
}

func (s *Sheet) bodyStart(anchor *Column) int {
	start := slices.IndexFunc(s.rows, func(r row) bool { return kindOf(r.cell(anchor.index)) == anchor.Kind })
	for start > 0 && s.isDamagedBodyRow(start-1, anchor) {
		start--
	}
	return start
}

// isDamagedBodyRow reports whether a row just above the values is one of them,
// though its anchor is missing or mistyped.
func (s *Sheet) isDamagedBodyRow(i int, anchor *Column) bool {
	r := s.rows[i]
	cell, hasValue := r.cell(anchor.index), s.count(r, Number)+s.count(r, Time) > 0
	if i > 0 && s.isUnitsRow(i, anchor) {
		return false
	}
	if kindOf(cell) == Missing {
		// A first row with an empty corner is a heading, as in pandas' ",0".
		return (i > 0 || cell != "") && s.count(r, Text) == 0 && (hasValue || len(s.Columns) == 1)
	}
	if len(s.Columns) == 1 {
		hasValue = strings.ContainsFunc(cell, unicode.IsDigit) || strings.EqualFold(cell, "inf")
	}
	if i == 0 || !hasValue {
		return false
	}
	above := s.rows[i-1]
	return above.line == r.line-1 && s.count(above, Text) == len(s.columnsOf(Number))+len(s.columnsOf(Time))
}

// isUnitsRow reports whether a row right below a lone heading holds its unit:
// in brackets, or a dash for none, unless later dashes mark missing values.
func (s *Sheet) isUnitsRow(i int, anchor *Column) bool {
	isDash := func(r row) bool { return slices.Contains([]string{"-", "–", "—"}, r.cell(anchor.index)) }
	if len(s.Columns) > 1 || kindOf(anchor.Cell(i-1)) != Text {
		return false
	}
	return isBracketed(anchor.Cell(i)) || isDash(s.rows[i]) && !slices.ContainsFunc(s.rows[i+1:], isDash)
}

func (r row) holdsUnits() bool {
	return slices.ContainsFunc(r.cells, isBracketed) && countKind(r.cells, Number) == 0
}

func isBracketed(cell string) bool {
	return strings.HasPrefix(cell, "[") || strings.HasPrefix(cell, "(") && strings.ContainsFunc(cell, unicode.IsLetter)
}

// count returns how many of a row's cells in the columns of values are of a kind.
func (s *Sheet) count(r row, kind Kind) (n int) {
	for _, c := range s.Columns {
		if c.Kind.isValue() && kindOf(r.cell(c.index)) == kind {
			n++
		}
	}
	return n
}

// headingRows returns the last few rows above the values, which may also hold
// units or groups. The one with the most names comes first.
func headingRows(above []row) []row {
	headings := slices.Clone(above[max(0, len(above)-3):])
	slices.Reverse(headings)
	filled := func(r row) int {
		return len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool {
			return isMissing(cell) || isBracketed(cell)
		}))
	}
	for i := 1; i < len(headings); i++ {
		if headings[i].line != headings[i-1].line-1 {
			headings = headings[:i]
		}
	}
	slices.SortStableFunc(headings, func(a, b row) int { return filled(b) - filled(a) })
	return headings
}

// dropRepeatedHeadings mends several exports that were joined into one file.
func (s *Sheet) dropRepeatedHeadings(headings []row) {
	var repeats lineCount
	s.rows = slices.DeleteFunc(s.rows, func(r row) bool {
		again := slices.ContainsFunc(headings, func(h row) bool { return slices.Equal(h.cells, r.cells) })
		if again {
			repeats.add(r.line)
		}
		return again
	})
	if repeats.count > 0 {
		s.note("left out the repeated headings on %v", repeats)
	}
}

// dropFooter drops last lines of words alone, and a row of totals at either end.
func (s *Sheet) dropFooter(anchor *Column) {
	var footer lineCount
	for len(s.Columns) > 1 && len(s.rows) > 1 {
		r := s.rows[len(s.rows)-1]
		if len(r.cells) > 1 || kindOf(r.cells[0]) != Text || countDigits(r.cells[0]) > len(r.cells[0])/2 {
			break
		}
		footer.add(r.line)
		s.rows = s.rows[:len(s.rows)-1]
	}
	if footer.count > 0 {
		s.note("left out %v, below the values", footer)
	}
	for _, end := range []int{len(s.rows) - 1, 0} {
		if len(s.rows) > 2 && s.isTotals(end, anchor) {
			s.note("left out the totals on line %d", s.rows[end].line)
			s.rows = slices.Delete(s.rows, end, end+1)
		}
	}
}

var totalsLabel = regexp.MustCompile(`(?i)^(grand )?(totals?|sum)\b`)

// isTotals reports whether a row holds the sum of the others. That could be chance,
// so it must also be labelled as a total, lack a time, or come last and sum three or more.
func (s *Sheet) isTotals(row int, anchor *Column) bool {
	if s.isRecords {
		return slices.ContainsFunc(s.rows[row].cells, totalsLabel.MatchString) && s.holdsSum(row, 1)
	}
	if kindOf(anchor.Cell(row)) != anchor.Kind {
		return s.holdsSum(row, 1)
	}
	return row > 0 && anchor.Kind == Number && s.Columns[0].Kind == Text && s.holdsSum(row, 3)
}

// holdsSum reports whether, in some column, a row has the sum of all the others, and at least leastParts of those are not 0.
func (s *Sheet) holdsSum(row, leastParts int) bool {
	return slices.ContainsFunc(s.columnsOf(Number), func(c *Column) bool {
		for _, decimal := range []byte{'.', ','} {
			sum, filled := 0.0, 0
			for i := range s.rows {
				if number, _ := parseNumber(c.Cell(i), decimal); number != 0 {
					sum, filled = sum+number, filled+1
				}
			}
			total, _ := parseNumber(c.Cell(row), decimal)
			if total > 0 && filled > leastParts && math.Abs(sum-2*total) <= 1e-6*total {
				return true
			}
		}
		return false
	})
}
