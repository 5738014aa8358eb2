package sheet

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Timeline is when each row of a sheet happens.
type Timeline struct {
	// Columns is empty if the rows are only in order, and has two for a date and a clock.
	Columns []*Column
	Times   []float64
}

func (t Timeline) String() string {
	switch len(t.Columns) {
	case 0:
		return "evenly spaced in the order of the rows"
	case 1:
		return fmt.Sprintf("at the times in %v", t.Columns[0])
	}
	return fmt.Sprintf("at the times in %v and %v", t.Columns[0], t.Columns[1])
}

// Timeline reads the named column or, without a name, finds the times. Values is
// the column that is known to hold something else, or nil if that is still open.
func (s *Sheet) Timeline(name string, values *Column) (Timeline, error) {
	if strings.EqualFold(name, None) {
		return s.rowOrder(), nil
	}
	if name != "" {
		c, err := s.Find("time_column", name)
		if coarse, fine, two := strings.Cut(name, "+"); err != nil && two {
			return s.twoPartTimeline(coarse, fine)
		}
		if err != nil {
			return Timeline{}, err
		}
		return timelineOf(c)
	}
	var dated, numeric []*Column
	for _, c := range s.Columns {
		switch {
		case c == values, c.Kind == Number && c.isUnheadedIndex() && c.compactDates() == nil && len(s.columnsOf(Number)) > 2:
		case c.Kind == Time || len(s.Columns) > 1 && c.compactDates() != nil:
			dated = append(dated, c)
		case c.Kind == Number:
			numeric = append(numeric, c)
		}
	}
	if len(dated) > 0 {
		return s.datedTimeline(dated)
	}
	// Something like a time, in a form that is not known here, must not be passed over.
	noOther := len(numeric) == 0 || len(numeric) == 1 && values == nil
	if noOther && len(numeric) == 1 && numeric[0].countsLikeTimes() {
		return s.rowOrder(), nil // it is the values that are missing
	}
	for _, c := range s.columnsOf(Text) {
		digits := countDigits(c.Cell(0))
		if c != values && (digits >= 3 || digits > 0 && noOther) && c.Cell(0) != c.Cell(s.Rows()-1) {
			return Timeline{}, s.ask("time_column", append(names(numeric), None), "%v",
				c.Errorf(0, "is not a time in a known form, such as 2025-12-01 14:30"))
		}
	}
	if noOther {
		return s.rowOrder(), nil
	}
	return s.numericTimeline(numeric, values != nil || len(numeric) > 2)
}

// twoPartTimeline reads a date and an hour, or a year and a month: the fine part runs through each step of the coarse.
func (s *Sheet) twoPartTimeline(names ...string) (Timeline, error) {
	var t Timeline
	var steps [2][]float64 // each part's times, counted in its own shortest step from its least
	for i, name := range names {
		c, err := s.Find("time_column", name)
		if err == nil {
			steps[i], err = c.Times()
		}
		if err != nil {
			return t, err
		}
		distinct := sortedSet(steps[i])
		shortest := slices.Min(append(gaps(distinct), math.MaxFloat64))
		for row, at := range steps[i] {
			steps[i][row] = math.Round((at - distinct[0]) / shortest)
		}
		t.Columns = append(t.Columns, c)
	}
	round := slices.Max(steps[1]) + 1
	for row := range s.Rows() {
		t.Times = append(t.Times, steps[0][row]*round+steps[1][row])
	}
	if !(slices.Max(t.Times) < 1e15) {
		return t, fmt.Errorf("%v and %v do not count in steps", t.Columns[0], t.Columns[1])
	}
	return t, nil
}

func timelineOf(c *Column) (Timeline, error) {
	times, err := c.Times()
	return Timeline{[]*Column{c}, times}, err
}

func (s *Sheet) rowOrder() Timeline {
	times := make([]float64, s.Rows())
	for i := range times {
		times[i] = float64(i)
	}
	return Timeline{Times: times}
}

