package sheet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Matrix is a square of round-trip times in milliseconds, with no cell missing.
type Matrix struct {
	Size  int
	Cells []float64 // row by row
	// Names are the labels of the rows, if they have any.
	Names []string
}

// Matrix reads round-trip times whose bare numbers are in a unit, and refuses
// one above most milliseconds. The sheet comes from Cells.
func (s *Sheet) Matrix(unit string, most float64) (Matrix, error) {
	q, err := s.findSquare()
	if err != nil {
		return Matrix{}, err
	}
	m := Matrix{Size: len(q.rows), Names: q.names}
	m.Cells, err = s.roundTrips(q, secondsIn[unit]*1000, most)
	if err != nil {
		return Matrix{}, err
	}
	taken := fmt.Sprintf("took %d x %[1]d round trips in %s", m.Size, unit)
	switch {
	case q.across != nil && q.names != nil:
		taken += ", below a heading and beside a column of labels"
		s.matchColumns(m, q)
	case q.across != nil:
		taken, m.Names = taken+", below a heading", q.across
	case q.names != nil:
		taken += ", beside a column of labels"
	}
	mean, longest, err := s.fill(m, q)
	taken += fmt.Sprintf("; their mean is %s ms, and the longest %s ms", fourDigits(mean), fourDigits(longest))
	if mean < 1 && unit == "ms" {
		taken += fmt.Sprintf(". If they are seconds, set %s to \"s\"", s.key("unit"))
	}
	s.notes = slices.Insert(s.notes, 0, taken)
	return m, err
}

// roundTrips takes the decimal mark that fits every cell, or asks.
func (s *Sheet) roundTrips(q square, millis, most float64) ([]float64, error) {
	commas := slices.ContainsFunc(q.rows, func(r row) bool {
		return slices.ContainsFunc(r.cells, func(cell string) bool { return strings.IndexByte(cell, ',') >= 0 })
	})
	switch {
	case s.readsAs(DecimalComma):
		return q.read(',', millis, most)
	case s.readsAs(DecimalPoint) || !commas:
		return q.read('.', millis, most)
	}
	point, pointErr := q.read('.', millis, most)
	comma, commaErr := q.read(',', millis, most)
	switch {
	case pointErr == nil && commaErr == nil && s.separator != ',':
		return nil, s.ask("read_as", []string{DecimalPoint, DecimalComma}, "its commas could mark thousands or decimals")
	case pointErr != nil && len(comma) > len(point):
		return comma, commaErr
	}
	return point, pointErr
}

// read returns the cells up to the first that is bad, with 0 for one that is missing.
func (q square) read(decimal byte, millis, most float64) ([]float64, error) {
	size := len(q.rows)
	cells := make([]float64, 0, size*size)
	for _, r := range q.rows {
		for j := range size {
			cell := r.cell(j)
			digits, unit := cutUnit(cell)
			number, ok := parseNumber(digits, decimal)
			factor := millis
			if unit != "" {
				factor = secondsIn[unit] * 1000
			}
			cause := ""
			switch {
			case ok && number == -1, !ok && (isMissing(cell) || isInfinite(cell)):
				number = 0
			case !ok || factor == 0:
				cause = "is not a round-trip time"
			case number < 0:
				cause = "is negative; only -1 stands for a missing round trip"
			case number*factor > most:
				cause = fmt.Sprintf("is longer than the limit of %g ms", most)
			}
			if cause != "" {
				return cells, fmt.Errorf("line %d, column %d: %.40q %s", r.line, j+1+min(len(q.names), 1), cell, cause)
			}
			cells = append(cells, toNanoseconds(number*factor))
		}
	}
	return cells, nil
}

// toNanoseconds drops the noise that a change of unit leaves in milliseconds.
func toNanoseconds(millis float64) float64 { return math.Round(millis*1e6) / 1e6 }

// matchColumns puts the columns in the order of the rows, if they have the same labels in another.
func (s *Sheet) matchColumns(m Matrix, q square) {
	if slices.Equal(q.across, q.names) {
		return
	}
	sorted := sortedSet(q.names)
	if !slices.Equal(sorted, slices.Sorted(slices.Values(q.across))) {
		s.note("the heading and the labels differ, so the columns are taken to be in the order of the rows")
		return
	}
	from := make([]int, m.Size)
	for j, name := range q.names {
		from[j] = slices.Index(q.across, name)
	}
	for cells := range slices.Chunk(m.Cells, m.Size) {
		old := slices.Clone(cells)
		for j := range cells {
			cells[j] = old[from[j]]
		}
	}
	s.note("put the columns in the order of the rows")
}

// fill gives a missing cell the round trip in the other direction or, failing
// that, the mean of the two peers' means. An empty diagonal gets the row's shortest.
func (s *Sheet) fill(m Matrix, q square) (mean, longest float64, err error) {
	n := m.Size
	sums, counts := make([]float64, n), make([]float64, n)
	var total, known float64
	for i := range n {
		for j, cell := range m.Cells[i*n:][:n] {
			if cell > 0 && i != j {
				sums[i], sums[j], total = sums[i]+cell, sums[j]+cell, total+cell
				counts[i], counts[j], known = counts[i]+1, counts[j]+1, known+1
				longest = max(longest, cell)
			}
		}
	}
	if known == 0 {
		return 0, 0, errors.New("every round trip is 0 or missing")
	}
	meanOf := func(i int) float64 {
		if counts[i] == 0 {
			return total / known
		}
		return sums[i] / counts[i]
	}
	var mirrored, estimated lineCount
	for i := range n {
		cells, shortest := m.Cells[i*n:][:n], math.Inf(1)
		for j := range cells {
			switch {
			case j == i:
				continue
			case cells[j] > 0:
			case m.Cells[j*n+i] > 0:
				cells[j] = m.Cells[j*n+i]
				mirrored.add(q.rows[i].line)
			default:
				cells[j] = toNanoseconds((meanOf(i) + meanOf(j)) / 2)
				m.Cells[j*n+i] = cells[j]
				estimated.add(q.rows[i].line)
			}
			shortest = min(shortest, cells[j])
		}
		if cells[i] == 0 {
			cells[i] = shortest
		}
	}
	if mirrored.count > 0 {
		s.note("took the other direction for %s missing or 0, the first on line %d", counted(mirrored.count, "cell that is", "cells that are"), mirrored.firstLine)
	}
	if estimated.count > 0 {
		s.note("took the mean of both peers' round trips for %s missing or 0 in both directions, the first on line %d",
			counted(estimated.count, "pair that is", "pairs that are"), estimated.firstLine)
	}
	return total / known, longest, nil
}
