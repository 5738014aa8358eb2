package tickets

import (
	"math"

	"peerscope/tickets"
	"peerscope/tui/draw"
)

// A plot is a chart of up to two metrics.
type plot struct {
	title  string
	share  bool
	curves []curve
}

type curve struct {
	name, metric string
	style        draw.Style
	smoothed     bool // its cycles hold few samples, or none
}

var (
	waitPlot = plot{"Wait for a ticket", false, []curve{{"cycles", "tickets_wait_cycles", draw.Hue(6), true}}}
	plots    = map[string][]plot{
		tickets.NoApplication: {
			{"Tickets and demand", false, []curve{{"owned", "tickets_owned", draw.Good, false}, {"waiting", "tickets_waiting", draw.Warn, false}}},
			waitPlot,
			{"Messages per owner", false, []curve{{"all", "tickets_owner_msgs", draw.Info, true}, {"ALIVE", "tickets_alive_msgs", draw.Good, true}}},
			{"Out of use", false, []curve{{"reclaiming", "tickets_reclaiming", draw.Info, false}, {"stranded", "tickets_stranded", draw.Bad, false}}},
		},
		tickets.Gossip: {
			gossipPlot("Delivery", "delivery", true), gossipPlot("Buffer overflow", "overflow", true),
			waitPlot, gossipPlot("Events a cycle", "events", false),
		},
		tickets.Causal: {
			{"Clock entries", false, []curve{{"tickets", "tickets_causal_entries", draw.Good, true}, {"full clock", "tickets_causal_full_entries", draw.Bad, true}}},
			{"Causal delivery", true, []curve{{"delivered", "tickets_causal_delivery", draw.Good, true}, {"held back", "tickets_causal_held", draw.Warn, true}}},
			{"Delivery time", false, []curve{{"cycles", "tickets_causal_cycles", draw.Info, true}}},
			waitPlot,
		},
	}
)

func gossipPlot(title, metric string, share bool) plot {
	return plot{title, share, []curve{
		{"no tickets", "tickets_gossip_open_" + metric, draw.Bad, true}, {"tickets", "tickets_gossip_" + metric, draw.Good, true},
	}}
}

// smooth replaces the values by a running mean, which carries on over missing ones.
func smooth(values []float64) {
	const memory = 20 // samples
	mean, samples := math.NaN(), 0.0
	for i, v := range values {
		switch {
		case math.IsNaN(v):
		case samples == 0:
			mean, samples = v, 1
		default:
			samples = min(samples+1, memory)
			mean += (v - mean) / samples
		}
		values[i] = mean
	}
}

func (s *snapshot) drawPlots(c draw.Canvas, across, down int) {
	for i, p := range plots[s.settings.Application][:across*down] {
		var series []draw.Series
		format := draw.Number
		if p.share {
			format = draw.Percent
		}
		for _, curve := range p.curves {
			values := s.past.Series(curve.metric)
			if curve.smoothed {
				smooth(values)
			}
			name := curve.name
			if len(values) > 0 {
				name += " " + format(values[len(values)-1])
			}
			series = append(series, draw.Series{Name: name, Style: curve.style, Values: values})
		}
		inside := c.Tile(i, across, down).Pane(p.title, "")
		chart := s.past.Chart(series...)
		chart.Max, chart.Fine = 1, true
		if p.share {
			chart.FormatY = draw.Percent
		}
		inside.Chart(chart)
	}
}
