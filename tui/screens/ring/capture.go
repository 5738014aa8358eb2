package ring

import (
	"slices"

	"peerscope/chord"
	"peerscope/tui/screen"
	"peerscope/world"
)

// Above these numbers, a snapshot holds an even sample of the nodes and no keys.
const (
	mostNodes = 2048
	mostKeys  = 24
)

// outline is the ring as a whole: all that the Overview's pane needs.
type outline struct {
	notation
	total     int
	health    chord.Health
	nodes     []chord.Node
	keys      []chord.ID
	last      chord.Trace
	anyLookup bool
	past      screen.Past
}

func glance(w *world.World) outline {
	r, _ := world.Find[*chord.Ring](w)
	o := outline{notation: notationFor(r.Width(), r.Len()), total: r.Len(), health: r.Health(), past: screen.Recent(w, 200)}
	o.nodes = make([]chord.Node, min(r.Len(), mostNodes))
	for i := range o.nodes {
		o.nodes[i] = r.Node(i * r.Len() / len(o.nodes))
	}
	if len(r.Keys()) <= mostKeys {
		o.keys = slices.Clone(r.Keys())
	}
	o.last, o.anyLookup = r.LastLookup()
	return o
}

type query struct {
	// The selected node is offset places from the owner of anchor, so that it
	// stays selected under churn and no key press waits for a snapshot.
	anchor  chord.ID
	offset  int
	tracing bool
	key     chord.ID
	study   studyKey // zero outside the geometry view
}

type snapshot struct {
	outline
	query       query
	settings    chord.Settings
	partitioned bool
	onePeer     float64 // the fraction at which a join event adds one peer
	selected    chord.Tables
	trace       chord.Trace
	hops        []int
	keysPerPeer []float64
	study       *study
}

func capture(w *world.World, q query) snapshot {
	if q.study != (studyKey{}) {
		return snapshot{query: q, study: studies[q.study]()}
	}
	r, _ := world.Find[*chord.Ring](w)
	s := snapshot{
		outline: glance(w), query: q, settings: *r.Settings(), hops: r.RecentHops(),
		partitioned: w.Partitioned(), onePeer: 1 / float64(w.Config().Peers),
	}
	if r.Len() == 0 {
		return s
	}
	rank := (r.Rank(q.anchor) + q.offset%r.Len() + r.Len()) % r.Len()
	s.selected = r.Tables(rank)
	if q.tracing {
		s.trace = r.Trace(rank, q.key)
	}
	peers := w.Live()
	s.keysPerPeer = make([]float64, min(len(peers), max(1, mostNodes/s.settings.VirtualNodes)))
	for i := range s.keysPerPeer {
		s.keysPerPeer[i] = float64(r.KeysOwned(peers[i*len(peers)/len(s.keysPerPeer)]))
	}
	return s
}
