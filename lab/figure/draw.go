package figure

import (
	"image/color"
	"io"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"peerscope/internal/safefile"
	"peerscope/internal/table"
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
func (f *Figure) WriteSVG(w io.Writer) error { return f.Write(w, "svg") }

// WritePNG draws the figure as PNG.
func (f *Figure) WritePNG(w io.Writer) error { return f.Write(w, "png") }

func (f *Figure) draw(image vg.CanvasSizer, curves []*curve, keys legend) {
	canvas, margin := draw.New(image), keys.page.margin
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	drawWithLabels(f.plot(curves), draw.Crop(canvas, margin, -2*margin, margin+keys.height(), -margin))
	keys.draw(canvas)
}

// drawWithLabels writes the axes' labels itself. The library takes that of a log
// axis to lie near its upper end, and would shrink the plot to make room there.
func drawWithLabels(p *plot.Plot, area draw.Canvas) {
	across, up := p.X.Label, p.Y.Label
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		if axis.Label.Text != "" {
			axis.Label.Text = " " // keeps its line free
		}
	}
	p.Draw(area)
	data := p.DataCanvas(area)
	centre, descent := data.Center(), up.TextStyle.FontExtents().Descent
	up.TextStyle.Rotation = math.Pi / 2
	area.FillText(across.TextStyle, vg.Point{X: centre.X, Y: area.Min.Y + descent}, across.Text)
	area.FillText(up.TextStyle, vg.Point{X: area.Min.X + up.TextStyle.Height(up.Text) - descent, Y: centre.Y}, up.Text)
}

func (f *Figure) plot(curves []*curve) *plot.Plot {
	p, page := plot.New(), f.page()
	p.Title.Text, p.Title.Padding = table.Printable(f.Title), page.margin
	p.Title.TextStyle.Font, p.Title.TextStyle.Color = sans(1.3*page.text), ink
	for size := 1.2 * page.text; size > 7 && p.Title.TextStyle.Width(p.Title.Text) > page.width-3*page.margin; size-- {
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
	f.X.apply(&p.X, xs, f.sidePad(), page, page.width-50)
	f.Y.apply(&p.Y, ys, 0.04, page, 0)
	for _, m := range f.Marks {
		p.Add(markLine{m, curves})
	}
	return p
}

// sidePad keeps the first and last error bars off the axes.
func (f *Figure) sidePad() float64 {
	if f.Print == nil {
		return 0
	}
	return 0.02
}

// extent lists the values that each axis has to cover.
func (f *Figure) extent(curves []*curve) (xs, ys []float64) {
	for _, c := range curves {
		for _, p := range slices.Concat(c.stretches...) {
			xs, ys = append(xs, p.X, p.X-p.Sideways, p.X+p.Sideways), append(ys, p.Y, p.Y-p.Below, p.Y+p.Above)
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
