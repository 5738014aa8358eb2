package tickets

import (
	"slices"

	"peerscope/world"
)

type causalMetrics struct {
	delivery, held, delay, entries, fullEntries *world.Mean
	checked                                     *world.Counter
}

func newCausalMetrics(w *world.World) causalMetrics {
	return causalMetrics{
		delivery:    w.Mean("tickets_causal_delivery", "Share of the peers that deliver an event, among those present throughout its life."),
		held:        w.Mean("tickets_causal_held", "Share of deliveries that had to wait for a cause."),
		delay:       w.Mean("tickets_causal_cycles", "Mean cycles from publishing an event to delivering it."),
		entries:     w.Mean("tickets_causal_entries", "Vector clock entries in an event."),
		fullEntries: w.Mean("tickets_causal_full_entries", "Entries that a full vector clock would need: one for each peer that has ever published."),
		checked:     w.Counter("tickets_causal_checked", "Deliveries checked against full vector clocks."),
	}
}

// A mark is one entry of a vector clock. Epoch and generation rise whenever the
// entry's ticket changes hands, so a new owner need not know where the last one stopped.
type mark struct{ epoch, generation, sequence uint32 }

func (a mark) before(b mark) bool {
	if a.epoch != b.epoch {
		return a.epoch < b.epoch
	}
	return uint64(a.generation)<<32|uint64(a.sequence) < uint64(b.generation)<<32|uint64(b.sequence)
}

type causalEvent struct {
	reach
	sender world.Peer
	ticket int
	mark   mark
	after  []mark // the sender's clock just before
	truth  truth
}

// A causalMessage carries an event, or if number is 0 asks for a ticket's events in (from, to].
type causalMessage struct {
	number   uint64
	ticket   int
	from, to mark
}

type heldEvent struct {
	number uint64
	since  int
}

// A listener is one peer's part in causal delivery.
type listener struct {
	clock []mark // a newcomer's is empty until its first event
	held  []heldEvent
}

// causal delivers events in causal order with one clock entry for each ticket.
type causal struct {
	c         *Cluster
	mail      *world.Mailbox[causalMessage]
	events    journal[causalEvent]
	listeners []listener
	judge     judge
	// hasty delivers without waiting, for testing the judge.
	hasty bool
}

func newCausal(c *Cluster) *causal {
	a := &causal{c: c, mail: world.NewMailbox[causalMessage](c.t.applicationNet), listeners: make([]listener, c.places())}
	for p := range c.peers() {
		a.startClock(&a.listeners[c.index(p)])
	}
	return a
}

func (*causal) name() string { return Causal }

func (a *causal) spread() {
	a.listeners = world.Extend(a.listeners, a.c.places())
	a.expire()
	a.mail.Deliver(func(from, to world.Peer, m *causalMessage) {
		if m.number == 0 {
			a.resend(to, from, m)
		} else if l := &a.listeners[a.c.index(to)]; !slices.ContainsFunc(l.held, func(h heldEvent) bool { return h.number == m.number }) {
			l.held = append(l.held, heldEvent{m.number, a.c.t.stepped})
		}
	})
	for p := range a.c.peers() {
		if l := &a.listeners[a.c.index(p)]; len(l.held) > 0 {
			a.settle(p, l)
		}
	}
}

func (a *causal) expire() {
	t := a.c.t
	life := 3*t.settings.Causal.Deadline + roundTrip(t.w.Config())
	a.events.expire(func(e *causalEvent) bool {
		if t.stepped-e.born <= life {
			return false
		}
		present, delivered := 0.0, 0.0
		for p := range a.c.peers() {
			if int(t.peers[p.Slot()].joined) < e.born {
				present++
				if e.delivered.has(a.c.index(p)) {
					delivered++
				}
			}
		}
		t.metrics.causal.delivery.AddRatio(delivered, present)
		return true
	})
}

