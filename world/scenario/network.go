package scenario

import (
	"slices"
	"time"

	"peerscope/internal/tomlfile"
	"peerscope/world/node"
)

// Limits of simulated time.
const (
	// MaxDelay is the longest delay or jitter, in cycles.
	MaxDelay = 1000
	// leastDelay is the shortest delay above zero, in cycles. It is about 100 ticks of the clock.
	leastDelay    = 1e-7
	shortestCycle = time.Microsecond
	longestCycle  = 1000 * time.Hour
)

// NetworkConfig says what happens to messages.
type NetworkConfig struct {
	Delay        Duration     `key:"delay" live:"true" help:"Mean one-way delay of a message: cycles, or a time such as \"40ms\". 0 is the papers' cycle model."`
	Spread       float64      `key:"spread" range:"0..1" live:"true" help:"Share of the delay that follows the distance between two peers. At 0 all pairs are alike."`
	Jitter       Duration     `key:"jitter" live:"true" help:"Up to this much further delay, drawn for each message."`
	Bandwidth    float64      `key:"bandwidth" range:"0..1000000000000" live:"true" help:"Bytes a second on each peer's uplink. 0 is unlimited."`
	MessageLimit int          `key:"message_limit" range:"0..1000000" live:"true" help:"Messages that a peer can send and receive in a cycle. Further ones wait. 0 is unlimited."`
	Loss         float64      `key:"loss" range:"0..1" live:"true" help:"Chance that a message is lost."`
	Duplicates   float64      `key:"duplicates" range:"0..1" live:"true" help:"Chance that a message arrives twice."`
	Extra        []ExtraDelay `key:"extra" live:"true" help:"Further delay for single protocols: tables of protocol, delay, spread and jitter."`

	File   string   `key:"file" help:"A square table of round-trip times, in place of delay and spread. Peer i is row i, and a message takes half the round trip."`
	Unit   string   `key:"unit" oneof:"ms s us" help:"The unit of the file's numbers."`
	ReadAs []string `key:"read_as" oneof:"decimal-point decimal-comma" help:"How to read a file that could mean two things."`
}

// ExtraDelay is added to every message of one protocol.
type ExtraDelay struct {
	Protocol string   `key:"protocol" required:"true" help:"The protocol whose messages take longer."`
	Delay    Duration `key:"delay" help:"As network.delay."`
	Spread   float64  `key:"spread" range:"0..1" help:"As network.spread."`
	Jitter   Duration `key:"jitter" help:"As network.jitter."`
}

// Conditions returns the network's settings in its own units.
func (c *Config) Conditions() node.Conditions {
	n := &c.Network
	inTicks := func(delay Duration, spread float64, jitter Duration) node.Delay {
		return node.Delay{Mean: node.Cycles(delay.In(c.CycleTime)), Spread: spread, Jitter: node.Cycles(jitter.In(c.CycleTime))}
	}
	conditions := node.Conditions{
		Delay: inTicks(n.Delay, n.Spread, n.Jitter), Extra: map[string]node.Delay{},
		Loss: n.Loss, Duplicates: n.Duplicates, Bandwidth: n.Bandwidth, MessageLimit: n.MessageLimit, CycleTime: c.CycleTime.Clock(),
	}
	if c.Data.Network.Len() > 0 {
		conditions.Mean, conditions.Matrix = 0, c.matrixInTicks()
	}
	for _, extra := range n.Extra {
		conditions.Extra[extra.Protocol] = inTicks(extra.Delay, extra.Spread, extra.Jitter)
	}
	return conditions
}

func (c *Config) cycleMillis() float64 {
	return float64(c.CycleTime.Clock()) / float64(time.Millisecond)
}

// RoundTrip returns what a protocol's nodes will get from Host.RoundTrip, in cycles.
func (c *Config) RoundTrip(protocol string) float64 {
	conditions := c.Conditions()
	return conditions.RoundTrip(protocol).InCycles()
}

