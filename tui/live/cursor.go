package live

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
)

// A cursor is a moment within the last cycle. The worlds always stand between two
// cycles, so a step to a message, or a slow run, moves only this.
type cursor struct {
	set     bool
	mark    node.Mark
	variant int // in which the mark's number counts
}

// compareMarks orders marks by time. The network plays one protocol after another within
// a step, so its own order can be a few milliseconds out, which a reader would notice.
func compareMarks(a, b node.Mark) int {
	return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Number, b.Number))
}

func (r *runner) within() bool {
	return r.target.cursor.set && r.now.worlds != nil && r.now.cycle() == r.target.cycle
}

// markIn returns the moment on show.
func (r *runner) markIn(variant int) node.Mark {
	switch c := r.target.cursor; {
	case !r.within():
		return node.Mark{At: node.Time(r.now.cycle()) * node.Cycle}
	case c.variant == variant:
		return c.mark
	default:
		return node.Mark{At: c.mark.At}
	}
}

// advanceCursor moves the cursor on, a frame at a time, to the end of its cycle.
func (r *runner) advanceCursor(status Status) (wait time.Duration) {
	const longestGap = 250 * time.Millisecond
	now, gap := time.Now(), time.Second/time.Duration(r.session.options.FrameRate)
	if r.nextCycle.IsZero() { // it has just been set running
		r.cursorMoved = now
	}
	if wait := r.nextCycle.Sub(now); wait > 0 && wait <= gap {
		return wait
	}
	c := &r.target.cursor
	next := node.Mark{At: c.mark.At + node.Cycles(min(now.Sub(r.cursorMoved), longestGap).Seconds()*min(status.Speed, 1))}
	r.cursorMoved, r.nextCycle, r.stale = now, now.Add(gap), true
	switch {
	case next.At.Cycle() > r.now.cycle() || status.Speed >= 1:
		*c = cursor{}
		r.endCycle(status)
	case next.Compare(c.mark) >= 0:
		c.mark = next
	default: // it is still in the step of the message at which it began
		c.mark.At = next.At
	}
	return 0
}

// StepMessage pauses, and moves by so many of the messages that a request's probe shows:
// on or, if by is negative, back. A story with nothing to tell moves by a routine message.
func (v *Viewer) StepMessage(request Request, by int) error {
	return v.control(func(s *Status) error {
		s.Running = false
		for range max(by, -by) {
			if err := v.session.changeLocked(waitsForJump, func(r *runner) error { return r.stepMessage(request, by) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *runner) stepMessage(request Request, by int) error {
	if r.err != nil {
		return r.err
	}
	filter, wants := r.filterOf(request)
	if !wants {
		return errors.New("there are no messages to step through here")
	}
	r.steppedBy = &request
	r.updateRecordings()
	key, search := recordingKey{filter.Source, request.Variant}, r.nextMessage
	if by < 0 {
		search = r.previousMessage
	}
	r.fillRecording(key)
	from, began := r.markIn(key.variant), r.now.cycle()
	if by > 0 && !r.canReplay(began+1) && r.recorded(key, began).after(from, &filter) == nil {
		r.target = position{cycle: began + 1} // too large to look ahead in
		if !r.step(false) {
			return nil
		}
	}
	found := search(key, from, &filter)
	if found == nil && filter.Story {
		filter.Story = false
		found = search(key, from, &filter)
	}
	switch {
	case found != nil:
		r.setTarget(position{cycle: found.Arrived.Cycle(), cursor: cursor{true, found.Mark(), key.variant}})
		log := trace.Log{Filter: filter, Past: []*node.Record{found}}
		log.SetNames(r.now.worlds[key.variant])
		r.notice(Stepped, log.Sentence(found)+" "+log.Effect(found))
	case by < 0:
		r.goTo(began - 1)
	default:
		r.goTo(began + 1)
		r.notice(Alert, "No such message comes soon, so that was a step of a cycle.")
	}
	return nil
}

func (c *recordedCycle) after(mark node.Mark, filter *trace.Filter) *node.Record {
	if c == nil {
		return nil
	}
	for _, record := range c.records {
		if compareMarks(record.Mark(), mark) > 0 && filter.Shows(record) {
			return record
		}
	}
	return nil
}

// nextMessage looks ahead in a copy of the worlds, unless they are too large.
func (r *runner) nextMessage(key recordingKey, from node.Mark, filter *trace.Filter) *node.Record {
	present := r.now.cycle()
	if found := r.recorded(key, present).after(from, filter); found != nil {
		return found
	}
	if !r.canReplay(present + 1) {
		return nil
	}
	ahead, _ := r.now.clone()
	for ahead.cycle() < present+r.searchCycles() && r.recordCycle(&ahead, false, key) == nil {
		if found := r.recorded(key, ahead.cycle()).after(from, filter); found != nil {
			return found
		}
		delete(r.recordings[key], ahead.cycle())
	}
	return nil
}

func (r *runner) previousMessage(key recordingKey, from node.Mark, filter *trace.Filter) *node.Record {
	for cycle := r.now.cycle(); r.recorded(key, cycle) != nil; cycle-- {
		for _, record := range slices.Backward(r.recorded(key, cycle).records) {
			if compareMarks(record.Mark(), from) < 0 && filter.Shows(record) {
				return record
			}
		}
	}
	return nil
}

// SendBefore applies an event to every variant in time for a message's arrival, if need be in
// the past. It then shows the moment that was on show or, if that is earlier, the arrival.
func (v *Viewer) SendBefore(change string, e world.Event, arrival node.Mark, variant int) error {
	return v.pauseAndChange(waitsForJump, func(r *runner) error {
		if r.err != nil {
			return r.err
		}
		left, there, cycle := r.position(), r.position(), arrival.At.Cycle()
		if cycle <= left.cycle && compareMarks(arrival, r.markIn(variant)) <= 0 {
			there = position{cycle: cycle, cursor: cursor{true, arrival, variant}}
		}
		// It goes before the cycle on show, so that it keeps the cursor.
		before := min(cycle-1, there.cycle)
		if there.cursor.set {
			before = there.cycle - 1
		}
		next := version{description: change, variants: r.timeline.variants, at: there, furthest: there.cycle}
		next.last = &userEvent{before, e, r.timeline.lastEventBefore(before + 1)}
		if before == left.cycle {
			next.last.previous = lastOf(r.timeline.events[:r.now.events])
		}
		next.at.events = len(next.last.chain())
		if next.at.events > mostUserEvents {
			return errTooManyChanges
		}
		if err := r.checkVersion(&next); err != nil {
			return err
		}
		r.editHistory(left, func(h *history) { h.add(next, r.session.options.UndoSteps) })
		r.switchTo(next)
		r.notice(Changed, change)
		return nil
	})
}
