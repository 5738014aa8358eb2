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
	maxPeers    int  // in the picture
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
	source.FirstType, source.Types = q.page(w.Config())
	source.Among, source.Brief = true, true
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
	for serviceType, census := range w.Samples().ByType() {
		t := typeSummary{TypeCensus: census}
		if max(serviceType-s.query.serviceType, s.query.serviceType-serviceType) <= sampledTypes/2 {
			t.waits = sampleWaits(w, w.Members(serviceType))
		}
		if len(t.waits) > 0 {
			s.longestWait = max(s.longestWait, t.waits[0])
		}
		s.types = append(s.types, t)
	}
	if q.maxPeers > 0 {
		s.firstType, s.typeCount = s.query.page(w.Config())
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

// page returns the types to picture: as many whole ones as there is room for. It goes
// by their usual size, so that the page does not change with churn.
func (q query) page(c *world.Config) (first, count int) {
	const distinctColours = 12
	selected := min(q.serviceType, c.Types-1)
	if q.zoomed {
		return selected, 1
	}
	size := max(min(q.maxPeers*c.Types/c.Peers, distinctColours), 1)
	first = selected / size * size
	return first, min(size, c.Types-first)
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
