package sheet

import (
	"fmt"
	"slices"
	"strings"
)

// None is the name of a column that a table does not have.
const None = "none"

// findRecords finds the body of a table with a row for each thing. Its documented
// headings, unlike any other words, show which row is the heading.
func (s *Sheet) findRecords(headings ...string) error {
	s.isRecords = true
	for i, r := range s.rows[:min(len(s.rows), mostTitleRows)] {
		known := slices.ContainsFunc(r.cells, func(cell string) bool { return slices.Contains(headings, strings.ToLower(cell)) })
		if known && countKind(r.cells, Number)+countKind(r.cells, Time) == 0 && (len(r.cells) > 1 || commonWidth(s.rows) == 1) {
			return s.takeBodyBelow(i)
		}
	}
	return s.findBody()
}

// takeBodyBelow takes every row below a heading but one of units.
func (s *Sheet) takeBodyBelow(heading int) error {
	start := heading + 1
	if start < len(s.rows) && s.rows[start].holdsUnits() {
		start++
	}
	above, headings := s.rows[:start], s.rows[heading:start]
	s.rows = s.rows[start:]
	if len(s.rows) == 0 {
		return errNoRows
	}
	if err := s.makeColumns(len(headings[0].cells), nil); err != nil {
		return err
	}
	return s.takeBody(above, headings, s.anchor())
}

// field returns the column that a key names or else has a documented heading, or nil.
func (s *Sheet) field(key, name string, headings ...string) (*Column, error) {
	if name != "" {
		c, err := s.Find(key, name)
		if err != nil && strings.EqualFold(name, None) {
			return nil, nil
		}
		return c, err
	}
	for _, heading := range headings {
		if slices.ContainsFunc(s.Columns, func(c *Column) bool { return strings.EqualFold(c.Heading(), heading) }) {
			return s.Find(key, heading)
		}
	}
	return nil, nil
}

// others returns the columns with values that are not yet taken.
func (s *Sheet) others(taken ...*Column) []*Column {
	return slices.DeleteFunc(slices.Clone(s.Columns), func(c *Column) bool {
		return slices.Contains(taken, c) || c.Kind == Missing || c.isUnheadedIndex()
	})
}

// filled returns a column's cells, of which none may be empty.
func (c *Column) filled(what string) ([]string, error) {
	cells := make([]string, c.sheet.Rows())
	for i := range cells {
		cells[i] = c.Cell(i)
	}
	if i := slices.Index(cells, ""); i >= 0 {
		return nil, fmt.Errorf("line %d: the %s is missing", c.sheet.Line(i), what)
	}
	return cells, nil
}

// onlyColumn returns the one candidate for a key's column, or asks.
func (s *Sheet) onlyColumn(key, what string, candidates []*Column) (*Column, error) {
	switch len(candidates) {
	case 0:
		return nil, fmt.Errorf("found no column of %s among %s; name it in %s", what, quoteList(names(s.Columns)), s.key(key))
	case 1:
		return candidates[0], nil
	}
	return nil, s.ask(key, names(candidates), "several columns could hold the %s", what)
}

func (s *Sheet) isHeaded() bool {
	return slices.ContainsFunc(s.Columns, func(c *Column) bool { return c.Heading() != "" })
}

// checkDistinct refuses one column for two purposes.
func checkDistinct(columns ...*Column) error {
	for i, c := range columns {
		if c != nil && slices.Contains(columns[:i], c) {
			return fmt.Errorf("%v is named for two purposes", c)
		}
	}
	return nil
}
