package vservers

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"peerscope/chord"
	"peerscope/lab/stats"
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

func init() { world.Register(Spec, bug) }

var plus = []string{"vservers.scheme=roomiest", "vservers.split=true", "vservers.steer=true", "vservers.pull=true", "vservers.relative=true"}

func variant(t testing.TB, settings ...string) *world.Scenario {
	base := []string{"protocols=vservers", "workload.arrivals=none", "peers=300", "types=1", "load=0.8", "cycles=800", "network.delay=100ms", "network.spread=1"}
	return worldtest.Scenario(t, append(base, settings...)...)
}

func start(t testing.TB, settings ...string) (*world.World, *Balancer) {
	w := worldtest.New(t, variant(t, settings...))
	b, _ := world.Find[*Balancer](w)
	return w, b
}

func run(t *testing.T, settings ...string) func(metric string) float64 {
	w := worldtest.Run(t, variant(t, settings...))
	return func(metric string) float64 { return worldtest.Value(t, w, metric) }
}

// inFlight steps until a transfer of several cycles has just started.
func inFlight(t *testing.T, w *world.World, b *Balancer) Transfer {
	for range 100 {
		worldtest.Step(t, w, 1)
		for _, flying := range b.Transfers() {
			if flying.Start.Cycle() == w.Cycle() && flying.Due > flying.Start+4*node.Cycle {
				return flying
			}
		}
	}
	t.Fatal("no transfer started")
	return Transfer{}
}

func TestEverySchemeConforms(t *testing.T) {
	for _, s := range schemes {
		for _, extras := range []bool{false, true} {
			t.Run(fmt.Sprint(s.Name, "/", extras), func(t *testing.T) {
				worldtest.Conforms(t, variant(t, "peers=40", "churn.rate=0.05", "network.jitter=1", "vservers.period=4",
					"vservers.objects=30", "vservers.scheme="+s.Name, fmt.Sprint("vservers.split=", extras), fmt.Sprint("vservers.steer=", extras),
					fmt.Sprint("vservers.pull=", extras), fmt.Sprint("vservers.relative=", extras)))
			})
		}
	}
}

func TestTinyTablesSurviveChurn(t *testing.T) {
	for _, peers := range []string{"peers=1", "peers=2", "peers=5"} {
		for _, s := range schemes {
			run(t, peers, "cycles=300", "churn.rate=0.3", "vservers.servers=1", "vservers.objects=1", "vservers.lifetime=10",
				"vservers.period=1", "vservers.split=true", "vservers.steer=true", "vservers.scheme="+s.Name)
		}
	}
}

func TestEverySchemeRelievesOverload(t *testing.T) {
	unbalanced := run(t, "vservers.scheme=none")
	if unbalanced("vs_lmr_total") != 0 || unbalanced("vs_over_capacity") < 0.4 {
		t.Fatalf("without a scheme, %g moved and %g of peers are over capacity", unbalanced("vs_lmr_total"), unbalanced("vs_over_capacity"))
	}
	for _, s := range schemes[:len(schemes)-1] {
		if share := run(t, "vservers.scheme="+s.Name)("vs_over_capacity"); share > unbalanced("vs_over_capacity")/2 {
			t.Errorf("%s leaves %g of peers over capacity", s.Name, share)
		}
	}
}

func TestEdgeRuleDecidesByTheQuantile(t *testing.T) {
	for _, beta := range []float64{0, 0.9, 0.99} {
		w, b := start(t, fmt.Sprint("vservers.beta=", beta), "vservers.lifetime=1000")
		worldtest.Step(t, w, 300)
		held := 0
		for _, d := range b.Decisions() {
			if tooSlow := beta > 0 && d.Edge.Quantile(beta) < d.Seconds; tooSlow != (d.Outcome == Held) {
				t.Fatalf("%+v has the quantile %g", d, d.Edge.Quantile(beta))
			}
			held += oneIf(d.Outcome == Held)
		}
		if (held > 0) != (beta > 0) {
			t.Errorf("beta %g held %d", beta, held)
		}
	}
}

func TestSplittingKeepsServersBounded(t *testing.T) {
	value := run(t, append(plus, "peers=30", "cycles=20000", "vservers.lifetime=200", "vservers.beta=0", "vservers.objects=40")...)
	if servers := value("vs_servers"); servers <= 12 || servers > 50 {
		t.Errorf("%g servers per peer", servers)
	}
}

func TestLoadIsTheUtilization(t *testing.T) {
	w, b := start(t, "churn.rate=0.05")
	for _, load := range []float64{0.8, 1.5, 0} {
		worldtest.Do(t, w, world.Event{Do: "set", Key: "load", Value: load})
		worldtest.Step(t, w, 11)
		used := 0.0
		for _, p := range w.Live() {
			used += b.Utilization(p) * float64(w.Capacity(p))
		}
		if got := used / float64(w.Requests().Capacity()); !(math.Abs(got-load) < 1e-9) {
			t.Errorf("utilization %g at load %g", got, load)
		}
	}
}

