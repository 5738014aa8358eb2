package live

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"peerscope/internal/parallel"
	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
)

const (
	// slowCycle is the longest that a viewer who changes screen should wait for a snapshot.
	slowCycle = 15 * time.Millisecond
	// slowPeers is a population whose first cycle is expected to be that slow.
	slowPeers    = 20_000
	jumpFrameGap = 150 * time.Millisecond
)

// publisher is the part of a runner that makes frames.
type publisher struct {
	stale     bool // the worlds have changed since the last frame
	urgent    bool // by a user's doing, so the frame rate does not apply
	nextFrame time.Time
	snapshots map[Request]any
	// provisional marks the snapshots that were taken in advance, and so without their messages.
	provisional map[Request]bool
	// statusWithin holds the headers of the variants that were looked at within a cycle.
	statusWithin  map[int]variantStatus
	pendingNotice Notice
	meter         rateMeter

	settings       *world.Scenario // a copy for viewers, or nil if out of date
	settingsEvents int             // how many events that copy has seen
}

// publish gives the viewers a frame of the present.
func (r *runner) publish() {
	began := time.Now()
	r.snapshots = r.capture(nil)
	r.stale, r.urgent = false, false
	// Costly snapshots get at most a third of the time.
	r.nextFrame = began.Add(max(time.Second/time.Duration(r.session.options.FrameRate), 3*time.Since(began)))

	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timeline, s.eventsDone, s.frame.Snapshots = r.timeline, r.now.events, r.snapshots
	s.cursor = cursor{}
	if r.within() {
		s.cursor = r.target.cursor
	}
	status := &s.frame.Status
	status.Behind, status.Undoable = s.pendingChanges.Load() > 0, s.history.present > 0
	status.Err, status.Begun, status.Variants = r.err, r.begun, r.timeline.variants
	s.history.current().furthest, status.Notes = r.furthest, s.history.current().notes
	if failure, ok := errors.AsType[*parallel.Panic](r.timeline.uncopyable); ok {
		status.Notes = append(slices.Clip(status.Notes), fmt.Sprint("Going back replays the run from its start: ", failure.Value))
	}
	if r.pendingNotice.Text != "" {
		status.Notice, status.Notices, r.pendingNotice = r.pendingNotice, status.Notices+1, Notice{}
	}
	if r.now.worlds != nil {
		r.describeWorlds(status, len(s.commands) == 0)
	} else {
		status.Cycle, status.Target = r.target.cycle, r.target.cycle
	}
	s.notifyLocked()
}

// describeWorlds leaves alone what the viewers changed in advance, until their orders are done.
func (r *runner) describeWorlds(status *Status, caughtUp bool) {
	w := r.now.worlds[0]
	status.Cycle, status.Target, status.Furthest = w.Cycle(), r.target.cycle, max(r.furthest, w.Cycle())
	status.Metrics = w.Metrics()
	status.Vitals, status.Violations, status.Rate = nil, 0, r.meter.perSecond
	for variant, w := range r.now.worlds {
		h, seen := r.statusWithin[variant]
		if !seen {
			h = statusOf(w)
		}
		status.Vitals, status.Violations = append(status.Vitals, h.Vitals), status.Violations+h.violations
	}
	status.Within = r.within()
	status.Elapsed = time.Duration(w.Network().Millis(r.markIn(0).At%node.Cycle) * float64(time.Millisecond))
	if events := len(w.PastEvents()); r.settings == nil || events != r.settingsEvents {
		r.settings, r.settingsEvents = w.Settings().Clone(), events
	}
	if caughtUp || r.seeking() {
		status.Settings, status.Ready = r.settings, true
	}
}

type variantStatus struct {
	Vitals
	violations int
}

func statusOf(w *world.World) variantStatus {
	c := w.Config()
	_, violations := w.Violations()
	return variantStatus{Vitals{len(w.Live()), c.Load, c.Churn.Rate, c.Network.Loss, w.Requests().Load() / c.Load, w.Network().Partitioned()}, violations}
}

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
		r.snapshots = r.capture(r.snapshots)
		r.session.mu.Lock()
		defer r.session.mu.Unlock()
		r.session.frame.Snapshots = r.snapshots
		r.session.notifyLocked()
	}
}

// capture returns a snapshot for each request, reusing those known to be current.
func (r *runner) capture(known map[Request]any) map[Request]any {
	slow := r.cycleTime > slowCycle || r.now.worlds != nil && r.now.worlds[0].Slots() > slowPeers
	if known == nil {
		r.provisional, r.statusWithin, r.storyDue = map[Request]bool{}, map[int]variantStatus{}, time.Time{}
	}
	r.updateRecordings()
	snapshots, shown := map[Request]any{}, map[Request]bool{}
	for _, request := range r.session.requests(false) {
		shown[request] = true
	}
	due := make([][]Request, len(r.now.worlds))
	for _, request := range r.session.requests(slow) {
		_, listed := snapshots[request]
		snapshot, have := known[request]
		if !listed && request.Variant < len(due) && (!have || shown[request] && r.provisional[request]) {
			due[request.Variant] = append(due[request.Variant], request)
		}
		snapshots[request] = snapshot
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
		if err := parallel.Protect(func() error { logs[request] = r.logFor(request, hurried); return nil }); err != nil {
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

// rateMeter measures cycles a second.
type rateMeter struct {
	since     time.Time
	cycles    int
	perSecond float64
}

func (r *rateMeter) count(now time.Time) {
	if r.cycles == 0 {
		r.since = now
	} else if elapsed := now.Sub(r.since); elapsed >= time.Second {
		*r = rateMeter{since: now, perSecond: float64(r.cycles) / elapsed.Seconds()}
	}
	r.cycles++
}
