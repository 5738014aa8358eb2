package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// markLine draws a mark, with its label where it covers the least of the curves.
type markLine struct {
	Mark
	curves []*curve
}

func (r markLine) Plot(c draw.Canvas, p *plot.Plot) {
	at := placer(c, p)
	// turn makes an upright line level, and back, so that one case serves both.
	turn := func(v vg.Point) vg.Point {
		if r.Upright {
			return vg.Point{X: v.Y, Y: v.X}
		}
		return v
	}
	low, high, level := turn(c.Min), turn(c.Max), turn(at(r.At, r.At)).Y
	if !(level >= low.Y && level <= high.Y) { // so NaN is left out too
		return
	}
	line := draw.LineStyle{Color: muted, Width: 0.8, Dashes: []vg.Length{2, 2}}
	c.StrokeLines(line, []vg.Point{turn(vg.Point{X: low.X, Y: level}), turn(vg.Point{X: high.X, Y: level})})

	style := label(9, muted)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	if r.Upright {
		style.Rotation = math.Pi / 2
	}
	half := vg.Point{X: style.Width(r.Label)/2 + 4, Y: 8}
	var best vg.Point
	fewest := math.MaxInt
	for _, x := range []vg.Length{high.X - half.X, low.X + half.X, (low.X + high.X) / 2} {
		for _, y := range []vg.Length{level + half.Y, level - half.Y} {
			centre := vg.Point{X: x, Y: y}
			box := draw.Canvas{Rectangle: vg.Rectangle{Min: turn(centre.Sub(half)), Max: turn(centre.Add(half))}}
			if covered := r.covered(box, at); covered < fewest && c.Contains(turn(centre)) {
				best, fewest = centre, covered
			}
		}
	}
	if r.Label == "" {
		return
	}
	// A backing keeps the label legible on a bar or a band.
	inset := half.Sub(vg.Point{X: 2, Y: 2})
	c.SetColor(color.NRGBA{0xff, 0xff, 0xff, 0xd8})
	c.Fill(vg.Rectangle{Min: turn(best.Sub(inset)), Max: turn(best.Add(inset))}.Path())
	c.FillText(style, turn(best), r.Label)
}

// covered counts the pieces of curve inside a box.
func (r markLine) covered(box draw.Canvas, at func(x, y float64) vg.Point) int {
	count := 0
	for _, c := range r.curves {
		var path []vg.Point
		for _, p := range slices.Concat(c.stretches...) {
			path = append(path, at(p.X, p.Y))
			if box.Contains(at(p.X, p.Y)) {
				count++
			}
		}
		if c.joined() && len(path) > 1 {
			count += len(box.ClipLinesXY(path))
		}
	}
	return count
}
