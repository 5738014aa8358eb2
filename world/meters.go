package world

import (
	"strings"

	"peerscope/world/metric"
	"peerscope/world/node"
)

// Meters holds the metrics of a world and its protocols. A protocol adds its own while it is built.
type Meters struct {
	metrics      *metric.Set
	traffic      []*trafficMeter
	peakMessages *metric.Peak
	watched      bool
}

// Counter adds a total since the start.
func (m *Meters) Counter(name, help string) *Counter { return m.metrics.Counter(name, help) }

// Gauge adds a value at the end of a cycle.
func (m *Meters) Gauge(name, help string) *Gauge { return m.metrics.Gauge(name, help) }

// Mean adds a sum divided by a weight.
func (m *Meters) Mean(name, help string) *Mean { return m.metrics.Mean(name, help) }

// Quantile adds a quantile, such as the median for q = 0.5.
func (m *Meters) Quantile(name, help string, q float64) *Quantile {
	return m.metrics.Quantile(name, help, q)
}

// Distribution adds samples such as latencies, with the metrics NAME for their mean, NAME_p50 and NAME_p99.
func (m *Meters) Distribution(name, help string) *Distribution {
	return m.metrics.Distribution(name, help)
}

// Metrics lists all that have been added. The caller must not change it.
func (m *Meters) Metrics() []Metric { return m.metrics.Metrics() }

// Watch starts a History from the next cycle on. It changes no result.
func (m *Meters) Watch() { m.watched = true }

// History returns the last rows since Watch, oldest first. The slice is valid until the next step.
func (m *Meters) History() []Row { return m.metrics.History() }

// trafficMeter turns counts of messages and bytes into metrics.
type trafficMeter struct {
	name            string
	traffic         *node.Traffic
	counted         node.Traffic
	messages, bytes *Mean
}

// Traffic returns a class of messages, which a metric counts per peer per cycle.
// Another counts their bytes: x_bytes for x_msgs. Protocols that give the same
// name share both; the world has topology_msgs and balance_msgs.
func (m *Meters) Traffic(metric, help string) *node.Traffic {
	t := m.meterOf(metric, help)
	if t.bytes == nil {
		t.bytes = m.Mean(strings.TrimSuffix(metric, "_msgs")+"_bytes", "Bytes per peer per cycle of "+metric+", with headers.")
	}
	return t.traffic
}

func (m *Meters) meterOf(metric, help string) *trafficMeter {
	for _, t := range m.traffic {
		if t.name == metric {
			return t
		}
	}
	t := &trafficMeter{name: metric, traffic: &node.Traffic{}, messages: m.Mean(metric, help)}
	m.traffic = append(m.traffic, t)
	return t
}

func (m *Meters) countMessages(peers, peak int) {
	for _, t := range m.traffic {
		t.messages.AddRatio(float64(t.traffic.Sent()-t.counted.Sent()), float64(peers))
		if t.bytes != nil {
			t.bytes.AddRatio(float64(t.traffic.Bytes()-t.counted.Bytes()), float64(peers))
		}
		t.counted = *t.traffic
	}
	m.peakMessages.Add(float64(peak))
}
