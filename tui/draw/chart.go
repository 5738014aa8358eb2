package draw

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"
)

// A Series is a curve whose values are evenly spaced along the x axis.
type Series struct {
	Name   string // if set, the chart gets a legend
	Marked bool   // it has its Marker even without a name
	Style  Style  // Plain picks a Hue
	Values []float64
	Fill   bool // tint the area under it, unless the chart is Fine
}

// A Mark is a labelled place on an axis: an event, a bound or a threshold.
type Mark struct {
	At    float64
	Label string
	Style Style
}

// A Chart is a line chart. Only Series is needed.
type Chart struct {
	Series []Series
	// From and To are the x of the first value and of the longest series' last.
	// If they are equal the chart has no x axis.
	From, To float64
	// Unit says in a word what x counts.
	Unit string
	// The y axis covers Min, Max, the data and the levels.
	Min, Max float64
	Events   []Mark // vertical lines, by x
	Levels   []Mark // horizontal lines, by y
	// Fine draws with dots, which suits smooth curves and low charts.
	Fine bool
	// FormatX and FormatY write the axes' labels if set.
	FormatX, FormatY func(float64) string
}

// Marker returns the symbol that tells the i-th series from others without colour.
func Marker(i int) rune {
	return [...]rune{'●', '■', '▲', '◆', '○', '□', '△', '◇'}[uint(i)%8]
}

func (ch Chart) style(i int) Style { return cmp.Or(ch.Series[i].Style, Hue(i)) }

// Chart draws a line chart over all of c.
func (c Canvas) Chart(ch Chart) {
	c = c.Below(min(c.chartLegend(ch), c.H))
	xAxis := 0
	if ch.To > ch.From && c.H >= 5 {
		xAxis = 1
	}
	y, known := ch.yScale()
	if !known {
		c.Centre(c.H/2, Faint, "no data yet")
		return
	}
	if c.H < 2 || c.W < 10 {
		c.Sparkline(ch.style(0), Resample(ch.Series[0].Values, c.W))
		return
	}
	left, y := c.Sub(0, 0, c.W, c.H-xAxis).yAxis(y, ch.FormatY)
	plot := c.Sub(left, 0, c.W-left, c.H-xAxis)
	x := scale{ch.From, ch.To}
	if xAxis > 0 {
		c.Row(c.H-1).xAxis(left, x, ch.Unit, ch.FormatX)
	}
	longest := 0
	for _, s := range ch.Series {
		longest = max(longest, len(s.Values))
	}
	// The first series is drawn last, so that it lies on top, under all markers.
	for _, layer := range [...]func(Canvas, Chart, int, scale){Canvas.curve, Canvas.markers} {
		for i, s := range slices.Backward(ch.Series) {
			columns := (len(s.Values)-1)*(plot.W-1)/max(longest-1, 1) + 1
			if part := plot.Sub(0, 0, columns, plot.H); len(s.Values) > 0 && !part.Empty() {
				layer(part, ch, i, y)
			}
		}
	}
	plot.levels(ch.Levels, y)
	plot.events(ch.Events, x)
}

// chartLegend names the series and returns the rows that took.
func (c Canvas) chartLegend(ch Chart) int {
	var symbols []Symbol
	for i, s := range ch.Series {
		if s.Name != "" {
			symbols = append(symbols, Symbol{string(Marker(i)), ch.style(i), s.Name})
		}
	}
	if len(symbols) == 0 || c.H < 4 {
		return 0
	}
	return min(c.H-c.Legend(symbols...).H, c.H)
}

func (ch Chart) yScale() (y scale, known bool) {
	y = scale{math.Inf(1), math.Inf(-1)}
	for _, s := range ch.Series {
		y = y.covering(s.Values...)
	}
	known = y.lo <= y.hi
	for _, level := range ch.Levels {
		y = y.covering(level.At)
	}
	return y.covering(ch.Min, ch.Max).rounded(), known
}

// curve draws the i-th series across c.
func (c Canvas) curve(ch Chart, i int, y scale) {
	series, s := ch.Series[i], ch.style(i)
	if ch.Fine {
		c.dottedCurve(Resample(series.Values, 2*c.W), y, s)
		return
	}
	edges := Resample(series.Values, c.W+1)
	for x := 0; series.Fill && x < c.W; x++ {
		under := y.step(min(edges[x], edges[x+1]), c.H)
		c.Sub(x, c.H-under, 1, under).Shade(s.Wash())
	}
	c.steppedCurve(edges, y, s)
}

// markers puts a named series' symbol along it, staggered so that curves which coincide all show.
func (c Canvas) markers(ch Chart, i int, y scale) {
	spacing := min(max(c.W/2, 8), 20)
	if ch.Series[i].Name == "" && !ch.Series[i].Marked {
		return
	}
	edges := Resample(ch.Series[i].Values, c.W+1)
	for x := c.W - 1 - max(spacing/6, 1)*i%spacing; x >= 0; x -= spacing {
		if v := edges[x+1]; !missing(v) {
			c.set(x, c.H-1-y.step(v, c.H), ch.style(i), Marker(i))
		}
	}
}

