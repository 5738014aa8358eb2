package chord

import "peerscope/world/node"

// peer hosts virtual nodes (section V-B), and passes each event to the rule for it.
type peer struct {
	tickets node.Tickets
	nodes   uint8 // fewer than the setting while the circle is full
	// forwarded marks the last recursive lookup seen, to stop a duplicate.
	forwarded uint32
	first     state
	extra     *extraState
}

// extraState is what most peers never need.
type extraState struct {
	others   []state // the nodes after the first
	silences []silence
}

func (p *peer) needExtra() *extraState {
	if p.extra == nil {
		p.extra = &extraState{}
	}
	return p.extra
}

func (p *peer) state(index int) *state {
	if index == 0 {
		return &p.first
	}
	return &p.extra.others[index-1]
}

// indexOf returns the place of a node among the peer's, or -1.
func (p *peer) indexOf(id ID) int {
	for i := range int(p.nodes) {
		if p.state(i).self.id() == id {
			return i
		}
	}
	return -1
}

func (p *peer) member(index int, e *env, words []uint64, c *context) member {
	s := p.state(index)
	return member{s, s.self.id(), words[index*e.length:], e, p, c, node.None}
}

// Start joins a newcomer's nodes. The first population is on a ring already.
func (p *peer) Start(c *context) {
	for i := range int(p.nodes) {
		n := p.member(i, c.Env, c.Words(), c)
		n.start()
	}
}

// Turn runs the rounds of maintenance that are due.
func (p *peer) Turn(c *context) {
	if c.Env.StabilizePeriod == 0 {
		return
	}
	for i := range int(p.nodes) {
		n := p.member(i, c.Env, c.Words(), c)
		n.roundIfDue()
	}
}

// Stop is a graceful departure.
func (p *peer) Stop(c *context) {
	for i := range int(p.nodes) {
		n := p.member(i, c.Env, c.Words(), c)
		n.leave()
	}
}

// Receive handles a request, a reply or a timer.
func (p *peer) Receive(c *context, from node.Peer, m *message) {
	if m.phase == expired && !p.tickets.IsOpen(m.ticket) {
		return // it has been answered, as nearly all are
	}
	index := 0 // a contact is known only by its peer, whose first node answers
	if p.nodes > 1 && (m.role != asContact || m.phase != request) {
		index = p.indexOf(m.to)
	}
	if p.nodes == 0 || index < 0 {
		return
	}
	// This is p.member, field by field: copying its result would cost a tenth of a hop.
	var n member
	n.state, n.row, n.env, n.host, n.c = p.state(index), c.Words()[index*c.Env.length:], c.Env, p, c
	n.id, n.sender = n.self.id(), from
	sender := refTo(m.from, from)
	switch m.phase {
	case request:
		n.onRequest(sender, m)
	case expired:
		n.onTimeout(m)
	case reply:
		wasOpen := p.tickets.Close(m.ticket)
		if wasOpen {
			n.onReply(sender, m)
		}
	}
}

func (n *member) onRequest(sender ref, m *message) {
	switch m.kind {
	case find:
		n.answerFind(sender, m)
	case forward:
		n.passOn(sender, m)
	case stabilize:
		n.answerStabilize(sender, m)
	case ping:
		m.other = n.predecessor
		n.reply(sender, m, nil)
	case put:
		n.take([]uint64{uint64(m.note)})
		n.reply(sender, m, nil)
	case notify:
		n.rectify(sender)
	case introduce:
		n.admit(sender, refsIn(n.c.Payload()))
	case tipOff:
		n.followTip(m.other)
	case welcome:
		n.offerKeys(sender)
	case offer:
		n.acceptOffer(sender, n.c.Payload())
	case handBack:
		n.takeBack(sender, n.c.Payload())
	case release:
		n.dropSurplus(sender, n.c.Payload())
	case bequeath:
		n.inherit(sender, m.other, n.c.Payload())
	case goodbye:
		n.closeGap(sender, refsIn(n.c.Payload()))
	case startLookup:
		n.lookUpForUser(m)
	case startJoin:
		n.start()
	}
}

func (n *member) onReply(sender ref, m *message) {
	switch {
	case m.kind == find, m.kind == forward:
		n.advance(sender, m)
	case m.kind == stabilize && m.purpose == probeRing:
		n.splice(sender, m)
	case m.kind == stabilize && n.env.published:
		n.stabilizeAsPublished(sender, m)
	case m.kind == stabilize:
		n.stabilizeWith(sender, m)
	case m.purpose == fixFinger:
		n.judgeFinger(int(m.note), sender, m.other)
	case m.purpose == returnKey:
		n.dropSurplus(sender, []uint64{uint64(m.note)})
	}
}

func (n *member) onSilence(silent ref, m *message) {
	if m.kind != forward { // nobody knows where that was lost
		n.report(foundSilent, silent, silent)
	}
	switch m.kind {
	case find:
		n.reroute(silent, m)
	case forward:
		n.repeatIteratively(m)
	case stabilize, ping:
		n.forget(silent)
		switch m.purpose {
		case probeRing:
			n.joinAgain()
		case fixFinger:
			n.lookUpFinger(int(m.note))
		case replacePredecessor:
			n.rectify(refTo(m.key, node.Peer(m.note)))
		}
	}
}

// onLookupEnd gets the key's owner, if the lookup found one.
func (n *member) onLookupEnd(m *message, owner ref, found bool) {
	switch {
	case m.purpose == answerUser:
		n.reportLookup(m, owner, found)
	case m.purpose == answerLayer:
		n.answerLayer(m, owner, found)
	case m.purpose == probeRing:
		n.endProbe(owner, found)
	case !found: // a later round tries again
	case m.purpose == fixFinger:
		n.fingers()[m.note] = owner
	default:
		n.ask(owner, &message{kind: put, purpose: m.purpose, key: m.key, note: m.note})
	}
}