func TestSchemesMeetTheSameObjects(t *testing.T) {
	w1, b1 := start(t, "churn.rate=0.02", "vservers.scheme=none")
	w2, b2 := start(t, append(plus, "churn.rate=0.02")...)
	worldtest.Step(t, w1, 100)
	worldtest.Step(t, w2, 100)
	if b1.objects.weight != b2.objects.weight || *b1.idRand != *b2.idRand {
		t.Errorf("the tables differ: weights %d and %d", b1.objects.weight, b2.objects.weight)
	}
}

func TestWeightsHaveTheStatedMean(t *testing.T) {
	const n = 500_000
	objects, r := newObjectSet(n, 1), world.NewRand(1, "keys")
	for range n {
		objects.add(chord.ID(r.Uint64()))
	}
	sum := float64(objects.weight)
	if math.Abs(sum/n/meanWeight-1) > 0.005 {
		t.Errorf("mean %g, want %g", sum/n, meanWeight)
	}
}

func TestOwnershipChangesWhenTheTransferEnds(t *testing.T) {
	w, b := start(t)
	flying := inFlight(t, w, b)
	worldtest.Step(t, w, flying.Due.Cycle()-w.Cycle()-1)
	before := b.owner(flying.server)
	worldtest.Step(t, w, 3)
	if after := b.owner(flying.server); before != flying.From || after != flying.To {
		t.Errorf("%+v: hosted by %v, then %v", flying, before, after)
	}
}

func TestADeadReceiverWastesTheTransfer(t *testing.T) {
	w, b := start(t)
	flying := inFlight(t, w, b)
	worldtest.Do(t, w, world.Event{Do: "kill"}.On(flying.To))
	worldtest.Step(t, w, 1)
	if b.transferFrom(flying.From) == nil {
		t.Fatal("the sender knew of the crash before any timeout")
	}
	for b.transferFrom(flying.From) != nil && b.transferFrom(flying.From).Start == flying.Start {
		worldtest.Step(t, w, 1)
	}
	lost, _ := w.Last().Get("vs_bandwidth_lost")
	if host := b.owner(flying.server); host != flying.From || !(lost > 0) || w.Cycle() > flying.Start.Cycle()+stretchCycles+3 {
		t.Errorf("%+v: at cycle %d, hosted by %v, lost %g", flying, w.Cycle(), host, lost)
	}
}

// The checker recounts the load in every cycle, so a run fails if any is lost or doubled.
func TestBalancingSurvivesABadNetworkAndNobodyStaysBusy(t *testing.T) {
	for _, s := range schemes[:len(schemes)-1] {
		w, b := start(t, append(plus, "peers=100", "churn.rate=0.02", "vservers.scheme="+s.Name,
			"network.loss=0.3", "network.duplicates=0.3", "network.jitter=2")...)
		worldtest.Step(t, w, 300)
		if worldtest.Value(t, w, "vs_transfers") == 0 {
			t.Errorf("%s moved nothing", s.Name)
		}
		for key, value := range map[string]any{"churn.rate": 0, "vservers.scheme": "none", "vservers.steer": false, "vservers.pull": false, "vservers.split": false} {
			worldtest.Do(t, w, world.Event{Do: "set", Key: key, Value: value})
		}
		worldtest.Step(t, w, 300)
		for p, n := range b.nodes.All {
			if n.out.stage != resting || n.in.until > w.Network().Now() || n.search != nil || n.upkeep != nil || len(n.orders) > 0 {
				t.Errorf("%s: %v is left as %+v", s.Name, p, *n)
			}
		}
	}
}

func TestDelaySlowsEveryScheme(t *testing.T) {
	for _, s := range schemes[:len(schemes)-1] {
		transfers := func(delay string) float64 {
			return run(t, "cycles=100", "vservers.beta=0", "vservers.scheme="+s.Name, "network.delay="+delay)("vs_transfers")
		}
		if instant, slow := transfers("0"), transfers("5"); !(slow < instant*0.8) {
			t.Errorf("%s makes %g transfers with no delay, and %g with 5 cycles", s.Name, instant, slow)
		}
	}
}

func TestSecondsFollowTheCycleTime(t *testing.T) {
	first := func(cycleTime string) Decision {
		w, b := start(t, "network.delay=0.1", "cycle_time="+cycleTime)
		worldtest.Step(t, w, 2)
		return b.Decisions()[0]
	}
	one, ten := first("1s"), first("10s")
	if math.Abs(ten.Seconds/one.Seconds-10) > 1e-6 || math.Abs(ten.Edge.Survival(ten.Seconds)-one.Edge.Survival(one.Seconds)) > 1e-6 {
		t.Errorf("%+v became %+v", one, ten)
	}
}

