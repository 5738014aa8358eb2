package live

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"peerscope/internal/parallel"
	"peerscope/world"
)

// A runner is the state that only the session's goroutine touches.
type runner struct {
	session  *Session
	timeline timeline
	now      moment // without worlds until restored
	target   int
	furthest int
	err      error // why there are no worlds
	begun    bool  // the first order, which makes the worlds, has been taken
	shelf    []shelvedRun

	// scout replays the stretch before scoutEnd while the user looks at a cycle
	// after it, so that stepping back into it is quick.
	scout    moment
	scoutEnd int
	scouted  bool

	due       time.Time // of the next cycle
	cycleTime time.Duration
	alarm     alarmState
	publisher
}

const forever = time.Duration(math.MaxInt64)

func (r *runner) run() {
	defer close(r.session.done)
	for {
		began, wait := time.Now(), time.Duration(0)
		if err := parallel.Protect(func() error { wait = r.turn(); return nil }); err != nil {
			r.recover(err)
		}
		if throttle := r.session.options.Throttle; throttle != nil {
			rest := max(throttle(time.Since(began)), 0)
			r.sleep(rest, nil)
			wait -= rest
		}
		if !r.sleep(wait, r.session.wake) {
			return
		}
	}
}

// sleep reports false if the session is closing.
func (r *runner) sleep(d time.Duration, wake chan struct{}) bool {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-wake:
		case <-r.session.closing:
		}
	}
	select {
	case <-r.session.closing:
		return false
	default:
		return true
	}
}

// turn does one piece of work, and returns how long there is no more to do.
func (r *runner) turn() time.Duration {
	o, status := r.nextOrder()
	switch {
	case o.do != nil:
		o.do(r)
		r.stale, r.urgent = true, true
		return 0
	case r.err != nil:
		r.publish()
		return forever
	case r.seeking():
		r.seek()
		return 0
	case r.urgent || r.stale && (!status.Running || !time.Now().Before(r.nextFrame)):
		r.publish()
		return 0
	}
	r.captureNew()
	if status.Running {
		return r.pace(status)
	}
	r.due, r.rate = time.Time{}, rate{}
	return r.scoutAhead()
}

func (r *runner) seeking() bool {
	return r.err == nil && (r.now.worlds == nil || r.now.cycle() != r.target)
}

// nextOrder takes the oldest order, unless that must wait for a jump to end.
func (r *runner) nextOrder() (order, Status) {
	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	var next order
	if len(s.orders) > 0 && (s.orders[0].steers || !r.seeking() || !r.begun) {
		next, r.begun = s.orders[0], true
		s.orders = slices.Delete(s.orders, 0, 1)
	}
	return next, s.frame.Status
}

// pace runs a cycle if one is due.
func (r *runner) pace(status Status) time.Duration {
	now, interval := time.Now(), time.Second/time.Duration(status.Speed)
	// A run that fell behind catches up only a little, and a faster speed applies at once.
	const slack = 20 * time.Millisecond
	if r.due.Before(now.Add(-slack)) || r.due.After(now.Add(interval)) {
		r.due = now
	}
	if wait := r.due.Sub(now); wait > 0 {
		if r.stale {
			return min(wait, r.nextFrame.Sub(now))
		}
		return wait
	}
	r.due = r.due.Add(interval)
	r.alarm.arm(status.Alarm, r.now.worlds)
	r.step()
	r.target = r.now.cycle()
	r.rate.count(now)
	if reason := r.alarm.check(r.now.worlds); reason != "" {
		r.stop("Paused: " + reason)
	}
	return 0
}

func (r *runner) step() {
	began := time.Now()
	r.timeline.step(&r.now, max(r.target, r.now.cycle()))
	r.cycleTime, r.stale = time.Since(began), true
	r.furthest = max(r.furthest, r.now.cycle())
}

func (r *runner) aim(cycle int) {
	r.target, r.err = max(cycle, 0), nil
	r.nextFrame = time.Now().Add(jumpFrameGap)
}

func (r *runner) halt() {
	if r.now.worlds != nil {
		r.target = r.now.cycle()
	}
}

