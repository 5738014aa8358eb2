package main

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"peerscope/examples/cyclon"
	"peerscope/world"
	"peerscope/world/scenario"
	"peerscope/world/worldtest"
)

func init() { world.Register(spec, cyclon.Spec) }

func settingsOf(t *testing.T, settings ...string) *world.Scenario {
	usual := []string{"protocols=plumtree", "peers=100", "types=1", "workload.arrivals=none", "network.delay=50ms", "cycles=80", "plumtree.rate=1"}
	return worldtest.Scenario(t, append(usual, settings...)...)
}

func TestConforms(t *testing.T) {
	worldtest.Conforms(t, settingsOf(t, "peers=30", "churn.rate=0.1", "plumtree.sampler=cyclon"))
}

// The matrix is not symmetric, and a detour is often quicker than a direct link.
func TestFloodingArrivesByShortestPaths(t *testing.T) {
	const peers = 100
	r, roundTrips := world.NewRand(1, "matrix"), make([]float64, peers*peers)
	for i := range roundTrips {
		roundTrips[i] = 1 + 400*r.Float64()
	}
	s := settingsOf(t, "plumtree.flood=true", "plumtree.rate=0", "plumtree.shuffle=0")
	var err error
	if s.Data.Network, err = scenario.NewMatrix(roundTrips, peers); err != nil {
		t.Fatal(err)
	}
	w := worldtest.Run(t, s)
	tree, _ := world.Find[*plumtree](w)
	links := simple.NewWeightedDirectedGraph(0, math.Inf(1))
	for from, p := range tree.All {
		for _, n := range p.neighbours {
			a, b := from.Slot(), n.peer.Slot()
			links.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(a), T: simple.Node(b), W: roundTrips[a*peers+b] / 2})
		}
	}
	var got []float64
	w.Samples().Listen("plumtree_latency_ms", func(ms float64, _ int) { got = append(got, ms) })
	for sender := 0; sender < peers; sender += 10 {
		got = nil
		tree.Post(w.PeerAt(sender), 0, message{gossip, broadcast{w.PeerAt(sender), w.Network().Now()}})
		worldtest.Step(t, w, 2)
		var want []float64
		shortest := path.DijkstraFrom(simple.Node(sender), links)
		for to := range int64(peers) {
			want = append(want, shortest.WeightTo(to))
		}
		slices.Sort(want)
		if !slices.EqualFunc(got, want[1:], func(a, b float64) bool { return math.Abs(a-b) < 0.001 }) {
			t.Fatalf("from %d it arrives after %v ms, want %v", sender, got, want[1:])
		}
	}
}

func TestTheTreeSpansEveryoneOnAnySampler(t *testing.T) {
	for _, sampler := range []string{"newscast", "cyclon", "flat", "chord", "myconet"} {
		w := worldtest.Run(t, settingsOf(t, "plumtree.sampler="+sampler, "plumtree.shuffle=0", "plumtree.rate=0.5"))
		// A connected graph of 100 peers with 99 links, each held by both ends, is a tree.
		for metric, want := range map[string]float64{"plumtree_reached": 1, "components": 1, "degree": 1.98} {
			if got := worldtest.Value(t, w, metric); got != want {
				t.Errorf("on %s, %s is %v, want %v", sampler, metric, got, want)
			}
		}
	}
}

func TestItRepairsAsWellAsFloodingWithFewerCopies(t *testing.T) {
	faults := []string{"churn.rate=0.05", "network.loss=0.02"}
	tree, flood := worldtest.Run(t, settingsOf(t, faults...)), worldtest.Run(t, settingsOf(t, append(faults, "plumtree.flood=true")...))
	if reached := worldtest.Value(t, tree, "plumtree_reached"); reached < 0.99 {
		t.Errorf("it reaches %v of the peers", reached)
	}
	if few, many := worldtest.Value(t, tree, "plumtree_copies"), worldtest.Value(t, flood, "plumtree_copies"); few > many/2 {
		t.Errorf("the tree sends %v copies, and flooding %v", few, many)
	}
}

func TestLatencyIsNotReadFromDriftingClocks(t *testing.T) {
	w := worldtest.Run(t, settingsOf(t, `events=[{at=1, do="drift", fraction=1, value=0.1}]`))
	if ms := worldtest.Value(t, w, "plumtree_latency_ms"); ms > 1000 { // the clocks are 4 to 8 seconds ahead
		t.Errorf("a broadcast takes %v ms", ms)
	}
}

func TestAPartitionHeals(t *testing.T) {
	w := worldtest.New(t, settingsOf(t))
	worldtest.Do(t, w, world.Event{Do: "partition", Fraction: 0.5})
	worldtest.Step(t, w, 40)
	worldtest.Do(t, w, world.Event{Do: "heal"})
	worldtest.Step(t, w, 160)
	if reached := worldtest.Value(t, w, "plumtree_reached"); reached < 0.99 {
		t.Errorf("it reaches %v of the peers", reached)
	}
}
