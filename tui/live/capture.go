package live

import (
	"peerscope/internal/parallel"
	"peerscope/tui/trace"
	"peerscope/world"
)

// captureNew answers viewers who have changed screen or selection since the last frame.
func (r *runner) captureNew() {
	missing := false
	for _, request := range r.session.requests(false) {
		_, have := r.snapshots[request]
		missing = missing || !have || r.provisional[request]
	}
	switch {
	case !missing:
	case r.stale:
		r.publish()
	default:
		r.snapshots = r.capture(r.snapshots, false)
		r.session.mu.Lock()
		defer r.session.mu.Unlock()
		r.session.frame.Snapshots = r.snapshots
		r.session.notifyLocked()
	}
}

// slow is true if a viewer who changes screen should not have to wait for a cycle to end.
func (r *runner) slow() bool {
	return r.cycleTime > slowCycle || r.now.worlds != nil && r.now.worlds[0].Slots() > slowPeers
}

// capture adds a snapshot for each request to those known to be current.
func (r *runner) capture(known map[Request]any, withStandby bool) map[Request]any {
	r.updateRecordings()
	snapshots, shown := map[Request]any{}, map[Request]bool{}
	for _, request := range r.session.requests(false) {
		shown[request] = true
	}
	due := make([][]Request, len(r.now.worlds))
	for _, request := range r.session.requests(true) {
		_, listed := snapshots[request]
		snapshot, have := known[request]
		if listed || !have && !shown[request] && !withStandby {
			continue
		}
		snapshots[request] = snapshot
		if request.Variant < len(due) && (!have || shown[request] && r.provisional[request]) {
			due[request.Variant] = append(due[request.Variant], request)
		}
	}
	for variant, requests := range due {
		r.captureVariant(variant, requests, shown, known != nil, snapshots)
	}
	return snapshots
}

func (r *runner) captureVariant(variant int, requests []Request, shown map[Request]bool, hurried bool, into map[Request]any) {
	if len(requests) == 0 {
		return
	}
	logs := map[Request]*trace.Log{}
	for _, request := range requests {
		_, traces := request.Probe.(Tracer)
		r.provisional[request] = traces && !shown[request]
		err := parallel.Protect(func() error {
			logs[request] = r.logFor(request, hurried)
			return nil
		})
		if err != nil {
			into[request] = err
		}
	}
	looked := false
	look := func(w *world.World) {
		looked, r.statusWithin[variant] = true, statusOf(w)
		for request, log := range logs {
			into[request] = snapshotOf(request.Probe, w, log)
		}
	}
	r.lookAt(variant, look)
	if !looked { // the replay was given up, so another frame will follow
		look(r.now.worlds[variant])
	}
}

// snapshotOf returns an error for a probe that panics.
func snapshotOf(probe Probe, w *world.World, log *trace.Log) (snapshot any) {
	err := parallel.Protect(func() error {
		if tracer, traces := probe.(Tracer); traces {
			snapshot = tracer.CaptureWith(w, log)
		} else {
			snapshot = probe.Capture(w)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return snapshot
}
