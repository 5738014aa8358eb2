package live

import (
	"context"
	"errors"
	"sync"
	"time"

	"peerscope/tui/wake"
)

// Why a cycle may be given up.
var (
	errCycleNotNeeded = errors.New("a later command has no use for the cycle")
	errPaused         = errors.New("the user would rather not wait for the cycle")
	errOutOfMemory    = errors.New("the server ran short of memory, and this was its largest world")
)

// A cycleContext is the context of one cycle, or of building. A world asks it
// every few milliseconds whether to go on, which is the session's chance to let others
// have the core and to look at its commands, however long the cycle is.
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
		c.runner.yield()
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
	for _, queued := range s.commands {
		if queued.kind == waitsForJump {
			break
		}
		if queued.kind == interruptsCycle {
			return errCycleNotNeeded
		}
		paused = queued.kind == endsJump // a step or a jump asked for later wants the cycle after all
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

// restore returns the latest moment at or before a cycle that needs no stepping.
// If the building of worlds is given up, it returns none, and no error.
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
	r.yield()
	r.timeline.lookBack = 2 * r.searchCycles()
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

// yield gives other sessions their turn on the core, and waits while the heap is full.
func (r *runner) yield() {
	const mostWaits, wait = 100, 5 * time.Millisecond
	s := r.session
	for i := 0; i < mostWaits && !r.mustDrop && s.account.mustWait(); i++ {
		r.sleep(wait, nil)
	}
	s.worker.Take(s.ctx)
	if s.account.stopSignal().Clear() {
		r.mustDrop = true
	}
}

// sleep ends early on a signal, if the session is closing, or if it must give up its memory.
func (r *runner) sleep(d time.Duration, woken wake.Signal) {
	if d <= 0 || r.mustDrop {
		return
	}
	r.session.worker.Release()
	select {
	case <-time.After(d):
	case <-woken:
	case <-r.session.account.stopSignal():
		r.mustDrop = true
	case <-r.session.ctx.Done():
	}
}
