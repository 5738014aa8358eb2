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
	overlay    *overlay.View
	shape      *overlay.Census // the last one taken
	shapeIsNew bool            // nothing has changed since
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
	if !w.shapeIsNew {
		w.shape, w.shapeIsNew = new(w.overlay.Census(len(w.members))), true
	}
	return w.shape
}

// Census counts the peers of each type, in one pass over the population. In a large
// world that is watched, its clusters and superpeers may be up to overlay.period cycles old.
func (w *World) Census() []TypeCensus {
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