// steppedCurve is the one caller of asciigraph. It hands over row numbers, not
// values, since the library panics on extreme or empty data and sizes its own
// labels and height from the values.
func (c Canvas) steppedCurve(values []float64, y scale, s Style) {
	rows := scale{math.Inf(1), math.Inf(-1)}
	for i, v := range values {
		values[i] = math.NaN()
		if !missing(v) {
			values[i] = float64(y.step(v, c.H))
			rows = rows.covering(values[i])
		}
	}
	if rows.lo > rows.hi {
		return
	}
	plot := asciigraph.Plot(values, asciigraph.Height(max(int(rows.hi-rows.lo), 1)),
		asciigraph.YAxisValueFormatter(func(float64) string { return "" }))
	const margin = 3 // the library's empty label and axis
	row := c.H - 1 - int(rows.hi)
	for line := range strings.SplitSeq(plot, "\n") {
		x := -margin
		for _, glyph := range line {
			if glyph != ' ' && x >= 0 {
				c.set(x, row, s, glyph)
			}
			x++
		}
		row++
	}
}

func (c Canvas) dottedCurve(values []float64, y scale, s Style) {
	p := c.Plotter()
	// The ends of the scale lie in the middle of the outer rows, level with their labels.
	at := func(i int) Point { return Point{float64(i), p.H - 2 - y.share(values[i])*(p.H-4)} }
	for i, v := range values {
		switch {
		case missing(v):
		case i == 0 || missing(values[i-1]):
			p.dot(at(i), s)
		default:
			p.line(at(i-1), at(i), s, 1)
		}
	}
}

// guide fills the cells of c that hold nothing at all.
func (c Canvas) guide(s Style, glyph rune) {
	for y := range c.H {
		for x := range c.W {
			if i := c.index(x, y); i >= 0 && c.frame.cells[i].glyph == ' ' {
				c.set(x, y, s, glyph)
			}
		}
	}
}

func (c Canvas) levels(levels []Mark, y scale) {
	for _, level := range levels {
		if missing(level.At) {
			continue
		}
		s := cmp.Or(level.Style, Muted)
		row := c.Row(c.H - 1 - y.step(level.At, c.H))
		for x := 1; x < c.W && level.Label != ""; x += 4 {
			if row.caption(x, 0, s, " "+level.Label+" ") {
				break
			}
		}
		row.guide(s.Dim(), '╌')
	}
}

func (c Canvas) events(events []Mark, x scale) {
	// Lines come first, so that no label hides an event; the latest get their labels first.
	var shown []Mark
	for _, e := range slices.Backward(events) {
		if e.At >= x.lo && e.At <= x.hi {
			e.At, e.Style = float64(x.step(e.At, c.W)), cmp.Or(e.Style, Warn)
			c.Sub(int(e.At), 0, 1, c.H).guide(e.Style.Dim(), '┊')
			shown = append(shown, e)
		}
	}
	for _, e := range shown {
		at := int(e.At)
		for y := c.H - 1; y >= 0; y-- {
			if c.caption(at, y, e.Style, "▴"+e.Label+" ") || c.caption(at-Width(e.Label)-1, y, e.Style, " "+e.Label+"▴") {
				break
			}
		}
	}
}

// caption writes text where it covers nothing but guides, and reports whether it could.
func (c Canvas) caption(x, y int, s Style, text string) bool {
	for i := range Width(text) {
		at := c.index(x+i, y)
		if at < 0 || !strings.ContainsRune(" ┊╌", c.frame.cells[at].glyph) {
			return false
		}
	}
	c.Text(x, y, s, text)
	return true
}

// Resample returns n values that keep the shape of the given ones. It
// interpolates between few; of many it keeps from each stretch the one furthest
// from the mean around it, so that a lone spike survives.
func Resample(values []float64, n int) []float64 {
	out := make([]float64, max(n, 0))
	for i := range out {
		if len(values) == 0 || len(values) > n {
			stretches := func(from, to int) []float64 { return values[max(from, 0)*len(values)/n : min(to, n)*len(values)/n] }
			out[i] = furthest(stretches(i, i+1), Mean(stretches(i-2, i+3)))
			continue
		}
		whole, part := math.Modf(float64(i*(len(values)-1)) / float64(max(n-1, 1)))
		a, b := values[int(whole)], values[min(int(whole)+1, len(values)-1)]
		switch {
		case !missing(a) && !missing(b):
			out[i] = a*(1-part) + b*part
		case part < 0.5:
			out[i] = a
		default:
			out[i] = b
		}
	}
	return out
}

// Mean returns the mean of the values that exist, or NaN.
func Mean(values []float64) float64 {
	mean, n := 0.0, 0.0
	for _, v := range values {
		if !missing(v) {
			n++
			mean += v/n - mean/n
		}
	}
	if n == 0 {
		return math.NaN()
	}
	return mean
}

func furthest(values []float64, from float64) float64 {
	best := math.NaN()
	for _, v := range values {
		if !missing(v) && (math.IsNaN(best) || math.Abs(v-from) >= math.Abs(best-from)) {
			best = v
		}
	}
	return best
}
