package ring

import (
	"cmp"
	"slices"

	"peerscope/chord"
	"peerscope/tui/screen"
	"peerscope/tui/trace"
	"peerscope/world"
)

// Above these numbers, a snapshot holds an even sample of the nodes and no keys,
// and the story is only that of the selected node and its neighbours.
const (
	mostNodes   = 2048
	mostKeys    = 24
	mostInStory = 32
)

// goneCycles is how long a node that has gone is still drawn. A large ring would fill up with them.
const goneCycles, goneCyclesIfLarge = 12, 4

// outline is the ring as a whole: all that the Overview's pane needs.
type outline struct {
	notation
	total  int
	health chord.Health
	nodes  []node
	// sides counts the groups that cuts have made, or is 0.
	sides     int
	gone      []chord.Departure // newest first
	cycle     int
	recursive bool
	last      chord.Trace
	anyLookup bool
	past      screen.Past
}

type node struct {
	chord.Node
	side int
	// severed is true if a cut lies between it and its successor.
	severed bool
}

func captureOutline(w *world.World) outline {
	r, _ := world.Find[*chord.Ring](w)
	o := outline{
		notation: notationFor(r.Width(), r.Digits()), total: r.Len(), health: r.Health(),
		gone: r.Departures(), cycle: w.Cycle(), past: screen.Recent(w, 200), recursive: r.Settings().Routing == "recursive",
	}
	o.nodes = make([]node, min(r.Len(), mostNodes))
	for i := range o.nodes {
		o.nodes[i].Node = r.Node(i * r.Len() / len(o.nodes))
	}
	if w.Network().Partitioned() {
		o.findSides(w, r)
	}
	for i, mark := range o.past.Events {
		o.past.Events[i].Label = screen.Rename(mark.Label, func(slot int) string { return cmp.Or(o.nameAt(slot, int(mark.At)), "a node") })
	}
	o.last, o.anyLookup = r.LastLookup()
	return o
}

// findSides groups the nodes that can talk both ways. Beyond a few groups, the last takes the rest.
func (o *outline) findSides(w *world.World, r *chord.Ring) {
	var firsts []world.Peer
	for i := range o.nodes {
		n := &o.nodes[i]
		n.side = slices.IndexFunc(firsts, func(p world.Peer) bool { return screen.CanTalk(w, p, n.Peer) })
		if n.side < 0 && len(firsts) < len(sideGlyphs) {
			firsts = append(firsts, n.Peer)
		}
		if n.side < 0 {
			n.side = len(firsts) - 1
		}
		n.severed = n.Successor.Verdict != chord.Dead && !screen.CanTalk(w, n.Peer, r.Node(r.Rank(n.Successor.To)).Peer)
	}
	o.sides = len(firsts)
}

// nameAt names whoever had a slot just before a cycle.
func (o *outline) nameAt(slot, cycle int) string {
	for _, gone := range slices.Backward(o.gone) {
		if gone.Peer.Slot() == slot && gone.Cycle >= cycle-1 {
			return "node " + o.format(gone.ID)
		}
	}
	return o.liveName(slot)
}

// liveName names the node that has a slot now, or returns "".
func (o *outline) liveName(slot int) string {
	if i := slices.IndexFunc(o.nodes, func(n node) bool { return n.Peer.Slot() == slot }); i >= 0 {
		return "node " + o.format(o.nodes[i].ID)
	}
	return ""
}

type query struct {
	// The selected node is offset places from the owner of anchor, so that it stays selected
	// under churn and no key press waits for a snapshot. Until anchored, that is the first of chord.ids.
	anchor   chord.ID
	anchored bool
	offset   int
	// newcomer selects the latest peer instead, if it is still joining.
	newcomer bool
	tracing  bool
	key      chord.ID
	study    studyKey // zero outside the geometry view
}

type snapshot struct {
	outline
	query       query
	settings    chord.Settings
	partitioned bool
	onePeer     float64 // the fraction at which a join event adds one peer
	selected    chord.Tables
	stores      []store
	trace       chord.Trace
	// deciders has the tables of the nodes that chose the traced lookup's steps.
	deciders    map[chord.ID]*chord.Tables
	hops        []int
	keysPerPeer []float64
	study       *study
	log         *trace.Log
	places      map[world.Peer]chord.ID // of the moving messages' peers
}

