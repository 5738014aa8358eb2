package tui

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
)

// overview is the first screen: a pane for each protocol that runs, as many as fit.
type overview struct {
	measuredTab
	screens []screen.Screen // in the order of their tabs, after this one
	panes   []*screenTab
	// paneFor says of each protocol that has a screen whether it has a pane too.
	paneFor map[string]bool
}

// shownByTheWorld lists the protocols whose work the optimality and cluster panes show.
var shownByTheWorld = []string{"myconet", "dimexchange"}

func newOverview(m *Model, protocols []screen.Screen) *overview {
	o := &overview{measuredTab: measuredTab{m: m}, screens: protocols, paneFor: map[string]bool{}}
	for _, s := range protocols {
		info := s.Info()
		if info.Pane != nil {
			o.panes = append(o.panes, newScreenTab(m, info.Pane))
		}
		o.paneFor[info.Protocol] = info.Pane != nil
	}
	return o
}

func (o *overview) info() screen.Info {
	about := cmp.Or(o.m.frame.Variants[o.m.variant].About, "One population runs all the chosen protocols.")
	return screen.Info{Name: "Overview", About: about + " " + o.hint(), Words: overviewWords}
}

var overviewWords = []screen.Word{
	{Term: "peer", Meaning: "One simulated computer. It knows only what messages tell it"},
	{Term: "cycle", Meaning: "One step of time, in which every peer acts"},
	{Term: "load", Meaning: "The requests that arrive, as a share of all capacity"},
	{Term: "churn", Meaning: "The share of peers replaced in each churn period"},
	{Term: "checks", Meaning: "The protocols' invariants, tested after every cycle"},
	{Term: "optimality", Meaning: "Or RTO: the response time of one queue for all peers, over the measured one, in the last workload.period cycles. 1 is best"},
	{Term: "topology", Meaning: "Messages per peer and cycle that build the overlay, over the last 10 cycles"},
	{Term: "balancing", Meaning: "Messages per peer and cycle that balance the queues"},
	{Term: "cluster", Meaning: "Linked peers of one type, which can share requests. One for each type is best"},
	{Term: "hypha", Meaning: "A superpeer. The ordinary peers around it are its biomass"},
	{Term: "stranded", Meaning: "A ticket whose owner is gone, with too few witnesses left to reclaim it safely"},
}

// hint points to the screen of a run's only protocol, where its keys are.
func (o *overview) hint() string {
	if protocols := o.m.frame.Variants[o.m.variant].Protocols; len(protocols) == 1 {
		if i := slices.IndexFunc(o.screens, func(s screen.Screen) bool { return s.Info().Protocol == protocols[0] }); i >= 0 {
			return fmt.Sprintf("Press %d for the %s screen.", i+2, o.screens[i].Info().Name)
		}
	}
	return "New here? Press T for a two-minute tour."
}

func (*overview) keys() []screen.Key { return nil }

func (o *overview) requests() []live.Request {
	requests := o.measuredTab.requests()
	for _, pane := range o.panes {
		if o.measured == nil || o.shows(pane) {
			requests = append(requests, pane.requests()...)
		}
	}
	return requests
}

// shows leaves out the pane of clusters if there are no queues, and no links that another pane does not draw.
func (o *overview) shows(pane *screenTab) bool {
	r, name := o.measured, pane.about.Protocol
	return o.m.runs(name) && (name != "" || r.requests || r.overlay && (r.linksOf == "" || !o.paneFor[r.linksOf]))
}

func (o *overview) update() {
	o.measuredTab.update()
	for _, pane := range o.panes {
		pane.update()
	}
}

// paneDrawers lists the panes, the most important first. If there are few, it
// adds tables of metrics to make up the least number.
func (o *overview) paneDrawers(least int) []func(draw.Canvas) {
	var own, builtIn, paneless, spare []func(draw.Canvas)
	r := o.measured
	metricsOf := func(source string) func(draw.Canvas) { return func(c draw.Canvas) { r.drawMetrics(c, source) } }
	if r.requests {
		builtIn, spare = append(builtIn, func(c draw.Canvas) { r.drawOptimality(c, o.m.frame.Settings.Workload.Period) }), append(spare, metricsOf("world"))
	}
	for _, pane := range o.panes {
		if o.shows(pane) {
			builtIn = append(builtIn, pane.draw)
		}
	}
	protocols := o.m.frame.Variants[o.m.variant].Protocols
	for _, name := range protocols {
		switch hasPane, hasScreen := o.paneFor[name]; {
		case slices.Contains(shownByTheWorld, name):
		case !hasScreen && len(protocols) > 1 && !slices.ContainsFunc(r.metrics, func(m world.Metric) bool { return m.Source == name }):
			// It is only a layer.
		case !hasScreen:
			own = append(own, metricsOf(name))
		case !hasPane:
			paneless = append(paneless, metricsOf(name))
		default:
			spare = append(spare, metricsOf(name))
		}
	}
	all := slices.Concat(own, builtIn, paneless)
	all = append(all, spare[:max(min(least-len(all), len(spare)), 0)]...)
	if len(all) == 0 {
		all = append(all, metricsOf("world"))
	}
	return all
}

