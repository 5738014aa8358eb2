package tickets

import (
	"strings"
	"testing"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func TestTicketsKeepGossipReliable(t *testing.T) {
	w := worldtest.Run(t, ticketScenario(t, "cycles=400", "tickets.application=gossip", "tickets.size=8", "tickets.demand=20"))
	expect(t, w, "tickets_gossip_delivery", 0.99, 1)
	expect(t, w, "tickets_gossip_overflow", 0, 0.2)
	expect(t, w, "tickets_gossip_open_delivery", 0.3, 0.85)
	expect(t, w, "tickets_gossip_open_overflow", 0.9, 1)
}

// If everything is delivered and no cause follows its effect, every cause came first.
func TestCausalDeliveryIsCompleteAndInOrder(t *testing.T) {
	for _, peers := range []string{"peers=30", "peers=300"} {
		w := worldtest.Run(t, ticketScenario(t, peers, "cycles=1500", "network.jitter=3", "tickets.application=causal", "tickets.hold=40"))
		expect(t, w, "tickets_causal_delivery", 1, 1)
		expect(t, w, "tickets_causal_held", 0.02, 1)
		expect(t, w, "tickets_causal_entries", 16, 16)
		expect(t, w, "tickets_causal_full_entries", 25, 300)
	}
}

func TestCausalOrderSurvivesSkippedCauses(t *testing.T) {
	w := worldtest.Run(t, ticketScenario(t, "peers=40", "cycles=3000", "network.jitter=4", "network.loss=0.15", "churn.rate=0.02",
		"tickets.application=causal", "tickets.rate=0.5", "tickets.size=6", "tickets.hold=30", "tickets.causal.deadline=2"))
	expect(t, w, "tickets_causal_delivery", 0.3, 0.9)
}

func TestAMemberThatWantsItsTicketAgainKeepsItsGeneration(t *testing.T) {
	worldtest.Run(t, worldtest.Scenario(t, "seed=769", "cycles=400", "cycle_time=200ms", "peers=9", "types=1", "load=0.1",
		"protocols=tickets", "workload.arrivals=none", "network.delay=2", "tickets.size=12", "tickets.k=3",
		"tickets.refound_after=0", "tickets.application=causal", `events=[{at=251,do="pause",peer=6,value=5}]`))
}

func TestLostCausesAreFetched(t *testing.T) {
	w := worldtest.Run(t, ticketScenario(t, "peers=50", "cycles=1000", "network.loss=0.1", "tickets.application=causal"))
	expect(t, w, "tickets_causal_delivery", 0.99, 1)
}

func TestFullClocksCatchHastyDelivery(t *testing.T) {
	w, c := started(t, "network.jitter=2", "tickets.application=causal")
	c.t.applications.Env().neverWaits = true
	for range 100 {
		w.Step()
	}
	if first, _ := w.Violations(); len(first) == 0 || !strings.Contains(first[0].Text, "after one that it caused") {
		t.Errorf("violations: %v", first)
	}
}

func TestApplicationsLeaveTheRingAlone(t *testing.T) {
	var waits []float64
	for _, application := range []string{NoApplication, Gossip, Causal} {
		w, _ := started(t, "network.loss=0.05", "tickets.hold=20")
		worldtest.Do(t, w, world.Event{Do: "set", Key: "tickets.application", Value: application})
		worldtest.Step(t, w, 200)
		waits = append(waits, worldtest.Value(t, w, "tickets_wait_cycles"))
	}
	if waits[0] != waits[1] || waits[0] != waits[2] {
		t.Errorf("mean waits %v differ", waits)
	}
}
