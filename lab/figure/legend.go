package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// keyWidth is the length of a curve in the legend, in points.
const keyWidth = 24

// legend lies under the plot, in as many columns as fit, so it hides no data.
type legend struct {
	entries []*curve
	rows    int
	pitch   vg.Length
	page    page
}

func layOutLegend(curves []*curve, page page) legend {
	l := legend{pitch: keyWidth, page: page}
	for _, c := range curves {
		if c.title() != "" && !slices.ContainsFunc(l.entries, func(e *curve) bool { return e.title() == c.title() }) {
			l.entries = append(l.entries, c)
			l.pitch = max(l.pitch, keyWidth+label(page.text, ink).Width(c.title())+2*page.text)
		}
	}
	slices.SortStableFunc(l.entries, func(a, b *curve) int { return a.styleIndex - b.styleIndex })
	fit := max(1, int((page.width-2*page.margin)/l.pitch))
	l.rows = (len(l.entries) + fit - 1) / fit
	return l
}

func (l legend) height() vg.Length { return 1.5 * l.page.text * vg.Length(l.rows) }

func (l legend) draw(canvas draw.Canvas) {
	style := label(l.page.text, ink)
	style.YAlign = draw.YCenter
	columns := (len(l.entries) + l.rows - 1) / max(l.rows, 1)
	left := max(0, l.page.width-l.pitch*vg.Length(columns))/2 + l.page.margin
	for i, c := range l.entries {
		x := left + l.pitch*vg.Length(i/l.rows)
		y := l.height() + l.page.margin - l.page.text*(1.2+1.5*vg.Length(i%l.rows))
		c.drawKey(canvas, x, y)
		canvas.FillText(style, vg.Point{X: x + keyWidth + 5, Y: y + 1}, c.title())
	}
}

func (c *curve) drawKey(canvas draw.Canvas, x, y vg.Length) {
	if c.Style == Bars {
		c.drawBar(canvas, vg.Point{X: x + 6, Y: y - 4}, vg.Point{X: x + keyWidth - 6, Y: y + 4})
	}
	if c.joined() {
		canvas.StrokeLine2(c.line(), x, y, x+keyWidth, y)
	}
	if c.Style == Dots {
		x += keyWidth / 3 // nearer its own name than the one before
	}
	if c.Style != Bars {
		c.drawMarker(canvas, vg.Point{X: x + keyWidth/2, Y: y})
	}
}
