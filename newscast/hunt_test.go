package newscast

import (
	"fmt"
	"testing"

	"peerscope/hunt/hunttest"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() {
	world.Register(Spec, hunttest.Bug("bug", func(g *protocol) {
		for p, n := range g.nodes.All {
			entries := n.Entries(g.nodes.Words(p))
			for i, e := range entries { // as if age were counted from the last exchange
				entries[i] = e&(1<<stampShift-1) | stamp(g.w.Network().Now())
			}
		}
	}))
}

func TestAHuntCatchesEntriesThatNeverAge(t *testing.T) {
	hunttest.Catches(t, worldtest.Scenario(t, "workload.arrivals=none"), 200, "protocols=newscast,bug")
}

func TestTheCheckerCatchesADoubledEntry(t *testing.T) {
	w := worldtest.Run(t, worldtest.Scenario(t, "protocols=newscast", "peers=50", "cycles=10"))
	g, _ := world.Find[*protocol](w)
	for p := range g.nodes.All {
		g.nodes.Words(p)[2] = g.nodes.Words(p)[1]
	}
	g.Check()
	if _, count := w.Violations(); count == 0 {
		t.Error("not caught")
	}
}

func TestClocksThatDifferDoNotSplitTheOverlay(t *testing.T) {
	for seed := range 5 {
		worldtest.Run(t, worldtest.Scenario(t, fmt.Sprint("seed=", seed), "protocols=newscast", "newscast.cache=8", "peers=23", "cycles=1100",
			"network.delay=2", "network.spread=1",
			`events=[{at=1,do="drift",fraction=0.4,value=-0.2},{at=27,do="heal"},{at=50,do="expect-recovery",value=1000,min=900}]`))
	}
}