// datedTimeline joins a column of dates and one of clocks. Other columns must agree, as a start and an end do.
func (s *Sheet) datedTimeline(columns []*Column) (Timeline, error) {
	if len(columns) == 2 {
		for i, dates := range columns {
			clocks := columns[1-i]
			_, clockInDate := cutClock(dates.Cell(0))
			if dateInClock, _ := cutClock(clocks.Cell(0)); clockInDate == "" && dateInClock == "" {
				times, err := dates.dates(func(row int) string { return dates.Cell(row) + " " + clocks.Cell(row) })
				return Timeline{columns, times}, err
			}
		}
	}
	var chosen Timeline
	for _, c := range columns {
		t, err := timelineOf(c)
		switch {
		case len(columns) == 1:
			return t, err
		case err == nil && (chosen.Times == nil || constant(chosen.Times)):
			chosen = t
		case err != nil || !constant(t.Times) && !slices.Equal(t.Times, chosen.Times):
			return Timeline{}, s.ask("time_column", names(columns), "several columns could hold the times")
		}
	}
	return chosen, nil
}

// timeSigns is what makes a column of numbers look like times.
type timeSigns struct {
	inOrder, even bool
	fromOrigin    bool // it counts from 0 or 1, or from 1970
}

func (c *Column) timeSigns() timeSigns {
	numbers, _, err := c.Numbers()
	if err != nil || slices.ContainsFunc(numbers, math.IsNaN) || len(numbers) > 1 && constant(numbers) {
		return timeSigns{}
	}
	sorted := sortedSet(numbers)
	return timeSigns{
		inOrder:    monotone(numbers),
		even:       (len(sorted) > 2 || monotone(numbers)) && evenlySpaced(sorted, 1e-6),
		fromOrigin: sorted[0] == 0 || sorted[0] == 1 || sorted[0] > 1e8 && sorted[len(sorted)-1] < 2*sorted[0],
	}
}

func (c *Column) countsLikeTimes() bool { return c.timeSigns() == timeSigns{true, true, true} }

// numericTimeline takes the first column, as is the custom, unless another looks
// more like times. Spare is true if the values can be in another column than these.
func (s *Sheet) numericTimeline(columns []*Column, spare bool) (Timeline, error) {
	question := s.ask("time_column", append(names(columns), None), "it is not clear which column holds the times")
	first := columns[0].timeSigns()
	var candidates []*Column
	for _, c := range columns[1:] {
		other := c.timeSigns()
		switch {
		case !other.inOrder:
		case !first.inOrder && !first.even:
			if other.fromOrigin {
				candidates = append(candidates, c)
			}
		case other.even && !first.even,
			other.fromOrigin && !first.fromOrigin && other.even,
			other.fromOrigin && spare && first.even && !other.even && columns[0].isIndex():
			return Timeline{}, question
		}
	}
	if first.inOrder || first.even {
		return timelineOf(columns[0])
	}
	if _, err := columns[0].Times(); err != nil && len(candidates) == 0 {
		return Timeline{}, err
	}
	if len(candidates) != 1 {
		return Timeline{}, question
	}
	return timelineOf(candidates[0])
}

// isIndex reports whether a first column only counts the rows.
func (c *Column) isIndex() bool {
	if c != c.sheet.Columns[0] {
		return false
	}
	numbers, _, err := c.Numbers()
	if err != nil || !monotone(numbers) {
		return false
	}
	slices.Sort(numbers)
	return (numbers[0] == 0 || numbers[0] == 1) && numbers[len(numbers)-1]-numbers[0] == float64(len(numbers)-1) && evenlySpaced(numbers, 0)
}

// isUnheadedIndex reports whether a first column alone lacks a heading, as pandas and R write row labels.
func (c *Column) isUnheadedIndex() bool {
	columns := c.sheet.Columns
	return c == columns[0] && c.Heading() == "" && len(columns) > 1 && columns[1].Heading() != ""
}

// looksLikeLog reports whether times come in bunches, as requests do. Samples of
// a rate may have holes, but seldom come much sooner than usual.
func looksLikeLog(times []float64) bool {
	steps := gaps(slices.Sorted(slices.Values(times)))
	if len(steps) < 8 {
		// Too few to count, so only if no two are alike and some are far apart.
		slices.Sort(steps)
		return len(steps) >= 3 && steps[0] > 0 && steps[len(steps)-1] > 10*steps[0] && strictlyMonotone(steps)
	}
	usual, soon := median(steps), 0
	for _, step := range steps {
		if step <= usual/5 {
			soon++
		}
	}
	return soon > 1 && soon*20 > len(steps)
}
