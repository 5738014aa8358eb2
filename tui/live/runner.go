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

	nextCycle   time.Time     // when it is due
	cycleTime   time.Duration // of the last one
	alarm       alarmState
	cursorMoved time.Time // when a slow run last moved its cursor
	publisher
	recorder
	memoryUse
}

const (
	forever    = time.Duration(math.MaxInt64)
	largeWorld = 256 << 20 // bytes
)

func (r *runner) run() {
	s := r.session
	defer close(s.done)
	defer s.account.Close()
	defer s.worker.Release()
	for s.ctx.Err() == nil {
		r.yield()
		s.account.setWorking(true)
		var wait time.Duration
		err := parallel.Protect(func() error {
			r.accountForMemory()
			wait = r.work()
			return nil
		})
		if err != nil {
			r.recoverFromPanic(err)
		}
		s.account.setWorking(false)
		r.sleep(wait, s.wake)
	}
}

// work does one piece of work, and returns how long there is no more to do.
func (r *runner) work() time.Duration {
	if r.owesFirstFrame() {
		r.publish()
	}
	next, status := r.nextCommand()
	if fast := status.fast(); fast != r.wasFast {
		r.wasFast, r.stale = fast, true
	}
	switch {
	case next.do != nil:
		next.do(r)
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

// owesFirstFrame is true if new worlds stand at their target, and nobody has seen them.
// They are shown before any command, since that may start a long cycle.
func (r *runner) owesFirstFrame() bool {
	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.frame.Ready && r.now.worlds != nil && !r.seeking() && !s.restartQueuedLocked()
}

// restartQueuedLocked is true if the worlds are about to be replaced.
func (s *Session) restartQueuedLocked() bool {
	return slices.ContainsFunc(s.commands, func(c command) bool { return c.kind == interruptsCycle })
}

// seeking is true until the worlds stand at the target.
func (r *runner) seeking() bool {
	return r.err == nil && (r.now.worlds == nil || r.now.cycle() != r.target.cycle || r.now.events < r.target.events)
}

// nextCommand takes the oldest command, unless that must wait for a jump to end.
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
