package draw

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func wave(n int, f func(x float64) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = f(float64(i) / float64(n))
	}
	return values
}

// gallery draws one of everything.
func gallery(c Canvas, values []float64) {
	tile := func(i int, title string) Canvas { return c.Tile(i, 3, 3).Pane(title, "a note") }
	decay := wave(50, func(x float64) float64 { return math.Exp(-3 * x) })
	chart := Chart{Series: []Series{{Values: values}}, To: 600, Max: 1,
		Events: []Mark{{At: 300, Label: "50% replaced"}}, Levels: []Mark{{At: 0.3, Label: "bound"}}}
	tile(0, "Chart").Chart(chart)
	chart.Series = []Series{{Name: "one", Values: values}, {Name: "two", Values: decay}}
	tile(1, "Several").Chart(chart)
	tile(2, "Fine").Chart(Chart{Fine: true, To: 1, Series: []Series{{Name: "decay", Values: decay}}})
	ring := tile(3, "Ring").Ring(3)
	ring.Outline(Faint)
	for i, turn := range []float64{0.02, 0.25, 0.45, 0.55, 0.8} {
		ring.Hop(0.8, turn, Accent)
		ring.Mark(turn, Good, '●')
		ring.Label(turn, Muted, "N"+Count(i*9))
	}
	halves := tile(4, "Histogram").Rows(Flex(1), Flex(1))
	halves[0].Histogram(Histogram{Counts: []float64{1, 4, 9, 12, 7, 3, 1}})
	halves[1].Histogram(Histogram{Counts: values, To: 2, StyleAt: Heat, Marks: []Mark{{At: 1.05, Label: "over"}}})
	tile(5, "Heat").HeatMap(values)
	tile(6, "Table").Table(Table{Rows: 100, Cursor: &Cursor{Index: 40},
		Columns: []Column{{Title: "type"}, {Title: "peers", Right: true}, {Title: "load", Grow: true}},
		Row: func(i int) []Cell {
			return []Cell{{Text: "世界", Style: Hue(i)}, {Text: Count(i * 99)}, {Paint: func(c Canvas) { c.Meter(Hue(i), float64(i%9)/8) }}}
		}})
	rest := tile(7, "Text").Facts(Fact{Label: "hops", Value: Number(3.14159)}, Fact{Label: "correct", Value: Percent(0.9999), Style: Good})
	rest = rest.Heading("Heading").Wrap(Muted, "A paragraph that is long enough to need a second line, \x1b[31m with an escape.")
	rest = rest.Legend(Symbol{"●", Good, "right"}, Symbol{"✕", Bad, "dead"})
	rest.Big(0, 0, Accent, "0.123456789")
	rest.Row(3).Bar(Info, 0.33)
	rest.Row(5).Stack(Part{Size: 1, Style: Good}, Part{Size: 2, Style: Warn, Glyph: '▒'})
	tile(8, "Notice").Notice("Nothing here", "Press p to choose a protocol.")
}

var recovery = wave(300, func(x float64) float64 { return 0.97 - 0.8*math.Exp(-14*math.Mod(x, 0.5)) })

func TestNothingEscapesItsCanvas(t *testing.T) {
	odd := rapid.SampledFrom([]float64{0, 1, 1e19, 1e300, -1e300, 1e-300, math.MaxFloat64, math.Inf(1), math.NaN()})
	rapid.Check(t, func(t *rapid.T) {
		w, h := rapid.IntRange(0, 170).Draw(t, "w"), rapid.IntRange(0, 50).Draw(t, "h")
		values := rapid.SliceOf(rapid.OneOf(odd, rapid.Float64())).Draw(t, "values")
		var f Frame
		gallery(f.Reset(w+2, h+2).Inset(1, 1), values)
		for y, line := range strings.Split(f.String(), "\n") {
			if line != "" && (y == 0 || y > h || line[0] != ' ' || Width(line) > w+1) {
				t.Fatalf("line %d is outside %dx%d: %q", y, w, h, line)
			}
		}
	})
}

func BenchmarkGallery(b *testing.B) {
	var f Frame
	for b.Loop() {
		gallery(f.Reset(160, 48), recovery)
		f.Render(Theme{})
	}
}
