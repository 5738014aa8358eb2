package tui

import (
	"fmt"
	"math"
	"slices"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
)

// compare is the screen on which variants race.
type compare struct {
	m        *Model
	cursor   draw.Cursor
	variants []*measurements
}

func (*compare) info() screen.Info {
	return screen.Info{Name: "Compare", About: "Up to four variants meet the same arrivals and deaths. " +
		"Add rivals, then press x or >: every key hits them all.", Words: slices.Concat(raceWords, metricWords)}
}

var raceWords = []screen.Word{
	{Term: "variant", Meaning: "One of the runs in a race. All have the same seed, so they meet the same requests and crashes"},
	{Term: "rival", Meaning: "A variant that you added. The percentages compare it with the first"},
}

var metricWords = []screen.Word{
	{Term: "metric", Meaning: "Something that is measured in every cycle"},
	{Term: "second half", Meaning: "The later half of the cycles so far. A summary of a rate leaves out the start, when nothing has settled"},
	{Term: "rto", Meaning: "Response time optimality: the response time of one queue for all peers, over the measured one. 1 is best"},
	{Term: "violation", Meaning: "Something that must never happen did, such as two owners of one ticket"},
}

func (t *compare) requests() []live.Request {
	requests := make([]live.Request, len(t.m.frame.Variants))
	for i := range requests {
		requests[i] = live.Request{Probe: measurementsProbe{}, Variant: i}
	}
	return requests
}

func (t *compare) update() {
	var variants []*measurements
	for _, request := range t.requests() {
		if r, ok := t.m.frame.Snapshots[request].(*measurements); ok {
			variants = append(variants, r)
		}
	}
	if len(variants) > 0 {
		t.variants = variants
	}
}

// metrics lists those that any variant has a value for, the ones that all have first.
func (t *compare) metrics() []world.Metric {
	var shared, others []world.Metric
	seen := map[string]bool{}
	for _, v := range t.variants {
		for _, metric := range v.metrics {
			if seen[metric.Name] {
				continue
			}
			seen[metric.Name] = true
			if slices.ContainsFunc(t.variants, func(o *measurements) bool { return !slices.Contains(o.summary.Metrics, metric) }) {
				others = append(others, metric)
			} else {
				shared = append(shared, metric)
			}
		}
	}
	return append(shared, others...)
}

func (t *compare) draw(c draw.Canvas) {
	metrics := t.metrics()
	if len(metrics) == 0 {
		c.Pane("Compare", "")
		return
	}
	t.cursor.Move(0, len(metrics))
	metric := metrics[t.cursor.Index]
	parts := c.Rows(draw.Flex(1), min(len(metrics)+3, max(c.H*2/5, 4)))
	var series []draw.Series
	chartPane := parts[0].Pane(metric.Name, metric.Help)
	for _, v := range t.variants {
		series = append(series, draw.Series{Name: v.name, Values: v.past.Tail(chartCycles(chartPane)).Series(metric.Name)})
	}
	chart := t.variants[0].past.Tail(chartCycles(chartPane)).Chart(series...)
	chart.Fine = chartPane.H < 14
	chartPane.Chart(chart)
	if len(t.variants) > 1 {
		t.drawDifferences(parts[1].Pane("Differences", "rates are means over the run's second half"), metrics)
		return
	}
	halves := parts[1].Cols(draw.Flex(1), draw.Flex(1))
	t.drawDifferences(halves[0].Pane("Summary", "rates: second half"), metrics)
	invitation := halves[1].FocusedPane("No rivals yet", "")
	y := 0
	for _, key := range t.rivalKeys() {
		if !key.Off {
			invitation.Text(0, y, draw.Info|draw.Bold, key.Names)
			y = invitation.H - invitation.Sub(7, y, invitation.W-7, invitation.H-y).Wrap(draw.Plain, key.Help).H
		}
	}
}

