package sheet

import (
	"fmt"
	"slices"
	"strings"
)

const mostSeries = 1000

// seriesColumn returns the column, if any, whose labels sort the rows into
// several series: the times repeat or start again, but not under one label.
func (s *Sheet) seriesColumn(timeline Timeline, values *Column) *Column {
	times := timeline.Times
	repeats := len(times) - len(sortedSet(times))
	if repeats*4 < len(times) && monotone(times) {
		return nil
	}
	for _, c := range slices.Concat(s.columnsOf(Text), s.columnsOf(Number)) {
		if c == values || slices.Contains(timeline.Columns, c) || c.Kind == Number && repeats*4 < len(times) {
			continue
		}
		labels, rows := c.groups()
		few := len(labels) < len(times) && (c.Kind == Text || 2*len(labels) <= len(times))
		if len(labels) > 1 && few && overlap(rows, times, repeats) {
			return c
		}
	}
	return nil
}

// groups returns a column's different cells and the rows of each, or nothing if they are too many.
func (c *Column) groups() (labels []string, rows [][]int) {
	index := map[string]int{}
	for row := range c.sheet.Rows() {
		i, known := index[c.Cell(row)]
		if !known {
			i = len(labels)
			if i == mostSeries {
				return nil, nil
			}
			index[c.Cell(row)], labels, rows = i, append(labels, c.Cell(row)), append(rows, nil)
		}
		rows[i] = append(rows[i], row)
	}
	return labels, rows
}

// overlap reports whether groups of rows explain the repeated times or, if there
// are few of those, whether each group is in order though the file is not.
func overlap(groups [][]int, times []float64, repeats int) bool {
	left, inOrder := 0, true
	for _, rows := range groups {
		own := make([]float64, len(rows))
		for i, row := range rows {
			own[i] = times[row]
		}
		inOrder = inOrder && len(own) > 1 && monotone(own)
		slices.Sort(own)
		left += len(own) - len(slices.Compact(own))
	}
	if repeats*4 >= len(times) {
		return left*10 <= repeats
	}
	return inOrder
}

// chooseSeries returns the rows of each series that the user wants, and the words for that choice.
func (s *Sheet) chooseSeries(label *Column, timeline Timeline, wanted string) (series [][]int, chosen string, err error) {
	wanted = strings.TrimSpace(wanted)
	if label == nil && (wanted == "" || strings.EqualFold(wanted, AllSeries)) {
		return [][]int{sequence(s.Rows())}, "", nil
	}
	// A name may also pick rows whose times showed no series.
	for _, c := range append([]*Column{label}, s.columnsOf(Text)...) {
		if c == nil || wanted == "" {
			continue
		}
		labels, rows := c.groups()
		i := slices.Index(labels, wanted)
		if i < 0 {
			i = slices.IndexFunc(labels, func(text string) bool { return strings.EqualFold(text, wanted) })
		}
		if i >= 0 && (c == label || label == nil) {
			return rows[i : i+1], fmt.Sprintf(" for %.80q", labels[i]), nil
		}
	}
	if label == nil {
		return nil, "", fmt.Errorf("%s is %.80q, but the file has no such series", s.key("series"), wanted)
	}
	labels, rows := label.groups()
	if strings.EqualFold(wanted, AllSeries) {
		return rows, fmt.Sprintf(", summed over the %d series of %v", len(labels), label), nil
	}
	question := s.ask("series", append([]string{AllSeries}, labels...), "%v names %d series", label, len(labels))
	if label.Kind == Number && len(timeline.Columns) == 1 {
		question.Otherwise = fmt.Sprintf("If it is part of the time, set %s to %q instead", s.key("time_column"), timeline.Columns[0].Name()+"+"+label.Name())
	}
	return nil, "", question
}
