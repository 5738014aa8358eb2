package sheet

import (
	"math"
	"testing"
)

// FuzzReaders demands an error or sound numbers from each kind of table. Package
// presets has the examples of what they mean.
func FuzzReaders(f *testing.F) {
	for _, text := range []string{
		"0,10,20\n12,0,30\n22,-1,0\n", "Pings\n;a;b\na;;1,5\nb;2;\n", "0\n1 0\n2 3 0\n", ",0,1\n0,0,4ms\n1,inf,0\n",
		"time,peer,state\n[s],,\n9,3,up\n2.5,p3,down\n", "2025-01-01 10:00 a 0\n2025-01-01 10:01 b 1\n", "date,time,cost\n1/2/2025,10:00,3\n13/2/2025,9:00,\n",
		"peer,type,capacity\n1,web,0.5\n0,db,1200\n,Total,1200.5\n", "% c\n3\n1 2 {}\n2 3 {}\n", "source,target\nNode 1,Node 2\n",
		"0 1 2 3\n1 2\n2\n3\n", "a: b, c\nb:\n",
		`<?xml version="1.0" encoding="latin1"?><graphml><node id="a"/><node id="b"/><edge source="b" target="a"/></graphml>`,
	} {
		f.Add(text, false)
	}
	f.Fuzz(func(t *testing.T, text string, fixed bool) {
		peers, times := Peers{Count: 4, Fixed: fixed, Most: 1000}, TimeOptions{Unit: "s", Most: 1e10}
		if fixed {
			peers.Names = []string{"a", "b", "0", "a"}
		}
		sound := func(n Numbers, err error) {
			for _, value := range n.Values {
				if err == nil && (!(value >= 0) || math.IsInf(value, 0) || len(n.Values)%n.Width != 0) {
					t.Fatalf("read %v", n)
				}
			}
		}
		for _, readAs := range [][]string{nil, {Adjacency}} {
			graph, err := ReadGraph([]byte(text), Options{ReadAs: readAs}, peers)
			sound(graph.Links, err)
		}
		cells := func() *Sheet {
			s, err := Cells([]byte(text), Options{Wide: fixed})
			if err != nil {
				t.Skip()
			}
			return s
		}
		matrix, err := cells().Matrix("ms", 1e9)
		sound(Numbers{matrix.Cells, matrix.Size}, err)
		sound(cells().Trace(TraceOptions{Times: times, Peers: peers}))
		sound(cells().Log(times, "", 1e15))
		list, _, err := cells().Population(PopulationOptions{Peers: peers, LeastCapacity: 1e-6, MostCapacity: 1e6, MostTypes: 9})
		sound(list, err)
	})
}
