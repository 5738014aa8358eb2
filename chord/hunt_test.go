package chord

import (
	"fmt"
	"strings"
	"testing"

	"peerscope/hunt/hunttest"
	"peerscope/world/worldtest"
)

func TestAHuntFindsNothing(t *testing.T) { hunttest.Survives(t, newScenario(t), 150) }

func TestAHuntCatchesEveryFlaw(t *testing.T) {
	for flaw := range flaws {
		t.Run(flaw, func(t *testing.T) { hunttest.Catches(t, newScenario(t), 2000, "chord.flaw="+flaw) })
	}
}

func TestAHuntBreaksThePublishedRulesButNotTheCorrectedOnes(t *testing.T) {
	f := hunttest.Catches(t, newScenario(t, "peers=10"), 2000, "chord.rules=published", "chord.virtual_nodes=1")
	if !strings.Contains(f.Violation.Text, "has not recovered") {
		t.Fatal(f.Violation)
	}
	for key, value := range map[string]any{"chord.rules": "corrected", "chord.probe": 0} {
		if err := f.Scenario.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, worldtest.Run(t, f.Scenario), "chord_correct", 1, 1)
}

// Each ring's last node reached only its own ring through the other peer.
func TestTwoPeersWhoseNodesPairOffBecomeOneRing(t *testing.T) {
	for seed := range 200 {
		worldtest.Run(t, newScenario(t, fmt.Sprint("seed=", 288400+seed), "peers=2", "cycles=300", "chord.bits=6", "chord.virtual_nodes=2", "chord.successors=1",
			"chord.start=alone", "chord.stabilize_period=2", "chord.keys=0", `events=[{at=1,do="expect-recovery",value=290}]`))
	}
}
