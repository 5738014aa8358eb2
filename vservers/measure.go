package vservers

import (
	"slices"

	"peerscope/world"
)

// LMRWindow is the cycles over which the load movement ratio is stated. The paper
// names none, and without one the ratio grows with the length of the run.
const LMRWindow = 1200

type meters struct {
	p999, overloaded, overCapacity *world.Mean
	lmr, dhtLMR, movedVsDHT        *world.Mean
	bandwidthLost, thrashing       *world.Mean
	lmrTotal, serversPerPeer       *world.Gauge
	transferCount, heldCount       *world.Counter

	moved, movedByChurn int64   // load, since the last measurement
	movedShare          float64 // of the stored load, since the start
}

func newMeters(w *world.World) meters {
	return meters{
		p999:           w.Mean("vs_p999", "Utilization of the peer at the 99.9th percentile."),
		overloaded:     w.Mean("vs_overloaded", "Share of peers above the upper threshold."),
		overCapacity:   w.Mean("vs_over_capacity", "Share of peers whose utilization is above 1."),
		lmr:            w.Mean("vs_lmr", "Load movement ratio: load that the balancer moves in 1,200 cycles, over all stored load."),
		lmrTotal:       w.Gauge("vs_lmr_total", "Load that the balancer has moved since the start, over all stored load."),
		dhtLMR:         w.Mean("vs_dht_lmr", "Load that joins and departures move in 1,200 cycles, over all stored load."),
		movedVsDHT:     w.Mean("vs_moved_vs_dht", "Load moved by the balancer over load moved by joins and departures."),
		bandwidthLost:  w.Mean("vs_bandwidth_lost", "Share of moved load in transfers that broke, or during which either peer reached its threshold."),
		thrashing:      w.Mean("vs_thrashing", "Share of transfers that move a server again within five periods."),
		transferCount:  w.Counter("vs_transfers", "Completed transfers of virtual servers."),
		heldCount:      w.Counter("vs_held", "Transfers that the edge rule held back."),
		serversPerPeer: w.Gauge("vs_servers", "Virtual servers per peer."),
	}
}

// Measure implements world.Measurer.
func (b *Balancer) Measure() {
	b.reviewTransfers()
	moved, churned, stored := float64(b.moved), float64(b.movedByChurn), float64(b.objects.weight)
	b.moved, b.movedByChurn = 0, 0
	b.lmr.AddRatio(moved*LMRWindow, stored)
	b.dhtLMR.AddRatio(churned*LMRWindow, stored)
	b.movedVsDHT.AddRatio(moved, churned)
	b.movedShare += moved / max(stored, 1)
	b.lmrTotal.Set(b.movedShare)
	b.serversPerPeer.Set(world.Missing)
	if peers := len(b.w.Live()); peers > 0 {
		b.serversPerPeer.Set(float64(b.circle.len()) / float64(peers))
		b.measureUtilization(peers)
	}
}

// measureUtilization makes one pass over the peers, and sorts only the few fullest.
func (b *Balancer) measureUtilization(peers int) {
	rank := peers/1000 + 1 // of the 99.9th percentile, from the top
	top, floor := b.highest[:0], -1.0
	overloaded, overCapacity := 0, 0
	for i := range b.hosts {
		h := &b.hosts[i]
		if h.peer == world.None {
			continue
		}
		utilization := b.utilization(h)
		overloaded += oneIf(utilization > b.upper(h))
		overCapacity += oneIf(utilization > 1)
		if utilization > floor {
			top = append(top, utilization)
			if len(top) > 2*rank {
				top = keepLargest(top, rank)
				floor = top[0]
			}
		}
	}
	b.highest = keepLargest(top, rank)
	b.p999.Add(b.highest[0])
	b.overloaded.Add(float64(overloaded) / float64(peers))
	b.overCapacity.Add(float64(overCapacity) / float64(peers))
}

// keepLargest leaves the n largest values, in ascending order.
func keepLargest(values []float64, n int) []float64 {
	slices.Sort(values)
	return append(values[:0], values[len(values)-n:]...)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// PeerValues implements world.PeerValuer.
func (b *Balancer) PeerValues() []world.PeerValue {
	return []world.PeerValue{{Name: "vs_peer_utilization", Help: "A peer's load over its capacity.", Of: b.Utilization}}
}
