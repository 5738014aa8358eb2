package tickets

import (
	"strings"
	"testing"

	"peerscope/hunt/hunttest"
)

func TestAHuntFindsNothing(t *testing.T) { hunttest.Survives(t, ticketScenario(t), 150) }

func TestALeaseTooShortForTheDrawnDelayIsStillSafe(t *testing.T) {
	if report := hunttest.Survives(t, ticketScenario(t), 150, "tickets.lease=5"); report.Recoveries == 0 {
		t.Error("no run demanded recovery")
	}
}

func TestAHuntCatchesEveryFlaw(t *testing.T) {
	for flaw := range flaws {
		t.Run(flaw, func(t *testing.T) {
			f := hunttest.Catches(t, ticketScenario(t), 6000, "peers=8", "tickets.flaw="+flaw)
			if !strings.Contains(f.Violation.Text, "both hold ticket") {
				t.Error(f.Violation)
			}
		})
	}
}
