package clusters

import (
	"cmp"
	"slices"

	"peerscope/myconet"
	"peerscope/tui/screen"
	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/overlay"
)

const (
	mostPeers = 600 // in a picture
	// sampledTypes bounds the types whose queues are sampled, around the selected one.
	sampledTypes  = 128
	sampledQueues = 48
	chartedCycles = 160
	usualWait     = 8  // cycles of work; the least scale for queues
	mostLinks     = 64 // listed for one peer
)

type query struct {
	serviceType int  // the selected type
	zoomed      bool // only that type is pictured
	maxPeers    int  // for peers in the picture
	slot        int  // of the inspected peer, if zoomed
}

type snapshot struct {
	query                query
	cycle, alive         int
	overlay, tiered      bool
	types                []typeSummary
	longestWait          float64 // the scale for queues
	firstType, typeCount int     // the types in the picture
	partial              bool
	thinned              bool   // the picture has only some of the links
	onlyGraph            bool   // the links lead one way, and no requests arrive
	nodes                []node // cluster by cluster
	links, severed       []link
	gone                 []gonePeer
	index                map[world.Peer]int // into nodes
	log                  *trace.Log
	clusters             int
	inspected            *inspection
	past                 screen.Past
}

type typeSummary struct {
	world.TypeCensus
	// waits samples the cycles that its peers need to clear their queues, longest first.
	waits []float64
}

type node struct {
	peer                world.Peer
	serviceType, queued int
	capacity            float64
	role                overlay.Role
	cluster             int
	// parent is the node that this biomass hangs on, or -1.
	parent int
}

// A link joins two nodes, by their places in the snapshot.
type link struct{ a, b int }

type inspection struct {
	node
	oldestWait int
	degree     int
	links      []neighbour
	rules      []myconet.Firing
}

type neighbour struct {
	overlay.Link
	open bool
}

// filter wants the overlay's messages, and any that move requests.
func filter(w *world.World, q query) (trace.Filter, bool) {
	source := trace.Source{Protocol: myconet.Spec.Name, Requests: true, Story: true}
	if !w.Settings().Runs(source.Protocol) {
		source.Protocol = ""
	}
	if q.zoomed && q.slot >= 0 {
		source.Peers = source.Peers.With(q.slot)
		return trace.Filter{Source: source}, true
	}
	page := snapshot{query: q}
	page.query.serviceType = min(q.serviceType, w.Config().Types-1)
	page.choosePage(w.Config())
	source.FirstType, source.Types, source.Among, source.Brief = page.firstType, page.typeCount, true, true
	return trace.Filter{Source: source}, true
}

func capturePane(w *world.World, q query) snapshot { return capture(w, q, &trace.Log{}) }

func capture(w *world.World, q query, log *trace.Log) snapshot {
	s := snapshot{query: q, log: log, longestWait: usualWait, cycle: w.Cycle(), alive: len(w.Live()), overlay: w.Overlay().Exists(), tiered: w.Overlay().Tiered()}
	s.past, s.onlyGraph = screen.Recent(w, chartedCycles), w.Overlay().OneWay() && w.Config().Workload.Arrivals == "none"
	inspected := world.None
	if q.zoomed {
		inspected = w.PeerAt(q.slot)
	}
	if inspected != world.None {
		s.query.serviceType, s.inspected = w.Type(inspected), inspect(w, inspected)
	}
	s.query.serviceType = min(s.query.serviceType, w.Config().Types-1)
	for kind, census := range w.Census() {
		t := typeSummary{TypeCensus: census}
		if max(kind-s.query.serviceType, s.query.serviceType-kind) <= sampledTypes/2 {
			t.waits = sampleWaits(w, w.Members(kind))
		}
		if len(t.waits) > 0 {
			s.longestWait = max(s.longestWait, t.waits[0])
		}
		s.types = append(s.types, t)
	}
	if q.maxPeers > 0 {
		s.choosePage(w.Config())
		s.gather(w, inspected)
	}
	return s
}

func sampleWaits(w *world.World, members []world.Peer) []float64 {
	waits := make([]float64, min(len(members), sampledQueues))
	for i := range waits {
		p := members[i*len(members)/len(waits)]
		waits[i] = float64(w.Requests().Length(p)) / w.Rate(p)
	}
	slices.SortFunc(waits, func(a, b float64) int { return cmp.Compare(b, a) })
	return waits
}

// choosePage picks as many whole types as there is room for. It goes by their
// usual size, so that the page does not change with churn.
func (s *snapshot) choosePage(c *world.Config) {
	const distinctColours = 12
	s.firstType, s.typeCount = s.query.serviceType, 1
	if !s.query.zoomed {
		page := max(min(s.query.maxPeers*c.Types/c.Peers, distinctColours), 1)
		s.firstType = s.query.serviceType / page * page
		s.typeCount = min(page, c.Types-s.firstType)
	}
}

