package balancers

import (
	_ "embed" // for the tuned constants
	"encoding/json"
	"math"

	"peerscope/world"
)

// Constants are a scheme's tuned numbers. Times and amounts of work are in cycles.
// A scheme leaves at 0 those that it does not read.
type Constants struct {
	// A request stays where it arrived if it would finish within Keep, each one ahead of it counting Caution times.
	Keep, Caution float64
	// Bias is the power of its capacity by which a random peer is drawn.
	Bias float64 `json:",omitempty"`
	// Margin is how many times a message's delay counts against a move.
	Margin float64 `json:",omitempty"`
	// Idle is the work below which a peer steals, or offers room to its hub.
	Idle float64 `json:",omitempty"`
	// Trust is how long a member takes its hub for alive without asking.
	Trust float64 `json:",omitempty"`

	// Slots and central.

	// Window is the most work that a member is dealt, apart from an allowance for its distance.
	Window float64 `json:",omitempty"`
	// Staleness is the round trips by which a member's report is taken to be out of date.
	Staleness float64 `json:",omitempty"`
	// Spare is how much later than at the fastest peer a dealt request may finish.
	// Urgency adds to that for each cycle of work in the pool.
	Spare, Urgency float64 `json:",omitempty"`
	// Aversion is how many times waiting at a member counts.
	Aversion float64 `json:",omitempty"`
	// Tick is the time between a hub's rounds of spilling and recalling.
	Tick float64 `json:",omitempty"`
	// Gather is how long a hub waits before it deals.
	Gather float64 `json:",omitempty"`
	// Recall is how much more than its share a member may hold.
	Recall float64 `json:",omitempty"`
	// A hub gives the share Spill of what would even out two stars that differ by more than Gap.
	Spill, Gap float64 `json:",omitempty"`

	// Stealing.

	// Victims is how many further peers a thief asks for each unit of its capacity beyond 1.
	Victims float64 `json:",omitempty"`
	// Loot is the most work that a thief is given, and Gain how much sooner a stolen request must finish.
	Loot, Gain float64 `json:",omitempty"`
	// Rest is how long a thief of capacity 1 waits after a failure.
	Rest float64 `json:",omitempty"`

	// Prequal.

	// Probes is how many a request sets off. An answer is used Reuse times, and until its Expiry.
	Probes, Reuse, Expiry float64 `json:",omitempty"`
	// Aging is how many times an answer's age counts against it.
	Aging float64 `json:",omitempty"`
	// Cold is the quantile of the queues above which a peer is hot.
	Cold float64 `json:",omitempty"`
}

// tuned.json is written by TestTune. Its keys are a scheme and a regime.
//
//go:embed tuned.json
var tunedJSON []byte

var tuned = func() (table map[string]Constants) {
	if err := json.Unmarshal(tunedJSON, &table); err != nil {
		panic(err)
	}
	return table
}()

const (
	// tunedDelay is the longest delay for which there are constants.
	tunedDelay = 0.5
	// tunedBurst is the fewest cycles of work that a burst brought in tuning.
	tunedBurst = 7
)

// regime names the constants for a world's settings, which an operator would know.
func regime(c *world.Config, arrivals string, delay float64) string {
	costs, class := "unit", "0"
	if c.Continuous() {
		costs, class = "hidden", "0.02"
	}
	switch {
	case delay > 0.22:
		class = "0.5"
	case delay > 0.045 && c.Continuous():
		class = "0.1"
	}
	return costs + " " + arrivals + " " + class
}

// paceOf is a world's mean service time over that in tuning. It is rounded to a power
// of two, so that it is 1 for every population drawn by the paper's law of capacities.
func paceOf(w *world.World) float64 {
	const tunedRate = 1.9
	if !w.Requests().Continuous() || len(w.Live()) == 0 {
		return 1
	}
	return math.Exp2(math.Round(math.Log2(tunedRate * float64(len(w.Live())) / w.TotalRate())))
}

// constants stretches the tuned times to the world's service times, and to delays longer than any tuned for.
func (l *Layer) constants() Constants {
	c := l.w.Config()
	delay := c.Flight(l.protocol) / l.pace
	k := tuned[l.env.Scheme+" "+regime(c, "poisson", delay)]
	if c.Workload.Arrivals == "burst" && c.Data.Workload.Len() == 0 {
		// A peer keeps about its share of a burst. Of a smaller one it would keep all, and nothing would be balanced.
		least, size := k.Keep, c.Load*float64(c.Workload.Period)/l.pace
		k = tuned[l.env.Scheme+" "+regime(c, "burst", delay)]
		k.Keep = min(k.Keep, max(least, k.Keep*(size/tunedBurst)))
	}
	for _, t := range [...]*float64{&k.Spare, &k.Gain, &k.Tick, &k.Gather, &k.Gap, &k.Trust} {
		*t *= l.pace
	}
	stretch := l.pace * max(1, delay/tunedDelay)
	for _, t := range [...]*float64{&k.Keep, &k.Idle, &k.Window, &k.Loot, &k.Recall, &k.Expiry} {
		*t *= stretch
	}
	return k
}
