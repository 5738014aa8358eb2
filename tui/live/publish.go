package live

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"peerscope/internal/parallel"
	"peerscope/world"
	"peerscope/world/node"
)

const (
	// slowCycle is the longest that a viewer who changes screen should wait for a snapshot.
	slowCycle = 15 * time.Millisecond
	// slowPeers is a population whose first cycle is expected to be that slow.
	slowPeers = 20_000
	// standbyShare is the most of the time that goes to screens which nobody shows.
	standbyShare = 0.05
	jumpFrameGap = 150 * time.Millisecond
)

// publisher is the part of a runner that makes frames.
type publisher struct {
	stale     bool // the worlds have changed since the last frame
	urgent    bool // by a user's doing, so the frame rate does not apply
	nextFrame time.Time
	// nextStandby is when the screens that nobody shows may be captured again.
	nextStandby time.Time
	snapshots   map[Request]any
	// provisional marks the snapshots that were taken in advance, and so without their messages.
	provisional map[Request]bool
	// statusWithin holds the status of the variants that were looked at within a cycle.
	statusWithin  map[int]variantStatus
	pendingNotice Notice
	meter         rateMeter

	settings       *world.Scenario // a copy for viewers, or nil if out of date
	settingsEvents int             // how many events that copy has seen
}

// publish gives the viewers a frame of the present.
func (r *runner) publish() {
	began := time.Now()
	withStandby := r.slow() && began.After(r.nextStandby)
	r.provisional, r.statusWithin, r.storyDue = map[Request]bool{}, map[int]variantStatus{}, time.Time{}
	r.snapshots = r.capture(nil, withStandby)
	if withStandby {
		r.nextStandby = began.Add(time.Duration(float64(time.Since(began)) / standbyShare))
	}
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
		r.describeWorlds(status)
	} else {
		status.Cycle, status.Target = r.target.cycle, r.target.cycle
	}
	s.notifyLocked()
}

// describeWorlds is called under the session's lock.
func (r *runner) describeWorlds(status *Status) {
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
	// A viewer's change shows in the settings at once, and must not vanish while it is queued.
	if len(r.session.commands) == 0 || r.seeking() {
		status.Settings = r.settings
	}
	status.Ready = status.Ready || r.seeking() || !r.session.restartQueuedLocked()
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
