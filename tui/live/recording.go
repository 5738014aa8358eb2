package live

import (
	"slices"
	"time"

	"peerscope/internal/parallel"
	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
)

// A Tracer is a probe that also wants messages. The session calls CaptureWith in place of Capture.
type Tracer interface {
	Probe
	// Filter reports false if it wants none just now.
	Filter(w *world.World) (trace.Filter, bool)
	CaptureWith(w *world.World, log *trace.Log) any
}

const (
	// mostRecords bounds a recording: each of its cycles, and about all those behind the present.
	mostRecords    = 2500
	mostRecordings = 12
	// mostCycles bounds how far a recording reaches back, and a step looks ahead.
	mostCycles = 30
	// followSpeed is the most cycles a second at which single messages can be followed.
	followSpeed = 2
)

type recordingKey struct {
	trace.Source
	variant int
}

// A recording holds one source's messages, by cycle. It is only a cache: any cycle can be replayed.
type recording map[int]*recordedCycle

type recordedCycle struct {
	// It holds as long as the run has this scenario, and this event is the last before the cycle.
	scenario *world.Scenario
	last     *userEvent

	records       []*node.Record // in order of time
	seen, omitted int
	// compared is true if the records say what they changed, and thinned if the routine ones are gone.
	compared, thinned bool
	// flying was in flight at its end, once the event flyingAfter was done.
	flying      []*node.Record
	flyingAfter *userEvent
	hasFlying   bool
}

// recorder is the part of a runner that records messages, for as long as somebody looks at them.
type recorder struct {
	recordings map[recordingKey]recording
	// steppedBy is the request by which the last step to a message was taken.
	steppedBy *Request
	// start is the present cycle's start, kept while the moment on show lies within it.
	start     moment
	startLast *userEvent
	startOf   *world.Scenario

	// storyDue is when the stories that were put off are to be replayed, or zero.
	storyDue time.Time
	wasFast  bool
	// cycleCost is declared by the variants that begin with costOf.
	costOf    *world.Scenario
	cycleCost time.Duration
}

// filterOf returns what a request wants recorded.
func (r *runner) filterOf(request Request) (filter trace.Filter, wants bool) {
	if tracer, traces := request.Probe.(Tracer); traces && request.Variant < len(r.now.worlds) {
		// A screen that panics here gets no messages, and the run goes on.
		_ = parallel.Protect(func() error {
			filter, wants = tracer.Filter(r.now.worlds[request.Variant])
			return nil
		})
	}
	return filter, wants
}

// fast reports whether the run is too quick for single messages.
func (s *Status) fast() bool { return s.Running && s.Speed > followSpeed }

// updateRecordings opens one for each source that is looked at, and drops the rest.
func (r *runner) updateRecordings() {
	requests, fast := r.session.requests(false), r.wasFast
	if r.steppedBy != nil {
		requests = slices.Insert(requests, 0, *r.steppedBy)
	}
	old, seen := r.recordings, map[Request]bool{}
	r.recordings = map[recordingKey]recording{}
	for _, request := range requests {
		if seen[request] || len(r.recordings) == mostRecordings {
			continue
		}
		seen[request] = true
		if filter, wants := r.filterOf(request); wants && (filter.AnySpeed || !fast) {
			key := recordingKey{filter.Source, request.Variant}
			if r.recordings[key] == nil {
				r.recordings[key] = old[key]
			}
			if r.recordings[key] == nil {
				r.recordings[key] = recording{}
			}
		}
	}
}

// lastEventBefore returns the last event that a cycle follows.
func (t *timeline) lastEventBefore(cycle int) *userEvent {
	n, _ := slices.BinarySearchFunc(t.events, cycle, func(a *userEvent, cycle int) int { return a.cycle - cycle })
	return lastOf(t.events[:n])
}

