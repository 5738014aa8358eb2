package world

import (
	"peerscope/world/metric"
	"peerscope/world/node"
	"peerscope/world/scenario"
)

// These names from the packages below let a program that runs worlds, or adds
// a protocol that steps, import this package alone.

// The types of package scenario.
type (
	// Scenario is everything that decides a run.
	Scenario = scenario.Scenario
	// Config holds the world's own settings.
	Config = scenario.Config
	// Setting is one key of a scenario.
	Setting = scenario.Setting
	// Event is a timed change to the world.
	Event = scenario.Event
	// Action is a kind of event.
	Action = scenario.Action
	// Validator is for settings whose values must fit each other.
	Validator = scenario.Validator
	// Idle holds the keys that have no effect; see scenario.Idler.
	Idle = scenario.Idle
)

// The types of package node.
type (
	// Peer names one peer for life.
	Peer = node.Peer
	// Rand is one stream of random numbers.
	Rand = node.Rand
	// Position is a peer's place.
	Position = node.Position
)

// The types of package metric.
type (
	// Metric describes one measured value.
	Metric = metric.Metric
	// Row is a value for each metric.
	Row = metric.Row
	// Counter is a total since the start.
	Counter = metric.Counter
	// Gauge is a value at the end of a cycle.
	Gauge = metric.Gauge
	// Mean is a sum divided by a weight.
	Mean = metric.Mean
	// Quantile is a quantile of whole-number samples.
	Quantile = metric.Quantile
	// Distribution takes samples, such as latencies.
	Distribution = metric.Distribution
)

// Missing stands for a value that does not exist. It is a NaN.
var Missing = metric.Missing

const (
	// None is no peer.
	None = node.None
	// MaxPeers is the largest population.
	MaxPeers = scenario.MaxPeers
)

// NewScenario is scenario.New.
func NewScenario() *Scenario { return scenario.New() }

// ParseScenario is scenario.Parse.
func ParseScenario(filename string, data []byte, findBase func(name string) (*Scenario, error)) (*Scenario, error) {
	return scenario.Parse(filename, data, findBase)
}

// Invalid is scenario.Invalid.
func Invalid(key, format string, args ...any) error { return scenario.Invalid(key, format, args...) }

// NewRand is node.NewRand.
func NewRand(seed int64, name string) *Rand { return node.NewRand(seed, name) }

// Shuffle is node.Shuffle.
func Shuffle[T any](r *Rand, s []T) { node.Shuffle(r, s) }
