package tickets

import (
	"fmt"
	"strings"
	"testing"

	"peerscope/tickets/ring"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func TestLeasesFollowTheNetwork(t *testing.T) {
	w, c := started(t, forever, "peers=40", "tickets.refound_after=0")
	for _, step := range []struct{ delay, lease float64 }{{4, 24}, {0, 4}} {
		worldtest.Do(t, w, world.Event{Do: "set", Key: "network.delay", Value: step.delay})
		worldtest.Step(t, w, 100)
		expect(t, w, "tickets_owned", 11, 11)
		if lease := c.t.Config().Lease; lease != step.lease {
			t.Errorf("a delay of %v gives a lease of %v", step.delay, lease)
		}
	}
	expect(t, w, "tickets_reclaimed", 0, 0)
}

// A ring that grows fast asks its first members to witness more than their tables hold.
func TestNothingIsStrandedWithoutAFault(t *testing.T) {
	for seed := range 8 {
		w := worldtest.Run(t, ticketScenario(t, fmt.Sprint("seed=", seed), "cycles=200", "network.jitter=1", "tickets.size=128", "tickets.refound_after=0"))
		expect(t, w, "tickets_stranded", 0, 0)
	}
}

// At any moment, k crashes must leave a member, and a majority of everyone's witnesses.
func TestBriefTenuresKeepTheRingReadyForKCrashes(t *testing.T) {
	const k = 3
	w, c := started(t, "peers=12", "load=2", "network.delay=5", "network.jitter=2", fmt.Sprint("tickets.k=", k), "tickets.size=8", "tickets.hold=5")
	worldtest.Step(t, w, 1000)
	for range 5000 {
		worldtest.Step(t, w, 1)
		if len(c.Ranges()) <= k {
			t.Fatalf("cycle %d: the ring has %d members", w.Cycle(), len(c.Ranges()))
		}
		for _, r := range c.Ranges() {
			if n := r.Record.Witnesses.Len(); n-k < ring.Majority(n) {
				t.Fatalf("cycle %d: %v has %d witnesses", w.Cycle(), r.Record.Member.Peer, n)
			}
		}
	}
}

// waves has some peers go every so many cycles, and newcomers take their place.
func waves(do string, first, apart, peers int, victims ...[]int) (events []world.Event) {
	for i, wave := range victims {
		at := first + i*apart
		for _, slot := range wave {
			events = append(events, world.Event{At: at, Do: do, Peer: &slot})
		}
		events = append(events, world.Event{At: at + 1, Do: "join", Fraction: float64(len(wave)) / float64(peers)})
	}
	return events
}

func TestWavesOfKDeparturesStrandNothing(t *testing.T) {
	for settings, events := range map[string][]world.Event{
		"seed=7 cycles=11200 peers=12 network.delay=5 network.jitter=2 tickets.k=3 tickets.size=8 tickets.drift=0.5": waves("kill", 2800, 1400, 12,
			[]int{1, 8, 11}, []int{5, 9, 0}, []int{8, 3, 0}, []int{1, 6, 10}, []int{1, 3, 11}),
		"seed=33 cycles=1600 peers=16 network.loss=0.05 tickets.k=5 tickets.size=12": waves("leave", 400, 200, 16,
			[]int{5, 10, 9, 8, 15}, []int{15, 7, 4, 10, 12}, []int{2, 4, 6, 14, 8}, []int{15, 14, 0, 11, 9}, []int{13, 15, 14, 4, 5}),
	} {
		s := ticketScenario(t, append(strings.Fields(settings), "load=2", "tickets.hold=5", "tickets.refound_after=0", "network.spread=0.5")...)
		s.Events = events
		s.Events = append(s.Events, world.Event{At: s.Cycles - 200, Do: "expect-recovery", Value: 200})
		expect(t, worldtest.Run(t, s), "tickets_stranded", 0, 0)
	}
}

func TestTheOperatorCannotHideStrandingWithinKFaults(t *testing.T) {
	w, c := started(t, forever, "peers=40", "tickets.refound_after=1")
	victim := c.Ranges()[0].Record
	worldtest.Do(t, w, world.Event{Do: "kill"}.On(victim.Member.Peer))
	for _, seat := range victim.Witnesses.All() {
		c.t.running(seat.Peer).Learn(&ring.Record{Version: victim.Version, Ticket: victim.Ticket, NextTicket: victim.Ticket + 1, Committed: true})
	}
	w.Step() // its witnesses have forgotten it, as a bug once made them
	if first, _ := w.Violations(); !strings.Contains(fmt.Sprint(first), "stranded within k faults") {
		t.Errorf("violations %v", first)
	}
}

func TestAStrandingIsNotExcusedBeforeAnyoneHasGone(t *testing.T) {
	w, c := started(t, forever, "peers=40", "tickets.refound_after=0")
	worldtest.Do(t, w, world.Event{Do: "kill", Fraction: 0.9})
	worldtest.Step(t, w, 300)
	if err := c.recovered(); err != nil || !c.t.Excused() {
		t.Fatalf("stranded for %d cycles, and got %v", c.StrandedFor, err)
	}
	c.anyDeparture = false
	if c.recovered() == nil {
		t.Error("it was excused")
	}
}

// Two members that became done in turn once each left on the other's word.
func TestLeaversDoNotRelyOnEachOther(t *testing.T) {
	for seed := range 20 {
		w, c := started(t, fmt.Sprint("seed=", seed), "peers=6", "load=0.1", "network.delay=0.01", "network.jitter=1",
			"tickets.size=4", "tickets.k=1", "tickets.heartbeat=2", "tickets.demand=5", "tickets.hold=5")
		for range 500 {
			if worldtest.Step(t, w, 1); len(c.Ranges()) < 2 {
				t.Fatalf("seed %d, cycle %d: one member is left", seed, w.Cycle())
			}
		}
	}
}

// A member that woke from a pause once surrendered to a predecessor that had gone, and the two made up the ring.
func TestAPauseAndADepartureDoNotStrandARingOfTwo(t *testing.T) {
	for _, departure := range []string{"leave", "kill"} {
		for after := 1; after <= 3; after++ {
			w, c := started(t, forever, "peers=8", "network.delay=0", "load=0.5", "tickets.size=4", "tickets.k=1", "tickets.refound_after=0")
			sleeper, other := c.Ranges()[0].Record.Member.Peer, c.Ranges()[1].Record.Member.Peer
			worldtest.Do(t, w, world.Event{Do: "pause", Value: 7}.On(sleeper))
			worldtest.Step(t, w, after)
			worldtest.Do(t, w, world.Event{Do: departure}.On(other))
			worldtest.Step(t, w, 100)
			expect(t, w, "tickets_stranded", 0, 0)
			expect(t, w, "tickets_owned", 2, 2)
		}
	}
}

// The joiner's first witnesses are its coordinator and itself. It crashes when it has
// committed better ones, but before they have heard so.
func TestARingIsNotReadyUntilItsWitnessesKnowOfTheirCommit(t *testing.T) {
	s, err := world.ParseScenario("found.toml", []byte(`
		format = 2
		seed = 745
		cycles = 20
		cycle_time = "200ms"
		peers = 6
		protocols = ["tickets"]
		workload.arrivals = "none"
		network = {delay = 0.01, jitter = 1}
		tickets = {clusters = 3, size = 5, k = 1, refound_after = 0}
		events = [{at = 8, do = "join", fraction = 0.88}, {at = 8, do = "join", fraction = 0.12},
			{at = 20, do = "isolate", peer = 5}, {at = 20, do = "kill", peer = 5}]`), nil)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, worldtest.Run(t, s), "tickets_stranded", 3, 3)
}

