// Package figure describes plots as plain data and draws them as PDF, SVG and PNG.
package figure

import "peerscope/lab/stats"

// Figure is one plot.
type Figure struct {
	Name    string // of its files, without an extension
	Title   string
	Caption string // printed under the figure in a report
	X, Y    Axis
	Series  []*Series
	Marks   []Mark
	// Print is nil in a figure for the screen.
	Print *Print
}

// Axis is one direction of a figure.
type Axis struct {
	Label    string
	Log      bool     // values of zero or less are left out
	Min, Max float64  // the range shown; if they are equal it fits the data
	Names    []string // of the categories at 0, 1, 2 and so on
}

// Style is how a series is drawn.
type Style int

// Line and Steps show their spread as a band, the others as error bars.
const (
	Line Style = iota
	Steps
	Dots
	Bars
)

// Series is one curve. A published series has hollow markers, dashes or pale
// bars, in the colour of the measured series of the same name.
type Series struct {
	Name      string
	Style     Style
	Published bool
	Points    []Point
}

// Point is a value and how far its spread reaches below and above it. A point
// whose Y is NaN is a gap. Sideways is the spread of X, to either side.
type Point struct{ X, Y, Below, Above, Sideways float64 }

// Mark is a labelled reference line, level at Y = At or upright at X = At.
type Mark struct {
	Label   string
	At      float64
	Upright bool
}

// Hidden counts the points that the axes cannot show. It leaves out steps, which begin or end at 0.
func (f *Figure) Hidden() (hidden, all int) {
	for _, s := range f.Series {
		for _, p := range s.Points {
			all++
			if !f.X.shows(p.X) || !f.Y.shows(p.Y) && s.Style != Steps {
				hidden++
			}
		}
	}
	return hidden, all
}

// Add starts a series of measurements.
func (f *Figure) Add(name string, style Style) *Series {
	s := &Series{Name: name, Style: style}
	f.Series = append(f.Series, s)
	return s
}

// AddPublished starts a series of a paper's values.
func (f *Figure) AddPublished(name string, style Style) *Series {
	s := f.Add(name, style)
	s.Published = true
	return s
}

// Add appends the mean of the samples, with their standard deviation as its spread.
func (s *Series) Add(x float64, samples ...float64) { s.AddSummary(x, stats.Of(samples...)) }

// AddSummary is Add for samples that are already summarised.
func (s *Series) AddSummary(x float64, y stats.Summary) {
	p := Point{X: x, Y: y.Mean()}
	if y.N > 1 {
		p.Below, p.Above = y.Deviation(), y.Deviation()
	}
	s.Points = append(s.Points, p)
}

// AddRange appends a value whose spread reaches from low to high.
func (s *Series) AddRange(x, y, low, high float64) {
	s.Points = append(s.Points, Point{X: x, Y: y, Below: y - low, Above: high - y})
}
