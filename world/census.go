package world

import (
	"peerscope/world/overlay"
)

// TypeCensus is what an observer sees of one service type.
type TypeCensus struct {
	Peers, Capacity, Superpeers, Queued int
	// Clusters counts the connected groups of the type's peers. It is 0 without an overlay.
	Clusters int
}

type census struct {
	overlay *overlay.View
	shape   *overlay.Census `clone:"drop"` // nil since the last change
	graphGauges
}

func (w *World) initOverlay() {
	w.overlay = overlay.NewView(w, w.settings.Overlay.Protocol)
	w.addGraphGauges(graphMetrics[:censusMetrics])
}

func (w *World) provideFixedLinks() {
	if list := w.settings.Data.Overlay; list.Len() > 0 {
		w.overlay.ProvideFixed(w, min(list.Peers(), w.Slots()), list.Len(), list.Link)
	}
}

func (w *World) overlayShape() *overlay.Census {
	if w.shape == nil {
		w.shape = new(w.overlay.Census(len(w.members)))
	}
	return w.shape
}

// Census counts the peers of each type, in one pass over the population.
func (w *World) Census() []TypeCensus {
	shape, types := w.overlayShape(), make([]TypeCensus, len(w.members))
	for kind, members := range w.members {
		types[kind] = TypeCensus{
			Peers: len(members), Capacity: w.requests.CapacityOf(kind), Queued: w.requests.Queued(kind),
			Superpeers: shape.Superpeers[kind], Clusters: shape.ClustersOf[kind],
		}
	}
	return types
}