func TestAnOperatorLeavesNoExcuse(t *testing.T) {
	w, c := started(t, forever, "peers=40", "tickets.refound_after=1000")
	worldtest.Do(t, w, world.Event{Do: "kill", Fraction: 0.9})
	worldtest.Step(t, w, 300)
	if c.t.Excused() || c.recovered() == nil {
		t.Errorf("stranded for %d cycles, and yet recovered", c.StrandedFor)
	}
}

// A member once left with an offer open, and its joiner waited for five leases.
func TestBriefTenuresKeepNobodyWaitingForALeaver(t *testing.T) {
	w, c := started(t, "peers=44", "load=1", "network.delay=0.5", "tickets.size=3", "tickets.k=4", "tickets.demand=0.2", "tickets.hold=5")
	for range 3000 {
		worldtest.Step(t, w, 1)
		if w.Cycle() > c.servedAt+joinLeases*int(c.t.Config().Lease) {
			t.Fatalf("cycle %d: nobody has been served since %d", w.Cycle(), c.servedAt)
		}
	}
}

// Just before it crashes, a member's proposal reaches only its future excluder, which is no witness of it.
func TestAProposalThatNoWitnessHasBlocksNoExclusion(t *testing.T) {
	s, err := world.ParseScenario("found.toml", []byte(`
		format = 2
		seed = 212750
		cycles = 120
		cycle_time = "200ms"
		peers = 18
		protocols = ["tickets"]
		workload.arrivals = "none"
		tickets = {clusters = 3, size = 27, k = 1, hold = 5, refound_after = 0}
		events = [{at = 65, do = "partition", fraction = 0.13}, {at = 65, do = "partition", fraction = 0.46},
			{at = 66, do = "kill", fraction = 0.19}, {at = 68, do = "ambush", fraction = 0.57, value = 2}, {at = 69, do = "heal"}]`), nil)
	if err != nil {
		t.Fatal(err)
	}
	if c := worldtest.Run(t, s).Protocol(name).(*Protocol).clusters[2]; c.Count(Reclaiming) > 0 {
		t.Errorf("%d tickets are still being reclaimed", c.Count(Reclaiming))
	}
}
