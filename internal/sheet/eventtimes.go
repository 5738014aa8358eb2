package sheet

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// TimeOptions say how to read the times of a trace or a log.
type TimeOptions struct {
	// Column may be empty. Unit is that of bare numbers.
	Column, Unit string
	// UnitGiven says that Unit is the user's, and not the default.
	UnitGiven bool
	// Most is the latest time, in seconds.
	Most float64
}

// eventTimes is when each row happens, in seconds from the start of a run.
type eventTimes struct {
	Timeline
	how string
}

// eventTimes reads the named column of times, or finds it among those not yet taken.
func (s *Sheet) eventTimes(o TimeOptions, taken ...*Column) (eventTimes, error) {
	c, err := s.field("time_column", o.Column, "time")
	if err != nil {
		return eventTimes{}, err
	}
	free := s.others(taken...)
	var m eventTimes
	switch dated := ofKind(free, Time); {
	case len(dated) == 2 && o.Column == "" && (c == nil || c.Kind == Time && s.joinsDateAndClock(dated)), len(dated) > 0 && c == nil:
		m.Timeline, err = s.datedTimeline(dated)
	case c == nil:
		c, err = s.onlyColumn("time_column", "times", s.likelyTimes(ofKind(free, Number)))
		if err != nil {
			return m, err
		}
		fallthrough
	default:
		if c.Kind == Number && (len(c.Cell(0)) < len("20060102") || c.compactDates() == nil) {
			return s.numericEventTimes(c, o)
		}
		m.Timeline, err = timelineOf(c)
	}
	if err != nil {
		return m, err
	}
	if o.Unit != "s" {
		s.note("%s has no effect, because the times are not bare numbers", s.key("unit"))
	}
	m.how = ", counted from the earliest"
	return m, m.countFrom(slices.Min(m.Times), 1e9, o.Most)
}

func (s *Sheet) joinsDateAndClock(columns []*Column) bool {
	return slices.ContainsFunc(columns, func(c *Column) bool { date, _ := cutClock(c.Cell(0)); return date == "" })
}

// likelyTimes narrows columns of numbers to the first if none is headed, and else to those in order.
func (s *Sheet) likelyTimes(columns []*Column) []*Column {
	if len(columns) < 2 || !s.isHeaded() {
		return columns[:min(len(columns), 1)]
	}
	inOrder := slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return !c.timeSigns().inOrder })
	if len(inOrder) == 0 || len(inOrder) == 1 && inOrder[0].isIndex() {
		return columns
	}
	return inOrder
}

// numericEventTimes counts from 0, unless the numbers count from 1970.
func (s *Sheet) numericEventTimes(c *Column, o TimeOptions) (eventTimes, error) {
	times, unit, err := c.Numbers()
	if err != nil {
		return eventTimes{}, err
	}
	if unit != "" && o.Unit != "s" {
		s.note("%s has no effect, because the times have their own", s.key("unit"))
	}
	if headed := c.headedUnit(); unit == "" && headed != "" && !o.UnitGiven {
		return eventTimes{}, s.ask("unit", []string{headed, o.Unit}, "the heading of %v suggests times in %s, but bare times are seconds", c, headed)
	}
	unit = cmp.Or(unit, o.Unit)
	if secondsIn[unit] == 0 {
		return eventTimes{}, fmt.Errorf("%v has the unit %.20q, which is not one of time (ns, us, ms, s, m, h, d)", c, unit)
	}
	if i := slices.IndexFunc(times, func(at float64) bool { return !(at >= 0) }); i >= 0 {
		return eventTimes{}, c.Errorf(i, "is no time from 0 on")
	}
	m := eventTimes{Timeline{[]*Column{c}, times}, " (in " + unit + ")"}
	const threeYears, year5000 = 1e8, 1e11
	origin, resolution := 0.0, 1e9
	switch first := slices.Min(times); {
	case first*secondsIn[unit] > year5000:
		return m, s.ask("unit", []string{"ms", "us", "ns"}, "%v", c.Errorf(0, "is too large to count %s since 1970", unit))
	case first*secondsIn[unit] > threeYears:
		origin, resolution, m.how = first, 1e6, m.how+", counted from the earliest"
	}
	for i, at := range times {
		times[i] = (at - origin) * secondsIn[unit]
	}
	return m, m.countFrom(0, resolution, o.Most)
}

var (
	lastWord = regexp.MustCompile(`(\pL+)[)\]]?$`)
	// unitWords holds what headings call the units of time other than seconds, in the singular.
	unitWords = map[string]string{
		"nano": "ns", "nanosecond": "ns", "nsec": "ns", "µs": "us", "micro": "us", "microsecond": "us", "usec": "us",
		"milli": "ms", "millisecond": "ms", "msec": "ms", "min": "m", "minute": "m", "hour": "h", "day": "d",
		"ns": "ns", "us": "us", "ms": "ms", "h": "h", "d": "d",
	}
)

// headedUnit returns the unit with which a heading ends, as in "time_ms" or "time (days)", or "".
func (c *Column) headedUnit() (unit string) {
	for _, heading := range c.headings {
		if match := lastWord.FindStringSubmatch(strings.ToLower(heading)); match != nil {
			unit = cmp.Or(unit, unitWords[match[1]], unitWords[strings.TrimSuffix(match[1], "s")])
		}
	}
	return unit
}

// countFrom counts from an origin, and rounds off the noise of that.
func (m eventTimes) countFrom(origin, perSecond, most float64) error {
	for i, at := range m.Times {
		m.Times[i] = math.Abs(math.Round((at-origin)*perSecond) / perSecond)
		if !(m.Times[i] <= most) {
			return m.Columns[0].Errorf(i, "is more than %g seconds from the start", most)
		}
	}
	return nil
}

// inOrder returns the rows by time. Those of one time keep their order, which a file that is newest first has reversed.
func (s *Sheet) inOrder(times []float64) []int {
	rows := sequence(len(times))
	switch {
	case slices.IsSorted(times):
	case monotone(times):
		slices.Reverse(rows)
	default:
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(times[a], times[b]), a-b) })
		s.note("sorted the rows by time")
	}
	return rows
}
