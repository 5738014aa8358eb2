package tui

import (
	"fmt"
	"math"

	"peerscope/tui/draw"
)

// drawOptimality is the Overview's pane of the world's requests. The window is that of the metric rto.
func (r *measurements) drawOptimality(c draw.Canvas, window int) {
	if r.continuous {
		r.drawResponse(c)
		return
	}
	rto := r.past.Tail(1).Latest("rto")
	grade := draw.Grade(rto, 0.9, 0.6) | draw.Bold
	if r.queuesGrow() {
		grade = draw.Bad | draw.Bold // the ratio may be high while both queues diverge
	}
	inside, title := c.PaneWithPen("Response time optimality")
	switch {
	case inside.H >= 16 && inside.W >= 60:
		parts := inside.Rows(4, draw.Flex(1), 4)
		r.drawHeadline(parts[0], rto, grade, window)
		inside = parts[1]
		parts[2].Right(0, draw.Faint, "means of the last 10 cycles")
		r.drawGauges(parts[2].Below(1))
	case inside.H >= 12 && inside.W >= 70:
		r.drawHeadline(inside, rto, grade, window)
		inside = inside.Below(4)
	default:
		title.Put(grade, draw.Fixed(rto, 3)+" ")
		if r.putWarnings(inside.At(0, 0)).X > 0 {
			inside = inside.Below(1)
		}
		parts := inside.Rows(draw.Flex(1), 1)
		inside = parts[0]
		r.drawGauges(parts[1])
	}
	// A short stretch lets a deep dip pass soon, and smaller ones fill the height again.
	past := r.past.Tail(max(2*inside.W, 120))
	chart := past.Chart(draw.Series{Values: past.Series("rto"), Style: draw.Accent, Fill: true})
	chart.Fine = inside.H < 14
	chart.Min, chart.Max = 0.99, 1 // good balancers differ only near the top
	inside.Chart(chart)
}

func (r *measurements) queuesGrow() bool { return r.past.Tail(1).Latest("stable") == 0 }

// putWarnings writes what would make a good response time misleading.
func (r *measurements) putWarnings(pen draw.Pen) draw.Pen {
	if r.queuesGrow() {
		pen = pen.Put(draw.Bad, "queues growing ")
	}
	if lost := r.past.Latest("requests_lost"); lost > 0 {
		pen = pen.Put(draw.Bad, draw.Number(lost)+" lost ")
	}
	return pen
}

func (r *measurements) drawHeadline(c draw.Canvas, rto float64, grade draw.Style, window int) {
	x := c.Big(0, 0, grade, draw.Fixed(rto, 3)) + 2
	columns := c.Sub(x, 0, c.W-x, 4).Cols(draw.Flex(1), 2, 24)
	if r.queuesGrow() {
		columns[0].Wrap(draw.Bad, "Unstable: the queues are still growing, so this has not settled.")
	} else {
		columns[0].Wrap(draw.Muted, fmt.Sprintf("Over the last %s. 1 is as good as one queue for all peers.", draw.Plural(window, "cycle")))
	}
	mean, _ := r.summary.Get("response_mean")
	p99, _ := r.summary.Get("response_p99")
	columns[2].Text(0, 0, draw.Faint, "the run's second half")
	columns[2].Below(1).Facts(
		draw.Fact{Label: "response", Value: quantity(mean, "cycle"), Style: draw.Bold},
		draw.Fact{Label: "slowest 1%", Value: quantity(p99, "cycle"), Style: draw.Bold},
		draw.Fact{Label: "lost in all", Value: quantity(r.past.Latest("requests_lost"), "request"), Style: draw.Bold},
	)
}

func quantity(v float64, unit string) string {
	if v != 1 {
		unit += "s"
	}
	return draw.Number(v) + " " + unit
}

// A gauge is a metric shown as a number and a sparkline.
type gauge struct {
	label, unit, metric string
	style               draw.Style
}

var gauges = [...]gauge{
	{"topology", " msgs", "topology_msgs", draw.Info},
	{"balancing", " msgs", "balance_msgs", draw.Hue(6)},
	{"queued", " requests", "requests_queued", draw.Hue(1)},
}

// drawGauge gives the mean of the last ten cycles, as bursts make single ones jump.
func (r *measurements) drawGauge(c draw.Canvas, g gauge) {
	values, mean := r.past.Tail(c.W).Series(g.metric), draw.Mean(r.past.Tail(10).Series(g.metric))
	number := draw.Fixed(mean, 1)
	if mean >= 100 {
		number = draw.Number(math.Round(mean))
	}
	pen := c.At(0, 0).Put(draw.Muted, g.label+" ").Put(g.style|draw.Bold, number)
	if c.H == 1 {
		pen.Put(draw.Plain, " ").Rest().Sparkline(g.style.Dim(), values)
		return
	}
	pen.Put(draw.Muted, g.unit)
	c.Below(1).Sparkline(g.style.Dim(), values)
}

// drawResponse stands in for the optimality pane where requests have unequal costs, and so no RTO.
func (r *measurements) drawResponse(c draw.Canvas) {
	inside, title := c.PaneWithPen("Response time")
	// One cycle's requests are few, so the figure is for the last ten.
	pen := title.Put(draw.Bold, draw.Fixed(draw.Mean(r.past.Tail(10).Series("response_mean")), 2)+" ")
	if !r.queuesGrow() {
		pen = pen.Put(draw.Muted, "cycles ")
	}
	r.putWarnings(pen)
	parts := inside.Rows(draw.Flex(1), 0, 1)
	if inside.H >= 16 && inside.W >= 60 {
		parts = inside.Rows(draw.Flex(1), 1, 3)
	}
	r.drawGauges(parts[2])
	past := r.past.Tail(chartCycles(parts[0]))
	chart := past.Chart(
		draw.Series{Name: "mean", Values: past.Series("response_mean")},
		draw.Series{Name: "slowest 1%", Values: past.Series("response_p99")},
	)
	chart.Fine = true // the mean moves by less than a row
	parts[0].Chart(chart)
}

// drawGauges shows two gauges on a single line, and all three on more.
func (r *measurements) drawGauges(c draw.Canvas) {
	places := c.Cols(draw.Flex(1), 3, draw.Flex(1), 3, draw.Flex(1))
	if c.H == 1 {
		places = c.Cols(draw.Flex(1), 1, draw.Flex(1))
	}
	for i := 0; i < len(places); i += 2 {
		r.drawGauge(places[i], gauges[i/2])
	}
}
