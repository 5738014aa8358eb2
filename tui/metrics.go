package tui

import (
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
	"peerscope/world/metric"
)

// metricsTab is the screen that charts any metric, of any protocol.
type metricsTab struct {
	measuredTab
	cursor    draw.Cursor
	histogram metric.NamedHistogram // of the selected row
}

// mostPeersDrawn keeps a CDF over a million peers from slowing the keys.
const mostPeersDrawn = 20_000

// histogramProbe captures one distribution.
type histogramProbe struct{ name string }

func (p histogramProbe) Capture(w *world.World) any {
	for _, v := range w.Samples().PeerValues() {
		if v.Name == p.name {
			return w.Samples().OverPeers(v, mostPeersDrawn)
		}
	}
	for _, s := range w.Samples().Taken() {
		if s.Name == p.name {
			return s
		}
	}
	return metric.NamedHistogram{}
}

func (t *metricsTab) requests() []live.Request {
	requests, metrics := t.measuredTab.requests(), t.metrics()
	if i := t.cursor.Index; i < len(metrics) && metrics[i].Of != "" {
		requests = append(requests, live.Request{Probe: histogramProbe{metrics[i].Of}, Variant: t.m.variant})
	}
	return requests
}

func (t *metricsTab) update() {
	t.measuredTab.update()
	for _, request := range t.requests()[1:] {
		t.histogram, _ = t.m.frame.Snapshots[request].(metric.NamedHistogram)
	}
}

func (*metricsTab) info() screen.Info {
	return screen.Info{
		Name: "Metrics", About: "All that the world and its protocols measure. Press enter to pause when the selected metric crosses a value.",
		Words: append([]screen.Word{
			{Term: "CDF", Meaning: "The share of the samples, or of the peers, up to each value"},
			{Term: "p50, p99", Meaning: "The values that 50% and 99% of the samples do not exceed"},
		}, metricWords...),
	}
}

func (t *metricsTab) metrics() []world.Metric {
	if t.measured == nil {
		return nil
	}
	return t.measured.rows
}

func (t *metricsTab) draw(c draw.Canvas) {
	metrics, r := t.metrics(), t.measured
	if len(metrics) == 0 {
		c.Pane("Metrics", "")
		return
	}
	t.cursor.Move(0, len(metrics))
	selected := metrics[t.cursor.Index]
	columns := c.Cols(min(max(c.W*2/5, 38), c.W/2), draw.Flex(1))
	table := r.table(metrics, "")
	table.Cursor, table.Columns[0].Width = &t.cursor, min(columns[0].W-22, 24)
	columns[0].Pane("Metrics", "latest cycle").Table(table)

	checks := 4
	if len(r.violations) > 0 {
		checks = c.H / 3
	}
	rows := columns[1].Rows(draw.Flex(1), checks)
	switch {
	case selected.Kind == eachPeer:
		t.drawCDF(rows[0].Pane(selected.Name, "each peer, now").Wrap(draw.Muted, selected.Help), selected, " peers")
	case selected.Of != "":
		halves := rows[0].Rows(draw.Flex(1), draw.Flex(1))
		t.drawOverTime(halves[0], selected)
		t.drawCDF(halves[1].Pane("CDF of "+selected.Of, "second half"), selected, "")
	default:
		t.drawOverTime(rows[0], selected)
	}
	t.drawChecks(rows[1])
}

func (t *metricsTab) drawOverTime(c draw.Canvas, m world.Metric) {
	summary, _ := t.measured.summary.Get(m.Name)
	meaning := map[metric.Kind]string{metric.Count: "in all: ", metric.State: "now: ", metric.Rate: "over the second half: "}
	c = c.Pane(m.Name, m.Source).Wrap(draw.Muted, m.Help)
	c.At(0, 0).Put(draw.Muted, meaning[m.Kind]).Put(draw.Bold, draw.Number(summary))
	t.measured.drawChart(c.Below(1), m)
}

func (t *metricsTab) drawCDF(c draw.Canvas, m world.Metric, noun string) {
	if t.histogram.Name != m.Of {
		return // it is on its way
	}
	c.At(0, 0).Put(draw.Muted, "median ").Put(draw.Bold, draw.Number(t.histogram.Quantile(0.5))).
		Put(draw.Muted, "  p99 ").Put(draw.Bold, draw.Number(t.histogram.Quantile(0.99))).
		Put(draw.Muted, "  of "+draw.Count(t.histogram.Count())+noun)
	c.Below(1).CDF(metric.NamedHistogram{Histogram: t.histogram.Histogram})
}

func (t *metricsTab) drawChecks(c draw.Canvas) {
	alarm := t.m.frame.Alarm
	var reasons []string
	if alarm.OnViolation {
		reasons = append(reasons, "on a violation")
	}
	if alarm.Metric != "" {
		reasons = append(reasons, "at "+alarm.Metric+" "+draw.Number(alarm.Level))
	}
	pauses := "Never pauses itself."
	if len(reasons) > 0 {
		pauses = "Pauses " + strings.Join(reasons, " and ") + "."
	}
	c = c.Pane("Checks", "").Wrap(draw.Muted, pauses)
	if len(t.measured.violations) == 0 {
		c.Text(0, 0, draw.Good, "✓ Every invariant has held.")
	}
	for _, v := range t.measured.violations {
		c = c.Wrap(draw.Bad, "✕ "+v.String())
	}
}

func (t *metricsTab) keys() []screen.Key {
	m, metrics := t.m, t.metrics()
	return append(screen.CursorKeys(&t.cursor, len(metrics), "metric"),
		screen.Key{Names: "enter", Changes: true, Label: "pause at", Help: "Pause when this metric crosses a value",
			Off: t.cursor.Index >= len(metrics) || metrics[t.cursor.Index].Kind == eachPeer,
			Do:  screen.Do(func() { m.askAlarm(metrics[t.cursor.Index].Name) })},
		screen.Key{Names: "V", Changes: true, Label: "violations", Help: "Pause on the first violation, or run on", Do: screen.Do(func() {
			alarm := m.frame.Alarm
			alarm.OnViolation = !alarm.OnViolation
			m.succeeded(m.viewer.SetAlarm(alarm))
		})},
	)
}
