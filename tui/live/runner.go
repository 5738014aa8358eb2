package live

import (
	"fmt"
	"math"
	"slices"
	"time"

	"peerscope/internal/parallel"
	"peerscope/world/node"
)

// A runner is the state that only the session's goroutine touches.
type runner struct {
	session  *Session
	timeline timeline
	now      moment // without worlds until restored
	target   position
	// jumpedFrom is the cycle at which a user asked for the target. A first violation after it ends the jump.
	jumpedFrom int
	furthest   int
	err        error // why there are no worlds
	begun      bool

	// gap replays the stretch before gapEnd while the user looks at a cycle
	// after it, so that stepping back into it is quick.
	gap        moment
	gapEnd     int
	gapChecked bool

	nextCycle   time.Time // of the next cycle
	cycleTime   time.Duration
	alarm       alarmState
	workBegan   time.Time // since the last rest
	cursorMoved time.Time // when a slow run last moved its cursor
	publisher
	recorder
	memoryUse
}

const forever = time.Duration(math.MaxInt64)

func (r *runner) run() {
	s := r.session
	defer close(s.done)
	defer s.account.Close()
	for r.workBegan = time.Now(); s.ctx.Err() == nil; {
		var wait time.Duration
		s.account.setWorking(true)
		if err := parallel.Protect(func() error { r.accountForMemory(); wait = r.work(); return nil }); err != nil {
			r.recoverFromPanic(err)
		}
		s.account.setWorking(false)
		wait -= r.rest()
		r.sleep(wait, s.wake)
	}
}

// work does one piece of work, and returns how long there is no more to do.
func (r *runner) work() time.Duration {
	o, status := r.nextCommand()
	if fast := status.fast(); fast != r.wasFast {
		r.wasFast, r.stale = fast, true
	}
	switch {
	case o.do != nil:
		o.do(r)
		r.stale, r.urgent = true, true
		return 0
	case r.err != nil:
		r.publish()
		return forever
	case r.seeking():
		r.approachTarget()
		return 0
	case r.urgent || r.stale && (!status.Running || !time.Now().Before(r.nextFrame)):
		r.publish()
		return 0
	}
	r.captureNew()
	if status.Running {
		return r.runIfDue(status)
	}
	r.nextCycle, r.meter = time.Time{}, rateMeter{}
	if !r.storyDue.IsZero() {
		wait := time.Until(r.storyDue)
		r.stale = wait <= 0
		return wait
	}
	return r.replayGap()
}

func (r *runner) seeking() bool {
	return r.err == nil && (r.now.worlds == nil || r.now.cycle() != r.target.cycle || r.now.events < r.target.events)
}

// nextCommand takes the oldest order, unless that must wait for a jump to end.
func (r *runner) nextCommand() (command, Status) {
	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	var next command
	if len(s.commands) > 0 && (s.commands[0].kind != waitsForJump || !r.seeking()) {
		next = s.commands[0]
		s.commands = slices.Delete(s.commands, 0, 1)
	}
	return next, s.frame.Status
}

// runIfDue runs a cycle if one is due.
func (r *runner) runIfDue(status Status) time.Duration {
	r.steppedBy = nil
	if r.within() {
		return r.advanceCursor(status)
	}
	now, interval := time.Now(), time.Duration(float64(time.Second)/max(status.Speed, 1))
	if status.Speed < 1 {
		r.nextCycle = now
	}
	// A run that fell behind catches up only a little, and a faster speed applies at once.
	const slack = 20 * time.Millisecond
	if r.nextCycle.Before(now.Add(-slack)) || r.nextCycle.After(now.Add(interval)) {
		r.nextCycle = now
	}
	if wait := r.nextCycle.Sub(now); wait > 0 {
		if r.stale {
			return min(wait, r.nextFrame.Sub(now))
		}
		return wait
	}
	r.nextCycle = r.nextCycle.Add(interval)
	r.target = r.position()
	r.alarm.arm(status.Alarm, r.now.worlds)
	if !r.step(true) {
		return 0
	}
	r.target = position{cycle: r.now.cycle()}
	r.meter.count(now)
	if reason := r.alarm.check(r.now.worlds); reason != "" {
		r.pauseWith("Paused: " + reason)
	} else if status.Speed < 1 {
		r.target.cursor = cursor{set: true, mark: node.Mark{At: node.Time(r.now.cycle()-1) * node.Cycle}}
		r.cursorMoved, r.nextCycle = time.Now(), time.Now()
		return 0
	}
	r.endCycle(status)
	return 0
}