// A store is a node's keys. Of each key, the first holder from it on has the main copy.
type store struct {
	id           chord.ID
	main, copies []chord.ID
}

// NameOf implements screen.Namer.
func (s *snapshot) NameOf(slot int) string {
	if s.total > 0 && s.selected.Peer.Slot() == slot {
		return "node " + s.format(s.selected.ID)
	}
	if name := s.liveName(slot); name != "" {
		return name
	}
	if i := slices.IndexFunc(s.gone, func(d chord.Departure) bool { return d.Peer.Slot() == slot }); i >= 0 {
		return "node " + s.format(s.gone[i].ID)
	}
	return ""
}

func selectedRank(w *world.World, r *chord.Ring, q query) int {
	live := w.Live()
	if id, known := r.IDOf(live[len(live)-1]); q.newcomer && known && r.Node(r.Rank(id)).Joining {
		return r.Rank(id)
	}
	if given := r.Settings().IDs; !q.anchored && len(given) > 0 {
		q.anchor = r.Width().ID(uint64(given[0]))
	}
	return (r.Rank(q.anchor) + q.offset%r.Len() + r.Len()) % r.Len()
}

func filter(w *world.World, q query) (trace.Filter, bool) {
	r, _ := world.Find[*chord.Ring](w)
	source := trace.Source{Protocol: chord.Spec.Name, OwnNames: true, Story: true}
	if r.Len() > mostInStory {
		rank := selectedRank(w, r, q)
		for place := -1; place <= 1; place++ {
			source.Peers = source.Peers.With(r.Node((rank + place + r.Len()) % r.Len()).Peer.Slot())
		}
	}
	return trace.Filter{Source: source}, q.study == studyKey{}
}

func capture(w *world.World, q query, log *trace.Log) snapshot {
	if q.study != (studyKey{}) {
		return snapshot{query: q, study: studies[q.study]()}
	}
	r, _ := world.Find[*chord.Ring](w)
	s := snapshot{
		outline: captureOutline(w), query: q, settings: *r.Settings(), hops: r.RecentHops(), log: log,
		partitioned: w.Network().Partitioned(), onePeer: 1 / float64(w.Config().Peers), places: map[world.Peer]chord.ID{},
	}
	if r.Len() == 0 {
		return s
	}
	rank := selectedRank(w, r, q)
	s.selected = r.Tables(rank)
	if q.tracing {
		s.traceLookup(r, rank)
	}
	if len(r.Keys()) <= mostKeys && r.Len() <= mostNodes {
		s.findKeys(r)
	}
	for _, m := range log.Moving() {
		for _, p := range [...]world.Peer{m.From, m.To} {
			if id, known := r.IDOf(p); known {
				s.places[p] = id
			}
		}
	}
	peers := w.Live()
	s.keysPerPeer = make([]float64, min(len(peers), max(1, mostNodes/s.settings.VirtualNodes)))
	for i := range s.keysPerPeer {
		s.keysPerPeer[i] = float64(r.KeysOwned(peers[i*len(peers)/len(s.keysPerPeer)]))
	}
	return s
}

func (s *snapshot) traceLookup(r *chord.Ring, rank int) {
	s.trace, s.deciders = r.Trace(rank, s.query.key), map[chord.ID]*chord.Tables{}
	for _, step := range s.trace.Steps {
		if s.deciders[step.From] == nil {
			s.deciders[step.From] = new(r.Tables(r.Rank(step.From)))
		}
	}
}

func (s *snapshot) findKeys(r *chord.Ring) {
	held, first := make([][]chord.ID, r.Len()), map[chord.ID]chord.ID{}
	for rank, n := range s.nodes {
		held[rank] = r.Held(rank)
		for _, key := range held[rank] {
			if holder, exists := first[key]; !exists || key.Distance(n.ID) < key.Distance(holder) {
				first[key] = n.ID
			}
		}
	}
	for rank, n := range s.nodes {
		st := store{id: n.ID}
		for _, key := range held[rank] {
			if first[key] == n.ID {
				st.main = append(st.main, key)
			} else {
				st.copies = append(st.copies, key)
			}
		}
		if len(held[rank]) > 0 {
			s.stores = append(s.stores, st)
		}
	}
}
