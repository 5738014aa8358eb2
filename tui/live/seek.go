package live

import (
	"math"
	"runtime"
	"time"

	"peerscope/internal/parallel"
)

// setTarget starts a jump.
func (r *runner) setTarget(p position) {
	r.target, r.err, r.jumpedFrom = p, nil, math.MaxInt
	r.nextFrame = time.Now().Add(jumpFrameGap)
}

// goTo starts a jump that a user asked for.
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

// halt ends a jump where it has got to.
func (r *runner) halt() {
	if r.now.worlds != nil && r.seeking() {
		r.target = position{cycle: r.now.cycle(), events: r.now.events}
	}
}

// build makes the worlds that are nearest before the target.
func (r *runner) build() error {
	r.now, r.settings = moment{}, nil
	if r.declared > largeWorld {
		runtime.GC() // so that the old worlds and the new are never in memory together
	}
	if err := r.session.account.Reserve(r.declared); err != nil {
		return err
	}
	err := parallel.Protect(func() (err error) {
		r.now, err = r.restore(r.target.cycle)
		return err
	})
	r.begun = r.begun || r.now.worlds != nil
	r.unmeasured, r.measureTime = time.Nanosecond, 0 // makes a measurement due
	r.timeline.trim(r.target.cycle)                  // a fork starts from a checkpoint that may be too large to keep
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
