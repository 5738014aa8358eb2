package myconet

import (
	"fmt"
	"slices"
	"testing"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() { world.Register(Spec, bug) }

var ruleSets = map[string][]string{
	"paper": nil,
	"ours": {
		"myconet.biomass_factor=4", "myconet.meet_by_type=true", "myconet.spot_pairs=true",
		"myconet.forage=true", "myconet.quiet_links=true", "myconet.lazy_gossip=true",
	},
}

func start(t *testing.T, settings ...string) (*world.World, *Overlay) {
	w := worldtest.New(t, worldtest.Scenario(t, append([]string{"workload.arrivals=none"}, settings...)...))
	o, _ := world.Find[*Overlay](w)
	return w, o
}

func TestConforms(t *testing.T) {
	for _, rules := range ruleSets {
		for _, size := range []string{"peers=1", "peers=2", "peers=80"} {
			worldtest.Conforms(t, worldtest.Scenario(t, append(rules, size, "types=4", "churn.rate=0.1", "churn.graceful=0.5")...))
		}
	}
}

func TestTranscripts(t *testing.T) { worldtest.Transcripts(t, "testdata/*.txt", nil) }

func TestOneOverlaySoonAfterALongCut(t *testing.T) {
	for name, rules := range ruleSets {
		for _, cut := range []string{`{at=1, do="partition", fraction=0.5}`, `{at=100, do="isolate", fraction=1}`} {
			for _, types := range []string{"types=1", "types=5"} {
				w, _ := start(t, append(rules, "peers=100", "seed=3", types, `events=[`+cut+`, {at=200, do="heal"}]`)...)
				worldtest.Step(t, w, 400)
				if parts := worldtest.Value(t, w, "components"); parts != 1 {
					t.Errorf("%s rules, %s, %s: %v components", name, types, cut, parts)
				}
			}
		}
	}
}

func TestSurvivorsOfAMassFailureFindEachOther(t *testing.T) {
	for seed := range 8 {
		w, _ := start(t, "peers=500", "types=3", fmt.Sprint("seed=", seed))
		worldtest.Step(t, w, 30)
		worldtest.Do(t, w, world.Event{Do: "kill", Fraction: 0.9})
		worldtest.Step(t, w, 400)
		if clusters := worldtest.Value(t, w, "clusters"); clusters != 3 {
			t.Errorf("seed %d: %v clusters", seed, clusters)
		}
	}
}

func TestLargePeersBecomeHyphaeAndMeetTheirTargets(t *testing.T) {
	w, o := start(t, "types=5")
	worldtest.Step(t, w, 200)
	var peers, capacity [Immobile + 1]int
	satisfied := 0
	for _, p := range w.Live() {
		n := o.nodes.At(p)
		role := n.card.Role()
		peers[role]++
		capacity[role] += w.Capacity(p)
		satisfied += oneIf(role == Immobile && n.children() == w.Capacity(p) && n.sameHyphae() >= 4 && n.others() >= 2)
	}
	if capacity[Immobile] < 3*peers[Immobile] || 2*capacity[Biomass] > 3*peers[Biomass] || 10*satisfied < 8*peers[Immobile] || satisfied < 100 {
		t.Errorf("peers by state %v, their capacity %v, satisfied immobile hyphae %d", peers, capacity, satisfied)
	}
}

func TestEveryRuleFires(t *testing.T) {
	fired := map[Rule]bool{}
	for _, rules := range ruleSets {
		w, o := start(t, append(rules, "churn.rate=0.05")...)
		for range 40 {
			worldtest.Step(t, w, 1)
			for _, p := range w.Live() {
				for _, f := range o.Recent(p) {
					fired[f.Rule] = fired[f.Rule] || f.Cycle == w.Cycle()
				}
			}
		}
	}
	for rule := Attach; int(rule) < len(ruleWords); rule++ {
		if !fired[rule] {
			t.Errorf("%v never fired", rule)
		}
	}
}

// The cycles cross the entries' 8-bit clock twice.
func TestCachesStayFullFreshAndFair(t *testing.T) {
	w, o := start(t, "peers=400")
	worldtest.Step(t, w, 500)
	worldtest.Do(t, w, world.Event{Do: "replace", Fraction: 0.5})
	worldtest.Step(t, w, 30)
	byType := make([]float64, 10)
	for range 50 {
		worldtest.Step(t, w, 1)
		for _, p := range w.Live() {
			var names []world.Peer
			for _, e := range o.nodes.At(p).cache.Entries(o.nodes.Words(p)) {
				if !w.Alive(e.Peer()) || w.Type(e.Peer()) != e.Type() || slices.Contains(names, e.Peer()) {
					t.Fatalf("%v holds a dead, wrong or doubled entry for %v", p, e.Peer())
				}
				names = append(names, e.Peer())
				byType[e.Type()] += 1.0 / 50 / 20
			}
			if len(names) != 20 {
				t.Fatalf("%v has %d entries", p, len(names))
			}
		}
	}
	for kind, weight := range byType {
		if ratio := weight / float64(len(w.Members(kind))); ratio < 0.9 || ratio > 1.1 {
			t.Errorf("type %d has %.2f times its share of entries", kind, ratio)
		}
	}
}

func TestNothingFormsWithoutMessages(t *testing.T) {
	for name, rules := range ruleSets {
		w, _ := start(t, append(rules, "peers=100", "network.loss=1")...)
		worldtest.Step(t, w, 30)
		if parts := worldtest.Value(t, w, "components"); parts != 100 {
			t.Errorf("%s rules: %v components, so peers linked without a message", name, parts)
		}
	}
}

func TestCheckerCatchesBrokenRules(t *testing.T) {
	for name, sabotage := range map[string]func(p *peer, cache []uint64){
		"a hypha demotes itself and keeps its links": func(p *peer, _ []uint64) { p.card = p.card.As(Biomass) },
		"a peer gossips its own entry to itself":     func(_ *peer, cache []uint64) { cache[1] = cache[0] },
		"a link's role is wrong":                     func(p *peer, _ []uint64) { p.links[0].Link = p.links[0].As(p.links[0].Role() ^ 1) },
		"a silent link is kept":                      func(p *peer, _ []uint64) { p.links[0].deadline -= 10 },
		"a link is miscounted":                       func(p *peer, _ []uint64) { p.count[leaving]++ },
	} {
		w, o := start(t, "peers=200")
		worldtest.Step(t, w, 30)
		for _, p := range w.Live() {
			sabotage(o.nodes.At(p), o.nodes.Words(p))
		}
		o.Check()
		if _, count := w.Violations(); count == 0 {
			t.Errorf("not caught: %s", name)
		}
	}
}

// A hypha that mistook biomass for a hypha may fail to say that it hangs up.
func TestBiomassKeepsNoLinkToAnotherTypeUnderLoss(t *testing.T) {
	for _, rules := range ruleSets {
		w, o := start(t, append(rules, "peers=100", "types=3", "network.loss=0.4", "network.jitter=1", "network.duplicates=0.2")...)
		for range 100 {
			worldtest.Step(t, w, 1)
			for _, p := range w.Live() {
				o.checkLinks(o.nodes.At(p))
			}
		}
	}
}

// A probe's last timer waits out the slowest pair, by when a near neighbour has answered and fallen quiet again.
func TestNoLinkIsLostInACalmSlowNetwork(t *testing.T) {
	w, o := start(t, "peers=60", "types=2", "myconet.quiet_links=true", "network.delay=5", "network.spread=1")
	for range 400 {
		worldtest.Step(t, w, 1)
		for _, p := range w.Live() {
			if slices.Contains(o.Recent(p), Firing{w.Cycle(), LoseLink}) {
				t.Fatalf("in cycle %d, %v took a live neighbour for dead", w.Cycle(), p)
			}
		}
	}
}

func TestSmallClustersOfTheOnlyTypeMeet(t *testing.T) {
	for seed := range 5 {
		w, _ := start(t, "peers=24", "types=1", "population.capacity=equal", "population.max_capacity=4", fmt.Sprint("seed=", seed),
			`events=[{at=1, do="partition", fraction=0.5}, {at=50, do="heal"}]`)
		worldtest.Step(t, w, 200)
		if parts := worldtest.Value(t, w, "components"); parts != 1 {
			t.Errorf("seed %d: %v components", seed, parts)
		}
	}
}

// Forwarding can send a peer back to the very hypha that it was told to leave.
func TestALinkThatReplacesItselfStays(t *testing.T) {
	w, o := start(t, "peers=50", "types=2")
	worldtest.Step(t, w, 30)
	for self, p := range o.nodes.All {
		if l := p.largest(anyHypha); p.card.Role() != Biomass && l != nil {
			other := l.Link
			p.file(l, asking)
			l.replaces = other.Peer
			o.nodes.Post(self, 0, message{card: other, kind: link})
			worldtest.Step(t, w, 1) // it must not lose the link that it is accepting
			return
		}
	}
	t.Fatal("no hypha has a hyphal neighbour")
}

func TestACalmWorldNeedsNoFurtherContacts(t *testing.T) {
	w, _ := start(t, "peers=300")
	worldtest.Step(t, w, 20)
	atStart := worldtest.Value(t, w, "contacts")
	worldtest.Step(t, w, 200)
	if later := worldtest.Value(t, w, "contacts"); later != atStart {
		t.Errorf("the bootstrap service was used %v more times", later-atStart)
	}
}

// Small hyphae absorb each other all the time, and with few links each, every drop could part a type.
func TestACalmOverlayStaysWholeUnderDelay(t *testing.T) {
	for _, settings := range [][]string{
		{"peers=100", "types=5", "network.delay=0.4"},
		{"peers=50", "types=2", "network.delay=1", "myconet.same_links=1", "population.max_capacity=1"},
	} {
		w, o := start(t, settings...)
		worldtest.Step(t, w, 300)
		const cycles = 500
		whole := 0
		for range cycles {
			worldtest.Step(t, w, 1)
			whole += oneIf(o.Recovered() == nil)
		}
		if whole < 0.9*cycles {
			t.Errorf("%v: whole in %d of %d cycles", settings, whole, cycles)
		}
	}
}
