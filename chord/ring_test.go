package chord

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() { world.Register(Spec) }

// delayed is the presets' network.
var delayed = []string{"network.delay=100ms", "network.spread=1"}

func newScenario(t testing.TB, settings ...string) *world.Scenario {
	return worldtest.Scenario(t, append([]string{"protocols=chord", "workload.arrivals=none"}, slices.Concat(delayed, settings)...)...)
}

func start(t testing.TB, settings ...string) (*world.World, *Ring) {
	w := worldtest.New(t, newScenario(t, settings...))
	r, _ := world.Find[*Ring](w)
	return w, r
}

func expect(t *testing.T, w *world.World, metric string, low, high float64) {
	t.Helper()
	if got := worldtest.Value(t, w, metric); got < low || got > high {
		t.Errorf("cycle %d: %s is %v, want %v to %v", w.Cycle(), metric, got, low, high)
	}
}

func classroom(t *testing.T, settings ...string) (*world.World, *Ring) {
	return start(t, append([]string{
		"peers=10", "chord.bits=6", "chord.ids=1,8,14,21,32,38,42,48,51,56,26", "chord.keys=0", "chord.key_ids=10,24,30,38,54",
	}, settings...)...)
}

func (r *Ring) path(from, key uint64) string {
	var words []string
	for _, step := range r.Trace(r.Rank(r.env.width.ID(from)), r.env.width.ID(key)).Steps {
		words = append(words, fmt.Sprint([]string{"hop ", "timeout ", "owner "}[step.Kind], r.env.width.Number(step.To)))
	}
	return strings.Join(words, ", ")
}

func TestThePapersExampleRing(t *testing.T) {
	w, r := classroom(t, "chord.stabilize_period=0")
	for id, want := range map[uint64][]uint64{8: {14, 14, 14, 21, 32, 42}, 42: {48, 48, 48, 51, 1, 14}} {
		var got []uint64
		for _, finger := range r.Tables(r.Rank(r.env.width.ID(id))).Fingers {
			got = append(got, r.env.width.Number(finger.To))
		}
		if !slices.Equal(got, want) {
			t.Errorf("fingers of %d are %v, want %v", id, got, want)
		}
	}
	if got := r.path(8, 54); got != "hop 42, hop 51, owner 56" {
		t.Error(got)
	}
	worldtest.Do(t, w, world.Event{Do: "kill"}.On(r.Node(r.Rank(r.env.width.ID(42))).Peer))
	if got := r.path(8, 54); got != "timeout 42, hop 51, owner 56" {
		t.Error(got)
	}
	if got := r.path(32, 40); got != "hop 38, timeout 42, owner 48" {
		t.Error(got)
	}
}

func TestADeadFingerDoesNotHideTheHeirToItsIdentifier(t *testing.T) {
	_, r := classroom(t)
	n := r.member(r.trueOwner(r.env.width.ID(8)))
	fill(n.fingers(), refTo(n.successor.id(), world.None))
	if got := r.path(8, 20); got != "timeout 14, hop 14, owner 21" {
		t.Error(got)
	}
}

func TestAJoinerTakesItsKeys(t *testing.T) {
	w, r := classroom(t, "chord.replicas=1")
	worldtest.Do(t, w, world.Event{Do: "join", Fraction: 0.1})
	worldtest.Step(t, w, 3)
	for id, want := range map[uint64]int{26: 1, 32: 1} {
		if got := r.Tables(r.Rank(r.env.width.ID(id))); got.Owned != want || got.Replicas != 0 {
			t.Errorf("node %d owns %d keys and holds %d more", id, got.Owned, got.Replicas)
		}
	}
}

func TestANewcomerIsNoRingOfItsOwn(t *testing.T) {
	w, r := classroom(t)
	worldtest.Do(t, w, world.Event{Do: "join", Fraction: 0.1})
	if h := r.Health(); h.Rings != 1 || h.Laps != 1 || h.Correct != 9.0/11 {
		t.Errorf("%+v", h)
	}
}

