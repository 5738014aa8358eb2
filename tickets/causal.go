package tickets

import (
	"fmt"
	"slices"

	"peerscope/world/node"
)

// A mark is one entry of a vector clock: an epoch above a generation, then a
// sequence number. Its first word rises whenever the entry's ticket changes
// hands, so a new owner need not know where the last one stopped.
type mark [markWords]uint64

const markWords = 2

func (a mark) before(b mark) bool { return a[0] < b[0] || a[0] == b[0] && a[1] < b[1] }

func (a mark) String() string { return fmt.Sprintf("%d.%d.%d", a[0]>>32, uint32(a[0]), a[1]) }

// A clock has a mark for each ticket.
type clock []uint64

func (k clock) entries() int { return len(k) / markWords }

func (k clock) at(ticket int) mark { return mark(k[ticket*markWords:]) }

func (k clock) set(ticket int, m mark) { *(*mark)(k[ticket*markWords:]) = m }

// An eventID names an event, since a peer publishes one at a time.
type eventID struct {
	sender node.Peer
	born   node.Time
}

// An event is a causal event that a peer keeps.
type event struct {
	appMessage
	after   clock // its causes
	arrived node.Time
}

// A causalPeer is one peer's part in causal delivery, with one clock
// entry for each ticket (slide "Example 2: Causal event delivery").
type causalPeer struct {
	clock     clock   // a newcomer's is empty until its first event
	held      []event // until their causes are delivered
	log       []event // delivered while the peer wanted a ticket: it may be asked for the causes of its own
	published uint64
}

func (p *causalPeer) startClock(c *applicationContext) {
	if p.clock == nil {
		p.clock = make(clock, c.Env.settings.Size*markWords)
	}
}

// keep copies an event, in memory that discard has freed if there is some.
func keep(c *applicationContext, m appMessage, after clock) event {
	var room clock
	if spare := c.Env.spareClocks; len(spare) > 0 {
		room, c.Env.spareClocks = spare[len(spare)-1], spare[:len(spare)-1]
	}
	return event{m, append(room, after...), c.TrueNow()}
}

func (e *event) discard(c *applicationContext) {
	c.Env.spareClocks = append(c.Env.spareClocks, e.after[:0])
}

// oldestEvent is the cycle of birth before which events are over.
func oldestEvent(c *applicationContext) int {
	return c.TrueNow().Cycle() - c.Env.settings.Causal.life(roundTrip(&c.Host))
}

func (p *causalPeer) publish(c *applicationContext, owner *process) {
	ticket := int16(owner.Record.Ticket)
	// The last owner's events would be skipped once this one's mark is in the clock.
	if slices.ContainsFunc(p.held, func(e event) bool { return e.ticket == ticket }) {
		return
	}
	if len(p.log) > 0 && p.log[len(p.log)-1].eventID == (eventID{c.Self(), c.TrueNow()}) {
		return // a fast clock has given it two turns at once
	}
	p.startClock(c)
	p.published++
	m := appMessage{
		kind: causalEvent, ticket: ticket, eventID: eventID{c.Self(), c.TrueNow()},
		mark: mark{uint64(owner.Epoch)<<32 | uint64(owner.generation), p.published},
	}
	multicast(c, c.Env.groups, m, p.clock)
	p.log = append(p.log, keep(c, m, p.clock))
	p.clock.set(int(ticket), m.mark)
	c.Env.reports = append(c.Env.reports, activity{peer: c.Self(), published: true, event: m.eventID})
	c.Env.metrics.causal.entries.Add(float64(p.clock.entries()))
}

func (p *causalPeer) onEvent(c *applicationContext, m *appMessage) {
	if !slices.ContainsFunc(p.held, func(e event) bool { return e.eventID == m.eventID }) {
		p.held = append(p.held, keep(c, *m, c.Payload()))
		p.deliverHeld(c)
	}
}

// deliverHeld delivers the held events that lack no cause, or have waited until the deadline.
func (p *causalPeer) deliverHeld(c *applicationContext) {
	deadline := node.Time(c.Env.settings.Causal.Deadline) * node.Cycle
	for i := 0; i < len(p.held); i++ {
		if e := &p.held[i]; !p.lacksCause(e) || c.TrueNow()-e.arrived >= deadline || c.Env.neverWaits {
			p.deliver(c, i)
			i = -1 // it may have been what others waited for
		}
	}
}

// lacksCause is false for a newcomer, whose history begins with its first event.
func (p *causalPeer) lacksCause(e *event) bool {
	for ticket := range p.clock.entries() {
		if p.clock.at(ticket).before(e.after.at(ticket)) {
			return true
		}
	}
	return false
}

// deliver takes the i-th held event. Held causes go first. Missing ones are
// skipped: the clock moves past them, so they will be dropped if they do come.
func (p *causalPeer) deliver(c *applicationContext, i int) {
	e := p.held[i]
	p.held = slices.Delete(p.held, i, i+1)
	p.startClock(c)
	if e.born.Cycle() < oldestEvent(c) || !p.clock.at(int(e.ticket)).before(e.mark) && !c.Env.neverWaits {
		e.discard(c)
		return
	}
	isCause := func(other event) bool { return !e.after.at(int(other.ticket)).before(other.mark) }
	for j := slices.IndexFunc(p.held, isCause); j >= 0; j = slices.IndexFunc(p.held, isCause) {
		p.deliver(c, j)
	}
	for ticket := range p.clock.entries() {
		if cause := e.after.at(ticket); p.clock.at(ticket).before(cause) {
			p.clock.set(ticket, cause)
		}
	}
	p.clock.set(int(e.ticket), e.mark)
	c.Env.reports = append(c.Env.reports, activity{peer: c.Self(), event: e.eventID})
	c.Env.metrics.causal.delay.Add((c.TrueNow() - e.born).InCycles())
	c.Env.metrics.causal.held.Add(float64(min(1, c.TrueNow()-e.arrived)))
	if proc := c.Env.peers.On(&c.Host).process; proc != nil && proc.wants {
		p.log = append(p.log, e)
	} else {
		e.discard(c)
	}
}

// fetchCauses asks each held event's sender for what is missing, once in a round trip.
func (p *causalPeer) fetchCauses(c *applicationContext) {
	for i := range p.held {
		e := &p.held[i]
		waited := c.TrueNow().Cycle() - e.arrived.Cycle()
		if waited == 0 || waited%roundTrip(&c.Host) != 0 {
			continue
		}
		for ticket := range p.clock.entries() {
			if have, cause := p.clock.at(ticket), e.after.at(ticket); have.before(cause) {
				request := clock(c.Env.request[:])
				request.set(0, have)
				request.set(1, cause)
				c.SendWith(e.sender, appMessage{kind: fetch, ticket: int16(ticket)}, request)
			}
		}
	}
}

func (p *causalPeer) onFetch(c *applicationContext, asker node.Peer, m *appMessage) {
	have, last := clock(c.Payload()).at(0), clock(c.Payload()).at(1)
	for i := range p.log {
		if e := &p.log[i]; e.ticket == m.ticket && have.before(e.mark) && !last.before(e.mark) {
			c.SendWith(asker, e.appMessage, e.after)
		}
	}
}

func (p *causalPeer) expireLog(c *applicationContext) {
	over := 0
	for ; over < len(p.log) && p.log[over].born.Cycle() < oldestEvent(c); over++ {
		p.log[over].discard(c)
	}
	p.log = slices.Delete(p.log, 0, over)
}
