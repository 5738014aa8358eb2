package dimexchange

import (
	"fmt"
	"strings"
	"testing"

	"peerscope/hunt/hunttest"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() {
	world.Register(hunttest.Bug("bug", func(b *Balancer) {
		b.nodes.Pending(func(_, _ world.Peer, m *message, cargo []uint64) {
			if m.kind == transfer && len(cargo) > 2 && cargo[2] > 1 {
				cargo[2]-- // the count of its first run of requests
			}
		})
	}))
}

func TestAHuntCatchesARequestLostInATransfer(t *testing.T) {
	f := hunttest.Catches(t, worldtest.Scenario(t), 200, "protocols=dimexchange,bug", "dimexchange.scheme=proportional")
	if !strings.Contains(f.Violation.Text, "requests are") {
		t.Errorf("it found %v", f.Violation)
	}
}

func TestASchemeCanBeginInAnEmptyWorld(t *testing.T) {
	worldtest.Run(t, worldtest.Scenario(t, "peers=4", "cycles=9", "dimexchange.scheme=slots", "workload.cost=exponential",
		`events=[{at=1,do="kill",fraction=1},{at=4,do="recover",peer=0}]`))
}

func TestAThiefThatIsCutOffLetsTimePass(t *testing.T) {
	w := worldtest.Run(t, worldtest.Scenario(t, "peers=12", "types=2", "load=0.1", "cycles=30", "dimexchange.scheme=stealing",
		`events=[{at=20,do="mute",fraction=0.5}]`))
	if sent := worldtest.Value(t, w, "balance_msgs"); sent > 1000 {
		t.Errorf("a peer sends %v messages a cycle", sent)
	}
}

func TestAStaleAnswerClosesNoNewLink(t *testing.T) {
	worldtest.Run(t, worldtest.Scenario(t, "seed=145", "peers=3", "types=1", "cycles=300", "protocols=dimexchange", "network.delay=0.4",
		`events=[{at=3,do="pause",peer=0,value=22},{at=3,do="leave",peer=2},{at=4,do="set",key="load",value=0},
			{at=40,do="expect-recovery",value=250,min=12}]`))
}

func TestTwoSurvivorsForgetTheDead(t *testing.T) {
	for seed := range 20 {
		worldtest.Run(t, worldtest.Scenario(t, fmt.Sprint("seed=", seed), "peers=8", "types=1", "cycles=200", "protocols=dimexchange",
			"dimexchange.scheme=weighted-random", `events=[{at=48,do="leave",fraction=0.75},{at=60,do="expect-recovery",value=100,min=10}]`))
	}
}

func TestAMemberWhoseClockLagsTrustsItsHub(t *testing.T) {
	for peer := range 2 {
		worldtest.Run(t, worldtest.Scenario(t, "peers=8", "types=1", "load=0", "cycles=200", "protocols=dimexchange", "dimexchange.scheme=central",
			"network.delay=0.5", "network.spread=0", fmt.Sprintf(`events=[{at=5,do="drift",peer=%d,value=-0.1},{at=8,do="heal"},
				{at=50,do="expect-recovery",value=140,min=30}]`, peer)))
	}
}
