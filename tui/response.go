package tui

import "peerscope/tui/draw"

// drawResponse stands in for the optimality pane where requests have unequal costs, and so no RTO.
func (r *measurements) drawResponse(c draw.Canvas) {
	inside := c.Pane("Response time", "")
	// One cycle's requests are few, so the figure is for the last ten.
	pen := c.Inset(1, 0).At(draw.Width("Response time")+2, 0).Put(draw.Bold, draw.Fixed(draw.Mean(r.past.Tail(10).Series("response_mean")), 2)+" ")
	if r.past.Tail(1).Latest("stable") == 0 {
		pen = pen.Put(draw.Bad, "queues growing ")
	} else {
		pen = pen.Put(draw.Muted, "cycles ")
	}
	if lost := r.past.Latest("requests_lost"); lost > 0 {
		pen.Put(draw.Bad, draw.Number(lost)+" lost ")
	}
	var parts []draw.Canvas
	if inside.H >= 16 && inside.W >= 60 {
		parts = inside.Rows(draw.Flex(1), 4)
		r.drawGauges(parts[1].Below(1))
	} else {
		parts = inside.Rows(draw.Flex(1), 1)
		r.drawGauges(parts[1])
	}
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
