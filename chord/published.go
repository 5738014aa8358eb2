package chord

// With chord.rules = "published", these rules of figure 6 and section IV-E.3
// replace Zave's. There is then no probe, no second join, and no passing back of a lookup.

// stabilizeAsPublished copies the successor's list, and then takes the successor's
// predecessor on trust. If that one is dead, the node has lost a live successor.
func (n *member) stabilizeAsPublished(answerer ref, m *message) {
	if answerer != n.successor {
		return
	}
	n.reconcile(answerer, m)
	if m.other == n.self {
		n.compareKeys(uint32(m.key))
		return
	}
	if n.isCloser(m.other) {
		n.overwriteSuccessor(m.other)
	}
	n.notify()
}

// overwriteSuccessor is "successor = x". The rest of the list waits for the next round.
func (n *member) overwriteSuccessor(x ref) {
	n.setSuccessors(n.concat([]ref{x}, n.successors()[min(1, n.listLength):]...))
}

// checkPredecessor is check_predecessor: silence clears the pointer.
func (n *member) checkPredecessor() {
	if n.predecessor != n.self {
		n.ask(n.predecessor, &message{kind: ping})
	}
}

// hasNoStandIn reports whether a silent successor must stay, for want of a "first
// live entry". A list that came round the ring would go on with the node itself.
func (n *member) hasNoStandIn() bool { return n.listLength == 1 && !n.listWraps }
