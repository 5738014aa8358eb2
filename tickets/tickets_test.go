package tickets

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peerscope/tickets/ring"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() { world.Register(Spec) }

func ticketScenario(t testing.TB, settings ...string) *world.Scenario {
	return worldtest.Scenario(t, append([]string{"protocols=tickets", "peers=200", "workload.arrivals=none", "network.delay=1", "network.spread=0"}, settings...)...)
}

// started returns a world whose rings have had time to fill.
func started(t testing.TB, settings ...string) (*world.World, *Cluster) {
	w := worldtest.New(t, ticketScenario(t, settings...))
	worldtest.Step(t, w, 150)
	p, _ := world.Find[*Protocol](w)
	return w, p.Clusters()[0]
}

func expect(t *testing.T, w *world.World, metric string, low, high float64) {
	t.Helper()
	if got := worldtest.Value(t, w, metric); got < low || got > high {
		t.Errorf("cycle %d: %s = %v, want %v to %v", w.Cycle(), metric, got, low, high)
	}
}

const forever = "tickets.hold=1000000000"

func TestConforms(t *testing.T) {
	for _, application := range []string{NoApplication, Gossip, Causal} {
		worldtest.Conforms(t, ticketScenario(t, "peers=60", "churn.rate=0.02", "churn.graceful=0.5", "network.jitter=1",
			"tickets.clusters=2", "tickets.refound_after=2", "tickets.application="+application))
	}
}

func TestTranscripts(t *testing.T) {
	worldtest.Transcripts(t, "testdata/*.txt", map[string]worldtest.Verb{"ring": func(w *world.World, _ []string) string {
		p, _ := world.Find[*Protocol](w)
		var out strings.Builder
		for _, r := range p.Clusters()[0].Ranges() {
			fmt.Fprintf(&out, "%v has %s, witnesses", r.Record.Member.Peer, describeRecord(&r.Record))
			for _, seat := range r.Record.Witnesses.All() {
				fmt.Fprint(&out, " ", seat.Peer)
			}
			fmt.Fprintf(&out, ": %v\n", p.Clusters()[0].Tickets[r.Record.Ticket].State)
		}
		return out.String()
	}})
}

func TestRingFillsAndRecoversOnAnyNetwork(t *testing.T) {
	for _, network := range []string{
		"network.delay=0", "network.delay=50ms network.spread=1", "network.delay=0 network.duplicates=0.5",
		"network.delay=3 network.spread=1 network.jitter=2 network.duplicates=0.2",
	} {
		for _, fault := range []string{"kill", "mute", "deafen"} {
			t.Run(network+" "+fault, func(t *testing.T) {
				w, c := started(t, append(strings.Fields(network), forever, "peers=40", "tickets.refound_after=0")...)
				lease := int(c.t.Config().Lease)
				worldtest.Step(t, w, 10*lease)
				expect(t, w, "tickets_owned", 11, 11)
				worldtest.Do(t, w, world.Event{Do: fault}.On(c.Tickets[0].Coordinator))
				worldtest.Step(t, w, 5*lease)
				expect(t, w, "tickets_reclaimed", 1, 1)
				worldtest.Do(t, w, world.Event{Do: "heal"})
				worldtest.Step(t, w, 15*lease)
				expect(t, w, "tickets_owned", 11, 11)
			})
		}
	}
}

func TestMessagesNeedNoAllocation(t *testing.T) {
	for _, application := range []string{NoApplication, Gossip, Causal} {
		w, _ := started(t, forever, "tickets.application="+application)
		worldtest.Step(t, w, 300)
		if allocations := testing.AllocsPerRun(100, w.Step); allocations > 10 {
			t.Errorf("%s: %v allocations in a cycle of over 500 messages", application, allocations)
		}
	}
}

func TestLargeClustersHearAnnouncementsInBatches(t *testing.T) {
	w := worldtest.Run(t, ticketScenario(t, fmt.Sprint("peers=", announceCopies+10), "tickets.size=1", "cycles=4"))
	p, _ := world.Find[*Protocol](w)
	for name, n := range p.peers.All {
		if n.contact != w.PeerAt(0) {
			t.Fatalf("%v has not heard of the founder", name)
		}
	}
}

