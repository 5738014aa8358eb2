package sheet

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

const day = 24 * 60 * 60

// secondsIn holds the units of time.
var secondsIn = map[string]float64{"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": day}

// dateLayout is a way to write a date. Order is the word that chooses it, if another could be taken for it.
type dateLayout struct{ layout, order string }

var dateLayouts = []dateLayout{
	{"2006-1-2", ""}, {"2006/1/2", ""}, {"2006.1.2", ""}, {"2.1.2006", ""}, {"2.1.06", ""}, {"20060102", ""},
	{"2/1/2006", DayFirst}, {"2/1/06", DayFirst}, {"2-1-2006", DayFirst},
	{"1/2/2006", MonthFirst}, {"1/2/06", MonthFirst}, {"1-2-2006", MonthFirst},
	{"2 Jan 2006", ""}, {"2 January 2006", ""}, {"2-Jan-2006", ""}, {"2-Jan-06", ""}, {"2/Jan/2006", ""},
	{"Jan 2, 2006", ""}, {"January 2, 2006", ""}, {"Jan 2 2006", ""},
	{"Mon, 2 Jan 2006", ""}, {"Mon, Jan 2, 2006", ""}, {"Monday, January 2, 2006", ""},
	{"2006-01", ""}, {"Jan 2006", ""}, {"January 2006", ""},
	{"", ""}, // a clock alone
}

var clockLayouts = func() (layouts []string) {
	for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04:05PM", "3:04PM", "3 PM", "3PM"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " MST", " Z0700 MST"} {
			layouts = append(layouts, clock+zone)
		}
	}
	return layouts
}()

var wholeHour = regexp.MustCompile(`^\d\d? ?[AaPp][Mm]$`)

// cutClock splits a time into its date and its clock, either of which may be empty.
func cutClock(cell string) (date, clock string) {
	colon := strings.IndexByte(cell, ':')
	if colon < 0 && len(cell) <= len("12 AM") && wholeHour.MatchString(cell) {
		return "", cell
	}
	if colon < 0 {
		return cell, ""
	}
	start := colon
	for start > 0 && isDigit(cell[start-1]) {
		start--
	}
	if colon-start == 4 { // as web servers log it: 01/Mar/2025:10:00:00
		return cell[:colon], cell[colon+1:]
	}
	return strings.TrimRight(cell[:start], " T,@_"), cell[start:]
}

// timeReader reads times whose dates have one layout. Clocks may differ, as when one has no seconds.
type timeReader struct {
	dateLayout
	clockLayout int
	lastDate    string
	midnight    int64
}

// read returns whole seconds and their fraction apart, since one float would lose microseconds.
func (r *timeReader) read(cell string) (seconds int64, fraction float64, ok bool) {
	date, clock := cutClock(cell)
	if (date == "") != (r.layout == "") || cell == "" || strings.Contains(clock, ",") {
		return 0, 0, false
	}
	if date != r.lastDate {
		at, err := time.Parse(r.layout, date)
		if err != nil {
			return 0, 0, false
		}
		r.lastDate, r.midnight = date, at.Unix()
	}
	if clock == "" {
		return r.midnight, 0, true
	}
	clock = strings.ToUpper(strings.ReplaceAll(clock, "\u202f", " "))
	for range clockLayouts {
		if at, err := time.ParseInLocation(clockLayouts[r.clockLayout], clock, time.UTC); err == nil {
			return r.midnight + at.Unix() - clockZero, float64(at.Nanosecond()) / 1e9, true
		}
		r.clockLayout = (r.clockLayout + 1) % len(clockLayouts)
	}
	return 0, 0, false
}

var clockZero = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix()

func isTime(cell string) bool {
	if len(cell) > 64 || countDigits(cell) < 3 && !wholeHour.MatchString(cell) {
		return false
	}
	if _, plain := parseNumber(cell, '.'); plain {
		return false
	}
	return slices.ContainsFunc(dateLayouts, func(layout dateLayout) bool {
		_, _, ok := (&timeReader{dateLayout: layout}).read(cell)
		return ok
	})
}

