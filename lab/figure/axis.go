package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"peerscope/internal/table"
)

// shows reports whether v has a place on the axis.
func (a Axis) shows(v float64) bool {
	return !math.IsNaN(v) && !math.IsInf(v, 0) && (v > 0 || !a.Log)
}

// apply sets up an axis that covers values, with the share pad to spare at each end.
func (a Axis) apply(axis *plot.Axis, values []float64, pad float64, page page, length vg.Length) {
	axis.Label.Text, axis.Label.Padding = table.Printable(a.Label), 5
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = sans(page.text+1), ink
	axis.Tick.Label.Font, axis.Tick.Label.Color = sans(page.text), ink
	axis.Color, axis.Tick.Color, axis.Tick.Length = muted, muted, 4

	values = slices.DeleteFunc(values, func(v float64) bool { return !a.shows(v) })
	axis.Min, axis.Max = a.span(values, pad)
	switch {
	case a.Names != nil:
		axis.Tick.Marker = a.namedTicks(axis, page.width)
	case a.Log:
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, logTicks(axis.Min, axis.Max, values)
	default:
		axis.Tick.Marker = evenTicks(axis.Min, axis.Max)
	}
	if page.exact && a.Names == nil {
		thin(axis, length)
	}
}

// thin drops labels until they fit the length of the axis, and on a log scale
// keeps the powers of ten. A length of 0 keeps them all.
func thin(axis *plot.Axis, length vg.Length) {
	ticks := axis.Tick.Marker.(plot.ConstantTicks)
	widest := vg.Length(0)
	for _, t := range ticks {
		widest = max(widest, axis.Tick.Label.Width(t.Label))
	}
	every := 1
	for length > 0 && (widest+4)*vg.Length(len(ticks)/every) > length {
		every++
	}
	isDecade := func(t plot.Tick) bool { return strings.Trim(t.Label, "0.") == "1" }
	decades := len(slices.DeleteFunc(slices.Clone(ticks), func(t plot.Tick) bool { return !isDecade(t) }))
	byDecade := every > 1 && decades > 1 && decades*every <= len(ticks) && axis.Scale == plot.LogScale{}
	for i, t := range ticks {
		if byDecade && !isDecade(t) || !byDecade && i%every != 0 {
			ticks[i].Label = ""
		}
	}
}

func (a Axis) span(values []float64, pad float64) (low, high float64) {
	if a.Names != nil {
		return -0.5, float64(len(a.Names)) - 0.5
	}
	if a.Min < a.Max && a.shows(a.Min) {
		return a.Min, a.Max
	}
	if len(values) == 0 {
		values = []float64{1}
	}
	low, high = slices.Min(values), slices.Max(values)
	if a.Log {
		room := math.Pow(high/low, pad)
		if low == high {
			room = 2
		}
		return low / room, high * room
	}
	room := (high - low) * pad
	if high-low <= 1e-9*math.Abs(high) {
		room = max(math.Abs(high)/10, 0.5)
	}
	if low >= 0 && low < max(room, 10*pad*(high-low)) { // zero is worth showing when it is near
		return 0, high + room
	}
	return low - room, high + room
}

func (a Axis) namedTicks(axis *plot.Axis, width vg.Length) plot.ConstantTicks {
	var ticks plot.ConstantTicks
	for i, name := range a.Names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: table.Printable(name)})
		if axis.Tick.Label.Width(name)*vg.Length(len(a.Names)) > 0.8*width {
			axis.Tick.Label.Rotation = math.Pi / 6
			axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = draw.XRight, draw.YTop
		}
	}
	return ticks
}

// evenTicks gives four to eight ticks at multiples of 1, 2 or 5.
func evenTicks(low, high float64) plot.ConstantTicks {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/8)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*factor) <= 8 {
			step *= factor
			break
		}
	}
	var ticks plot.ConstantTicks
	for i := math.Ceil(low/step - 1e-9); i <= high/step+1e-9; i++ {
		ticks = append(ticks, tick(min(max(i*step, low), high)))
	}
	return ticks
}

// dataTicks gives a tick at each value, if they are round and far enough apart
// on a logarithmic axis.
func dataTicks(low, high float64, values []float64) plot.ConstantTicks {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	var ticks plot.ConstantTicks
	for i, v := range values {
		crowded := i > 0 && math.Log(v/values[i-1]) < math.Log(high/low)/12
		ticks = append(ticks, tick(v))
		if crowded || len(values) < 2 || len(ticks[i].Label) > 7 {
			return nil
		}
	}
	return ticks
}

// logTicks gives ticks at powers of two if the data lie on them, then at the
// data if they are few, and otherwise at powers of ten, with 2 and 5 between
// them if there is room.
func logTicks(low, high float64, values []float64) plot.ConstantTicks {
	base, multiples := 10.0, []float64{1}
	switch own := dataTicks(low, high, values); {
	case !slices.ContainsFunc(values, func(v float64) bool { f, _ := math.Frexp(v); return f != 0.5 }):
		base = 2
	case own != nil:
		return own
	case high/low < 8:
		return evenTicks(low, high)
	case high/low < 2000:
		multiples = []float64{1, 2, 5}
	}
	first, last := math.Floor(math.Log(low)/math.Log(base)), math.Log(high)/math.Log(base)+1e-9
	var ticks plot.ConstantTicks
	for power := first; power <= last; power += math.Ceil((last - first + 1e-9) / 12) {
		for _, m := range multiples {
			if v := m * math.Pow(base, power); v >= low && v <= high {
				ticks = append(ticks, tick(v))
			}
		}
	}
	return ticks
}

func tick(v float64) plot.Tick {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 12, 64), 64)
	return plot.Tick{Value: v, Label: table.Field(rounded)}
}
