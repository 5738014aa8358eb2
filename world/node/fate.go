package node

// admit judges a message that has reached a live peer, and unloads its cargo.
func (l *Layer[N, M, E]) admit(e *event[M]) bool {
	c, n := &l.c, l.c.net
	if e.flags == alarm {
		l.wake(e.to)
		return false
	}
	if c.troubled && l.withholds(e) {
		return false
	}
	if e.from != e.to {
		switch loss := n.conditions.Loss; {
		case e.flags&postponed != 0: // it was judged when it arrived
		case len(n.interceptions) > 0 && l.intercepts(e):
			return false
		case !n.Reaches(e.from, e.to):
			l.drop(e, Severed)
			return false
		case e.flags&overflowed != 0, loss > 0 && c.peer.rand.Chance(loss):
			l.drop(e, Lost)
			return false
		case c.troubled && l.springs(e):
			l.drop(e, Dead)
			return false
		case n.conditions.MessageLimit > 0 && l.postpone(e):
			return false
		}
		if chance := n.conditions.Duplicates; chance > 0 && e.flags&duplicated == 0 && c.peer.rand.Chance(chance) {
			l.duplicate(e)
		}
	}
	l.trace(e, Delivered)
	if e.flags&carriesCargo != 0 {
		c.unload(&e.header)
		if l.watches != nil {
			l.setAlarm(e.to, c.now)
		}
	}
	return true
}

func (h *Host) unload(e *header) {
	n, taken := h.net.queues.Unpack(h.payloads.get(e.payload), e.to, h.now)
	h.requests, h.loaded = n, true
	if taken {
		*h.net.travelling.On(h) -= n
	} else {
		h.Violate("%v was given requests of another type", e.to)
		h.giveBack(e, None, h.now.Cycle())
	}
}

// redeliver has an event arrive again after a wait, with one more flag.
func (l *Layer[N, M, E]) redeliver(e *event[M], wait Time, flag uint8) {
	later, q := *e, &l.c.calendar
	later.at, later.flags = l.c.now+wait, e.flags|flag
	if flag == withheld { // all that a pause has held back are due at its end, and keep their order
		later.count = q.count
		q.count++
	}
	*q.insert(&later.header) = later
}

// duplicate has a copy arrive up to one more delay later, with the same time of sending. It counts
// as a message. Its requests are known by their identifiers, and not taken twice.
func (l *Layer[N, M, E]) duplicate(e *event[M]) {
	c, payload := &l.c, uint32(0)
	if e.flags&carriesCargo == 0 {
		payload = c.payloads.put(c.payloads.get(e.payload))
	}
	twin := *e
	twin.at, twin.payload, twin.flags = c.now+Time(c.peer.rand.IntN(int(c.longest()))), payload, duplicated
	var place *event[M]
	if twin.at == c.now {
		place = c.calendar.add(c.now, 0, e.from)
	} else {
		place = c.calendar.insert(&twin.header)
	}
	*place = twin
	c.count(place)
}

func (l *Layer[N, M, E]) drop(e *event[M], fate Fate) {
	c := &l.c
	if e.from != e.to {
		l.trace(e, fate)
	}
	if e.flags&carriesCargo != 0 {
		c.giveBack(&e.header, e.from, max(c.now, e.sent+c.roundTrip).Cycle())
	}
	if e.payload != 0 {
		c.payloads.release(e.payload)
	}
}

// limitEvents ends a flood that would otherwise take all memory, by dropping all of it.
// Each core has its share of the limit.
func (l *Layer[N, M, E]) limitEvents() {
	q := &l.c.calendar
	if len(q.events)*len(l.parts) <= l.c.net.maxEvents {
		return
	}
	l.c.Violate("it has more than %d messages in flight", l.c.net.maxEvents)
	q.all(func(e *event[M]) { l.drop(e, Lost) })
	*q = calendar[M]{stepEnd: q.stepEnd, horizon: q.horizon, far: map[Time]*bucket{}}
	for slot := range l.watches {
		if l.c.net.coreOf(Peer(slot)) == l.c.core {
			l.watches[slot].alarm = Never
		}
	}
}

// dropLate ends a flood of messages so quick that their step would never end.
func (l *Layer[N, M, E]) dropLate() {
	q := &l.c.calendar
	l.c.Violate("it has more than %d messages in flight at one moment", l.c.net.maxEvents/4)
	for _, place := range q.soon {
		l.drop(&q.late[place], Lost)
	}
	q.late, q.soon, q.unusedLate = nil, nil, nil
}
