package hunt

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/world"
	"peerscope/world/scenario"
)

// Faults is a set of kinds of fault.
type Faults uint

// The kinds of fault, and the events or settings that cause them.
const (
	Crashes    Faults = 1 << iota // kill, replace, attack, ambush and churn
	Recoveries                    // recover
	Leaves                        // leave, and graceful churn
	Joins                         // join, replace and churn
	Loss                          // network.loss
	Duplicates                    // network.duplicates
	Partitions                    // partition and isolate
	OneWayCuts                    // mute and deafen
	Delays                        // slow: messages are later than any timeout allows for. Congestion is this and Loss.
	Pauses                        // pause
	Drift                         // drift
	OwnEvents                     // those that a protocol gave to Draw.Offer

	AllFaults Faults = 1<<iota - 1
)

// Claim is what a protocol promises.
type Claim struct {
	// Safe holds the faults under which it breaks no invariant. A hunt draws no others.
	Safe Faults
	// Recovers holds those after which it must also recover, as its world.Recoverer defines it.
	// With none, not even a run without faults demands that.
	Recovers Faults
	// MostFailures, unless it is 0, is how many peers may crash, pause, be slowed
	// or be cut off in a whole run for recovery still to be demanded. Below 0, none may.
	MostFailures int
	// MostDrift is the share by which a clock may run fast or slow. 0 stands for 0.2.
	MostDrift float64
	// Settle is how many calm cycles pass before recovery counts, since damage
	// may not show until timeouts have run out. 0 stands for 10 and four round trips.
	Settle int
	// Within is how many further cycles it may take. 0 stands for 200 and 50 round trips.
	Within int
	// Lasts is for how many cycles in a row it must then be recovered. 0 stands for 10 and two round trips.
	Lasts int
}

// Claimer is a settings struct that states its protocol's Claim. Any other
// protocol is taken to claim everything.
type Claimer interface {
	Claim(c *world.Config) Claim
}

// Excuser is a world.Recoverer that judges for itself whether the faults went beyond its
// promise. A run in which it is excused does not count as one that demanded recovery.
type Excuser interface {
	Excused() bool
}

var faultNames = []string{"crashes", "recoveries", "leaves", "joins", "loss", "duplicates", "partitions", "one-way", "delays", "pauses", "drift", "own"}

// Names lists the kinds in the set.
func (f Faults) Names() []string {
	var names []string
	for i, name := range faultNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// ParseFaults is the inverse of Names.
func ParseFaults(names []string) (Faults, error) {
	var f Faults
	for _, name := range names {
		i := slices.Index(faultNames, strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			return 0, tomlfile.Unknown("fault", name, faultNames)
		}
		f |= 1 << i
	}
	return f, nil
}

func (f Faults) within(allowed Faults) bool { return f&^allowed == 0 }

// claimOf fills in the defaults. The config has the longest delays of the run.
func claimOf(s *world.Scenario, protocol string, c *world.Config) Claim {
	claim := Claim{Safe: AllFaults, Recovers: AllFaults}
	if claimer, ok := s.Table(protocol).(Claimer); ok {
		claim = claimer.Claim(c)
	}
	roundTrip := c.RoundTrip(protocol)
	claim.MostDrift = cmp.Or(claim.MostDrift, 0.2)
	claim.Settle = cmp.Or(claim.Settle, 10+int(4*roundTrip))
	claim.Within = cmp.Or(claim.Within, 200+int(50*roundTrip))
	claim.Lasts = cmp.Or(claim.Lasts, 10+int(2*roundTrip))
	return claim
}

// commonClaim is what all protocols of a scenario promise about safety, and the least MostFailures.
func commonClaim(s *world.Scenario) Claim {
	common := Claim{Safe: AllFaults, MostDrift: scenario.MaxDrift, MostFailures: math.MaxInt}
	for _, protocol := range s.Protocols {
		claim := claimOf(s, protocol, &s.Config)
		common.Safe &= claim.Safe
		common.MostDrift = min(common.MostDrift, claim.MostDrift)
		common.MostFailures = min(common.MostFailures, claim.failuresAllowed())
	}
	return common
}

func (c Claim) failuresAllowed() int { return max(0, cmp.Or(c.MostFailures, math.MaxInt)) }

// faultLevels are the settings that are faults while they are above 0.
var faultLevels = []string{"network.loss", "network.duplicates", "churn.rate", "network.bandwidth", "network.message_limit"}

// eventKinds has a set event under its key.
var eventKinds = map[string]Faults{
	"kill": Crashes, "attack": Crashes, "ambush": Crashes, "replace": Crashes | Joins, "recover": Recoveries,
	"leave": Leaves, "join": Joins, "partition": Partitions, "isolate": Partitions, "mute": OneWayCuts, "deafen": OneWayCuts,
	"slow": Delays, "pause": Pauses, "drift": Drift, "heal": 0, "say": 0, "expect": 0, "expect-recovery": 0,
	"network.loss": Loss, "network.duplicates": Duplicates, "network.delay": Delays, "churn.rate": Joins,
	"network.bandwidth": Delays | Loss, "network.message_limit": Delays | Loss,
}

func kindOf(e world.Event, c *world.Config) Faults {
	name := e.Do
	if e.Do == "set" {
		name = e.Key
	}
	kind, known := eventKinds[name]
	switch {
	case !known:
		return OwnEvents
	case e.Do == "set" && e.Amount() == 0:
		return 0
	case name == "churn.rate" && c.Churn.Graceful == 0:
		return kind | Crashes
	case name == "churn.rate" && c.Churn.Graceful == 1:
		return kind | Leaves
	case name == "churn.rate":
		return kind | Crashes | Leaves
	}
	return kind
}

// damage is the most harm that some events can do.
type damage struct {
	kinds    Faults
	peers    int // ever, with those that join
	failures int // as Claim.MostFailures counts them
	drift    float64
}

func (d *damage) add(e world.Event, c *world.Config) {
	kind := kindOf(e, c)
	d.kinds |= kind
	d.peers = max(d.peers, c.Peers)
	switch {
	case e.Do == "join":
		d.peers += int(math.Round(e.Fraction * float64(c.Peers)))
	case e.Do == "drift":
		d.drift = max(d.drift, math.Abs(e.Amount()))
	case kind&(Crashes|Partitions|OneWayCuts|Delays|Pauses) == 0:
	case e.Peer != nil:
		d.failures++
	case slices.Contains(faultLevels, e.Key): // it can strike anyone
		d.failures += world.MaxPeers
	default:
		d.failures += int(math.Round(e.Fraction * float64(d.peers)))
	}
}

// damageOf counts the faults in the settings too.
func damageOf(events []world.Event, c *world.Config) damage {
	var d damage
	for i, level := range []float64{c.Network.Loss, c.Network.Duplicates, c.Churn.Rate, c.Network.Bandwidth, float64(c.Network.MessageLimit)} {
		d.add(world.Event{Do: "set", Key: faultLevels[i], Value: level}, c)
	}
	for _, e := range events {
		d.add(e, c)
	}
	return d
}