func TestSteeringMovesNothingWithoutMessages(t *testing.T) {
	w, b := start(t, append(plus, "network.loss=1")...)
	worldtest.Do(t, w, world.Event{Do: "join", Fraction: 0.5})
	worldtest.Step(t, w, 50)
	for _, p := range w.Live()[300:] {
		if h := b.host(p); h.load != 0 || h.servers != 1 {
			t.Fatalf("the newcomer %v has %+v", p, *h)
		}
	}
}

func TestALookupPaysForEachHop(t *testing.T) {
	w, _ := start(t, "peers=1024", "vservers.objects=1", "vservers.scheme=many-to-many", "network.delay=1", "network.spread=0", "vservers.period=1000")
	var waits stats.Summary
	w.Network().Trace(nil, func(r *node.Record) {
		if r.Kind == "report" {
			waits.Add(float64(r.Sent.Cycle() - (1000 - r.From.Slot()%1000)))
		}
	})
	worldtest.Step(t, w, 500)
	// Half of log2 N hops reach the key's predecessor, and two more messages the owner and the asker.
	if mean := waits.Mean(); !(mean > 5 && mean < 8) {
		t.Errorf("a lookup takes %g delays", mean)
	}
}

func TestTranscripts(t *testing.T) { worldtest.Transcripts(t, "testdata/*.txt", nil) }

func TestNothingMovesWithoutMessages(t *testing.T) {
	for _, s := range schemes {
		if moved := run(t, "cycles=100", "network.loss=1", "vservers.scheme="+s.Name)("vs_lmr_total"); moved != 0 {
			t.Errorf("%s moved %g", s.Name, moved)
		}
	}
}

func TestChooseFollowsThePaper(t *testing.T) {
	servers := []holding{{load: 0}, {load: 9}, {load: 2}, {load: 5}, {load: 7}}
	for _, c := range []struct {
		excess, room float64
		want         int
	}{{4, 100, 3}, {5, 100, 3}, {20, 100, 1}, {20, 8, 4}, {6, 6, 3}, {1, 1, -1}} {
		if got := choose(servers, c.excess, c.room); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestCheckerCatchesBrokenRules(t *testing.T) {
	for want, breakIt := range map[string]func(b *Balancer, p, q world.Peer){
		"the peers hold": func(b *Balancer, p, q world.Peer) { b.addLoad(q, b.host(p).load) }, // a transfer that copies
		"do not add up":  func(b *Balancer, p, _ world.Peer) { b.host(p).arc++ },
		"the next starts at": func(b *Balancer, p, _ world.Peer) { // a range that overlaps its neighbour
			s := b.server(b.serversOf(p)[0])
			s.previous = b.server(s.previous).previous
		},
		"but its range holds": func(b *Balancer, p, _ world.Peer) { // an object left with the wrong server
			b.server(b.serversOf(p)[0]).load -= leastWeight
			b.server(b.serversOf(p)[1]).load += leastWeight
		},
		"whose host is": func(b *Balancer, p, q world.Peer) { b.server(b.serversOf(p)[0]).host = q },
	} {
		w, b := start(t, "peers=10", "vservers.scheme=none")
		breakIt(b, w.Live()[0], w.Live()[1])
		for range 10 {
			w.Step()
		}
		if found, _ := w.Violations(); !strings.Contains(fmt.Sprint(found), want) {
			t.Errorf("want %q, got %v", want, found)
		}
	}
}

func TestSettingsThatNoRuleUsesAreIdle(t *testing.T) {
	for key, settings := range map[string][]string{
		"vservers.probes": {"vservers.scheme=directories"},
		"vservers.beta":   {"vservers.scheme=none"},
		"network.loss":    {"vservers.scheme=none"},
	} {
		if len(variant(t, settings...).Idle(key)) != 1 || len(variant(t, append(settings, "vservers.pull=true")...).Idle(key)) != 0 {
			t.Errorf("%s should be idle under %v, unless peers pull", key, settings)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, settings := range map[string][]string{
		"vservers.lower":     {"vservers.lower=0.95"},
		"of it for vservers": {"peers=1000000", "vservers.objects=10000"},
		"the limit is":       {"peers=2000000", "vservers.servers=200"},
	} {
		if _, err := world.New(variant(t, settings...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", settings, err)
		}
	}
}

func TestPeersLearnTheLoadAndFollowItsChanges(t *testing.T) {
	w, b := start(t, append(slices.Clone(plus), "network.loss=0.05", "network.duplicates=0.5", "churn.rate=0.002")...)
	for _, load := range []float64{0.8, 0.9, 0.5} {
		worldtest.Do(t, w, world.Event{Do: "set", Key: "load", Value: load})
		worldtest.Step(t, w, 400)
		near := 0
		for _, p := range w.Live() {
			if math.Abs(float64(b.host(p).mean)-load) < 0.02 {
				near++
			}
		}
		if tail := worldtest.Value(t, w, "vs_over_capacity"); near < 285 || tail > 0.05 {
			t.Errorf("at load %g, %d of 300 peers know it, and %.3f are above capacity", load, near, tail)
		}
	}
}