// recorded returns a cycle of a recording, or nil if it is missing or belongs to another future.
func (r *runner) recorded(key recordingKey, cycle int) *recordedCycle {
	c := r.recordings[key][cycle]
	if c == nil || c.scenario != r.timeline.variants[key.variant] || c.last != r.timeline.lastEventBefore(cycle) {
		return nil
	}
	return c
}

// recordCycle runs a moment's next cycle, and records it for some keys.
func (r *runner) recordCycle(m *moment, paced bool, keys ...recordingKey) error {
	cycle, compare := m.cycle()+1, !r.wasFast || !r.canReplay(r.now.cycle())
	taps, fresh := make([][]*node.Tap, len(m.worlds)), make([]*recordedCycle, len(keys))
	for i, key := range keys {
		fresh[i] = &recordedCycle{scenario: r.timeline.variants[key.variant], last: r.timeline.lastEventBefore(cycle), compared: compare}
		taps[key.variant] = append(taps[key.variant], fresh[i].tap(m.worlds[key.variant], key.Source))
	}
	for variant, w := range m.worlds {
		w.Network().Listen(taps[variant]...)
	}
	if err := r.runCycle(m, paced); err != nil {
		return err
	}
	for _, w := range m.worlds {
		w.Network().Listen()
	}
	for i, key := range keys {
		slices.SortFunc(fresh[i].records, func(a, b *node.Record) int { return compareMarks(a.Mark(), b.Mark()) })
		r.recordings[key][cycle] = fresh[i]
	}
	return nil
}

func (c *recordedCycle) tap(w *world.World, source trace.Source) *node.Tap {
	return &node.Tap{
		Explain: true, Compare: c.compared && !source.Brief, OwnNames: source.OwnNames,
		Wanted: func(record *node.Record) bool {
			switch {
			case !source.Wants(w, record):
				return false
			case record.From == record.To && !record.Central:
				return c.seen < mostRecords
			case c.seen >= mostRecords:
				c.omitted++
				return false
			}
			c.seen++
			return true
		},
		Visit: func(record *node.Record) {
			routine := source.Story && record.Weight == node.Background && record.Fate == node.Delivered
			if len(c.records) < 2*mostRecords && !routine {
				c.records = append(c.records, new(*record))
			}
		},
	}
}

// runAndRecord runs the present's next cycle, and records it for those who look.
func (r *runner) runAndRecord(paced bool) error {
	if !paced && r.target.cycle > r.now.cycle()+1 {
		return r.runCycle(&r.now, paced) // nobody sees the cycles of a jump
	}
	r.updateRecordings()
	var keys []recordingKey
	for key := range r.recordings {
		if c := r.recorded(key, r.now.cycle()+1); c == nil || c.thinned {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return r.runCycle(&r.now, paced)
	}
	if err := r.recordCycle(&r.now, paced, keys...); err != nil {
		return err
	}
	for _, key := range keys {
		r.trimRecording(key)
	}
	return nil
}

// trimRecording keeps a recording to the cycles around the present.
func (r *runner) trimRecording(key recordingKey) {
	present, kept := r.now.cycle(), 0
	oldest := present
	for ; oldest > present-mostCycles && kept < mostRecords; oldest-- {
		c := r.recordings[key][oldest]
		if c == nil {
			continue
		}
		if key.Story && oldest < present-1 {
			c.thin()
		}
		kept += len(c.records)
		if oldest < present {
			c.flying, c.hasFlying = nil, false
		}
	}
	for cycle := range r.recordings[key] {
		if cycle <= oldest && cycle < present-1 || cycle > present+1 {
			delete(r.recordings[key], cycle)
		}
	}
}

// thin drops the routine records. It makes a new list, as logs hold parts of the old one.
func (c *recordedCycle) thin() {
	if !c.thinned {
		c.records = slices.Clone(slices.DeleteFunc(slices.Clone(c.records), func(r *node.Record) bool { return !trace.Eventful(r) }))
		c.thinned = true
	}
}