func TestAStableRingIsRightInHalfOfLogN(t *testing.T) {
	for _, power := range []int{8, 10, 12} {
		for _, routing := range []string{"iterative", "recursive"} {
			w, r := start(t, fmt.Sprint("peers=", 1<<power), "chord.routing="+routing, "chord.lookups=1")
			worldtest.Step(t, w, 16)
			expect(t, w, "chord_hops", float64(power)/2-0.3, float64(power)/2+0.3)
			expect(t, w, "chord_failed", 0, 0)
			expect(t, w, "chord_keys_moved", 0, 0)
			if err := r.defect(); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestARingThatIsBuiltInPartsIsRight(t *testing.T) {
	_, r := start(t, "peers=20001", "chord.keys=1")
	if health, err := r.Health(), r.defect(); err != nil || health != (Health{1, 1, 1, 1}) {
		t.Errorf("%+v: %v", health, err)
	}
}

func lookupMessages(w *world.World) int { return w.Traffic("chord_lookup_msgs", "").Sent() }

func TestLatencyIsTheTimeThatPassed(t *testing.T) {
	for _, delay := range []float64{0, 40, 3000} {
		w, _ := start(t, "peers=300", "network.spread=0", fmt.Sprint("network.delay=", delay, "ms"), "chord.lookups=0.2")
		worldtest.Step(t, w, 150)
		want := 2 * delay * (worldtest.Value(t, w, "chord_hops") + 1)
		expect(t, w, "chord_latency_ms", 0.99*want, 1.001*want)
		expect(t, w, "chord_timeouts", 0, 0)
		expect(t, w, "chord_failed", 0, 0)
	}
}

func TestAPreviewShowsWhatARealLookupDoes(t *testing.T) {
	for _, routing := range []string{"iterative", "recursive"} {
		w, r := start(t, "peers=200", "chord.routing="+routing, "chord.stabilize_period=0", "chord.lookups=0")
		worldtest.Do(t, w, world.Event{Do: "kill", Fraction: 0.3})
		for rank := range 40 {
			want := r.Trace(rank, ID(rank)*0x9e3779b97f4a7c15)
			r.startLookup(r.ranked(rank), want.Key, 0)
			worldtest.Step(t, w, 40)
			got, _ := r.LastLookup()
			sameNode := func(a, b Step) bool { return a.Kind == b.Kind && a.To == b.To }
			if !slices.EqualFunc(got.Steps, want.Steps, sameNode) || got.Hops != want.Hops || math.Abs(got.Millis-want.Millis) > 0.01 || got.Verdict != Right {
				t.Fatalf("%s:\n%+v\n%+v", routing, got, want)
			}
		}
	}
}

func TestMessagesNeedNoAllocation(t *testing.T) {
	w, _ := start(t, "peers=2000", "chord.lookups=1")
	worldtest.Step(t, w, 30)
	if allocations := testing.AllocsPerRun(20, w.Step); allocations > 20 {
		t.Errorf("%v allocations for a cycle of about 30,000 messages", allocations)
	}
}

func TestTheBootstrapServiceHearsFromOneNodeOfARing(t *testing.T) {
	w, _ := start(t, "peers=300", "chord.probe=0.5")
	worldtest.Step(t, w, 30)
	expect(t, w, "contacts", 30, 30)
}

func TestRoutingStylesPayForTheirMessages(t *testing.T) {
	millis := map[string]float64{}
	for routing, messages := range map[string]func(hops float64) float64{
		"iterative": func(hops float64) float64 { return 2 * (hops + 1) },
		"recursive": func(hops float64) float64 { return hops + 2 },
	} {
		w, _ := start(t, "chord.routing="+routing, "chord.lookups=1")
		worldtest.Step(t, w, 40)
		want := messages(worldtest.Value(t, w, "chord_hops")) * worldtest.Value(t, w, "chord_lookups")
		// A node that meets itself on the way sends nothing, and the last lookups have not ended.
		if got := float64(lookupMessages(w)); math.Abs(got/want-1) > 0.03 {
			t.Errorf("%s: %v messages, want %v", routing, got, want)
		}
		millis[routing] = worldtest.Value(t, w, "chord_latency_ms")
	}
	if ratio := millis["recursive"] / millis["iterative"]; ratio < 0.5 || ratio > 0.65 {
		t.Errorf("latencies are %v", millis)
	}
}

func TestLookupsFollowLoad(t *testing.T) {
	for _, load := range []float64{0, 0.5, 1.5} {
		w, _ := start(t, fmt.Sprint("load=", load))
		worldtest.Step(t, w, 40)
		expect(t, w, "chord_lookups", 3600*load, 4400*load)
	}
}

func TestKeysOutliveChurnOnlyWithCare(t *testing.T) {
	for settings, lossy := range map[string]bool{
		"chord.replicas=1 churn.graceful=1": false,
		"chord.replicas=4 churn.graceful=0": false,
		"chord.replicas=1 churn.graceful=0": true,
	} {
		w, _ := start(t, append(strings.Fields(settings), "peers=200", "churn.rate=0.02")...)
		worldtest.Step(t, w, 300)
		if lost := worldtest.Value(t, w, "chord_keys_lost"); (lost > 0) != lossy {
			t.Errorf("%s: %v keys lost", settings, lost)
		}
	}
}

func TestRepublishingRestoresLostKeys(t *testing.T) {
	w, _ := start(t, "peers=200", "chord.republish_period=20")
	worldtest.Do(t, w, world.Event{Do: "replace", Fraction: 0.7})
	worldtest.Step(t, w, 1)
	expect(t, w, "chord_keys_alive", 0.5, 0.8)
	worldtest.Step(t, w, 45)
	expect(t, w, "chord_keys_placed", 1, 1)
}

func TestAFullCircleMakesNewcomersWait(t *testing.T) {
	w, r := start(t, "peers=16", "chord.bits=4")
	first := r.Node(0).Peer
	worldtest.Do(t, w, world.Event{Do: "join", Fraction: 0.5})
	worldtest.Do(t, w, world.Event{Do: "kill"}.On(first))
	worldtest.Step(t, w, 30)
	if err := r.defect(); err != nil || r.Len() != 16 {
		t.Errorf("%d nodes: %s", r.Len(), err)
	}
}

func TestAShorterPeriodTakesEffectAtOnce(t *testing.T) {
	w, _ := start(t, "peers=50", "chord.stabilize_period=1000")
	worldtest.Do(t, w, world.Event{Do: "kill", Fraction: 0.2})
	worldtest.Do(t, w, world.Event{Do: "set", Key: "chord.stabilize_period", Value: 1})
	worldtest.Step(t, w, 8)
	expect(t, w, "chord_correct", 1, 1)
}

func TestConforms(t *testing.T) {
	for _, settings := range []string{
		"peers=1", "peers=40 network.delay=0", "peers=30 network.delay=2.5 network.bandwidth=3000", "peers=60 churn.rate=0.05", "peers=20 chord.bits=6 chord.virtual_nodes=3 chord.routing=recursive",
		"peers=40 chord.start=alone chord.stabilize_period=4 chord.successors=1 chord.reroute=false",
	} {
		worldtest.Conforms(t, newScenario(t, strings.Fields(settings)...))
	}
}

func TestObserversChangeNothing(t *testing.T) {
	var summaries [2]string
	for looking := range summaries {
		w, r := start(t, "peers=100", "churn.rate=0.2", "network.loss=0.1")
		for range 30 {
			w.Step()
			for rank := range looking * r.Len() {
				r.Trace(rank, ID(rank)<<57)
				r.Tables(rank)
			}
		}
		summaries[looking] = fmt.Sprint(w.Summary().Values)
	}
	if summaries[0] != summaries[1] {
		t.Errorf("%s\n%s", summaries[0], summaries[1])
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		"peers=65 chord.bits=6":                "chord.bits: 6 bits have room for 64 nodes, not 65",
		"peers=4 chord.bits=6 chord.ids=1,64":  "chord.ids: 64 is not on a 6-bit ring",
		"chord.key_ids=-1":                     "chord.key_ids: -1 is not on",
		"chord.ids=7,7":                        "7 is listed twice",
		"peers=1000000 chord.virtual_nodes=50": "GB of it for chord",
		"peers=1000000 chord.keys=1000":        "GB of it for chord",
		"peers=1000000 chord.lookups=1000":     "GB of it for chord",
	} {
		if err := newScenario(t, strings.Fields(settings)...).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

func TestTranscripts(t *testing.T) {
	number := func(r *Ring, text string) ID {
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		return r.env.width.ID(n)
	}
	worldtest.Transcripts(t, "testdata/*.txt", map[string]worldtest.Verb{
		"lookup": func(w *world.World, args []string) string {
			r, _ := world.Find[*Ring](w)
			r.startLookup(r.trueOwner(number(r, args[0])), number(r, args[1]), 0)
			return ""
		},
		"ring": func(w *world.World, _ []string) (text string) {
			r, _ := world.Find[*Ring](w)
			for rank := range r.Len() {
				n, m := r.member(r.ranked(rank)), message{width: r.env.width}
				text += fmt.Sprint(n.self.peer, " is ", m.name(n.id), ": predecessor ", m.name(n.predecessor.id()), m.names(", successors", n.listPayload()))
				for _, k := range n.held {
					text += ", key " + m.name(r.env.keyIDs[k])
				}
				text += "\n"
			}
			return text
		},
	})
}
