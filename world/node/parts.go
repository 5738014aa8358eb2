package node

import (
	"cmp"
	"slices"
)

// A layer has a part on each core, with the same nodes but its own events. The first part is the layer itself.

// mailbox holds messages on their way from one core to another.
type mailbox[M any] struct {
	events   []event[M]
	payloads payloads
	_        [64]byte // keeps two off one cache line
}

// partOf returns the part that plays a peer's events.
func (l *Layer[N, M, E]) partOf(p Peer) *Layer[N, M, E] { return l.parts[l.c.net.coreOf(p)] }

func (l *Layer[N, M, E]) allowsSeveralCores() bool { return l.allowsCores }

// mail puts a message for another core's peer into its mailbox.
func (c *Context[M, E]) mail(to Peer, wait Time, m M, payload uint32, flags uint8) {
	box := c.outboxes[c.net.coreOf(to)]
	box.events = append(box.events, event[M]{header{to: to, payload: payload}, flags, m})
	e := &box.events[len(box.events)-1]
	c.calendar.stamp(&e.header, c.now, wait, c.peer.name)
	c.count(e)
	c.net.load.inCycle[e.from.Slot()]++
	if payload != 0 {
		e.payload = box.payloads.put(c.payloads.get(payload))
		c.payloads.release(payload)
	}
}

// exchange hands each part what the others sent to it in the last window, and them an empty mailbox.
func (l *Layer[N, M, E]) exchange() {
	for i, from := range l.parts {
		for j, to := range l.parts {
			from.c.outboxes[j], to.c.inboxes[i] = to.c.inboxes[i], from.c.outboxes[j]
		}
	}
}

func (l *Layer[N, M, E]) collect() {
	for _, box := range l.c.inboxes {
		if len(box.events) == 0 {
			continue
		}
		for i := range box.events {
			l.c.adopt(&box.events[i], &box.payloads, l.c.calendar.insert(&box.events[i].header))
		}
		box.events, box.payloads = box.events[:0], payloads{words: box.payloads.words[:0]}
	}
}

// adopt copies another part's event to a place in this one.
func (c *Context[M, E]) adopt(e *event[M], from *payloads, place *event[M]) {
	*place = *e
	if e.payload != 0 {
		place.payload = c.payloads.put(from.get(e.payload))
	}
}

// events visits all that have yet to arrive, between cycles.
func (l *Layer[N, M, E]) events(visit func(e *event[M], payload []uint64)) {
	for _, part := range l.parts {
		part.c.calendar.all(func(e *event[M]) { visit(e, part.c.payloads.get(e.payload)) })
		for _, box := range part.c.outboxes {
			for i := range box.events {
				visit(&box.events[i], box.payloads.get(box.events[i].payload))
			}
		}
	}
}

// endCycle returns how many turns and events it had.
func (l *Layer[N, M, E]) endCycle() (played int) {
	l.addUpTraffic()
	for _, part := range l.parts {
		played, part.c.played = played+int(part.c.played), 0
	}
	return played
}

// addUpTraffic moves the other parts' counts to the protocol's own.
func (l *Layer[N, M, E]) addUpTraffic() {
	for _, part := range l.parts[1:] {
		for class, counted := range part.c.traffic {
			total := l.c.traffic[class]
			total.sent, total.bytes, *counted = total.sent+counted.sent, total.bytes+counted.bytes, Traffic{}
		}
	}
}

// split makes a part for each core, between cycles. The network has dealt the slots anew.
func (s *scheduler[N, M, E, P]) split(cores int) []runner {
	s.addUpTraffic()
	old := make([]Context[M, E], len(s.parts))
	if len(old) > 1 {
		s.exchange()
	}
	for i, part := range s.parts {
		part.collect()
		old[i] = part.c
		// A sender's next count must follow those of its messages in flight, whichever part has it next.
		if q := &s.c.calendar; int32(part.c.calendar.count-q.count) > 0 {
			q.count = part.c.calendar.count
		}
	}
	runners := []runner{s}
	s.parts = s.parts[:1]
	for core := 1; core < cores; core++ {
		part := &Layer[N, M, E]{c: s.c, nodes: s.nodes}
		part.c.core, part.c.traffic = uint8(core), nil
		for range s.c.traffic {
			part.c.traffic = append(part.c.traffic, &new(padded[Traffic]).value)
		}
		s.parts, runners = append(s.parts, part), append(runners, &scheduler[N, M, E, P]{Layer: part})
	}
	for _, part := range s.parts {
		part.c.reset(cores)
	}
	for i := range old {
		s.takeOver(&old[i])
	}
	return runners
}

// reset leaves a part with its clock, no events, and a mailbox for each core.
func (c *Context[M, E]) reset(cores int) {
	q := &c.calendar
	*q = calendar[M]{count: q.count, stepEnd: q.stepEnd, horizon: q.horizon, far: map[Time]*bucket{}}
	c.payloads, c.cargo, c.callbacks, c.inboxes, c.outboxes = payloads{}, nil, nil, nil, nil
	for i := 0; cores > 1 && i < cores; i++ {
		c.inboxes, c.outboxes = append(c.inboxes, &mailbox[M]{}), append(c.outboxes, &mailbox[M]{})
	}
}

func (l *Layer[N, M, E]) takeOver(old *Context[M, E]) {
	for i := range old.calendar.instant {
		e := &old.calendar.instant[i]
		c := &l.partOf(e.to).c
		c.calendar.instant = append(c.calendar.instant, event[M]{})
		c.adopt(e, &old.payloads, &c.calendar.instant[len(c.calendar.instant)-1])
	}
	old.calendar.instant = nil
	old.calendar.all(func(e *event[M]) {
		c := &l.partOf(e.to).c
		c.adopt(e, &old.payloads, c.calendar.insert(&e.header))
	})
	for slot, own := range old.callbacks {
		if c := &l.partOf(Peer(slot)).c; own.serial != 0 {
			c.callbacks = lengthen(c.callbacks, slot+1)
			c.callbacks[slot] = own
		}
	}
}

// orderTimers puts the timers that are due at once in an order that no number of
// cores has changed. It begins to matter when the delay falls to nothing.
func (l *Layer[N, M, E]) orderTimers() {
	slices.SortStableFunc(l.c.calendar.instant, func(a, b event[M]) int { return cmp.Compare(a.to, b.to) })
}
