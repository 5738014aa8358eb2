package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"peerscope/internal/table"
)

// The palette starts with Okabe and Ito's colours, which colour-blind readers
// can tell apart. Each colour also has a marker of its own.
var (
	palette = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x44, 0x44, 0x44, 0xff}, {0x6a, 0x3d, 0x9a, 0xff},
		{0x99, 0x99, 0x33, 0xff},
	}
	markers = []struct {
		corners      int
		turn, radius float64
	}{{24, 0, 2.6}, {4, 0.125, 3.2}, {3, 0.25, 3.6}, {4, 0, 3.3}, {3, 0.75, 3.6}, {5, 0.25, 3}, {3, 0, 3.6}}
	// On paper each curve has dashes of its own too.
	dashes = [][]vg.Length{nil, {5, 2}, {1.2, 1.6}, {6, 1.6, 1.2, 1.6}, {2.8, 2.8}, {10, 2}, {5, 1.4, 1.2, 1.4, 1.2, 1.4}, {1.2, 3.6}, {9, 2, 3, 2}}
	greys  = []uint8{0x00, 0x58, 0x28, 0x80}
)

const mostMarkers = 30

// curve is a series made ready for drawing.
type curve struct {
	*Series
	print      *Print
	styleIndex int       // index of its colour and marker
	stretches  [][]Point // the points between gaps
	// Bars at one X share a slot; this series' bar covers from barFrom to barTo of it.
	barSlot, barFrom, barTo float64
}

func (f *Figure) curves() []*curve {
	var curves, bars []*curve
	var names []string
	for _, s := range f.Series {
		if !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
		c := &curve{Series: s, print: f.Print, styleIndex: slices.Index(names, s.Name), stretches: f.stretches(s)}
		curves = append(curves, c)
		if s.Style == Bars {
			bars = append(bars, c)
		}
	}
	slot := narrowestGap(bars)
	for i, c := range bars {
		each := 0.8 * slot / float64(len(bars))
		c.barSlot, c.barFrom = slot, -0.4*slot+each*float64(i)
		c.barTo = c.barFrom + 0.92*each
	}
	return curves
}

func (f *Figure) stretches(s *Series) [][]Point {
	var stretches [][]Point
	gap := true
	for _, p := range s.Points {
		if !f.X.shows(p.X) || !f.Y.shows(p.Y) {
			gap = true
			continue
		}
		if math.IsNaN(p.Below + p.Above) {
			p.Below, p.Above = 0, 0
		}
		if gap {
			stretches, gap = append(stretches, nil), false
		}
		last := &stretches[len(stretches)-1]
		if n := len(*last); s.Style == Steps && n > 0 {
			corner := (*last)[n-1]
			corner.X = p.X
			*last = append(*last, corner)
		}
		*last = append(*last, p)
	}
	return stretches
}

func narrowestGap(curves []*curve) float64 {
	var xs []float64
	for _, c := range curves {
		for _, p := range slices.Concat(c.stretches...) {
			xs = append(xs, p.X)
		}
	}
	slices.Sort(xs)
	xs = slices.Compact(xs)
	gap := 0.0
	for i := 1; i < len(xs); i++ {
		gap = min(cmp.Or(gap, math.Inf(1)), xs[i]-xs[i-1])
	}
	return cmp.Or(gap, 1)
}

func (c *curve) title() string {
	switch {
	case c.Published && c.Name == "":
		return "published"
	case c.Published:
		return table.Printable(c.Name) + " (published)"
	}
	return table.Printable(c.Name)
}

func (c *curve) colour(opacity uint8) color.Color {
	shade := palette[c.styleIndex%len(palette)]
	if c.print != nil && c.print.Grey {
		grey := greys[c.styleIndex%len(greys)]
		shade = color.NRGBA{R: grey, G: grey, B: grey}
	}
	shade.A = opacity
	return shade
}

func (c *curve) line() draw.LineStyle {
	if c.Published {
		return draw.LineStyle{Color: c.colour(0xff), Width: 1, Dashes: []vg.Length{4, 3}}
	}
	if c.print != nil {
		return draw.LineStyle{Color: c.colour(0xff), Width: 1.1, Dashes: dashes[c.styleIndex%len(dashes)]}
	}
	return draw.LineStyle{Color: c.colour(0xff), Width: 1.5}
}

// banded reports whether the spread is drawn as a band. In print, a few points get
// error bars instead, since bands that overlap would run together in grey.
func (c *curve) banded() bool {
	return c.joined() && (c.print == nil || c.Style == Steps || len(c.Points) > mostMarkers)
}

func (c *curve) joined() bool { return c.Style == Line || c.Style == Steps }