func (t *compare) drawDifferences(c draw.Canvas, metrics []world.Metric) {
	const margins, leastName, changeWidth = 4, 15, 6
	width := min(max((c.W-margins-leastName)/len(t.variants)-1, 6), 20)
	nameWidth := max(min(c.W-margins-(width+1)*len(t.variants), 28), 8)
	columns := []draw.Column{{Title: "metric", Width: nameWidth}}
	for i, v := range t.variants {
		title := fmt.Sprintf("%c %s", draw.Marker(i), draw.Shorten(v.name, width-2))
		columns = append(columns, draw.Column{Title: title, Style: draw.Hue(i) | draw.Bold, Width: width, Right: true})
	}
	columns = append(columns, draw.Column{Width: 20, Grow: true})
	c.Table(draw.Table{Columns: columns, Gap: 1, Rows: len(metrics), Cursor: &t.cursor, Row: func(row int) []draw.Cell {
		name := metrics[row].Name
		first, _ := t.variants[0].summary.Get(name)
		cells := []draw.Cell{{Text: draw.Shorten(name, nameWidth)}, {Text: draw.Number(first), Style: draw.Bold}}
		for _, v := range t.variants[1:] {
			value, _ := v.summary.Get(name)
			cells = append(cells, draw.Cell{Paint: func(c draw.Canvas) {
				c.Right(0, draw.Muted, difference(first, value))
				c.Sub(0, 0, c.W-changeWidth, 1).Right(0, draw.Bold, draw.Number(value))
			}})
		}
		return append(cells, draw.Cell{Text: "   " + metrics[row].Help, Style: draw.Faint})
	}})
}

// difference gives a value's difference from the first variant's in at most five cells.
func difference(first, value float64) string {
	ratio := value / first
	switch {
	case value == first:
		return "="
	case math.Abs(ratio-1) < 0.0005:
		return "≈"
	case math.IsNaN(ratio) || math.IsInf(ratio, 0) || ratio < 0:
		return ""
	case ratio >= 1000:
		return ">×999"
	case ratio >= 10:
		return fmt.Sprintf("×%.0f", ratio)
	case math.Abs(ratio-1) < 0.0995:
		return fmt.Sprintf("%+.1f%%", 100*(ratio-1))
	}
	return fmt.Sprintf("%+.0f%%", 100*(ratio-1))
}

func (t *compare) keys() []screen.Key {
	m, last := t.m, len(t.m.frame.Variants)-1
	return slices.Concat(screen.CursorKeys(&t.cursor, len(t.metrics()), "metric"), t.rivalKeys(), screen.Disabled(last == 0,
		screen.Key{Names: "d", Changes: true, Label: "drop", Help: "Drop the last rival",
			Do: screen.Do(func() {
				m.succeeded(m.viewer.Race("dropping "+m.frame.Variants[last].Name, m.frame.Variants[:last]...))
			})},
		screen.Key{Names: "v", Label: "view", Help: "Choose which variant the other screens show", Do: screen.Do(func() {
			m.variant = (m.variant + 1) % len(m.frame.Variants)
			m.Say("The other screens now show " + m.frame.Variants[m.variant].Name + ".")
		})},
	))
}

func (t *compare) rivalKeys() []screen.Key {
	m := t.m
	return screen.Disabled(len(m.frame.Variants) == live.MaxVariants, screen.Changing(
		screen.Key{Names: "enter", Label: "race", Help: "Race the usual balancers",
			Off: len(m.frame.Variants) > 1 || m.frame.Settings.Workload.Arrivals == "none", Do: screen.Do(t.raceBalancers)},
		screen.Key{Names: "a", Label: "add preset", Help: "Add a preset's protocols as a rival", Do: screen.Do(m.offerRivals)},
		screen.Key{Names: "e", Label: "add setting", Help: "Add a rival with one setting changed",
			Do: m.opens("e", func() dialog { return &settings{m: m, forRival: true} })},
	)...)
}