// endCycle pauses if the cycle was the last one asked for.
func (r *runner) endCycle(status Status) {
	if r.now.cycle() == status.Until {
		_ = r.session.change(func(s *Status) error { s.Running, s.Until = false, 0; return nil })
	}
}

func (r *runner) setTarget(p position) {
	r.target, r.err, r.jumpedFrom = p, nil, math.MaxInt
	r.nextFrame = time.Now().Add(jumpFrameGap)
}

func (r *runner) goTo(cycle int) {
	from := r.target.cycle
	if r.seeking() {
		from = min(from, r.jumpedFrom)
	}
	cycle = max(cycle, 0)
	if cycle != r.target.cycle {
		r.target = position{cycle: cycle}
	}
	r.target.cursor, r.steppedBy = cursor{}, nil
	r.setTarget(r.target)
	r.jumpedFrom = from
}

func (r *runner) halt() {
	if r.now.worlds != nil && r.seeking() {
		r.target = position{cycle: r.now.cycle(), events: r.now.events}
	}
}

// build makes the worlds that are nearest before the target.
func (r *runner) build() error {
	r.now, r.settings = moment{}, nil // frees a large world before its replacement is made
	if err := r.session.account.Reserve(r.declared); err != nil {
		return err
	}
	err := parallel.Protect(func() (err error) { r.now, err = r.restore(r.target.cycle); return err })
	r.begun = r.begun || r.now.worlds != nil
	r.unmeasured, r.measureTime = 1, 0
	r.timeline.trim(r.target.cycle) // a fork starts from a checkpoint that may be too large to keep
	return err
}

// approachTarget gets one step nearer to the target, and shows the way there if it is long.
func (r *runner) approachTarget() {
	first := !r.begun
	switch {
	case r.now.worlds == nil, r.now.cycle() > r.target.cycle, r.now.cycle() < r.timeline.nearest(r.target.cycle):
		r.err = r.build()
	case r.now.cycle() < r.target.cycle:
		r.step(false)
	default:
		r.timeline.repeatEvents(&r.now, r.target.events)
	}
	r.stopAtViolation()
	r.stale, r.urgent, r.gapChecked = true, true, false
	if r.seeking() && r.now.worlds != nil && (first || time.Now().After(r.nextFrame)) {
		r.publish()
		r.nextFrame = time.Now().Add(jumpFrameGap)
	}
}

// replayGap replays one cycle of the gap that stepping back will reach next.
func (r *runner) replayGap() time.Duration {
	if !r.gapChecked {
		r.gapChecked = true
		end, sparse := r.timeline.gapBehind(r.target.cycle)
		if sparse && r.target.cycle < r.furthest && r.gap.worlds == nil {
			r.gap, _ = r.restore(end - 1) // without worlds it does nothing
			r.gapEnd = end
		}
	}
	if r.gap.worlds == nil || r.gap.cycle() >= r.gapEnd || r.gapEnd > r.target.cycle {
		r.gap = moment{}
		return forever
	}
	_ = r.runCycle(&r.gap, false) // without worlds it ends
	return 0
}

// recoverFromPanic goes back to before the cycle that panicked, where the run can be
// looked at and saved. Each failure in a row goes further back, so this ends.
func (r *runner) recoverFromPanic(err error) {
	cycle := 0
	if r.now.worlds != nil {
		cycle = min(r.now.cycle(), r.target.cycle+1)
	}
	r.pauseWith(fmt.Sprintf("The simulation failed in cycle %d: %v", cycle, err))
	r.now, r.gap = moment{}, moment{}
	r.setTarget(position{cycle: max(cycle-1, 0)})
	if cycle == 0 {
		r.err = err
	}
}

func (r *runner) pauseWith(reason string) {
	_ = r.session.change(func(s *Status) error { s.Running = false; return nil })
	r.notice(Alert, reason)
}

// notice goes out with the next frame, so that it is seen beside its cycle.
func (r *runner) notice(kind NoticeKind, text string) {
	r.stale, r.urgent = true, true
	if kind != Changed || r.pendingNotice.Text == "" || r.pendingNotice.Kind != Alert {
		r.pendingNotice = Notice{kind, text}
	}
}
