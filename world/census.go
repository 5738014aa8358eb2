package world

import (
	"peerscope/world/overlay"
)

// census is what the world knows of its overlay.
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