// continuesTime reports whether a word is the clock of the date before it, or the AM of that clock.
func continuesTime(before, word string) bool {
	if strings.Contains(before, ":") {
		return isDigit(before[len(before)-1]) && (strings.EqualFold(word, "AM") || strings.EqualFold(word, "PM"))
	}
	return strings.Contains(word, ":") && isDigit(word[0]) && countDigits(before) >= 4 && !isNumber(before)
}

// Times reads a column of dates, clock times or numbers. It returns each row's
// distance from the first: in seconds, or in the numbers' own unit.
func (c *Column) Times() ([]float64, error) {
	if times := c.compactDates(); times != nil {
		return times, nil
	}
	if c.Kind != Number {
		return c.dates(c.Cell)
	}
	times, _, err := c.Numbers()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(times, func(at float64) bool { return !(math.Abs(at) < 1e30) }); i >= 0 {
		return nil, c.Errorf(i, "is not a time like the others")
	}
	for i, at := range slices.Backward(times) {
		times[i] = at - times[0]
	}
	return times, nil
}

// compactDates reads dates such as 20250131 and 2025013123, or returns nil.
func (c *Column) compactDates() []float64 {
	const full = "20060102150405"
	length := len(c.Cell(0))
	if c.Kind != Number || length < len("200601") || length > len(full) || length%2 == 1 {
		return nil
	}
	var times []float64
	var first time.Time
	for i := range c.sheet.Rows() {
		at, err := time.Parse(full[:length], c.Cell(i))
		if err != nil || at.Year() < 1970 || at.Year() > 2099 {
			return nil
		}
		if i == 0 {
			first = at
		}
		times = append(times, at.Sub(first).Seconds())
	}
	return times
}

// dates takes the one layout that fits every row, or asks.
func (c *Column) dates(cell func(row int) string) ([]float64, error) {
	s := c.sheet
	var times []float64
	furthest := 0
	for _, layout := range dateLayouts {
		other := s.readDates(cell, layout)
		furthest = max(furthest, len(other))
		switch {
		case len(other) < s.Rows():
		case layout.order == DayFirst && s.readsAs(MonthFirst), layout.order == MonthFirst && s.readsAs(DayFirst):
		case layout.layout == "":
			return s.passMidnight(other), nil
		case times == nil:
			times = other
		default:
			for i := range times {
				if times[i] != other[i] {
					return nil, s.ask("read_as", []string{DayFirst, MonthFirst}, "%v", c.Errorf(i, "could have the day or the month first"))
				}
			}
		}
	}
	switch {
	case times != nil:
		return times, nil
	case furthest == s.Rows():
		return nil, c.Errorf(0, "and the dates below it do not fit %s", s.key("read_as"))
	}
	return nil, c.Errorf(furthest, "is not a time like the others; write a number, 14:30 or 2025-12-01 14:30")
}

// readDates stops at the first row that does not fit the layout.
func (s *Sheet) readDates(cell func(row int) string, layout dateLayout) (times []float64) {
	reader := timeReader{dateLayout: layout}
	var firstSeconds int64
	var firstFraction float64
	for i := range s.Rows() {
		seconds, fraction, ok := reader.read(cell(i))
		if !ok {
			break
		}
		if i == 0 {
			firstSeconds, firstFraction = seconds, fraction
		}
		times = append(times, float64(seconds-firstSeconds)+fraction-firstFraction)
	}
	return times
}

// passMidnight takes a clock that jumps by over half a day to have passed
// midnight, if that puts all the rows in order and they were not before.
func (s *Sheet) passMidnight(clocks []float64) []float64 {
	if monotone(clocks) {
		return clocks
	}
	times := slices.Clone(clocks)
	var passed lineCount
	for i := 1; i < len(times); i++ {
		step := clocks[i] - clocks[i-1]
		times[i] = times[i-1] + math.Remainder(step, day)
		if math.Abs(step) > day/2 {
			passed.add(s.Line(i))
		}
	}
	if !monotone(times) {
		return clocks
	}
	s.note("the clock passes midnight at %v", passed)
	return times
}