// Flight returns the mean time that a protocol's message is under way, in cycles.
func (c *Config) Flight(protocol string) float64 {
	conditions := c.Conditions()
	extra := conditions.Extra[protocol]
	return (conditions.Mean + conditions.Matrix.MeanDelay + extra.Mean + (conditions.Jitter+extra.Jitter)/2).InCycles()
}

func (c *Config) validateNetwork() error {
	if length := c.CycleTime.Clock(); length < shortestCycle || length > longestCycle {
		return Invalid("cycle_time", `must be a time with a unit, from "1us" to "1000h", not %v`, c.CycleTime)
	}
	n := &c.Network
	if n.Bandwidth > 0 && n.Bandwidth*c.CycleTime.Clock().Seconds() < 1 {
		return Invalid("network.bandwidth", "%g bytes a second is less than a byte a cycle", n.Bandwidth)
	}
	_, longest := c.Data.Network.among(MaxPeers) // whoever joins later may take any row
	if longest/2/c.cycleMillis() > MaxDelay {
		return Invalid("network", "the matrix has a round trip of %g ms, and a message may take at most %d cycles of %v; check network.unit, or raise cycle_time", longest, MaxDelay, c.CycleTime)
	}
	if err := c.validateDelays("network", n.Delay, n.Jitter); err != nil {
		return err
	}
	for i, extra := range n.Extra {
		key := tomlfile.Join("network.extra", i)
		if !slices.Contains(protocolNames(), extra.Protocol) {
			return Invalid(key, "%w", tomlfile.Unknown("protocol", extra.Protocol, protocolNames()))
		}
		if slices.ContainsFunc(n.Extra[:i], func(e ExtraDelay) bool { return e.Protocol == extra.Protocol }) {
			return Invalid(key, "%s is listed twice", extra.Protocol)
		}
		if err := c.validateDelays(key, extra.Delay, extra.Jitter); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) validateDelays(table string, delay, jitter Duration) error {
	for i, d := range [...]Duration{delay, jitter} {
		key := table + [...]string{".delay", ".jitter"}[i]
		switch cycles := d.In(c.CycleTime); {
		case cycles > MaxDelay:
			return Invalid(key, `%v is more than the limit of %d cycles; a bare number is cycles, and "40ms" has a unit`, d, MaxDelay)
		case cycles > 0 && cycles < leastDelay:
			return Invalid(key, "%v is too short for a cycle_time of %v; use 0, or a shorter cycle", d, c.CycleTime)
		}
	}
	return nil
}

// timingKeys act only on messages that take time.
var timingKeys = []string{"network.delay", "network.spread", "network.jitter", "network.bandwidth", "network.message_limit", "network.duplicates", "network.extra", "data.network"}

// ignoresTiming reports whether the keys include a timing key, though no running protocol's messages take time.
func (s *Scenario) ignoresTiming(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(timingKeys, key) }) &&
		!slices.ContainsFunc(registry, func(p Protocol) bool { return s.Runs(p.Name) && (p.Timed == nil || p.Timed(s)) })
}

func (s *Scenario) hasNodes() bool {
	return slices.ContainsFunc(registry, func(p Protocol) bool { return s.Runs(p.Name) && !p.NoNodes && (p.Timed == nil || p.Timed(s)) })
}

func (c *Config) idleInNetwork(idle Idle, untimed bool) {
	n := &c.Network
	idle.If(len(c.Protocols) == 0, "no protocol runs", NetworkKeys...)
	idle.If(untimed, "no protocol of this run has nodes, and the calls of a Step take no time", timingKeys...)
	idle.If(c.Data.Network.Len() > 0, "the latency matrix gives the delays", "network.delay", "network.spread")
	idle.If(n.Delay.IsZero(), "network.delay is 0", "network.spread")
	idle.If(!slices.ContainsFunc(n.Extra, func(e ExtraDelay) bool { return slices.Contains(c.Protocols, e.Protocol) }),
		"it names no protocol that runs", "network.extra")
}
