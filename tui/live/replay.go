package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
)

// These bound replays by the declared cost of a cycle, so that what a screen shows does not depend on how busy the machine is.
const (
	costliestCycle = 60 * time.Millisecond
	longestReplay  = 2 * time.Second
	largestCopy    = 64 << 20 // bytes
	// searchTime is for filling a log, or looking ahead for a message.
	searchTime = 100 * time.Millisecond
	// longestFill is in measured time, for cycles that cost more than they declare.
	longestFill = 400 * time.Millisecond
	// storyDelay is how long a selection must rest before its story is replayed, so that no arrow key waits for one.
	storyDelay = 200 * time.Millisecond
)

func (r *runner) declaredCycleTime() time.Duration {
	if first := r.timeline.variants[0]; r.costOf != first {
		r.costOf, r.cycleCost = first, 1
		for _, s := range r.timeline.variants {
			r.cycleCost += time.Duration(s.Cost().Nanoseconds)
		}
	}
	return r.cycleCost
}

// canReplay reports whether the worlds are small enough to play a cycle again, beside the present.
func (r *runner) canReplay(cycle int) bool {
	cycles := time.Duration(cycle - r.timeline.nearest(cycle-1))
	return r.declaredCycleTime() <= costliestCycle && cycles*r.declaredCycleTime() <= longestReplay &&
		max(r.declared, r.now.bytes) <= largestCopy && r.timeline.uncopyable == nil
}

// searchCycles is how many cycles a search may play.
func (r *runner) searchCycles() int {
	return max(1, min(int(searchTime/r.declaredCycleTime()), mostCycles))
}

// replay returns the worlds after a cycle, and records those after another on the way.
// It returns no worlds if it is given up.
func (r *runner) replay(after, to int, keys ...recordingKey) moment {
	m, _ := r.restore(after)
	for m.worlds != nil && m.cycle() < to {
		if m.cycle() < after || len(keys) == 0 {
			_ = r.runCycle(&m, false)
		} else {
			_ = r.recordCycle(&m, false, keys...)
		}
	}
	return m
}

// fillRecording replays the cycles that a recording lacks, if the present is among them or near them.
func (r *runner) fillRecording(key recordingKey) {
	const near, mostWork = 3, 4 * mostRecords
	present, fast := r.now.cycle(), r.wasFast
	lacks := func(cycle int) bool {
		c := r.recorded(key, cycle)
		return cycle > 0 && (c == nil || !c.compared && !fast || c.thinned && cycle == present)
	}
	if lacks(present) && r.canReplay(present) {
		r.replay(present-1, present, key)
	}
	last := r.recorded(key, present)
	if last == nil || fast {
		return
	}
	kept := last.seen
	if key.Story {
		kept = 0
	}
	// The present cycle tells how many others there is room and time for.
	first := max(1, present-min(r.searchCycles()-1, mostRecords/(kept+1), mostWork/(last.seen+1), int(longestFill/(r.cycleTime+1))))
	for newest, held := present-1, len(last.records); newest >= max(first, present-near) && held < mostRecords; newest-- {
		if !lacks(newest) {
			held += len(r.recorded(key, newest).records)
			continue
		}
		if r.canReplay(first) {
			r.replay(first-1, newest, key)
		}
		break
	}
	r.trimRecording(key)
}

