package overlay_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"peerscope/chord"
	"peerscope/lab/graph"
	_ "peerscope/presets"
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/overlay"
	"peerscope/world/worldtest"
)

// finder looks a random key up in each turn, and logs the answers.
type finder struct{}

type question struct {
	key   uint64
	asked node.Time
}

type answer struct {
	question
	owner       node.Peer
	found, told node.Time
}

type finderEnv struct {
	router  overlay.Router
	asked   *world.Counter
	owners  *world.Mean
	answers []answer
}

type finders = node.Layer[finder, question, finderEnv]

func (*finder) Start(*node.Context[question, finderEnv]) {}

func (*finder) Turn(c *node.Context[question, finderEnv]) {
	key := c.Rand().Uint64()
	c.Env.asked.Add(1)
	c.Env.router.Lookup(&c.Host, key, c.Callback(question{key, c.Now()}))
}

func (*finder) Receive(c *node.Context[question, finderEnv], _ node.Peer, q *question) {
	c.Env.owners.Add(float64(overlay.Owner(&c.Host)))
	c.Env.answers = append(c.Env.answers, answer{*q, overlay.Owner(&c.Host), c.Sent(), c.Now()})
}

// star is a user's overlay and sampler, in which everyone knows slot 0, and that knows everyone.
type star struct{ w *world.World }

func (star) Step()                         {}
func (s star) Sample(*node.Host) node.Peer { return s.w.PeerAt(0) }

func (s star) Neighbours(into []node.Peer, p node.Peer) []node.Peer {
	if p.Slot() == 0 {
		return append(into, s.w.Live()...)
	}
	return append(into, s.w.PeerAt(0))
}

type layered struct {
	On string `key:"on" layer:"true"`
}

// user only asks for its layer.
type user[S any] struct{ service S }

func (user[S]) Step() {}

func use[S any](w *world.World, s *layered) (world.Protocol, error) {
	service, err := world.Use[S](w, s.On)
	return user[S]{service}, err
}

func init() {
	world.Register(
		world.Define("finder", "", layered{"chord"}, func(w *world.World, s *layered) (world.Protocol, error) {
			router, err := world.Use[overlay.Router](w, s.On)
			e := &finderEnv{router: router, asked: w.Counter("asked", ""), owners: w.Mean("owners", "")}
			return node.Add[finder, question](w.Network(), e, w.Traffic("finder_msgs", "")), err
		}),
		world.Define("gossip", "", layered{}, use[overlay.Sampler]),
		world.Define("visits", "", layered{}, use[overlay.Neighbours]),
		world.Define("star", "", layered{}, func(w *world.World, s *layered) (world.Protocol, error) {
			if s.On == "" {
				return star{w}, nil
			}
			_, err := world.Use[overlay.Sampler](w, s.On)
			return star{w}, err
		}),
	)
}

func scenario(t *testing.T, settings string) *world.Scenario {
	return worldtest.Scenario(t, strings.Fields("peers=100 types=1 cycles=60 "+settings)...)
}

func TestChordAnswersAnotherLayerByMessages(t *testing.T) {
	for _, routing := range []string{"iterative", "recursive"} {
		w := worldtest.Run(t, scenario(t, "protocols=finder cycles=10 chord.lookups=0 network.delay=50ms network.spread=0 chord.routing="+routing))
		ring, _ := world.Find[*chord.Ring](w)
		layer, _ := world.Find[*finders](w)
		answers, leg, legs := layer.Env().answers, w.Network().Delay("chord", w.PeerAt(0), w.PeerAt(1), nil), 0
		for _, a := range answers {
			if want := ring.Node(ring.Rank(chord.ID(a.key))).Peer; a.owner != want {
				t.Fatalf("the owner of %x is %v, not %v", a.key, want, a.owner)
			}
			if (a.found-a.asked)%leg != 0 || a.told < a.found || a.told > a.found+node.Cycle/128 {
				t.Fatalf("%+v did not take a whole number of legs of %d, and at most a step more", a, leg)
			}
			legs += int((a.found - a.asked) / leg)
		}
		// The lookups that are still under way have sent some too.
		if sent := w.Traffic("chord_lookup_msgs", "").Sent(); len(answers) < 900 || len(answers) > 1000 || legs > sent || legs < sent*9/10 {
			t.Errorf("%s: %d answers took %d legs, with %d messages", routing, len(answers), legs, sent)
		}
	}
}

func TestEveryLookupEndsOnce(t *testing.T) {
	w := worldtest.New(t, scenario(t, "protocols=finder network.delay=50ms network.loss=0.3 network.duplicates=0.3"))
	worldtest.Step(t, w, 60)
	layer, _ := world.Find[*finders](w)
	early := map[question]int{}
	for _, a := range layer.Env().answers {
		if a.asked < 10*node.Cycle {
			early[a.question]++
		}
	}
	if most := slices.Max(slices.Collect(maps.Values(early))); len(early) != 1000 || most != 1 {
		t.Errorf("%d of the first 1000 lookups ended, one of them %d times", len(early), most)
	}
}

func TestLayersConform(t *testing.T) {
	worldtest.Conforms(t, scenario(t, "peers=30 protocols=finder,dimexchange churn.rate=0.1 network.delay=50ms"))
	worldtest.Conforms(t, scenario(t, "peers=30 protocols=newscast,dimexchange dimexchange.scheme=slots churn.rate=0.1"))
}

