package tui

import (
	"cmp"
	"fmt"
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
			return fmt.Sprintf("Press %d for details.", i+2)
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
	if n > len(places) && rows[1].H >= 2*paneHeight {
		last := len(places) - 1
		places = append(places[:last], places[last].Rows(half...)...)
	}
	return places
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
