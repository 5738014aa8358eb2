package live

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Why a cycle may be given up.
var (
	errCycleNotNeeded = errors.New("a later order has no use for the cycle")
	errPaused         = errors.New("the user would rather not wait for the cycle")
	errOutOfMemory    = errors.New("the server ran short of memory, and this was its largest world")
)

// A cycleContext is the context of one cycle, or of building. A world asks it
// every few milliseconds whether to go on, which is the session's chance to rest and to
// look at its orders, however long the cycle is.
type cycleContext struct {
	context.Context
	cancel context.CancelCauseFunc
	runner *runner
	began  time.Time
	// paced is true if the cycle is part of a run, and not of a jump.
	paced bool
	// replay is about what it would cost to get back to the start of the cycle.
	replay time.Duration

	mu      sync.Mutex // a world may ask from several cores
	checked time.Time
}

// Err implements context.Context.
func (c *cycleContext) Err() error {
	const checkGap = 5 * time.Millisecond
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Context.Err() == nil && time.Since(c.checked) >= checkGap {
		c.runner.rest()
		if cause := c.reasonToStop(); cause != nil {
			c.cancel(cause)
		}
		c.checked = time.Now()
	}
	return c.Context.Err()
}

func (c *cycleContext) reasonToStop() error {
	if c.runner.mustDrop {
		return errOutOfMemory
	}
	s, elapsed := c.runner.session, time.Since(c.began)
	s.mu.Lock()
	defer s.mu.Unlock()
	paused := c.paced && !s.frame.Running
	for _, o := range s.commands {
		if o.kind == waitsForJump {
			break
		}
		if o.kind == interruptsCycle {
			return errCycleNotNeeded
		}
		paused = o.kind == endsJump // a step or a jump asked for later wants the cycle after all
	}
	if paused && elapsed > max(time.Second, c.replay) {
		return errPaused
	}
	if target := c.runner.target.cycle; !c.paced && elapsed > jumpFrameGap && s.frame.Target != target {
		s.frame.Target = target // so that the viewers see that it is busy, and can stop it
		s.notifyLocked()
	}
	return nil
}

func (r *runner) newCycleContext(paced bool, replay time.Duration) *cycleContext {
	now := time.Now()
	c := &cycleContext{runner: r, began: now, checked: now, paced: paced, replay: replay}
	c.Context, c.cancel = context.WithCancelCause(r.session.ctx)
	return c
}

// restore is the timeline's. If the building of worlds is given up, it returns none, and no error.
func (r *runner) restore(cycle int) (moment, error) {
	c := r.newCycleContext(false, forever) // a pause needs the worlds too
	defer c.cancel(nil)
	m, err := r.timeline.restore(c, cycle)
	if errors.Is(err, context.Canceled) {
		return moment{}, nil
	}
	return m, err
}

// runCycle runs the next cycle of a moment. If that is given up, the moment loses its worlds.
func (r *runner) runCycle(m *moment, paced bool) error {
	c := r.newCycleContext(paced, m.sinceCheckpoint)
	defer c.cancel(nil)
	if err := r.timeline.step(c, m, max(r.target.cycle, m.cycle())); err != nil {
		*m = moment{}
		return context.Cause(c.Context)
	}
	return nil
}

// step runs the present's next cycle, and reports whether it was finished.
func (r *runner) step(paced bool) bool {
	began, before := time.Now(), position{cycle: r.now.cycle(), events: r.now.events}
	err := r.runAndRecord(paced)
	r.stale = true
	switch {
	case errors.Is(err, errPaused):
		r.target = before
		r.notice(Alert, "That cycle was taking long, and was given up.")
	case errors.Is(err, errOutOfMemory):
		r.target = before
	case err == nil:
		r.cycleTime = time.Since(began)
		r.furthest = max(r.furthest, r.now.cycle())
		r.unmeasured += r.cycleTime
	}
	return err == nil
}

// rest lets the throttle charge for the work since the last rest, and waits while the heap is full.
func (r *runner) rest() (rested time.Duration) {
	if throttle := r.session.options.Throttle; throttle != nil {
		rested = max(throttle(time.Since(r.workBegan)), 0)
	}
	r.sleep(rested, nil)
	const mostWaits, wait = 100, 5 * time.Millisecond
	for i := 0; i < mostWaits && !r.mustDrop && r.session.account.mustWait(); i++ {
		r.sleep(wait, nil)
	}
	return rested
}

// sleep ends early if the session is closing, or must give up its memory.
func (r *runner) sleep(d time.Duration, wake chan struct{}) {
	stop := r.session.account.stopped()
	if d > 0 && !r.mustDrop {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-wake:
		case <-stop:
			r.mustDrop = true
		case <-r.session.ctx.Done():
		}
	}
	select {
	case <-stop:
		r.mustDrop = true
	default:
	}
	r.workBegan = time.Now()
}
