package ring

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"sync"

	"peerscope/chord/geometry"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// These are small enough to measure when the page is first opened.
const (
	studyNodes = 4096
	studyPairs = 1500
	sequential = 16
)

type studyKey struct {
	rules      geometry.Rules
	sequential int
}

// study compares the geometries. It does not depend on the world.
type study struct {
	studyKey
	shapes []shapeStudy
}

type shapeStudy struct {
	geometry.Shape
	curve  []geometry.Result // by geometry.Tenths
	millis [4]float64        // plain, PRS, PNS and both
}

var studies = func() map[studyKey]func() *study {
	all := map[studyKey]func() *study{}
	for _, rules := range []geometry.Rules{geometry.Fitted, geometry.Textbook} {
		for _, key := range []studyKey{{rules, 0}, {rules, sequential}} {
			all[key] = sync.OnceValue(key.measure)
		}
	}
	return all
}()

func (k studyKey) measure() *study {
	s := &study{studyKey: k}
	for _, shape := range geometry.Shapes {
		result := shapeStudy{Shape: shape}
		for i := range result.millis {
			n, err := geometry.Build(geometry.Options{
				Shape: shape.Name, Nodes: studyNodes, Rules: k.rules, Sequential: k.sequential, PRS: i%2 == 1, PNS: i >= 2, Seed: 1,
			})
			if err != nil { // this geometry has no such choice
				result.millis[i] = math.NaN()
				continue
			}
			result.millis[i] = n.Measure(0, studyPairs).MedianMillis
			for _, dead := range geometry.Tenths[len(result.curve):] {
				result.curve = append(result.curve, n.Measure(dead, studyPairs))
			}
		}
		s.shapes = append(s.shapes, result)
	}
	return s
}

// firstTenths is the step of geometry.Tenths at which the table opens.
const firstTenths = 3

// About implements screen.Describer.
func (v *view) About() string {
	switch v.page {
	case geometryPage:
		return "Six ways to link nodes, with some dead and no repair. Stretch is how much longer paths get. PRS picks near routes, and PNS near neighbours."
	case routesPage:
		return "One route through 16 nodes, which stand apart from the running ring. Fail its first hop with enter, and see which geometries find another way."
	}
	return ""
}

func (v *view) geometryChoices() []screen.Choice {
	var shares []string
	for _, share := range geometry.Tenths {
		shares = append(shares, draw.Percent(share))
	}
	failed := screen.OneOf("failed", "Among the geometries, the share of failed nodes, from 0% to 90% in tens.", &v.tenths, shares...)
	set := failed.Set
	failed.Set = func(text string) error { return set(cmp.Or(text, shares[firstTenths])) }
	return []screen.Choice{
		failed,
		screen.Among("rules", "One of textbook, fitted.", &v.study.rules, []geometry.Rules{geometry.Textbook, geometry.Fitted}, []string{"textbook", "fitted"}),
		screen.Among("successors", "One of 0, 16.", &v.study.sequential, []int{0, sequential}, []string{"0", strconv.Itoa(sequential)}),
	}
}

// draw shows the curves, and a table for the step of geometry.Tenths.
func (s *study) draw(c draw.Canvas, step int) {
	rows := c.Rows(draw.Flex(1), len(s.shapes)+3)
	charts := rows[0].Cols(draw.Flex(1), draw.Flex(1))
	s.drawCurves(charts[0].Pane("Failed paths", "by nodes failed"), step, func(r, _ geometry.Result) float64 { return r.Failed })
	s.drawCurves(charts[1].Pane("Path stretch", "by nodes failed"), step, func(r, intact geometry.Result) float64 {
		// A few lucky paths say nothing, and the butterfly's long walks would flatten the rest.
		if stretch := r.Stretch(intact); r.Failed < 0.9 && stretch <= 3 {
			return stretch
		}
		return math.NaN()
	})
	note := fmt.Sprintf("%s nodes, %s rules", draw.Count(studyNodes), s.rules)
	if s.rules == geometry.Fitted {
		note = fmt.Sprintf("%s nodes, rules fitted to the paper", draw.Count(studyNodes))
	}
	if s.sequential > 0 {
		note += fmt.Sprintf(", %d successors", s.sequential)
	}
	s.drawTable(rows[1].Pane(fmt.Sprintf("With %s of nodes failed", draw.Percent(geometry.Tenths[step])), note), step)
}

func (s *study) drawCurves(c draw.Canvas, step int, value func(r, intact geometry.Result) float64) {
	chart := draw.Chart{
		To: geometry.Tenths[len(geometry.Tenths)-1], Max: 1, Fine: true, FormatX: draw.Percent, FormatY: draw.Percent, Unit: "dead",
		Events: []draw.Mark{{At: geometry.Tenths[step]}},
	}
	for i, shape := range s.shapes {
		series := draw.Series{Style: draw.Hue(i), Marked: true}
		if c.H > 12 {
			series.Name = shape.Name
		}
		for _, r := range shape.curve {
			series.Values = append(series.Values, value(r, shape.curve[0]))
		}
		chart.Series = append(chart.Series, series)
	}
	c.Chart(chart)
}

func (s *study) drawTable(c draw.Canvas, step int) {
	columns := []draw.Column{{Title: "geometry"}, {Title: "failed", Right: true}, {Grow: true}}
	for _, title := range []string{"hops", "stretch", "intact ms", "PRS", "PNS", "both"} {
		columns = append(columns, draw.Column{Title: title, Right: true})
	}
	c.Table(draw.Table{Columns: columns, Rows: len(s.shapes), Row: func(i int) []draw.Cell {
		shape := s.shapes[i]
		r, name := shape.curve[step], string(draw.Marker(i))+" "+shape.Name
		if c.W > 100 {
			name += " (" + shape.Example + ")"
		}
		cells := []draw.Cell{
			{Text: name, Style: draw.Hue(i)}, {Text: draw.Percent(r.Failed)},
			{Paint: func(c draw.Canvas) { c.Meter(draw.Hue(i), r.Failed) }},
			{Text: draw.Fixed(r.MeanHops, 1)}, {Text: draw.Percent(r.Stretch(shape.curve[0]))},
		}
		for _, millis := range shape.millis {
			cells = append(cells, draw.Cell{Text: draw.Fixed(millis, 0)})
		}
		return cells
	}})
}
