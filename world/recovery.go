package world

import "fmt"

// Paused reports whether a peer's nodes stand still, or did at the end of the last cycle. A checker should excuse it.
func (w *World) Paused(p Peer) bool { return w.network.Paused(p) }

// WholeOverlay says why a protocol's links are not one graph of live peers, or returns nil.
// If clustered, the peers of each type must also be connected among themselves. It is for a Recoverer.
func (w *World) WholeOverlay(protocol string, clustered bool) error {
	links := w.overlay.Of(protocol)
	shape := links.Census(len(w.members))
	if shape.Components > 1 {
		return fmt.Errorf("its overlay is in %d parts", shape.Components)
	}
	for kind, clusters := range shape.ClustersOf {
		if clustered && clusters > 1 {
			return fmt.Errorf("type %s is in %d clusters", TypeName(kind), clusters)
		}
	}
	for _, p := range w.live {
		for _, l := range links.Links(p) {
			if !w.Alive(l.Peer) {
				return fmt.Errorf("%v still links to %v, which is gone", p, l.Peer)
			}
		}
	}
	return nil
}
