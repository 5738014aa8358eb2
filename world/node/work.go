package node

import "math"

// Never is later than any moment.
const Never Time = math.MaxInt64

// Worker is a node that is told what happens in its own peer's queue. Under
// unit costs that is at the start of a cycle; otherwise it is at the very moment.
type Worker[M, E any] interface {
	// Arrived runs when n requests have come from their clients. They are the
	// queue's newest, unless they were sent again.
	Arrived(c *Context[M, E], n int)
	// Finished runs when the peer has served n requests.
	Finished(c *Context[M, E], n int)
}

// Work counts the requests that have reached a peer from clients, and those that it has served. Both wrap.
type Work struct{ Arrived, Finished uint32 }

// watch is what a Worker has been told, and when it is next woken.
type watch struct {
	told  Work
	alarm Time
}

// Movable returns how many of the peer's requests it could give away: all but one that it has begun to serve.
func (h *Host) Movable() int {
	_, movable := h.net.queues.LengthAt(h.peer.name, h.now)
	return movable
}

// watchFrom starts to follow a newcomer's queue, if the nodes are Workers.
func (l *Layer[N, M, E]) watchFrom(p Peer) {
	if _, works := any((*N)(nil)).(Worker[M, E]); works {
		l.c.net.queues.Watch()
		l.watches = lengthen(l.watches, len(l.slots))
		done, _ := l.c.net.queues.Work(p, l.c.net.now)
		l.watches[p.Slot()] = watch{done, Never}
	}
}

// setAlarms begins a cycle, whose arrivals are now known.
func (l *Layer[N, M, E]) setAlarms() {
	for slot := range l.watches {
		if l.c.net.coreOf(Peer(slot)) != l.c.core {
			continue
		}
		if p := l.slots[slot].name; p != vacant {
			l.setAlarm(p, l.c.net.now)
		}
	}
}

// setAlarm sets a timer for the next change in a peer's queue, unless an earlier one is set.
func (l *Layer[N, M, E]) setAlarm(p Peer, now Time) {
	w := &l.watches[p.Slot()]
	done, next := l.c.net.queues.Work(p, now)
	if done != w.told {
		next = now
	}
	if next < w.alarm && next <= now|(Cycle-1) {
		w.alarm = next
		e := l.c.calendar.add(now, next-now, p)
		e.to, e.payload, e.flags = p, 0, alarm
	}
}

// wake tells a Worker what is new.
func (l *Layer[N, M, E]) wake(p Peer) {
	c, w := &l.c, &l.watches[p.Slot()]
	if w.alarm != c.now {
		return // an earlier one took its place
	}
	if c.troubled && c.net.troubles[p.Slot()].standsAt(c.now) {
		w.alarm = Never // it is told after its pause
		return
	}
	done, _ := c.net.queues.Work(p, c.now)
	told, worker := w.told, any(&l.slots[p.Slot()].node).(Worker[M, E])
	*w, c.message = watch{done, Never}, &noMessage
	if n := done.Finished - told.Finished; n > 0 {
		worker.Finished(c, int(n))
	}
	if n := done.Arrived - told.Arrived; n > 0 {
		worker.Arrived(c, int(n))
	}
	l.setAlarm(p, c.now)
}