// logFor returns what a request's probe is to be given. If it is hurried, a story may follow later.
func (r *runner) logFor(request Request, hurried bool) *trace.Log {
	filter, wants := r.filterOf(request)
	if !wants {
		return &trace.Log{}
	}
	w, key, mark := r.now.worlds[request.Variant], recordingKey{filter.Source, request.Variant}, r.markIn(request.Variant)
	log := &trace.Log{Filter: filter, Now: mark.At, Within: r.within(), Ahead: r.within() && !r.canReplay(w.Cycle())}
	defer log.SetNames(w)
	if r.recordings[key] == nil {
		switch {
		case r.wasFast && !filter.AnySpeed:
			log.Missing = "The run is too fast to follow. Pause it, or slow it down with -."
		case len(r.recordings) == mostRecordings:
			log.Missing = "Too many viewers look at different messages just now."
		default:
			log.Missing = "The recording is about to start."
		}
		return log
	}
	if hurried && filter.Story && !r.within() && r.recorded(key, w.Cycle()) == nil && r.canReplay(w.Cycle()) && w.Cycle() > 0 {
		r.storyDue, log.Missing = time.Now().Add(storyDelay), " "
		return log
	}
	r.fillRecording(key)
	first := w.Cycle() + 1
	for r.recorded(key, first-1) != nil {
		first--
	}
	for cycle := first; cycle <= w.Cycle(); cycle++ {
		log.Past = append(log.Past, r.recorded(key, cycle).records...)
	}
	if c := r.recorded(key, w.Cycle()); c == nil && w.Cycle() > 0 {
		log.Missing = "This world is too large to replay, so the recording starts with the next cycle."
	} else if c != nil && c.omitted > 0 {
		log.Missing = fmt.Sprintf("Only this cycle's first %d messages are recorded, of %d.", c.seen, c.seen+c.omitted)
	}
	splitAt(log, mark)
	for _, record := range r.inFlight(key) {
		if record.Sent <= log.Now {
			log.Flying = append(log.Flying, record)
		}
	}
	slices.SortStableFunc(log.Flying, func(a, b *node.Record) int { return cmp.Compare(a.Arrived, b.Arrived) })
	return log
}

// splitAt takes from a log's past what lies after a mark. Of that, what has been sent is in flight.
func splitAt(log *trace.Log, mark node.Mark) {
	played, exact := slices.BinarySearchFunc(log.Past, mark, func(r *node.Record, m node.Mark) int { return compareMarks(r.Mark(), m) })
	log.Stepped = exact
	if exact {
		played++
	}
	for _, record := range log.Past[played:] {
		if record.Kind != node.Timer && record.Sent <= mark.At && record.Arrived > record.Sent {
			flying := *record
			flying.Fate, flying.Changes = node.InFlight, nil
			log.Flying = append(log.Flying, &flying)
		}
	}
	log.Past = log.Past[:played]
}

// inFlight returns the messages that are on their way at the end of the present cycle. Finding
// them is a pass over all events, so a large world does it only once in a recorded cycle.
func (r *runner) inFlight(key recordingKey) []*node.Record {
	w, c, last := r.now.worlds[key.variant], r.recorded(key, r.now.cycle()), lastOf(r.timeline.events[:r.now.events])
	switch {
	case c != nil && c.hasFlying && c.flyingAfter == last:
		return c.flying
	case c == nil && r.declaredCycleTime() > costliestCycle:
		return nil
	}
	var flying []*node.Record
	room := mostRecords / 4
	w.Network().InFlight(&node.Tap{
		Explain: true, OwnNames: key.OwnNames,
		Wanted: func(record *node.Record) bool {
			wanted := room > 0 && key.Wants(w, record)
			if wanted {
				room--
			}
			return wanted
		},
		Visit: func(record *node.Record) { flying = append(flying, new(*record)) },
	})
	if c != nil {
		c.flying, c.flyingAfter, c.hasFlying = flying, last, true
	}
	return flying
}

// lookAt calls look with a variant's world as it is at the moment on show. Within a cycle that is
// a copy, played from the cycle's start and thrown away, so that looking cannot change the run.
func (r *runner) lookAt(variant int, look func(w *world.World)) {
	present := r.now.cycle()
	if !r.within() || !r.canReplay(present) {
		r.start = moment{}
		look(r.now.worlds[variant])
		return
	}
	last := r.timeline.lastEventBefore(present)
	if r.start.worlds == nil || r.start.cycle() != present-1 || r.startLast != last || r.startOf != r.timeline.variants[0] {
		r.start, r.startLast, r.startOf = r.replay(present-1, present-1), last, r.timeline.variants[0]
		if r.start.worlds == nil {
			return
		}
		r.timeline.repeatEvents(&r.start, len(r.timeline.events))
	}
	w, _ := r.start.worlds[variant].Clone()
	c := r.newCycleContext(false, forever)
	defer c.cancel(nil)
	_ = w.StepTo(c, r.markIn(variant), func() {
		look(w)
		c.cancel(context.Canceled)
	})
}
