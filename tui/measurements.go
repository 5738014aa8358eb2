package tui

import (
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
	"peerscope/world/metric"
)

// keptCycles is the longest stretch that a chart shows.
const keptCycles = 600

// chartCycles returns how many cycles suit a chart of c's width.
func chartCycles(c draw.Canvas) int { return min(4*c.W, keptCycles) }

// measurements are the snapshot of all that a run has measured.
type measurements struct {
	name       string
	past       screen.Past
	summary    world.Row
	metrics    []world.Metric // those worth showing
	rows       []world.Metric // those, and then the values that each peer has
	violations []world.Violation
	requests   bool // the world's own workload is on
	continuous bool // and has no RTO
	overlay    bool
	linksOf    string // the overlay's protocol
}

// eachPeer is the kind of a row that has a value for each peer, and none for the world.
const eachPeer metric.Kind = "each peer"

type measurementsProbe struct{}

func (measurementsProbe) Capture(w *world.World) any {
	first, _ := w.Violations()
	r := &measurements{
		name: w.Config().Name, past: screen.Recent(w, keptCycles), summary: w.Summary(), violations: slices.Clone(first),
		requests: w.Config().Workload.Arrivals != "none", overlay: w.Overlay().Exists(), linksOf: w.Overlay().Protocol(), metrics: w.RelevantMetrics(),
		continuous: w.Requests().Continuous(),
	}
	r.rows = slices.Clone(r.metrics)
	for _, v := range w.Samples().PeerValues() {
		r.rows = append(r.rows, world.Metric{Name: v.Name, Help: v.Help, Kind: eachPeer, Of: v.Name})
	}
	return r
}

// trend returns a metric's last n values. A total since the start becomes its growth in each cycle.
func (r *measurements) trend(m world.Metric, n int) []float64 {
	values := r.past.Tail(n + 1).Series(m.Name)
	if m.Kind != metric.Count || len(values) == 0 {
		return values
	}
	for i := range values[1:] {
		values[i] = values[i+1] - values[i]
	}
	return values[:len(values)-1]
}

// table lists metrics with their latest values and sparklines.
func (r *measurements) table(metrics []world.Metric, trim string) draw.Table {
	return draw.Table{
		Columns: []draw.Column{{}, {Width: 6, Right: true}, {Width: 4, Grow: true}}, Rows: len(metrics),
		Row: func(i int) []draw.Cell {
			m := metrics[i]
			if m.Kind == eachPeer {
				return []draw.Cell{{Text: m.Name, Style: draw.Muted}, {}, {Text: "each peer", Style: draw.Faint}}
			}
			return []draw.Cell{
				{Text: strings.TrimPrefix(m.Name, trim), Style: draw.Muted}, {Text: draw.Number(r.past.Latest(m.Name)), Style: draw.Bold},
				{Paint: func(c draw.Canvas) { c.Sparkline(draw.Accent.Dim(), r.trend(m, c.W)) }},
			}
		},
	}
}

func (r *measurements) drawChart(c draw.Canvas, m world.Metric) {
	past := r.past.Tail(chartCycles(c))
	chart := past.Chart(draw.Series{Values: past.Series(m.Name), Fill: true})
	chart.Fine = c.H < 8
	c.Chart(chart)
}

// measuredTab is the part of a tab that follows the shown variant's measurements.
type measuredTab struct {
	m        *Model
	measured *measurements
}

func (t *measuredTab) requests() []live.Request {
	return []live.Request{{Probe: measurementsProbe{}, Variant: t.m.variant}}
}

func (t *measuredTab) update() {
	if r, ok := t.m.frame.Snapshots[t.requests()[0]].(*measurements); ok {
		t.measured = r
	}
}
