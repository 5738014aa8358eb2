package graph

import (
	"bytes"
	"encoding/xml"
	"testing"

	"gonum.org/v1/gonum/graph/formats/gexf12"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	_ "peerscope/presets"
	"peerscope/world"
	"peerscope/world/worldtest"
)

// Another library reads the file, and must find the components that the world counts.
func TestGEXFHoldsTheOverlayThatTheMetricsDescribe(t *testing.T) {
	w := worldtest.Run(t, worldtest.Scenario(t, "peers=120", "types=4", "cycles=30", "protocols=myconet", `name=<&">`))
	worldtest.Do(t, w, world.Event{Do: "attack", Fraction: 0.5})
	w.Step()
	var file bytes.Buffer
	if err := (Graph{World: w}).WriteGEXF(&file); err != nil {
		t.Fatal(err)
	}
	var content gexf12.Content
	if err := xml.Unmarshal(file.Bytes(), &content); err != nil {
		t.Fatal(err)
	}
	g, nodes := simple.NewUndirectedGraph(), map[string]simple.Node{}
	for i, node := range content.Graph.Nodes.Nodes {
		nodes[node.ID] = simple.Node(i + 1)
		g.AddNode(nodes[node.ID])
	}
	for _, e := range content.Graph.Edges.Edges {
		from, to := nodes[e.Source], nodes[e.Target]
		if from == 0 || to == 0 || g.HasEdgeBetween(from.ID(), to.ID()) {
			t.Fatalf("the edge from %s to %s dangles or is doubled", e.Source, e.Target)
		}
		g.SetEdge(g.NewEdge(from, to))
	}
	got, want := len(topo.ConnectedComponents(g)), worldtest.Value(t, w, "components")
	if len(nodes) != len(w.Live()) || float64(got) != want {
		t.Errorf("the file has %d peers in %d components, the world %d in %v", len(nodes), got, len(w.Live()), want)
	}
}
