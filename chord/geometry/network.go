package geometry

import (
	"math"
	"slices"

	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/node"
)

// pnsCandidates is how many of the nodes fit for a table entry PNS probes. A
// real node cannot measure them all; this is the paper's PNS(16).
const pnsCandidates = 16

// Network is a set of nodes with finished routing tables. A node is an index
// into the ascending identifiers, so its successor is the next index.
type Network struct {
	Options
	geometry  geometry
	rand      *world.Rand // for building only, so measuring is safe in parallel
	ids       []chord.ID
	positions []world.Position
	links     []int32 // every table, end to end
	starts    []int32 // where each node's table starts in links
}

// Build makes the network that o describes.
func Build(o Options) (*Network, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	shape, _ := shapeNamed(o.Shape)
	o.Shape = shape.Name
	n := &Network{
		Options:   o,
		rand:      world.NewRand(o.Seed, "geometry.nodes"),
		ids:       make([]chord.ID, o.Nodes),
		positions: make([]world.Position, o.Nodes),
		starts:    make([]int32, o.Nodes+1),
	}
	for i := range n.ids {
		n.ids[i], n.positions[i] = chord.ID(n.rand.Uint64()), node.RandomPosition(n.rand)
		if o.Even {
			n.ids[i] = chord.ID(uint64(i) * (math.MaxUint64/uint64(o.Nodes) + 1))
		}
	}
	slices.Sort(n.ids)
	n.geometry = shape.build(n)
	for node := range int32(o.Nodes) {
		t := table{n, node}
		n.geometry.link(t)
		for i := 1; i <= o.Sequential; i++ {
			t.add(t.ahead(i))
		}
		n.starts[node+1] = int32(len(n.links))
	}
	return n, nil
}

// Degree is the mean number of links that a node keeps.
func (n *Network) Degree() float64 { return float64(len(n.links)) / float64(n.Nodes) }

func (n *Network) neighbours(node int32) []int32 { return n.links[n.starts[node]:n.starts[node+1]] }

func (n *Network) latency(a, b int32) float64 { return n.positions[a].Latency(n.positions[b]) }

func (n *Network) successor(key chord.ID) int32 { return int32(chord.Successor(n.ids, key)) }

// table is the routing table of the node that is being built.
type table struct {
	*Network
	node int32
}

func (t table) id() chord.ID { return t.ids[t.node] }

// ahead returns the node that many places clockwise.
func (t table) ahead(places int) int32 { return int32((int(t.node) + places) % t.Nodes) }

func (t table) add(neighbour int32) {
	if neighbour != t.node && !slices.Contains(t.links[t.starts[t.node]:], neighbour) {
		t.links = append(t.links, neighbour)
	}
}

// addAdjacent links to the successor and the predecessor.
func (t table) addAdjacent() {
	t.add(t.ahead(1))
	t.add(t.ahead(t.Nodes - 1))
}

// addOneOf links to one of count nodes that run clockwise from first: a random
// one or, with PNS, the nearest of a sample.
func (t table) addOneOf(first, count int) {
	sample := 1
	if t.PNS {
		sample = min(count, pnsCandidates)
	}
	offset := t.rand.IntN(count)
	best, least := t.node, math.Inf(1)
	for i := range sample {
		candidate := int32((first + (offset+i)%count) % t.Nodes)
		if delay := t.latency(t.node, candidate); delay < least {
			best, least = candidate, delay
		}
	}
	t.add(best)
}
