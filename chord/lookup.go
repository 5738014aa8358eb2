package chord

import "peerscope/world/node"

// maxSteps is the most hops, the most timeouts and the most passes back of one lookup.
const maxSteps = 255

// lookUpForUser starts a lookup, or the storing of a key. A node that is still joining asks its contact.
func (n *member) lookUpForUser(m *message) {
	if m.purpose == answerUser {
		m.note = int64(n.c.TrueNow())
	}
	if n.joining() {
		n.lookUpFrom(ref{peer: n.contacts[0]}, asContact, m)
	} else {
		n.lookUp(m)
	}
}

// lookUp finds the owner of m.key in either style of section V-A. onLookupEnd follows, once.
func (n *member) lookUp(m *message) {
	if !n.env.recursive {
		n.lookUpIteratively(m)
		return
	}
	m.kind, m.other, m.ticket = forward, n.self, n.host.tickets.Open()
	n.await(n.self, *m, n.env.recursiveTimeout(n.c.RoundTrip()))
	n.passOn(n.self, m)
}

// visit takes a lookup one step further at this node, and returns the next.
func (n *member) visit(namedBy ID, m *message, silent []ref) (next ref) {
	if m.key == n.env.reports.watched.Key {
		n.reportStep(m, namedBy, n.id, m.role)
	}
	as := m.role
	next, m.role = n.nextStep(m.key, as, silent)
	switch {
	case as == asHop, as == asContact:
		m.hops++
	case as == asOwner && m.role == asOwner:
		m.passes++
	}
	if !m.role.ends() && max(m.hops, m.passes) == maxSteps {
		m.role = noWay
	}
	return next
}

// In an iterative lookup the origin asks each node for the next.

func (n *member) lookUpIteratively(m *message) {
	m.kind, m.role = find, asOrigin
	m.other = n.visit(n.id, m, nil)
	n.advance(n.self, m)
}

func (n *member) lookUpFrom(first ref, as role, m *message) {
	m.kind, m.role, m.other = find, as, n.self
	n.ask(first, m)
}

func (n *member) answerFind(origin ref, m *message) {
	m.other = n.visit(m.other.id(), m, refsIn(n.c.Payload()))
	n.reply(origin, m, nil)
}

// advance acts on a node's answer.
func (n *member) advance(answerer ref, m *message) {
	if m.role.ends() {
		n.endLookup(m, answerer, m.role == isOwner)
		return
	}
	next := m.other
	m.other = answerer
	n.ask(next, m)
}

// reroute asks the node that named a silent one for its next best (section IV-E.3).
func (n *member) reroute(silent ref, m *message) {
	n.reportStep(m, m.other.id(), silent.id(), noWay)
	n.noteSilence(m, silent)
	m.timeouts++
	if !n.env.Reroute || m.role == asContact || m.timeouts == maxSteps {
		n.endLookup(m, silent, false)
		return
	}
	as := asOrigin
	if m.passes > 0 { // it was passed back, by a node beyond the key
		as, m.passes = asOwner, 0
	}
	n.lookUpFrom(m.other, as, m)
}

func (n *member) endLookup(m *message, owner ref, found bool) {
	n.clearSilences(m)
	n.onLookupEnd(m, owner, found)
}

// In a recursive lookup each node forwards it, and the owner answers the origin.
// No hop is acknowledged, so only the origin can notice that it is lost.

func (n *member) passOn(sender ref, m *message) {
	origin := m.other
	// A duplicate must stop here, or it would be duplicated again at every later hop. The hash stands for this hop of this lookup.
	mark := uint32(origin.peer)*0x9e3779b1 + uint32(m.ticket)<<10 + uint32(m.hops+m.passes)<<3 + uint32(m.role)
	if mark == n.host.forwarded {
		return
	}
	n.host.forwarded = mark
	next := n.visit(sender.id(), m, nil)
	switch {
	case m.role.ends():
		n.reply(origin, m, nil)
	case int(m.hops)+int(m.passes) <= n.env.levels: // or else the origin will have given up
		n.send(next, m, nil)
	}
}

// recursiveTimeout allows for a hop by every finger, the delivery and the answer.
func (e *env) recursiveTimeout(roundTrip node.Time) node.Time {
	return max(e.timeout, roundTrip*node.Time(e.levels+3)/2)
}

// repeatIteratively follows a recursive lookup that got no answer, to find the silent node and go round it.
func (n *member) repeatIteratively(m *message) {
	n.reportRestart(m)
	n.lookUpIteratively(m)
}
