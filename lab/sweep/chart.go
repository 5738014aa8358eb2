package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"peerscope/internal/tomlfile"
	"peerscope/lab"
	"peerscope/lab/figure"
	"peerscope/lab/stats"
)

// The histograms that a chart can show around a mean.
const (
	Interval  = "ci"
	Deviation = "sd"
	NoSpread  = "none"
)

// Chart is a choice of a sweep's cells, to be drawn.
type Chart struct {
	res *Results
	// kept holds, for each axis of the grid, the places of the chosen values.
	kept   [][]int
	spread string
}

// Chart chooses the cells that meet every condition, which is an axis with some of its values.
func (res *Results) Chart(conditions []string, spread string) (*Chart, error) {
	c := &Chart{res: res, kept: make([][]int, len(res.Grid)), spread: spread}
	for _, condition := range conditions {
		key, values, err := lab.SplitAxis(condition)
		if err != nil {
			return nil, err
		}
		i := slices.Index(res.Grid.Keys(), key)
		if i < 0 {
			return nil, tomlfile.Unknown("varied key", key, res.Grid.Keys())
		}
		for _, value := range values {
			place := slices.IndexFunc(res.Grid[i].Values, func(known string) bool { return lab.SameValue(known, value) })
			if place < 0 {
				return nil, fmt.Errorf("%s: %w", key, tomlfile.Unknown("value", value, res.Grid[i].Values))
			}
			if !slices.Contains(c.kept[i], place) {
				c.kept[i] = append(c.kept[i], place)
			}
		}
	}
	for i, axis := range res.Grid {
		if c.kept[i] == nil {
			for place := range axis.Values {
				c.kept[i] = append(c.kept[i], place)
			}
		}
	}
	return c, nil
}

// placesOf returns where values lie on an axis, and its unit if they are times. It returns nil if they are words.
func placesOf(values []string) (places []float64, unit string) {
	if plain := numbers(values); plain != nil {
		return plain, ""
	}
	for _, value := range values {
		d, err := time.ParseDuration(value)
		if err != nil {
			return nil, ""
		}
		places = append(places, float64(d)/float64(time.Millisecond))
	}
	if slices.Max(places) < 10_000 {
		return places, " (ms)"
	}
	for i := range places {
		places[i] /= 1000
	}
	return places, " (s)"
}

// group is one curve, and its cell for the first value of the axis along it.
type group struct {
	name string
	cell int
}

// stride is how far apart the cells of an axis' neighbouring values are.
func (c *Chart) stride(axis int) int { return c.res.Grid[axis+1:].Cells() }

// groups returns a curve for each combination of the chosen values, apart from those along one axis.
func (c *Chart) groups(along int) ([]group, error) {
	groups, varied := []group{{}}, 0
	for i, kept := range c.kept {
		if i != along && len(kept) > 1 {
			varied++
		}
	}
	for i, axis := range c.res.Grid {
		if i == along {
			continue
		}
		if len(groups)*len(c.kept[i]) > mostCurves {
			return nil, fmt.Errorf("more than %d curves cannot be told apart; choose some, as with --where %s=%s", mostCurves, axis.Key, axis.Values[0])
		}
		var next []group
		for _, g := range groups {
			for _, place := range c.kept[i] {
				name := g.name
				if len(c.kept[i]) > 1 {
					name = strings.TrimPrefix(name+", "+curveName(axis, place, varied == 1), ", ")
				}
				next = append(next, group{name, g.cell + place*c.stride(i)})
			}
		}
		groups = next
	}
	return groups, nil
}

// curveName gives a value with its key, unless it is a word and no other key varies.
func curveName(axis lab.Axis, place int, alone bool) string {
	value := strings.Trim(axis.Values[place], `"'`)
	if places, _ := placesOf(axis.Values); alone && places == nil && value != "true" && value != "false" && !strings.HasPrefix(value, "[") {
		return value
	}
	return axis.Key + " = " + value
}

