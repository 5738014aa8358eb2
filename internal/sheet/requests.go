package sheet

import (
	"fmt"
	"math"
)

// Log reads a row for each request. It returns their seconds, in order, each
// followed by its cost if the log has any. The sheet comes from Cells.
func (s *Sheet) Log(o TimeOptions, costColumn string, mostCost float64) (Numbers, error) {
	if err := s.findRecords("time", "cost"); err != nil {
		return Numbers{}, err
	}
	costs, err := s.field("cost_column", costColumn, "cost")
	if err != nil {
		return Numbers{}, err
	}
	m, err := s.eventTimes(o, costs)
	if err != nil {
		return Numbers{}, err
	}
	spare := ofKind(s.others(append(m.Columns, costs)...), Number)
	if costColumn == "" && len(s.Columns) == 2 && len(spare) == 1 && !s.isHeaded() {
		costs = spare[0]
	}
	if err := checkDistinct(append(m.Columns, costs)...); err != nil {
		return Numbers{}, err
	}
	taken := fmt.Sprintf("took %s %v%s", counted(s.Rows(), "request", "requests"), m.Timeline, m.how)
	columns := [][]float64{m.Times}
	if costs != nil {
		values, how, err := costs.costs(mostCost)
		if err != nil {
			return Numbers{}, err
		}
		taken, columns = taken+", with "+how, append(columns, values)
	} else if costColumn == "" && len(spare) > 0 {
		s.note("to take the requests' costs from a column, set %s to one of %s", s.key("cost_column"), quoteList(names(spare)))
	}
	s.noteColumns(taken, append(m.Columns, costs))
	log := Numbers{make([]float64, 0, s.Rows()*len(columns)), len(columns)}
	for _, i := range s.inOrder(m.Times) {
		for _, column := range columns {
			log.Values = append(log.Values, column[i])
		}
	}
	return log, nil
}

// costs gives a missing one the mean, and turns those with a unit of time into seconds.
func (c *Column) costs(most float64) (costs []float64, how string, err error) {
	costs, unit, err := c.Numbers()
	if err != nil {
		return nil, "", err
	}
	how = fmt.Sprintf("the costs in %v", c)
	factor := 1.0
	if secondsIn[unit] > 0 {
		factor, how = secondsIn[unit], how+" (as seconds)"
	}
	var missing lineCount
	sum := 0.0
	for i := range costs {
		costs[i] *= factor
		switch {
		case math.IsNaN(costs[i]):
			missing.add(c.sheet.Line(i))
		case costs[i] < 0 || costs[i] > most:
			return nil, "", c.Errorf(i, "is no cost from 0 to %g", most)
		default:
			sum += costs[i]
		}
	}
	if sum == 0 {
		return nil, "", fmt.Errorf("every cost in %v is 0 or missing", c)
	}
	mean := sum / float64(len(costs)-missing.count)
	if missing.count > 0 {
		c.sheet.note("the cost is missing on %v; took the mean", missing)
		for i := range costs {
			if math.IsNaN(costs[i]) {
				costs[i] = mean
			}
		}
	}
	return costs, fmt.Sprintf("%s, whose mean is %s", how, fourDigits(mean)), nil
}