// gather copies the page's clusters. Of a type too large for the picture it
// takes a connected part, around the inspected peer if that is not in the usual part.
func (s *snapshot) gather(w *world.World, inspected world.Peer) {
	s.index = map[world.Peer]int{}
	g := gatherer{w, s, s.index}
	limit := min(s.query.maxPeers*3/2, mostPeers) // some types are larger than usual
	for kind := s.firstType; kind < s.firstType+s.typeCount; kind++ {
		members := w.Members(kind)
		end, before := limit, len(s.nodes)
		if len(members) > limit {
			end = s.query.maxPeers
		}
		for _, p := range members[:min(len(members), mostPeers)] {
			g.cluster(p, end)
		}
		s.partial = s.partial || len(s.nodes)-before < len(members)
	}
	if _, pictured := g.index[inspected]; inspected != world.None && !pictured {
		s.nodes, s.clusters = nil, 0
		clear(g.index)
		g.cluster(inspected, s.query.maxPeers)
	}
	if w.Overlay().OneWay() {
		g.connectOneWay(inspected)
	} else {
		g.connect()
		g.findGone()
	}
}

type gatherer struct {
	w     *world.World
	s     *snapshot
	index map[world.Peer]int
}

// cluster adds the peers of root's type that root can reach, until there are end nodes.
func (g gatherer) cluster(root world.Peer, end int) {
	first := len(g.s.nodes)
	if !g.add(root, end) {
		return
	}
	for i := first; i < len(g.s.nodes); i++ {
		for _, l := range g.ownLinks(i) {
			// A hypha comes with its biomass, so that the edge of a sample is not bare.
			if g.add(l.Peer, end) && g.w.Overlay().Role(l.Peer) != overlay.Leaf {
				for _, child := range g.ownLinks(len(g.s.nodes) - 1) {
					if g.w.Overlay().Role(child.Peer) == overlay.Leaf {
						g.add(child.Peer, end)
					}
				}
			}
		}
	}
	g.s.clusters++
}

// ownLinks returns a node's open links to its own type.
func (g gatherer) ownLinks(i int) []overlay.Link {
	n := g.s.nodes[i]
	return slices.DeleteFunc(slices.Clone(g.w.Overlay().Links(n.peer)), func(l overlay.Link) bool { return int(l.Type) != n.serviceType || !g.w.Overlay().Open(n.peer, l) })
}

func (g gatherer) add(p world.Peer, end int) bool {
	if _, seen := g.index[p]; seen || len(g.s.nodes) >= end {
		return false
	}
	n := describe(g.w, p)
	n.cluster, g.index[p] = g.s.clusters, len(g.s.nodes)
	g.s.nodes = append(g.s.nodes, n)
	return true
}

// connect adds the links among the nodes, and hangs each biomass on a hypha of its cluster.
func (g gatherer) connect() {
	for i := range g.s.nodes {
		n := &g.s.nodes[i]
		for _, l := range g.w.Overlay().Links(n.peer) {
			j, pictured := g.index[l.Peer]
			if pictured && !g.w.Network().Reaches(n.peer, l.Peer) && g.s.nodes[j].serviceType == n.serviceType && len(g.s.severed) < mostPeers/4 {
				g.s.severed = append(g.s.severed, link{i, j})
			}
			if !pictured || !g.w.Overlay().Open(n.peer, l) {
				continue
			}
			if other := g.s.nodes[j]; n.role == overlay.Leaf && other.role != overlay.Leaf && other.cluster == n.cluster {
				n.parent = j
			}
			if i < j && len(g.s.links) < 8*mostPeers {
				g.s.links = append(g.s.links, link{i, j})
			}
		}
	}
}

func describe(w *world.World, p world.Peer) node {
	return node{peer: p, serviceType: w.Type(p), capacity: w.Rate(p), queued: w.Requests().Length(p), role: w.Overlay().Role(p), parent: -1}
}

func inspect(w *world.World, p world.Peer) *inspection {
	links := w.Overlay().Links(p)
	in := &inspection{node: describe(w, p), degree: len(links)}
	if queue := w.Requests().Queue(p); len(queue) > 0 {
		in.oldestWait = w.Cycle() - queue[0].Arrival + 1
	}
	for _, l := range links[:min(len(links), mostLinks)] {
		in.links = append(in.links, neighbour{l, w.Overlay().Open(p, l)})
	}
	slices.SortFunc(in.links, func(a, b neighbour) int {
		return cmp.Or(cmp.Compare(b.Role(), a.Role()), cmp.Compare(a.Peer.Slot(), b.Peer.Slot()))
	})
	if hyphae, ok := world.Find[*myconet.Overlay](w); ok {
		in.rules = hyphae.Recent(p)
	}
	return in
}