func (o *overview) draw(c draw.Canvas) {
	if o.measured == nil {
		c.Pane("", "")
		return
	}
	painters := o.paneDrawers(2 + min(c.H/36, 1))
	for i, place := range arrange(c, len(painters)) {
		painters[i](place)
	}
}

// arrange gives places to as many of n panes as fit.
func arrange(c draw.Canvas, n int) []draw.Canvas {
	const paneWidth, paneHeight = 39, 7
	half := []int{draw.Flex(1), draw.Flex(1)}
	across, down := max(c.W/paneWidth, 1), max(c.H/paneHeight, 1)
	switch {
	case across == 1 || down == 1:
		if down == 1 {
			return c.Cols(slices.Repeat(half[:1], min(n, across))...)
		}
		return c.Rows(slices.Repeat(half[:1], min(n, down))...)
	case n <= 2:
		return c.Cols(half[:n]...)
	case n == 3:
		columns := c.Cols(half...)
		left := columns[0].Rows(draw.Flex(3), draw.Flex(2))
		return []draw.Canvas{left[0], columns[1], left[1]}
	}
	rows := c.Rows(draw.Flex(11), draw.Flex(9))
	places := rows[0].Cols(half...)
	if c.W >= 150 {
		places = rows[0].Cols(draw.Flex(7), draw.Flex(9))
	}
	below := min(n-2, max(c.W/50, 2))
	places = append(places, rows[1].Cols(slices.Repeat(half[:1], below)...)...)
	// Panes left over share the last place, if it is high enough.
	if last := len(places) - 1; n > len(places) && rows[1].H >= 2*paneHeight {
		places = append(places[:last], places[last].Rows(half...)...)
	}
	return places
}

func (r *measurements) drawOptimality(c draw.Canvas, window int) {
	if r.continuous {
		r.drawResponse(c)
		return
	}
	rto := r.past.Tail(1).Latest("rto")
	grade := draw.Grade(rto, 0.9, 0.6) | draw.Bold
	title := "Response time optimality"
	growing := r.past.Tail(1).Latest("stable") == 0
	if growing {
		grade = draw.Bad | draw.Bold // the ratio may be high while both queues diverge
	}
	inside := c.Pane(title, "")
	switch {
	case inside.H >= 16 && inside.W >= 60:
		parts := inside.Rows(4, draw.Flex(1), 4)
		r.drawHeadline(parts[0], rto, grade, growing, window)
		inside = parts[1]
		parts[2].Right(0, draw.Faint, "means of the last 10 cycles")
		r.drawGauges(parts[2].Below(1))
	case inside.H >= 12 && inside.W >= 70:
		r.drawHeadline(inside, rto, grade, growing, window)
		inside = inside.Below(4)
	default:
		c.Inset(1, 0).At(draw.Width(title)+2, 0).Put(grade, draw.Fixed(rto, 3)+" ")
		pen := inside.At(0, 0)
		if growing {
			pen = pen.Put(draw.Bad, "queues growing ")
		}
		if lost := r.past.Latest("requests_lost"); lost > 0 {
			pen = pen.Put(draw.Bad, draw.Number(lost)+" lost ")
		}
		inside = inside.Below(min(pen.X, 1))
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

func (r *measurements) drawHeadline(c draw.Canvas, rto float64, grade draw.Style, growing bool, window int) {
	x := c.Big(0, 0, grade, draw.Fixed(rto, 3)) + 2
	columns := c.Sub(x, 0, c.W-x, 4).Cols(draw.Flex(1), 2, 24)
	if growing {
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

// drawMetrics is the pane for a protocol that brings none: its metrics, the first few as charts if there is room.
func (r *measurements) drawMetrics(c draw.Canvas, name string) {
	metrics := slices.DeleteFunc(slices.Clone(r.metrics), func(m world.Metric) bool { return m.Source != name })
	if len(metrics) == 0 {
		c.Pane(name, "").Notice("No metrics", name+" runs, but measures nothing.")
		return
	}
	inside := c.Pane(name, "latest cycle")
	table := r.table(metrics[:min(len(metrics), inside.H)], name+"_")
	rest := inside.Table(table)
	const chartHeight = 6
	charts := min(max(rest.H/(2*chartHeight), min(rest.H/chartHeight, 1)), len(metrics))
	for i, m := range metrics[:charts] {
		place := rest.Tile(i, 1, charts)
		r.drawChart(place.Below(min(place.H/10, 1)).Heading(m.Name), m)
	}
}
