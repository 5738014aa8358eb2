package world

import "peerscope/world/metric"

// Samples returns the distributions and the counts by type, for observers.
func (w *World) Samples() Samples { return Samples{w} }

// Samples holds what a world knows beyond one number for each metric.
type Samples struct{ w *World }

// PeerValue is something that every peer has, such as the length of its queue.
type PeerValue struct {
	Name, Help string
	// Of takes a live peer, and may return Missing.
	Of func(p Peer) float64
}

// PeerValuer is a protocol that has values of its own for each peer.
type PeerValuer interface {
	PeerValues() []PeerValue
}

// PeerValues lists the values that the world and its protocols have for each peer. They hold until the next step.
func (s Samples) PeerValues() []PeerValue {
	w := s.w
	values := []PeerValue{
		{"peer_capacity", "Requests that a peer serves in a cycle.", w.Rate},
		{"peer_queue", "Requests that wait at a peer.", func(p Peer) float64 { return float64(w.requests.Length(p)) }},
		{"peer_msgs", "Messages that a peer has sent and received since it joined.", func(p Peer) float64 { return float64(w.network.Handled(p)) }},
	}
	if w.overlay.Exists() {
		values = append(values, PeerValue{"peer_degree", "A peer's links in the overlay.", func(p Peer) float64 { return float64(len(w.overlay.Links(p))) }})
	}
	for _, valuer := range FindAll[PeerValuer](w) {
		values = append(values, valuer.PeerValues()...)
	}
	return values
}

// OverPeers returns a value's distribution over the live peers. If there are more
// than most, it takes some at even steps.
func (s Samples) OverPeers(v PeerValue, most int) metric.NamedHistogram {
	var samples metric.Samples
	live := s.w.live
	stride := (len(live) + most - 1) / most
	for i := 0; i < len(live); i += stride {
		samples.Add(v.Of(live[i]), 1)
	}
	return metric.NamedHistogram{Name: v.Name, Help: v.Help, Histogram: samples.Histogram()}
}

// Taken returns each distribution over the run's second half.
func (s Samples) Taken() []metric.NamedHistogram { return s.w.metrics.Histograms() }

// All returns those, and then each peer value's distribution.
func (s Samples) All() []metric.NamedHistogram {
	all := s.Taken()
	for _, v := range s.PeerValues() {
		all = append(all, s.OverPeers(v, MaxPeers))
	}
	return all
}

// Listen passes on a distribution's samples as they are taken, each with the
// number of times that it counts. It reports whether there is one of that name.
func (s Samples) Listen(name string, listener func(value float64, n int)) bool {
	return s.w.metrics.Listen(name, listener)
}

// TypeCensus is what an observer sees of one service type.
type TypeCensus struct {
	Peers, Capacity, Superpeers, Queued int
	// Clusters counts the connected groups of the type's peers. It is 0 without an overlay.
	Clusters int
}

// ByType counts the peers of each type, in one pass over the population. In a large
// world that is watched, its clusters and superpeers may be up to overlay.period cycles old.
func (s Samples) ByType() []TypeCensus {
	w := s.w
	shape, types := w.shape, make([]TypeCensus, len(w.members))
	if shape == nil || !w.watchedAndLarge() {
		shape = w.overlayShape()
	}
	for kind, members := range w.members {
		types[kind] = TypeCensus{
			Peers: len(members), Capacity: w.requests.CapacityOf(kind), Queued: w.requests.Queued(kind),
			Superpeers: shape.Superpeers[kind], Clusters: shape.ClustersOf[kind],
		}
	}
	return types
}
