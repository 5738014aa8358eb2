package sheet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// RateOptions are a user's answers about a table of rates. Each may be empty.
type RateOptions struct {
	Column, TimeColumn, Series string
}

// AllSeries is the name that asks for the sum of the series.
const AllSeries = "sum"

const mostRate = 1e15

// Rates reads a curve, and returns up to most evenly spaced rates.
func (s *Sheet) Rates(o RateOptions, most int) ([]float64, error) {
	var column *Column
	var err error
	if o.Column != "" {
		column, err = s.Find("column", o.Column)
		if err != nil {
			return nil, err
		}
	}
	if s.readsAs(Requests) {
		return s.countRequests(o, most)
	}
	timeline, err := s.Timeline(o.TimeColumn, column)
	if err != nil {
		return nil, err
	}
	if slices.Contains(timeline.Columns, column) {
		return nil, fmt.Errorf("%s and %s name the same column", s.key("column"), s.key("time_column"))
	}
	if column == nil {
		candidates := s.rateColumns(timeline)
		if len(candidates) == 0 && len(s.Columns) == len(timeline.Columns)+len(s.columnsOf(Text)) && looksLikeLog(timeline.Times) {
			return s.countRequests(o, most)
		}
		column, err = s.onlyRateColumn(candidates, timeline)
		if err != nil {
			return nil, err
		}
	}
	return s.readRates(o, column, timeline, most)
}

// rateColumns leaves out an index, a column of zeros, and one that only repeats
// the step of the times, as Splunk's _span does.
func (s *Sheet) rateColumns(timeline Timeline) []*Column {
	all := slices.DeleteFunc(s.columnsOf(Number), func(c *Column) bool { return slices.Contains(timeline.Columns, c) })
	if len(all) < 2 {
		return all
	}
	step := 0.0
	if steps := gaps(sortedSet(timeline.Times)); len(steps) > 0 {
		step = median(steps)
	}
	likely := slices.DeleteFunc(slices.Clone(all), func(c *Column) bool {
		numbers, _, err := c.Numbers()
		return c.isUnheadedIndex() || c.isIndex() || err == nil && constant(numbers) && slices.Contains([]float64{0, step, step / day}, numbers[0])
	})
	if len(likely) == 0 {
		return all
	}
	return likely
}

func (s *Sheet) onlyRateColumn(candidates []*Column, timeline Timeline) (*Column, error) {
	var question *Question
	switch {
	case len(candidates) == 0:
		return nil, s.noRates(timeline)
	case len(candidates) > 1 && s.Rows() == 1:
		return nil, errors.New("there is only one row of numbers; write one rate to a line")
	case len(candidates) > 1:
		question = s.ask("column", names(candidates), "several columns could hold the rates")
	case looksLikeLog(timeline.Times) && s.seriesColumn(timeline, candidates[0]) == nil:
		question = s.ask("column", names(candidates), "the times come in bunches, like those of requests and unlike those of rates")
	case len(timeline.Columns) == 0 && len(s.Columns) > 1 && candidates[0].countsLikeTimes():
		question = s.ask("column", names(s.Columns), "only %v holds numbers, and they count up like times", candidates[0])
	default:
		return candidates[0], nil
	}
	if len(timeline.Columns) > 0 {
		question.Otherwise = fmt.Sprintf("If each row is one request, set %s to %q instead", s.key("read_as"), Requests)
	}
	return nil, question
}

func (s *Sheet) noRates(timeline Timeline) error {
	if empty := s.columnsOf(Missing); len(empty) > 0 {
		return fmt.Errorf("found no rates: %v has no values", empty[0])
	}
	if len(timeline.Columns) > 0 {
		return fmt.Errorf("found times but no column of numbers; if each row is one request, set %s to %q", s.key("read_as"), Requests)
	}
	return errors.New("found no rates; write one to a line, with an optional time and a comma before it")
}

func (s *Sheet) readRates(o RateOptions, column *Column, timeline Timeline, most int) ([]float64, error) {
	rates, unit, err := column.Numbers()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(rates, func(rate float64) bool { return rate < 0 || rate > mostRate }); i >= 0 {
		return nil, column.Errorf(i, "is no rate from 0 to 1e15")
	}
	label := s.seriesColumn(timeline, column)
	series, chosen, err := s.chooseSeries(label, timeline, o.Series)
	if err != nil {
		return nil, err
	}
	if unit != "" {
		chosen += fmt.Sprintf(" (in %s)", unit)
	}
	s.noteColumns(fmt.Sprintf("took the rates in %v%s, %v", column, chosen, timeline), append(timeline.Columns, column, label))
	var curves []curve
	repairs := repairs{sum: label == nil && strings.EqualFold(o.Series, AllSeries)}
	for _, rows := range series {
		if c := s.newCurve(rows, timeline.Times, rates, &repairs); len(c.rates) > 0 {
			curves = append(curves, c)
		}
	}
	if len(curves) == 0 {
		return nil, fmt.Errorf("found no rates: %v has no values", column)
	}
	if err := s.noteRepairs(repairs); err != nil {
		return nil, err
	}
	even := s.resample(curves, most)
	if peak := slices.Max(even); peak == 0 {
		return nil, errors.New("every rate is 0")
	} else if peak > mostRate {
		return nil, errors.New("the rates add up to more than 1e15")
	}
	return even, nil
}

// countRequests makes a curve from a log with a row for each request.
func (s *Sheet) countRequests(o RateOptions, most int) ([]float64, error) {
	if o.Column != "" || o.Series != "" {
		return nil, fmt.Errorf("rows that are counted as requests take no %s or %s", s.key("column"), s.key("series"))
	}
	name := o.TimeColumn
	if numbers := s.columnsOf(Number); name == "" && len(numbers) == 1 && len(s.columnsOf(Time)) == 0 {
		name = numbers[0].Name()
	}
	timeline, err := s.Timeline(name, nil)
	if err != nil {
		return nil, err
	}
	if len(timeline.Columns) == 0 || constant(timeline.Times) {
		return nil, errors.New("requests can be counted only by a column of different times")
	}
	times := slices.Sorted(slices.Values(timeline.Times))
	// Each interval is a whole number of the clock's ticks, or some would get a tick more than others.
	tick := slices.Min(gaps(slices.Compact(slices.Clone(times))))
	span := times[len(times)-1] - times[0] + tick
	const perInterval = 20
	width := span / float64(min(max(len(times)/perInterval, 2), most))
	if width/tick < 1e6 {
		width = math.Ceil(width/tick) * tick
	}
	counts := make([]float64, min(int(math.Ceil(span/width-1e-9)), most))
	for _, at := range times {
		counts[min(int((at-times[0]+tick/2)/width), len(counts)-1)]++
	}
	// The last interval may be cut short. Less than half of one says too little.
	last := len(counts) - 1
	if share := span/width - float64(last); share >= 0.5 || last == 0 {
		counts[last] /= share
	} else {
		counts[last-1] = (counts[last-1] + counts[last]) / (1 + share)
		counts = counts[:last]
	}
	s.noteColumns(fmt.Sprintf("counted %d rows as requests %v, in %d intervals", len(times), timeline, len(counts)), timeline.Columns)
	return counts, nil
}
