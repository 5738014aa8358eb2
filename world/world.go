package world

import (
	"cmp"
	"context"
	"slices"

	"peerscope/internal/deepcopy"
	"peerscope/world/metric"
	"peerscope/world/node"
	"peerscope/world/overlay"
	"peerscope/world/requests"
)

// World is a running simulation. Its other parts are Network, Requests and Overlay.
type World struct {
	Population
	Meters

	cycle     int
	start     *Scenario `clone:"share"` // as given, without its events
	settings  *Scenario // as set events have left them
	events    []Event   `clone:"shallow"` // in order of time
	nextEvent int
	eventRand *Rand
	expected  []expectation // those that are still open
	protocols []running
	onceBuilt []func() error  `clone:"drop"` // checks that need all the protocols
	active    string          // the protocol being built or stepped
	ctx       context.Context `clone:"drop"` // of the building or the cycle under way

	traitSource
	churn
	census
	network  *node.Network
	requests *requests.System

	observed       bool // the last row has its gauges
	liveGauge      *Gauge
	violations     []Violation
	violationCount *Counter
}

type running struct {
	name     string
	protocol Protocol
}

// New validates a scenario and builds its world, at cycle 0. It keeps no
// reference to the scenario.
func New(s *Scenario) (*World, error) { return NewContext(context.Background(), s) }

// NewContext is New, but gives up soon after the context ends.
func NewContext(ctx context.Context, s *Scenario) (*World, error) {
	s = s.Clone()
	if err := s.Validate(); err != nil {
		return nil, err
	}
	events := s.Events
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
	s.Events = nil
	if key := s.UnreadFile(); key != "" {
		// A world opens no file, so whoever may only edit settings can name none.
		return nil, Invalid(key, "can only be given in a scenario file or on the command line")
	}
	w := &World{start: s, settings: s.Clone(), events: events, Meters: Meters{metrics: &metric.Set{}}, ctx: ctx}
	defer func() { w.ctx = nil }()
	w.eventRand = w.Stream("events")
	w.metrics.Building("world")
	w.requests = requests.New(workloadPeers{w}, w.settings, w.metrics)
	w.initOverlay()
	w.network = node.NewNetwork(w, w.requests, s.Seed, s.Peers)
	w.network.Configure(s.Conditions())
	w.Traffic("topology_msgs", "Messages per peer per cycle that build the overlay, gossip included.")
	w.Traffic("balance_msgs", "Messages per peer per cycle that balance load.")
	w.peakMessages = w.metrics.Peak("peak_msgs", "The most messages that one peer sent and received in a cycle.")
	w.initChurn()
	w.initPopulation()
	w.provideFixedLinks()
	w.violationCount = w.Counter("violations", "Broken invariants, of the world or of any protocol.")
	if err := w.buildProtocols(); err != nil || w.Interrupted() {
		return nil, cmp.Or(ctx.Err(), err)
	}
	for _, e := range events {
		if err := w.checkExpectable(e); err != nil {
			return nil, Invalid("events", "%s at cycle %d: %w", e.Do, e.At, err)
		}
	}
	w.removeAway(0)
	w.addGraphGauges(graphMetrics[censusMetrics:]) // after the protocols' metrics, which a reader should see first
	w.closeCycle()
	return w, nil
}

// Cycle returns the cycle under way or, between steps, the last one finished.
// The first is 1.
func (w *World) Cycle() int { return w.cycle }

// Config returns the world's settings as they are now. The caller must not change them.
func (w *World) Config() *Config { return &w.settings.Config }

// Settings returns all settings as they are now, without events. The caller
// must not change them; Do does.
func (w *World) Settings() *Scenario { return w.settings }

// Recorded returns a scenario that repeats this run up to now, with every change made through Do.
func (w *World) Recorded() *Scenario {
	s := *w.start
	s.Cycles, s.Events = max(w.cycle, 1), w.events
	return s.Clone()
}

// Network returns the clock and the network, to which a protocol adds its nodes.
func (w *World) Network() *node.Network { return w.network }

// Requests returns the workload, for observers and for balancers that are central.
func (w *World) Requests() *requests.System { return w.requests }

// Overlay returns the view of the links between peers.
func (w *World) Overlay() *overlay.View { return w.overlay }

// Stream returns a new random stream that depends only on the seed and the name.
func (w *World) Stream(name string) *Rand { return NewRand(w.settings.Seed, name) }

// Clone returns an independent world that will behave exactly as this one, and its
// approximate size. It panics, naming the field, if a protocol's state is not plain data.
func (w *World) Clone() (clone *World, bytes int) {
	clone, bytes, err := deepcopy.Checked(w)
	if err != nil {
		panic(err)
	}
	return clone, bytes
}
