package world

import (
	"context"

	"peerscope/world/node"
)

// Step runs one cycle.
func (w *World) Step() {
	_ = w.StepContext(context.Background()) // only a context that ends gives an error
}

// StepContext runs one cycle, or gives up soon after the context ends. The
// world is then half way through a cycle, and must not be used again.
func (w *World) StepContext(ctx context.Context) error {
	w.ctx = ctx
	defer func() { w.ctx = nil }()
	w.applyDueEvents()
	w.cycle++
	w.nextOrder()
	w.stepChurn()
	w.requests.Arrive(w.cycle)
	for _, r := range w.protocols {
		w.activate(r.name)
		if !w.Interrupted() {
			r.protocol.Step()
		}
	}
	if err := w.network.RunCycle(ctx); err != nil {
		return err
	}
	w.requests.Serve()
	w.requests.CheckCargo(w.network)
	w.countMessages(len(w.live), w.network.EndCycle())
	for _, r := range w.protocols {
		if measurer, ok := r.protocol.(Measurer); ok {
			measurer.Measure()
		}
		if checker, ok := r.protocol.(Checker); ok {
			checker.Check()
		}
	}
	// Only now, since what the protocols have just measured may name these peers.
	w.remove(w.network.Ambushed(), false)
	w.closeCycle()
	return nil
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

// Interrupted reports whether the building or the cycle under way has been given
// up. A build or a Step that can take long should ask now and then, and return.
func (w *World) Interrupted() bool { return w.ctx != nil && w.ctx.Err() != nil }