func TestWhatRunsAndWhichLinksCount(t *testing.T) {
	for settings, want := range map[string]string{
		"protocols=finder":                                       "[chord finder] on chord",
		"protocols=gossip gossip.on=Newscast":                    "[newscast gossip] on newscast",
		"protocols=gossip,newscast":                              "[newscast gossip] on newscast",
		"protocols=gossip,myconet":                               "[myconet gossip] on myconet",
		"protocols=gossip gossip.on=star star.on=flat":           "[flat gossip star] on star",
		"protocols=visits visits.on=chord":                       "[chord visits] on chord",
		"protocols=dimexchange":                                  "[dimexchange] on dimexchange",
		"protocols=dimexchange,star":                             "[dimexchange star] on star",
		"protocols=myconet,dimexchange,star star.on=myconet":     "[myconet dimexchange star] on myconet",
		"protocols=myconet,dimexchange overlay.protocol=chord":   "[myconet dimexchange chord] on chord",
		"protocols=chord overlay.protocol=dimexchange":           "[dimexchange chord] on dimexchange",
		"protocols=gossip":                                       "no protocol beneath it offers that; name one in gossip.on",
		"protocols=gossip,newscast,star":                         "gossip: it needs one overlay.Sampler, but newscast and star each offer one; name one in gossip.on",
		"protocols=finder finder.on=newscast":                    "overlay.Router, which newscast does not offer; name another protocol in finder.on",
		"protocols=finder finder.on=cord":                        `finder.on: unknown protocol "cord"; did you mean "chord"`,
		"protocols=gossip gossip.on=star star.on=gossip":         "star.on: a protocol cannot be its own layer: gossip on star on gossip",
		"protocols=myconet overlay.protocol=tickets":             "overlay.protocol: tickets keeps no links",
		"protocols=dimexchange overlay.protocol=visits cycles=1": "it needs the service overlay.Neighbours",
	} {
		w, err := world.New(scenario(t, settings))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(w.Config().Protocols, " on ", w.Overlay().Protocol())
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
}

func TestAKeySwapsALayerInASavedRun(t *testing.T) {
	w := worldtest.New(t, scenario(t, "protocols=gossip gossip.on=newscast newscast.cache=7"))
	s, err := world.ParseScenario("saved.toml", w.Recorded().TOML(), nil)
	if err != nil || string(s.TOML()) != string(w.Recorded().TOML()) {
		t.Fatalf("the saved run differs: %v", err)
	}
	if err := s.SetText("gossip.on", "flat"); err != nil {
		t.Fatal(err)
	}
	if got := worldtest.New(t, s).Config().Protocols; !slices.Equal(got, []string{"flat", "gossip"}) {
		t.Errorf("%v run", got)
	}
}

func TestFormat1KeepsItsFlatOverlayBesideChord(t *testing.T) {
	s, err := world.ParseScenario("old.toml", []byte("format = 1\npeers = 20\nprotocols = ['chord', 'dimexchange']"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := worldtest.New(t, s).Overlay().Protocol(); got != "dimexchange" {
		t.Errorf("the links are those of %s", got)
	}
}

func TestAUsersLinksAreMeasuredExportedAndAttacked(t *testing.T) {
	w := worldtest.Run(t, scenario(t, "protocols=star overlay.sample=100"))
	for metric, want := range map[string]float64{"degree": 1.98, "degree_max": 99, "clustering": 0, "path_length": 1.98, "components": 1} {
		if got := worldtest.Value(t, w, metric); got != want {
			t.Errorf("%s is %v, want %v", metric, got, want)
		}
	}
	kinds := map[string]int{}
	graph.Graph{World: w}.Edges(func(_, _ world.Peer, kind string) { kinds[kind]++ })
	if len(kinds) != 1 || kinds["star"] != 198 {
		t.Errorf("exported %v", kinds)
	}
	worldtest.Do(t, w, world.Event{Do: "kill", Fraction: 0.01}) // reorders the live peers
	worldtest.Do(t, w, world.Event{Do: "attack", Fraction: 0.01})
	worldtest.Step(t, w, 1)
	if got := worldtest.Value(t, w, "components"); got != 98 {
		t.Errorf("%v components after an attack on the hub", got)
	}
}

func TestTheBalancerRunsOnAnyLinks(t *testing.T) {
	rto := func(settings string) float64 {
		return worldtest.Value(t, worldtest.Run(t, scenario(t, "protocols=dimexchange "+settings)), "rto")
	}
	none := rto("dimexchange.scheme=none")
	for _, links := range []string{"chord", "newscast", "flat", "star"} {
		if got := rto("overlay.protocol=" + links); got < 1.5*none {
			t.Errorf("rto is %.2f on the links of %s, and %.2f with no balancing", got, links, none)
		}
	}
	if idle := scenario(t, "protocols=dimexchange,star").Idle("dimexchange.degree"); idle["dimexchange.degree"] != "star keeps the links" {
		t.Errorf("the idle keys are %v", idle)
	}
}

func TestReadingTheGraphChangesNoResult(t *testing.T) {
	s := scenario(t, "protocols=newscast,dimexchange churn.rate=0.1 cycles=37 overlay.sample=3")
	read := worldtest.New(t, s)
	for range s.Cycles {
		read.Step()
		read.Summary()
	}
	if got, want := fmt.Sprint(read.Summary().Values), fmt.Sprint(worldtest.Run(t, s).Summary().Values); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
