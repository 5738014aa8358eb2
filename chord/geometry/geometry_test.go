package geometry

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func build(t rapid.TB, o Options) *Network {
	t.Helper()
	n, err := Build(o)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func anyOptions(t *rapid.T) Options {
	shape := rapid.SampledFrom(Shapes).Draw(t, "shape")
	o := Options{
		Shape:      shape.Name,
		Nodes:      rapid.IntRange(MinNodes, 300).Draw(t, "nodes"),
		Rules:      rapid.SampledFrom([]Rules{Textbook, Fitted}).Draw(t, "rules"),
		Sequential: rapid.IntRange(0, 8).Draw(t, "sequential"),
		PNS:        shape.PNS && rapid.Bool().Draw(t, "pns"),
		PRS:        shape.PRS && rapid.Bool().Draw(t, "prs"),
		Seed:       rapid.Int64().Draw(t, "seed"),
	}
	if shape.Name == "hypercube" {
		o.Nodes = 1 << rapid.IntRange(2, 8).Draw(t, "dimensions")
	}
	return o
}

func TestEveryRouteArrivesOnAnIntactNetwork(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if got := build(t, anyOptions(t)).Measure(0, 200); got.Failed != 0 || got.MedianMillis < got.DirectMillis {
			t.Fatalf("%+v", got)
		}
	})
}

func TestRoutesEndOnLiveNodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := build(t, anyOptions(t))
		dead, live := n.fail(n.rand, rapid.Float64Range(0, 1).Draw(t, "dead"))
		for _, from := range live {
			r := route{Network: n, dead: dead, at: from, to: live[0]}
			if arrived := r.travel(); dead[r.at] || arrived != (r.at == r.to) {
				t.Fatalf("from %d: arrived is %v at node %d", from, arrived, r.at)
			}
		}
	})
}

func TestHypercubeFixesOneBitAHop(t *testing.T) {
	for _, prs := range []bool{false, true} {
		n := build(t, Options{Shape: "hypercube", Nodes: 1024, Rules: Textbook, PRS: prs})
		if got := n.Measure(0, 5000).MeanHops; math.Abs(got-5) > 0.1 || n.Degree() != 10 {
			t.Errorf("PRS %v: %.2f hops on %.1f links, want 5 on 10", prs, got, n.Degree())
		}
	}
}

func TestFlexibleRoutesSurviveFailures(t *testing.T) {
	for _, rules := range []Rules{Textbook, Fitted} {
		failed := map[string]float64{}
		for _, shape := range Shapes {
			o := Options{Shape: shape.Name, Nodes: 4096, Rules: rules}
			failed[shape.Name] = build(t, o).Measure(0.3, 3000).Failed
			o.Sequential = 16
			if got := build(t, o).Measure(0.3, 500).Failed; got != 0 {
				t.Errorf("%s %s: %.3f fail despite 16 successors", rules, shape.Name, got)
			}
		}
		if max(failed["ring"], failed["hypercube"]) >= min(failed["xor"], failed["hybrid"]) ||
			max(failed["xor"], failed["hybrid"]) >= min(failed["tree"], failed["butterfly"]) {
			t.Errorf("%s: out of order: %v", rules, failed)
		}
	}
}

func TestNearNeighboursBeatNearRoutes(t *testing.T) {
	for _, shape := range []string{"ring", "xor", "hybrid"} {
		delay := func(pns, prs bool) float64 {
			o := Options{Shape: shape, Nodes: 4096, Rules: Fitted, PNS: pns, PRS: prs}
			return build(t, o).Measure(0, 2000).MedianMillis
		}
		plain, prs, pns, both := delay(false, false), delay(false, true), delay(true, false), delay(true, true)
		if math.Abs(both/pns-1) > 0.1 || pns >= prs || prs >= plain {
			t.Errorf("%s: plain %.0f, PRS %.0f, PNS %.0f, both %.0f", shape, plain, prs, pns, both)
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, o := range map[string]Options{
		"choose from tree": {Shape: "torus", Nodes: 8, Rules: Fitted},
		"unknown rules":    {Shape: "ring", Nodes: 8},
		"nodes must be":    {Shape: "ring", Nodes: 1, Rules: Fitted},
		"sequential":       {Shape: "ring", Nodes: 8, Rules: Fitted, Sequential: -1},
		"power of two":     {Shape: "hypercube", Nodes: 12, Rules: Fitted},
		"no PNS":           {Shape: "hypercube", Nodes: 8, Rules: Fitted, PNS: true},
		"no PRS":           {Shape: "tree", Nodes: 8, Rules: Fitted, PRS: true},
	} {
		if _, err := Build(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}

func BenchmarkBuildAndRoute(b *testing.B) {
	for _, shape := range Shapes {
		b.Run(shape.Name, func(b *testing.B) {
			for b.Loop() {
				build(b, Options{Shape: shape.Name, Nodes: 65536, Rules: Fitted}).Measure(0.3, 40000)
			}
		})
	}
}
