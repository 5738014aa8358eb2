package draw

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Sparkline draws the last values that fit, one column each and ending at the
// right edge, scaled from zero to their largest. It uses all the rows of c.
// To show more values than columns, Resample them first.
func (c Canvas) Sparkline(s Style, values []float64) {
	values = values[max(len(values)-c.W, 0):]
	y := scale{math.Inf(1), 0}.covering(values...)
	if y.lo == y.hi {
		y.hi *= 2 // a constant is no peak
	}
	c.Levels(s, values, y.hi)
}

// Levels is a Sparkline on a given scale, from zero to top.
func (c Canvas) Levels(s Style, values []float64, top float64) {
	y := scale{0, top}
	for i, v := range values {
		if !missing(v) {
			// Seven eighths at most keep sparklines on neighbouring rows apart.
			c.column(c.W-len(values)+i, s, max(int(math.Round(y.share(v)*float64(8*c.H-1))), 1))
		}
	}
}

// column draws a bar up from the bottom of c.
func (c Canvas) column(x int, s Style, eighths int) {
	for y := c.H - 1; eighths > 0; y, eighths = y-1, eighths-8 {
		c.set(x, y, s, '▀'+rune(min(eighths, 8)))
	}
}

// Bar fills a share of the first row of c with a solid bar.
func (c Canvas) Bar(s Style, share float64) {
	eighths := int(math.Ceil(clamp(share) * float64(8*c.W)))
	for x := 0; eighths > 0; x, eighths = x+1, eighths-8 {
		c.set(x, 0, s, '█'+rune(8-min(eighths, 8)))
	}
}

// Meter fills a share of a thin track along the first row of c. Unlike bars,
// meters on neighbouring rows stay apart.
func (c Canvas) Meter(s Style, share float64) {
	c.Row(0).Fill(Border, '─')
	c.Sub(0, 0, int(math.Round(clamp(share)*float64(c.W))), 1).Fill(s, '━')
}

// A Part is one piece of a Stack.
type Part struct {
	Size  float64
	Style Style
	Glyph rune // '█' if unset; vary it, so that colour is not all that tells parts apart
}

// Stack divides the width of c among parts, by size.
func (c Canvas) Stack(parts ...Part) {
	total, sum, x := 0.0, 0.0, 0
	for _, p := range parts {
		total += p.Size
	}
	for _, p := range parts {
		sum += p.Size
		end := int(math.Round(clamp(sum/total) * float64(c.W)))
		c.Sub(x, 0, end-x, c.H).Fill(p.Style, cmp.Or(p.Glyph, '█'))
		x = end
	}
}

// A Histogram shows counts in bins of equal width.
type Histogram struct {
	Counts []float64
	// The bins span From to To. If these are equal, bin i stands for the value i.
	From, To float64
	Style    Style                 // Plain means Accent
	StyleAt  func(x float64) Style // if set, colours each bar by its middle
	Marks    []Mark                // vertical lines, by x
	FormatX  func(float64) string
	// Unit says in a word what x counts, and Counted what the bars do.
	Unit, Counted string
}

// Histogram draws bars over all of c, with an axis in the last row.
// Bins are merged if there are more of them than columns.
func (c Canvas) Histogram(h Histogram) {
	if len(h.Counts) == 0 || c.Empty() {
		return
	}
	x, whole := scale{h.From, h.To}, h.From == h.To
	if whole {
		x = scale{-0.5, float64(len(h.Counts)) - 0.5}
	}
	left := 0
	if c.W >= 20 && c.H >= 4 {
		left = 1 + min(max(5, Width(h.Counted)), 8)
	}
	room := c.W - left
	merged := (len(h.Counts) + room - 1) / room
	bars := sums(h.Counts, merged)
	x.hi = x.lo + (x.hi-x.lo)*float64(merged*len(bars))/float64(len(h.Counts))
	width := min(room/len(bars), 6)
	plot := c.Sub(left, 0, width*len(bars), max(c.H-1, 1))
	y := scale{}.covering(bars...)
	c.Sub(0, 0, left, plot.H).countAxis(y.hi, h.Counted)
	for i, n := range bars {
		s := cmp.Or(h.Style, Accent)
		if h.StyleAt != nil {
			s = h.StyleAt(x.lo + (x.hi-x.lo)*(float64(i)+0.5)/float64(len(bars)))
		}
		for dx := range max(width-1, min(width, 2)) {
			plot.column(i*width+dx, s, int(math.Ceil(y.share(n)*float64(8*plot.H))))
		}
	}
	axis := c.Sub(0, plot.H, left+plot.W, c.H-plot.H)
	if whole && width > 2 {
		axis.Text(0, 0, Faint, h.Unit)
		for i := range bars {
			axis.Plotter().Label(CellCentre(left+i*width+(width-1)/2, 0), Faint, Count(i))
		}
	} else {
		axis.xAxis(left, x, h.Unit, h.FormatX)
	}
	plot.thresholds(h.Marks, x)
}

// sums adds up each group of so many counts.
func sums(counts []float64, group int) (totals []float64) {
	for bins := range slices.Chunk(counts, group) {
		totals = append(totals, floats.Sum(bins))
	}
	return totals
}

// countAxis marks the height of the tallest bar, which fills c, and zero.
func (c Canvas) countAxis(tallest float64, counted string) {
	c.Sub(c.W-1, 0, 1, c.H).Fill(Border, '│')
	numbers := c.Sub(0, 0, c.W-1, c.H)
	numbers.Right(0, Muted, Number(tallest))
	numbers.Right(1, Faint, counted)
	numbers.Right(c.H-1, Muted, "0")
}

func (c Canvas) thresholds(marks []Mark, x scale) {
	for _, m := range marks {
		if m.At >= x.lo && m.At <= x.hi {
			at, s := x.step(m.At, c.W), cmp.Or(m.Style, Warn)
			c.Sub(at, 0, 1, c.H).guide(s, '┊')
			for y := range c.H {
				if c.caption(at+1, y, s, m.Label) || c.caption(at-Width(m.Label), y, s, m.Label) {
					break
				}
			}
		}
	}
}

// HeatGlyph returns a block whose weight grows with a share, so that heat shows without colour.
func HeatGlyph(share float64) rune {
	if math.IsNaN(share) {
		return '·'
	}
	return [...]rune{'░', '▒', '▓', '█'}[int(clamp(share)*3.999)]
}

// HeatMap fills c in reading order with a tile for each share from 0 to 1. Tiles
// are as large as fit; where shares outnumber cells, a cell shows its hottest.
// It returns how many shares a tile stands for.
func (c Canvas) HeatMap(shares []float64) int {
	if len(shares) == 0 || c.Empty() {
		return 1
	}
	each := (len(shares) + c.W*c.H - 1) / (c.W * c.H)
	w, h := 1, 1
	for _, size := range [...][2]int{{2, 1}, {3, 1}, {2, 2}, {4, 2}, {6, 3}} {
		if (c.W/size[0])*(c.H/size[1]) >= len(shares) {
			w, h = size[0], size[1]
		}
	}
	i, across := 0, c.W/w
	for group := range slices.Chunk(shares, each) {
		hottest := scale{0, math.Inf(-1)}.covering(group...).hi
		if missing(hottest) {
			hottest = math.NaN()
		}
		c.Sub(i%across*w, i/across*h, w, h).Fill(Heat(hottest), HeatGlyph(hottest))
		i++
	}
	return each
}