func TestOwnersFollowTheLoad(t *testing.T) {
	w, _ := started(t, forever, "tickets.clusters=2")
	for _, c := range []struct{ load, owned, waiting float64 }{{0.5, 16, 0}, {1.5, 32, 16}, {0.75, 24, 0}, {0, 10, 0}} {
		worldtest.Do(t, w, world.Event{Do: "set", Key: "load", Value: c.load})
		worldtest.Step(t, w, 300)
		expect(t, w, "tickets_owned", c.owned, c.owned)
		expect(t, w, "tickets_waiting", c.waiting, c.waiting)
	}
	expect(t, w, "tickets_reclaimed", 0, 0)
}

func TestCrashesAreReclaimedAndTold(t *testing.T) {
	w, c := started(t, forever)
	victim := c.Tickets[0].Coordinator
	worldtest.Do(t, w, world.Event{Do: "kill"}.On(victim))
	if worldtest.Step(t, w, 1); c.Tickets[0].State != Reclaiming {
		t.Errorf("the ticket is %v", c.Tickets[0].State)
	}
	worldtest.Step(t, w, 40)
	expect(t, w, "tickets_reclaim_cycles", 8, 12)
	x := c.Exclusions[len(c.Exclusions)-1]
	if x.Target.Peer != victim || !x.Reclaimed || x.Died != 151 || x.Confirmed < 3 || x.Suspected >= x.Decided || x.Decided >= x.Ended {
		t.Errorf("the story is %+v", x)
	}
}

func TestGracefulLeaverIsNotExcluded(t *testing.T) {
	w, c := started(t, forever)
	worldtest.Do(t, w, world.Event{Do: "leave"}.On(c.Tickets[0].Coordinator))
	worldtest.Step(t, w, 4)
	expect(t, w, "tickets_returned", 1, 1)
	expect(t, w, "tickets_reclaimed", 0, 0)
}

func TestStrandedTicketsWaitForTheOperator(t *testing.T) {
	w, c := started(t, forever, "tickets.refound_after=0")
	worldtest.Do(t, w, world.Event{Do: "replace", Fraction: 0.9})
	worldtest.Step(t, w, 300)
	expect(t, w, "tickets_stranded", 1, 16)
	worldtest.Do(t, w, world.Event{Do: Refound})
	worldtest.Step(t, w, 100)
	expect(t, w, "tickets_stranded", 0, 0)
	expect(t, w, "tickets_owned", 11, 11)
	if c.Epoch != 1 {
		t.Errorf("epoch %d", c.Epoch)
	}
}

func TestRefoundingWaitsForEveryRunningPeer(t *testing.T) {
	for _, phase := range []Phase{RollCall, Stopping} {
		w, c := started(t, forever)
		worldtest.Do(t, w, world.Event{Do: Refound})
		for c.Phase != phase {
			worldtest.Step(t, w, 1)
		}
		worldtest.Do(t, w, world.Event{Do: "partition", Fraction: 0.1})
		if worldtest.Step(t, w, 100); c.Phase != phase {
			t.Errorf("phase %d passed into %d during a partition", phase, c.Phase)
		}
		expect(t, w, "tickets_refoundings", 0, 0)
		if phase == RollCall {
			expect(t, w, "tickets_owned", 5, 11)
		}
		worldtest.Do(t, w, world.Event{Do: "heal"})
		worldtest.Step(t, w, 100)
		expect(t, w, "tickets_refoundings", 1, 1)
		expect(t, w, "tickets_owned", 11, 11)
	}
}

func TestCheckerCatchesAFounderThatAsksNobody(t *testing.T) {
	w, c := started(t, forever)
	c.found(c.randomPeer())
	if w.Step(); worldtest.Value(t, w, "violations") == 0 {
		t.Error("two cores went unnoticed")
	}
}

func TestCheckerSeesAnOverlapWithinOneCycle(t *testing.T) {
	w, c := started(t, forever)
	intruder := w.Live()[slices.IndexFunc(w.Live(), func(p world.Peer) bool { return c.t.running(p) == nil })]
	c.t.peers.Post(intruder, 0, message{kind: found})
	c.t.peers.Post(intruder, 1, message{kind: call, phase: Stopping, Header: ring.Header{Epoch: 1}})
	if w.Step(); worldtest.Value(t, w, "violations") == 0 {
		t.Error("a core that lasted for one tick went unnoticed")
	}
}

