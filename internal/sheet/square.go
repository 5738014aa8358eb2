package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// square is where a matrix lies in a sheet.
type square struct {
	rows   []row    // without the heading and the labels
	names  []string // of the rows
	across []string // the heading
}

// findSquare sets a title, a heading and a column of labels apart, by the shape that is left.
func (s *Sheet) findSquare() (square, error) {
	rows := s.withoutTitle()
	if len(rows) < 2 {
		return square{}, errors.New("a matrix needs at least 2 rows of round trips, one for each peer")
	}
	var q square
	heading := 0
	if hasHeading(rows) {
		heading = rows[0].line
		q.across, rows = rows[0].cells, rows[1:]
		if headingIndex(q.across, sourceHeadings) >= 0 && headingIndex(q.across, targetHeadings) >= 0 {
			return q, fmt.Errorf("line %d: this is a list of pairs; pivot it into a square, with a row and a column for each peer", heading)
		}
		if len(rows) > 2 && rows[0].holdsUnits() {
			rows = rows[1:]
		}
		for len(q.across) > 1 && q.across[len(q.across)-1] == "" {
			q.across = q.across[:len(q.across)-1]
		}
	}
	size := len(rows)
	labelled := hasLabels(rows)
	for _, r := range rows {
		if labelled {
			q.names, r.cells = append(q.names, r.cells[0]), r.cells[1:]
		}
		q.rows = append(q.rows, r)
	}
	if err := checkShape(q.rows); err != nil {
		return q, err
	}
	if q.across != nil {
		if len(q.across) != size && len(q.across) != size+1 {
			return q, fmt.Errorf("line %d: the heading has %d cells, but %d rows follow it", heading, len(q.across), size)
		}
		q.across = q.across[len(q.across)-size:]
	}
	return q, nil
}

// withoutTitle leaves out the lines above and below the table that have one cell, or words alone and few.
func (s *Sheet) withoutTitle() []row {
	width := 0
	for _, r := range s.rows {
		width = max(width, filledWidth(r))
	}
	isTitle := func(r row) bool {
		filled := filledWidth(r)
		if filled == 1 {
			return kindOf(r.cells[0]) != Missing && r.cells[0] != "0" && (len(r.cells) < width || kindOf(r.cells[0]) != Number)
		}
		return filled < width-1 && kindOf(r.cells[0]) == Text && !isNumber(r.cells[1]) && !isMissing(r.cells[1]) ||
			s.separator == ' ' && filled != width && filled != width-1 && countKind(r.cells, Text) > 1
	}
	var left lineCount
	rows := s.rows
	for len(rows) > 0 && isTitle(rows[0]) {
		left.add(rows[0].line)
		rows = rows[1:]
	}
	for len(rows) > width && kindOf(rows[len(rows)-1].cells[0]) == Text && len(rows[len(rows)-1].cells) < width && isTitle(rows[len(rows)-1]) {
		left.add(rows[len(rows)-1].line)
		rows = rows[:len(rows)-1]
	}
	if left.count > 0 {
		s.note("left out %v, outside the matrix", left)
	}
	return rows
}

func filledWidth(r row) int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func countKind(cells []string, kind Kind) (n int) {
	for _, cell := range cells[:min(len(cells), sampleSize)] {
		if !isInfinite(cell) && kindOf(cell) == kind {
			n++
		}
	}
	return n
}

func isInfinite(cell string) bool {
	return strings.EqualFold(cell, "inf") || strings.EqualFold(cell, "infinity")
}

// hasHeading is true of a first row of words, and of one that counts the columns if the shape has room for it.
func hasHeading(rows []row) bool {
	first := rows[0].cells[:filledWidth(rows[0])]
	switch {
	case len(first) < 2:
		return false
	case 2*countKind(first[1:], Text) > min(len(first)-1, sampleSize):
		return true
	case len(first) == len(rows)-1:
		return countsUp(first) || slices.Equal(first, firstColumn(rows[1:]))
	case len(first) == len(rows) && kindOf(first[0]) != Number:
		// A symmetric matrix with an empty diagonal also begins its rows as its first row runs.
		return slices.Equal(first[1:], firstColumn(rows[1:])) && (countsUp(first[1:]) || kindOf(first[0]) == Text || !isMissing(rows[1].cell(1)))
	}
	return false
}

func hasLabels(rows []row) bool {
	labels := firstColumn(rows)
	if 2*countKind(labels, Text) > min(len(labels), sampleSize) {
		return true
	}
	wider := slices.ContainsFunc(rows, func(r row) bool { return filledWidth(r) == len(rows)+1 })
	notWhole := func(cell string) bool { return countDigits(cell) != len(cell) || cell == "" }
	distinct := len(sortedSet(labels)) == len(labels)
	// The last column of a matrix that lacks its last row would also make it one wider, but its diagonal is not shifted.
	onDiagonal := func(cell string) bool { return isMissing(cell) || strings.Trim(cell, "0.,") == "" }
	return wider && distinct && !slices.ContainsFunc(labels, notWhole) && (countsUp(labels) || onDiagonal(rows[0].cell(1)))
}

func firstColumn(rows []row) []string {
	cells := make([]string, len(rows))
	for i, r := range rows {
		cells[i] = r.cells[0]
	}
	return cells
}

// countsUp reports whether cells count from 0 or from 1.
func countsUp(cells []string) bool {
	start, _ := strconv.Atoi(cells[0]) // anything else fails below
	for i, cell := range cells {
		if cell != strconv.Itoa(start+i) {
			return false
		}
	}
	return start == 0 || start == 1
}

// checkShape takes a square, or its lower triangle.
func checkShape(rows []row) error {
	size, triangle := len(rows), true
	for i, r := range rows {
		triangle = triangle && len(r.cells) == i+1
	}
	if triangle {
		return nil
	}
	usual := commonWidth(rows)
	for _, r := range rows {
		switch {
		case len(r.cells) >= size && filledWidth(r) <= size:
		case len(r.cells) != usual:
			return fmt.Errorf("line %d: has %d round trips, but the others have %d; write - or leave the cell empty where one is missing", r.line, len(r.cells), usual)
		default:
			return fmt.Errorf("line %d: has %d round trips, but there are %d rows; the matrix must be square, with a row and a column for each peer", r.line, filledWidth(r), size)
		}
	}
	return nil
}