// settle delivers what it can of a peer's held events, and asks for the causes of the rest.
func (a *causal) settle(p world.Peer, l *listener) {
	t := a.c.t
	for i := 0; i < len(l.held); i++ {
		h := l.held[i]
		e := a.events.get(h.number)
		if e == nil || !l.lacksCause(e) || t.stepped-h.since >= t.settings.Causal.Deadline || a.hasty {
			a.deliver(p, l, i)
			i = -1 // it may have been what others waited for
		}
	}
	for _, h := range l.held {
		if waited := t.stepped - h.since; waited > 0 && waited%roundTrip(t.w.Config()) == 0 {
			e := a.events.get(h.number)
			for ticket, cause := range e.after {
				if l.clock[ticket].before(cause) {
					a.mail.Post(p, e.sender, causalMessage{ticket: ticket, from: l.clock[ticket], to: cause})
				}
			}
		}
	}
}

// lacksCause is false for a newcomer, whose history begins with its first event.
func (l *listener) lacksCause(e *causalEvent) bool {
	for ticket, have := range l.clock {
		if have.before(e.after[ticket]) {
			return true
		}
	}
	return false
}

// deliver takes the i-th held event. Held causes go first. Missing ones are
// skipped: the clock moves past them, so they will be dropped if they do come.
func (a *causal) deliver(p world.Peer, l *listener, i int) {
	t, h := a.c.t, l.held[i]
	l.held = slices.Delete(l.held, i, i+1)
	e := a.events.get(h.number)
	a.startClock(l)
	if e == nil || !l.clock[e.ticket].before(e.mark) && !a.hasty {
		return
	}
	isCause := func(other heldEvent) bool {
		cause := a.events.get(other.number)
		return cause != nil && !e.after[cause.ticket].before(cause.mark)
	}
	for j := slices.IndexFunc(l.held, isCause); j >= 0; j = slices.IndexFunc(l.held, isCause) {
		a.deliver(p, l, j)
	}
	for ticket, cause := range e.after {
		if l.clock[ticket].before(cause) {
			l.clock[ticket] = cause
		}
	}
	l.clock[e.ticket] = e.mark
	e.delivered.add(a.c.index(p))
	if !a.judge.deliver(a.c.index(p), &e.truth) {
		t.w.Violate("tickets", "%v delivered event %d of %v after one that it caused", p, h.number, e.sender)
	}
	m := &t.metrics.causal
	m.checked.Add(1)
	m.delay.Add(float64(t.stepped - e.born))
	m.held.Add(float64(min(1, t.stepped-h.since)))
}

func (a *causal) startClock(l *listener) {
	l.clock = world.Extend(l.clock, a.c.t.settings.Size)
}

// resend answers a request with the events that this peer has delivered itself.
func (a *causal) resend(p, asker world.Peer, m *causalMessage) {
	for _, e := range a.events.live {
		if e.ticket == m.ticket && m.from.before(e.mark) && !m.to.before(e.mark) && e.delivered.has(a.c.index(p)) {
			a.mail.Post(p, asker, causalMessage{number: e.truth.number})
		}
	}
}

func (a *causal) publish(proc *process, holds bool) {
	t, index, ticket := a.c.t, a.c.index(proc.Self), int(proc.Record.Ticket)
	l := &a.listeners[index]
	// The last owner's events would be skipped once this one's mark is in the clock.
	if !holds || slices.ContainsFunc(l.held, func(h heldEvent) bool { return a.events.get(h.number).ticket == ticket }) {
		return
	}
	a.startClock(l)
	proc.published++
	number, e := a.events.add()
	e.reset(t.stepped)
	e.sender, e.ticket, e.mark = proc.Self, ticket, mark{proc.Epoch, proc.generation, proc.published}
	e.after = append(e.after[:0], l.clock...)
	l.clock[ticket] = e.mark
	e.delivered.add(index)
	a.judge.publish(index, number, a.events.expired, &e.truth)
	for p := range a.c.peers() {
		if p != proc.Self {
			a.mail.Post(proc.Self, p, causalMessage{number: number})
		}
	}
	t.metrics.causal.entries.Add(float64(len(e.after)))
	t.metrics.causal.fullEntries.Add(float64(a.judge.senders))
}

func (a *causal) leave(p world.Peer) {
	index := a.c.index(p)
	if index >= len(a.listeners) {
		return
	}
	l := &a.listeners[index]
	*l = listener{l.clock[:0], l.held[:0]}
	a.judge.forget(index)
	for _, e := range a.events.live {
		e.delivered.remove(index)
	}
}