func TestAnyEventsKeepTheInvariantAndLeaveACore(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		pick := func(key string, low, high int) string {
			return fmt.Sprint(key, "=", rapid.IntRange(low, high).Draw(r, key))
		}
		w := worldtest.New(t, ticketScenario(t, pick("seed", 0, 1000), pick("peers", 1, 40), pick("tickets.size", 1, 12), pick("tickets.k", 1, 3),
			pick("tickets.clusters", 1, 3), pick("network.jitter", 0, 2), pick("network.spread", 0, 1),
			"network.delay="+rapid.SampledFrom([]string{"0", "50ms", "1", "2.5"}).Draw(r, "delay"), "network.duplicates=0.1", "tickets.drift=0.3", "tickets.hold=30"))
		for range 12 {
			e := world.Event{Do: rapid.SampledFrom([]string{"kill", "leave", "replace", "join", "partition", "isolate", "mute", "deafen", "heal", Refound, "set"}).Draw(r, "do")}
			switch e.Do {
			case "set":
				e.Key, e.Value = "network.loss", rapid.Float64Range(0, 0.5).Draw(r, "loss")
			case "heal", Refound:
				worldtest.Do(t, w, world.Event{Do: "set", Key: "tickets.application", Value: rapid.SampledFrom([]string{Gossip, Causal}).Draw(r, "application")})
			default:
				e.Fraction = rapid.Float64Range(0.1, 1).Draw(r, "fraction")
			}
			worldtest.Do(t, w, e)
			worldtest.Step(t, w, rapid.IntRange(0, 50).Draw(r, "cycles"))
		}
		worldtest.Do(t, w, world.Event{Do: "heal"})
		worldtest.Do(t, w, world.Event{Do: "set", Key: "network.loss", Value: 0})
		worldtest.Step(t, w, 200)
		p, _ := world.Find[*Protocol](w)
		for _, c := range p.Clusters() {
			if len(slices.Collect(c.peers())) > 0 && c.Count(Stranded) > 0 {
				r.Fatalf("cluster %d is still stranded: %v", c.Number, c.Tickets)
			}
		}
	})
}

func TestStaysAliveAndSmallUnderChurn(t *testing.T) {
	w, c := started(t, "churn.rate=0.02")
	lively, largest := 0, 0
	for cycle := range 9000 {
		if cycle%3000 == 0 {
			worldtest.Do(t, w, world.Event{Do: "replace", Fraction: 0.5})
		}
		if worldtest.Step(t, w, 1); c.Count(Owned) >= 5 {
			lively++
		}
		processes := 0
		for _, p := range c.t.peers.All {
			if p.process != nil {
				processes++
			}
		}
		largest = max(largest, processes)
	}
	if lively < 8700 || largest > 100 {
		t.Errorf("five or more owners in %d of 9000 cycles, with up to %d processes", lively, largest)
	}
	expect(t, w, "tickets_reclaim_cycles", 8, 12)
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, settings := range map[string][]string{
		"limit of 4096":     {"tickets.clusters=8", "tickets.size=1024"},
		"must be at least":  {"tickets.lease=2"},
		"of it for tickets": {"peers=1000000", "tickets.size=256", "tickets.application=causal"},
	} {
		if err := ticketScenario(t, settings...).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v", settings, err)
		}
	}
	w, _ := started(t)
	if err := w.Do(world.Event{Do: Refound, Value: 1}); err == nil || !strings.Contains(err.Error(), "from 0 to 0") {
		t.Errorf("refounding a cluster that does not exist: %v", err)
	}
}

func TestEdgesAreTheRingAndItsWitnesses(t *testing.T) {
	_, c := started(t, forever)
	counts := map[string]int{}
	c.t.Edges(func(_, _ world.Peer, kind string) { counts[kind]++ })
	if counts["ticket-successor"] != 11 || counts["ticket-witness"] != 55 {
		t.Errorf("11 members have the edges %v", counts)
	}
}
