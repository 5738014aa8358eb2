package overlay

import (
	"math"
	"math/bits"
	"slices"

	"peerscope/world/node"
)

// Measures describes the graph of the live peers and their open links. One-way
// links count only in their direction. A value that does not exist is a NaN.
type Measures struct {
	// Degree is the mean number of links from a peer, and MaxDegree the most that lead to one.
	Degree, MaxDegree float64
	// Clustering is the mean, over peers, of the share of ordered pairs of their
	// neighbours that are linked. A peer with under two neighbours counts as 0.
	Clustering float64
	// PathLength is the mean hops of a shortest path, over the pairs that have one.
	PathLength float64
}

// clusteredPerSource is how many more peers are sampled for clustering, which is cheaper and varies more.
const clusteredPerSource = 16

// Measure takes paths from a random sample of peers to all others. With as many as are alive, it is exact.
func (v *View) Measure(sample int, r *node.Rand) Measures {
	live := v.peers.Live()
	if len(live) == 0 {
		return Measures{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	}
	g, drawn := v.graph(), sampleSlots(live, clusteredPerSource*sample, r)
	return Measures{
		Degree: float64(len(g.ends)) / float64(len(live)), MaxDegree: float64(g.maxInDegree()),
		Clustering: g.clustering(drawn), PathLength: g.pathLength(drawn[:min(sample, len(drawn))]),
	}
}

// sampleSlots returns the slots of up to n different peers, in random order.
func sampleSlots(live []node.Peer, n int, r *node.Rand) []int32 {
	slots := make([]int32, len(live))
	for i, p := range live {
		slots[i] = int32(p.Slot())
	}
	n = min(n, len(slots))
	for i := range n {
		j := i + r.IntN(len(slots)-i)
		slots[i], slots[j] = slots[j], slots[i]
	}
	return slots[:n]
}

// graph lists the far ends of the links from each slot, one slot after another.
type graph struct {
	first []int // by slot, with one more for the end
	ends  []int32
}

func (g *graph) slots() int { return len(g.first) - 1 }

func (g *graph) from(slot int32) []int32 { return g.ends[g.first[slot]:g.first[slot+1]] }

func (v *View) graph() *graph {
	// A slot's entry says in one read whether a link's end is alive, and whether the peer has listed it before.
	type entry struct {
		peer     node.Peer
		listedBy int32
	}
	entries := make([]entry, v.peers.Slots())
	for slot := range entries {
		entries[slot] = entry{v.peers.PeerAt(slot), -1}
	}
	g := &graph{first: make([]int, 1, len(entries)+1)}
	var listed []node.Peer
	for slot := range int32(len(entries)) {
		listed = v.farEnds(listed[:0], entries[slot].peer)
		entries[slot].listedBy = slot
		for _, p := range listed {
			if p == node.None || p.Slot() >= len(entries) {
				continue
			}
			if e := &entries[p.Slot()]; e.peer == p && e.listedBy != slot {
				e.listedBy, g.ends = slot, append(g.ends, int32(p.Slot()))
			}
		}
		g.first = append(g.first, len(g.ends))
		if slot == forecastAfter {
			g.ends = slices.Grow(g.ends, len(g.ends)/forecastAfter*len(entries)+len(entries))
		}
	}
	if v.OneWay() {
		return g
	}
	return g.mutual()
}

// forecastAfter is how many peers' links suggest the room for all, which spares a large graph much copying.
const forecastAfter = 512

func (v *View) farEnds(into []node.Peer, p node.Peer) []node.Peer {
	if p == node.None {
		return into
	}
	if v.OneWay() {
		return v.linker.Neighbours(into, p)
	}
	v.read(&v.links, p)
	for _, l := range v.links {
		into = append(into, l.Peer)
	}
	return into
}

// mutual keeps the links that both ends hold.
func (g *graph) mutual() *graph {
	for slot := range int32(g.slots()) {
		slices.Sort(g.from(slot))
	}
	kept := &graph{first: make([]int, 1, len(g.first)), ends: make([]int32, 0, len(g.ends))}
	for slot := range int32(g.slots()) {
		for _, end := range g.from(slot) {
			if _, held := slices.BinarySearch(g.from(end), slot); held {
				kept.ends = append(kept.ends, end)
			}
		}
		kept.first = append(kept.first, len(kept.ends))
	}
	return kept
}

func (g *graph) maxInDegree() int32 {
	degrees := make([]int32, g.slots())
	for _, end := range g.ends {
		degrees[end]++
	}
	return slices.Max(degrees)
}

func (g *graph) clustering(sample []int32) float64 {
	isNeighbour, sum := make([]uint8, g.slots()), 0.0
	for _, slot := range sample {
		neighbours, linked := g.from(slot), 0
		if len(neighbours) < 2 {
			continue
		}
		for _, a := range neighbours {
			isNeighbour[a] = 1
		}
		for _, a := range neighbours {
			for _, b := range g.from(a) {
				linked += int(isNeighbour[b])
			}
		}
		for _, a := range neighbours {
			isNeighbour[a] = 0
		}
		sum += float64(linked) / float64(len(neighbours)*(len(neighbours)-1))
	}
	return sum / float64(len(sample))
}

// pathLength searches breadth first from 64 sources at once, each a bit of a word.
func (g *graph) pathLength(sources []int32) float64 {
	var hops, paths int
	reached, fresh := make([]uint64, g.slots()), make([]uint64, g.slots())
	var frontier []wave
	var next []int32
	for batch := range slices.Chunk(sources, 64) {
		clear(reached)
		for i, slot := range batch {
			reached[slot], frontier = 1<<i, append(frontier, wave{slot, 1 << i})
		}
		for distance := 1; len(frontier) > 0; distance++ {
			next = g.advance(frontier, fresh, next[:0])
			frontier = frontier[:0]
			for _, slot := range next {
				arrived := fresh[slot] &^ reached[slot]
				fresh[slot] = 0
				if arrived != 0 {
					reached[slot] |= arrived
					frontier = append(frontier, wave{slot, arrived})
					hops, paths = hops+distance*bits.OnesCount64(arrived), paths+bits.OnesCount64(arrived)
				}
			}
		}
	}
	return float64(hops) / float64(paths)
}

// wave is the searches that have just reached a slot.
type wave struct {
	slot     int32
	searches uint64
}

// advance passes the searches along each link into fresh, and appends the slots that they touch.
func (g *graph) advance(frontier []wave, fresh []uint64, touched []int32) []int32 {
	// A wide frontier touches most slots. Listing them all in order then spares a test
	// for each link, and lets the next round read the graph in order.
	wide := len(frontier) > len(fresh)/64
	for _, w := range frontier {
		for _, end := range g.from(w.slot) {
			if !wide && fresh[end] == 0 {
				touched = append(touched, end)
			}
			fresh[end] |= w.searches
		}
	}
	if wide {
		for slot := range int32(len(fresh)) {
			touched = append(touched, slot)
		}
	}
	return touched
}