// seek gets one step nearer to the target, and shows the way there if it is long.
func (r *runner) seek() {
	if r.now.worlds != nil && r.now.cycle() < r.target && r.timeline.nearest(r.target) <= r.now.cycle() {
		r.step()
	} else {
		r.now, r.settings = moment{}, nil // frees a large world before its replacement is made
		r.now, r.err = r.timeline.restore(r.target)
	}
	r.stale, r.urgent, r.scouted = true, true, false
	if r.seeking() && time.Now().After(r.nextFrame) {
		r.publish()
		r.nextFrame = time.Now().Add(jumpFrameGap)
	}
}

// scoutAhead replays one cycle of the gap that stepping back will reach next.
func (r *runner) scoutAhead() time.Duration {
	if !r.scouted {
		r.scouted = true
		end, sparse := r.timeline.sparseBehind(r.target)
		if sparse && r.target < r.furthest && r.scout.worlds == nil {
			r.scout, _ = r.timeline.restore(end - 1) // without worlds it does nothing
			r.scoutEnd = end
		}
	}
	if r.scout.worlds == nil || r.scout.cycle() >= r.scoutEnd || r.scoutEnd > r.target {
		r.scout = moment{}
		return forever
	}
	r.timeline.step(&r.scout, r.target)
	return 0
}

func (r *runner) act(e world.Event) {
	r.settings = nil
	err := r.admitAct(e)
	if err == nil {
		err = r.timeline.act(&r.now, e)
	}
	if err != nil {
		r.notice(err.Error())
		return
	}
	r.furthest, r.scout = r.now.cycle(), moment{}
}

func (r *runner) admitAct(e world.Event) error {
	switch {
	case r.err != nil:
		return r.err
	case r.now.acts >= mostActs:
		return errors.New("this run has had too many changes; start a new one")
	case e.Do != "join":
		return nil
	}
	peers := 0
	for _, w := range r.now.worlds {
		peers += len(w.Live()) + int(e.Fraction*float64(w.Config().Peers))
	}
	if admit := r.session.options.Admit; admit != nil {
		grown := r.now.worlds[0].Settings().Clone()
		grown.Peers = peers
		if err := admit(grown); err != nil {
			return err
		}
	}
	return r.session.options.admitPeers(peers)
}

// finishActs applies the acts that followed the present cycle.
func (r *runner) finishActs() {
	if r.err == nil {
		r.timeline.repeatActs(&r.now)
	}
}

// replace starts on new variants, and brings them through some acts to a cycle.
// It reports false if they cannot be built.
func (r *runner) replace(variants []*world.Scenario, acts []act, cycle int) bool {
	t := timeline{variants: variants, acts: acts, budgetBytes: r.session.options.RewindBytes}
	var first moment
	err := parallel.Protect(func() (err error) { first, err = t.begin(); return err })
	if err != nil {
		r.notice(err.Error())
		if r.now.worlds == nil {
			r.err = err
		}
		return false
	}
	r.timeline, r.now, r.scout, r.settings, r.furthest = t, first, moment{}, nil, 0
	r.aim(cycle)
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	r.session.orders = slices.Insert(r.session.orders, 0, order{do: (*runner).finishActs})
	return true
}

// recover goes back to before the cycle that panicked, where the run can be
// looked at and saved. Each failure in a row goes further back, so this ends.
func (r *runner) recover(err error) {
	cycle := 0
	if r.now.worlds != nil {
		cycle = min(r.now.cycle(), r.target+1)
	}
	r.stop(fmt.Sprintf("The simulation failed in cycle %d: %v", cycle, err))
	r.now, r.scout = moment{}, moment{}
	r.aim(cycle - 1)
	if cycle == 0 {
		r.err = err
	}
}

func (r *runner) stop(reason string) {
	_ = r.session.change(func(s *Status) error { s.Running = false; return nil })
	r.notice(reason)
}

// notice goes out with the next frame, so that it is seen beside its cycle.
func (r *runner) notice(text string) { r.unsaid, r.stale, r.urgent = text, true, true }
