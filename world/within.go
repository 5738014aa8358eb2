package world

import (
	"context"

	"peerscope/world/node"
)

// Refresher is a protocol whose observers keep what they saw at the end of a
// cycle. Refresh brings that up to date within one, in a world that is then thrown away.
type Refresher interface {
	Refresh()
}

// StepTo is StepContext, but calls look once the cycle has been played up to a
// mark of its trace. Looking spoils the world's metrics, so use a clone.
func (w *World) StepTo(ctx context.Context, mark node.Mark, look func()) error {
	w.network.LookAt(mark, func() {
		w.shapeIsNew = false
		for _, refresher := range FindAll[Refresher](w) {
			refresher.Refresh()
		}
		look()
	})
	return w.StepContext(ctx)
}
