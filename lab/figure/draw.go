package figure

import (
	"image/color"
	"io"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"peerscope/internal/safefile"
	"peerscope/internal/table"
)

// Sizes are in points.
const (
	width     = 520
	height    = 310 // without the legend, which adds its rows below
	margin    = 12
	legendRow = 15
	keyWidth  = 24
	pngDPI    = 132
)

var (
	ink   = color.Gray{Y: 0x22}
	muted = color.Gray{Y: 0x70}
	faint = color.Gray{Y: 0xe6}
)

// Save writes the figure to dir as NAME.svg and NAME.png, through one of
// safefile's functions.
func (f *Figure) Save(dir string, write func(string, safefile.Content) error) error {
	base := filepath.Join(dir, f.Name)
	if err := write(base+".svg", f.WriteSVG); err != nil {
		return err
	}
	return write(base+".png", f.WritePNG)
}

// WriteSVG draws the figure as SVG.
func (f *Figure) WriteSVG(w io.Writer) error {
	return f.write(w, func(h vg.Length) vg.CanvasWriterTo { return vgsvg.New(width, h) })
}

// WritePNG draws the figure as PNG.
func (f *Figure) WritePNG(w io.Writer) error {
	return f.write(w, func(h vg.Length) vg.CanvasWriterTo {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, h), vgimg.UseDPI(pngDPI))}
	})
}

func (f *Figure) write(w io.Writer, newCanvas func(height vg.Length) vg.CanvasWriterTo) error {
	curves := f.curves()
	keys := layOutLegend(curves)
	image := newCanvas(height + keys.height())
	page := draw.New(image)
	page.SetColor(color.White)
	page.Fill(page.Path())
	f.plot(curves).Draw(draw.Crop(page, margin, -2*margin, margin+keys.height(), -margin))
	keys.draw(page)
	_, err := image.WriteTo(w)
	return err
}

func (f *Figure) plot(curves []*curve) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding = table.Printable(f.Title), margin
	p.Title.TextStyle.Font, p.Title.TextStyle.Color = sans(13), ink
	for size := vg.Length(12); size > 7 && p.Title.TextStyle.Width(p.Title.Text) > width-3*margin; size-- {
		p.Title.TextStyle.Font = sans(size)
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = faint, faint
	if f.X.Names != nil {
		grid.Vertical.Color = nil
	}
	p.Add(grid)
	for _, c := range curves {
		p.Add(band{c})
	}
	for _, c := range curves {
		p.Add(c)
	}
	xs, ys := f.extent(curves)
	f.X.apply(&p.X, xs, 0)
	f.Y.apply(&p.Y, ys, 0.04)
	for _, m := range f.Marks {
		p.Add(rule{m, curves})
	}
	return p
}

// extent lists the values that each axis has to cover.
func (f *Figure) extent(curves []*curve) (xs, ys []float64) {
	for _, c := range curves {
		for _, p := range slices.Concat(c.stretches...) {
			xs, ys = append(xs, p.X), append(ys, p.Y, p.Y-p.Below, p.Y+p.Above)
			if c.Style == Bars {
				xs, ys = append(xs, p.X-c.barSlot/2, p.X+c.barSlot/2), append(ys, 0)
			}
		}
	}
	for _, m := range f.Marks {
		if m.Upright {
			xs = append(xs, m.At)
		} else {
			ys = append(ys, m.At)
		}
	}
	return xs, ys
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func label(size vg.Length, shade color.Color) text.Style {
	return text.Style{Color: shade, Font: sans(size), Handler: plot.DefaultTextHandler}
}

// legend lies under the plot, in as many columns as fit, so it hides no data.
type legend struct {
	entries []*curve
	rows    int
	pitch   vg.Length
}

func layOutLegend(curves []*curve) legend {
	l := legend{pitch: keyWidth}
	for _, c := range curves {
		if c.title() != "" && !slices.ContainsFunc(l.entries, func(e *curve) bool { return e.title() == c.title() }) {
			l.entries = append(l.entries, c)
			l.pitch = max(l.pitch, keyWidth+label(10, ink).Width(c.title())+20)
		}
	}
	slices.SortStableFunc(l.entries, func(a, b *curve) int { return a.look - b.look })
	fit := max(1, int((width-2*margin)/l.pitch))
	l.rows = (len(l.entries) + fit - 1) / fit
	return l
}

func (l legend) height() vg.Length { return legendRow * vg.Length(l.rows) }

func (l legend) draw(page draw.Canvas) {
	style := label(10, ink)
	style.YAlign = draw.YCenter
	columns := (len(l.entries) + l.rows - 1) / max(l.rows, 1)
	left := max(margin, (width-l.pitch*vg.Length(columns))/2+margin)
	for i, c := range l.entries {
		x := left + l.pitch*vg.Length(i/l.rows)
		y := l.height() - legendRow*vg.Length(i%l.rows)
		c.drawKey(page, x, y)
		page.FillText(style, vg.Point{X: x + keyWidth + 5, Y: y + 1}, c.title())
	}
}
