package servers

import (
	"math"

	"peerscope/tui/screen"
	"peerscope/vservers"
	"peerscope/world"
)

const (
	mostTiles     = 4096
	mostTransfers = 48
	chartCycles   = 600
	histogramBins = 200
)

// summary is the spread of utilization, which is all that the Overview needs.
type summary struct {
	settings           vservers.Settings
	peers, inFlight    int
	underloaded, over  int
	p999, lower, upper float64
	bins               []float64 // from 0 to top; the last also counts whatever is beyond
	top                float64
}

type snapshot struct {
	summary
	lmrSeconds float64 // the window of vs_lmr
	scheme     vservers.Scheme
	// tiles has the highest utilization of each group of peersPerTile, small peers first.
	tiles        []float64
	peersPerTile int
	transfers    []transfer
	decisions    []vservers.Decision
	hosts        []host // only of a small table
	totals       world.Row
	past         screen.Past
}

type transfer struct {
	vservers.Transfer
	sender, receiver      float64 // utilizations
	progress, secondsLeft float64
}

func summarise(w *world.World) summary {
	b, _ := world.Find[*vservers.Balancer](w)
	s := summary{settings: b.Settings(), peers: len(w.Live()), inFlight: len(b.Transfers())}
	s.lower, s.upper = b.Thresholds()
	s.p999, _ = w.Last().Get("vs_p999")
	s.top = math.Ceil(max(2, 1.5*w.Requests().Load(), 1.2*s.upper))
	s.bins = make([]float64, histogramBins)
	for _, p := range w.Live() {
		utilization := b.Utilization(p)
		s.bins[min(int(utilization/s.top*float64(len(s.bins))), len(s.bins)-1)]++
		if utilization < s.lower {
			s.underloaded++
		} else if utilization > s.upper {
			s.over++
		}
	}
	return s
}

func capture(w *world.World, _ struct{}) snapshot {
	b, _ := world.Find[*vservers.Balancer](w)
	s := snapshot{
		summary: summarise(w), lmrSeconds: vservers.LMRWindow * w.Config().CycleTime.Clock().Seconds(), scheme: b.Scheme(),
		hosts: hosts(w, b), decisions: b.Decisions(), totals: w.Summary(), past: screen.Recent(w, chartCycles),
	}
	s.tiles, s.peersPerTile = tiles(w, b)
	utilization := func(p world.Peer) float64 {
		if !w.Alive(p) {
			return world.Missing
		}
		return b.Utilization(p)
	}
	for _, t := range b.Transfers()[:min(s.inFlight, mostTransfers)] {
		net := w.Network()
		s.transfers = append(s.transfers, transfer{t, utilization(t.From), utilization(t.To), t.Progress(net.Now()), net.Millis(max(t.Due-net.Now(), 0)) / 1000})
	}
	return s
}

// tiles orders the peers by capacity and then by slot, so that each keeps its place.
func tiles(w *world.World, b *vservers.Balancer) (hottest []float64, peersPerTile int) {
	var next [257]int // for each capacity, the place of its next peer
	for _, p := range w.Live() {
		next[int(w.Grade(p))+1]++
	}
	for capacity := 1; capacity < len(next); capacity++ {
		next[capacity] += next[capacity-1]
	}
	peersPerTile = max(1, (len(w.Live())+mostTiles-1)/mostTiles)
	hottest = make([]float64, (len(w.Live())+peersPerTile-1)/peersPerTile)
	for slot := range w.Slots() {
		if p := w.PeerAt(slot); p != world.None {
			tile := &hottest[next[int(w.Grade(p))]/peersPerTile]
			*tile = max(*tile, b.Utilization(p))
			next[int(w.Grade(p))]++
		}
	}
	return hottest, peersPerTile
}
