package screen

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/world"
)

// A Past is a run's latest cycles, ready to chart. It is safe to keep in a snapshot.
type Past struct {
	// Rows holds every metric's value in each cycle, oldest first.
	Rows []world.Row
	// Events marks what was done to the world in those cycles.
	Events []draw.Mark
}

// Recent captures at most the last so many cycles.
func Recent(w *world.World, cycles int) Past {
	history := w.History()
	p := Past{Rows: append([]world.Row(nil), history[max(len(history)-cycles, 0):]...)}
	if len(p.Rows) == 0 {
		return p
	}
	const mostMarks = 40
	events := w.PastEvents()
	events = events[max(len(events)-mostMarks, 0):]
	for i, e := range events {
		if ChangesWorld(e) && e.At >= p.Rows[0].Cycle && !soonOverruled(e, events[i+1:]) {
			p.Events = append(p.Events, draw.Mark{At: float64(min(e.At, w.Cycle())), Label: Describe(e, w.Config().Peers)})
		}
	}
	return p
}

// ChangesWorld is false for the events that only speak or check.
func ChangesWorld(e world.Event) bool { return e.Do != "say" && !strings.HasPrefix(e.Do, "expect") }

// soonOverruled spots a step on the way to a value, as when a key is pressed several times.
func soonOverruled(e world.Event, later []world.Event) bool {
	const soon = 10 // cycles
	return e.Do == "set" && len(later) > 0 && later[0].Do == "set" && later[0].Key == e.Key && later[0].At-e.At < soon
}

// Tail returns at most the last so many cycles of p.
func (p Past) Tail(cycles int) Past {
	p.Rows = p.Rows[max(len(p.Rows)-max(cycles, 0), 0):]
	return p
}

// Series returns a metric's value in each cycle. It is empty if there is no such metric.
func (p Past) Series(metric string) []float64 {
	values := make([]float64, 0, len(p.Rows))
	if len(p.Rows) == 0 {
		return values
	}
	if i := slices.IndexFunc(p.Rows[0].Metrics, func(m world.Metric) bool { return m.Name == metric }); i >= 0 {
		for _, row := range p.Rows {
			values = append(values, row.Values[i])
		}
	}
	return values
}

// Latest returns the last value that a metric had, or NaN.
func (p Past) Latest(metric string) float64 {
	values := p.Series(metric)
	for i := len(values) - 1; i >= 0; i-- {
		if !math.IsNaN(values[i]) {
			return values[i]
		}
	}
	return world.Missing
}

// Chart returns a chart of series that have a value for each of p's cycles, with the events marked.
func (p Past) Chart(series ...draw.Series) draw.Chart {
	chart := draw.Chart{Series: series, Events: p.Events, Unit: "cycle"}
	if len(p.Rows) > 0 {
		chart.From, chart.To = float64(p.Rows[0].Cycle), float64(p.Rows[len(p.Rows)-1].Cycle)
		chart.FormatX = draw.WholeLabel
	}
	return chart
}

var pastTense = map[string]string{
	"kill": "crashed", "leave": "left", "replace": "replaced", "recover": "came back",
	"attack": "of superpeers crashed", "partition": "cut off", "isolate": "isolated", "heal": "healed",
}

// Describe tells in a few words what an event did, such as "50% replaced", in a run that began with so many peers.
func Describe(e world.Event, peers int) string {
	if e.Do == "join" {
		return draw.Plural(int(math.Round(e.Fraction*float64(peers))), "peer") + " joined"
	}
	if share, ok := e.Value.(float64); ok && e.Do == "set" && (e.Key == "load" || e.Key == "churn.rate") {
		return strings.TrimSuffix(e.Key, ".rate") + " " + draw.Percent(share)
	}
	if e.Do == "drop" || e.Do == "hold" {
		kind, _, _ := strings.Cut(e.Key, ":")
		return e.Do + " " + cmp.Or(kind, "a message")
	}
	if verb, ok := pastTense[e.Do]; ok {
		e.Do = ""
		return strings.TrimSpace(e.String() + " " + verb)
	}
	return strings.TrimPrefix(e.String(), "set ")
}