// marked reports whether the i-th of n points has a marker. A long line has
// only a few, staggered by its style, so that lines which coincide all show.
func (c *curve) marked(i, n int) bool {
	if c.Style == Dots || c.Style == Line && len(c.Points) <= mostMarkers || n == 1 {
		return true
	}
	every := max(n/6, 1)
	return i%every == (every/8+c.styleIndex*every*2/7)%every
}

// placer returns the function from data to the page. What a logarithmic axis
// cannot show lands just outside it, and is clipped.
func placer(canvas draw.Canvas, p *plot.Plot) func(x, y float64) vg.Point {
	toX, toY := p.Transforms(&canvas)
	positive := func(axis plot.Axis, v float64) float64 {
		if _, log := axis.Scale.(plot.LogScale); log && v <= 0 {
			return axis.Min / 2
		}
		return v
	}
	return func(x, y float64) vg.Point { return vg.Point{X: toX(positive(p.X, x)), Y: toY(positive(p.Y, y))} }
}

// band is a curve's spread, drawn before any line so that it covers none.
type band struct{ *curve }

func (b band) Plot(canvas draw.Canvas, p *plot.Plot) {
	at := placer(canvas, p)
	for _, stretch := range b.stretches {
		if !b.banded() || !slices.ContainsFunc(stretch, func(p Point) bool { return p.Below+p.Above > 0 }) {
			continue
		}
		outline := make([]vg.Point, 2*len(stretch))
		for i, p := range stretch {
			outline[i], outline[len(outline)-1-i] = at(p.X, p.Y-p.Below), at(p.X, p.Y+p.Above)
		}
		canvas.FillPolygon(b.colour(0x2c), canvas.ClipPolygonXY(outline))
	}
}

// Plot implements plot.Plotter.
func (c *curve) Plot(canvas draw.Canvas, p *plot.Plot) {
	at := placer(canvas, p)
	for _, stretch := range c.stretches {
		var path []vg.Point
		for _, p := range stretch {
			path = append(path, at(p.X, p.Y))
		}
		if c.joined() {
			canvas.StrokeLines(c.line(), canvas.ClipLinesXY(path)...)
		}
		for i, p := range stretch {
			x, whisker := p.X+(c.barFrom+c.barTo)/2, draw.LineStyle{Color: c.colour(0xff), Width: 0.8}
			if c.Style == Bars {
				c.drawBar(canvas, at(p.X+c.barFrom, 0), at(p.X+c.barTo, p.Y))
				whisker.Color = ink
			}
			if (!c.banded() || len(stretch) == 1) && p.Below+p.Above > 0 {
				drawWhisker(canvas, whisker, at(x, p.Y-p.Below), at(x, p.Y+p.Above))
			}
			if p.Sideways > 0 {
				canvas.StrokeLines(whisker, canvas.ClipLinesXY([]vg.Point{at(x-p.Sideways, p.Y), at(x+p.Sideways, p.Y)})...)
			}
			if c.Style != Bars && c.marked(i, len(stretch)) && canvas.Contains(path[i]) {
				c.drawMarker(canvas, path[i])
			}
		}
	}
}

func drawWhisker(canvas draw.Canvas, style draw.LineStyle, low, high vg.Point) {
	if low.X < canvas.Min.X || low.X > canvas.Max.X {
		return
	}
	side := vg.Point{X: 2.5}
	canvas.StrokeLines(style, canvas.ClipLinesY(
		[]vg.Point{low, high}, []vg.Point{low.Sub(side), low.Add(side)}, []vg.Point{high.Sub(side), high.Add(side)})...)
}

func (c *curve) drawBar(canvas draw.Canvas, from, to vg.Point) {
	outline := []vg.Point{from, {X: from.X, Y: to.Y}, to, {X: to.X, Y: from.Y}}
	opacity := uint8(0xe0)
	if c.Published {
		opacity = 0x30
		canvas.StrokeLines(c.line(), canvas.ClipLinesXY(outline)...)
	}
	canvas.FillPolygon(c.colour(opacity), canvas.ClipPolygonXY(outline))
}

func (c *curve) drawMarker(canvas draw.Canvas, centre vg.Point) {
	m := markers[c.styleIndex%len(markers)]
	if c.Published {
		m.radius *= 1.55 // so that it rings a measurement that agrees with it
	} else if c.Style == Dots && len(c.Points) > mostMarkers {
		m.radius *= 0.6
	}
	if c.print != nil {
		m.radius *= 0.85
	}
	var outline []vg.Point
	for i := range m.corners + 1 {
		sin, cos := math.Sincos(2 * math.Pi * (m.turn + float64(i)/float64(m.corners)))
		outline = append(outline, centre.Add(vg.Point{X: vg.Length(m.radius * cos), Y: vg.Length(m.radius * sin)}))
	}
	if c.Published {
		canvas.StrokeLines(draw.LineStyle{Color: c.colour(0xff), Width: 1}, outline)
	} else {
		canvas.FillPolygon(c.colour(0xff), outline)
	}
}