func (c *Chart) errorBar(s stats.Summary) float64 {
	switch {
	case s.N < 2 || c.spread == NoSpread:
		return 0
	case c.spread == Deviation:
		return s.Deviation()
	}
	return s.Margin95()
}

// Curves draws a metric against x: a varied key or another metric. If x is
// empty, it is the first key that has several values.
func (c *Chart) Curves(x, y string) (*figure.Figure, error) {
	grid := c.res.Grid
	if len(grid) == 0 {
		return nil, errors.New("this sweep varies nothing, so it has no curves; --cdf draws a distribution")
	}
	if err := lab.CheckMetrics([]string{y}, c.res.Metrics); err != nil {
		return nil, err
	}
	along, byMetric := slices.Index(grid.Keys(), x), slices.Contains(c.res.Metrics, x)
	if along < 0 && x != "" && !byMetric {
		return nil, tomlfile.Unknown("varied key or metric", x, append(grid.Keys(), c.res.Metrics...))
	}
	if byMetric {
		return c.metricAgainst(x, y)
	}
	if along < 0 {
		along = max(0, slices.IndexFunc(c.kept, func(kept []int) bool { return len(kept) > 1 }))
	}
	groups, err := c.groups(along)
	if err != nil {
		return nil, err
	}
	across, order, xs := c.layOut(along)
	f, style := &figure.Figure{Name: y, X: across, Y: figure.Axis{Label: y}}, figure.Line
	if across.Names != nil {
		style = figure.Dots
	}
	for n, g := range groups {
		series := f.Add(g.name, style)
		for i, place := range order {
			p := c.point(xs[i], g.cell+place*c.stride(along), y)
			if style == figure.Dots {
				p.X += 0.6 * (float64(n) - float64(len(groups)-1)/2) / float64(len(groups)) // side by side
			}
			series.Points = append(series.Points, p)
		}
	}
	return f, nil
}

func (c *Chart) point(x float64, cell int, y string) figure.Point {
	s := c.res.summary(cell, y)
	return figure.Point{X: x, Y: s.Mean(), Below: c.errorBar(s), Above: c.errorBar(s)}
}

// metricAgainst draws one metric against another. A curve joins the values of the
// first key that has several numbers. Without such a key, each cell is a named point.
func (c *Chart) metricAgainst(x, y string) (*figure.Figure, error) {
	along, steps, style := -1, []int{0}, figure.Dots
	for i := range c.res.Grid {
		if across, order, _ := c.layOut(i); along < 0 && across.Names == nil && len(order) > 1 {
			along, steps, style = i, order, figure.Line
		}
	}
	groups, err := c.groups(along)
	f := &figure.Figure{Name: y + "-by-" + x, X: figure.Axis{Label: x}, Y: figure.Axis{Label: y}}
	for _, g := range groups {
		series := f.Add(g.name, style)
		for _, place := range steps {
			cell := g.cell + place*c.stride(along)
			across := c.res.summary(cell, x)
			p := c.point(across.Mean(), cell, y)
			p.Sideways = c.errorBar(across)
			series.Points = append(series.Points, p)
		}
	}
	return f, err
}

// layOut makes an axis of a varied key, and returns its chosen values in the order of their places on it.
func (c *Chart) layOut(along int) (across figure.Axis, order []int, xs []float64) {
	axis := c.res.Grid[along]
	order = slices.Clone(c.kept[along])
	places, unit := placesOf(axis.Values)
	across.Label = axis.Key + unit
	if places == nil {
		for i, place := range order {
			across.Names, xs = append(across.Names, strings.Trim(axis.Values[place], `"'`)), append(xs, float64(i))
		}
		return across, order, xs
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(places[a], places[b]) })
	for _, place := range order {
		xs = append(xs, places[place])
	}
	across.Log = geometric(xs)
	return across, order, xs
}
