package chord

import "slices"

// roundIfDue is a node's periodic maintenance (section IV-E.1, figure 6).
// Rounds are a period apart, give or take a half.
func (n *member) roundIfDue() {
	now, period := n.c.Now().Cycle(), n.env.StabilizePeriod
	// A round that is further off than the period allows was set under a longer one.
	if due := int(n.due); due > now && due <= now+2*period {
		return
	}
	n.due = int32(now + period - period/2 + n.c.Rand().IntN(period/2*2+1))
	if n.joining() {
		return
	}
	n.stabilize()
	if n.env.published {
		n.checkPredecessor()
	} else {
		n.probeIfInDoubt()
	}
	n.sendStraysHome()
	for range min(n.env.FingersPerRound, n.env.levels) {
		n.fixFinger(int(n.nextFinger))
		n.nextFinger++
		if int(n.nextFinger) == n.env.levels {
			n.nextFinger = 0
		}
	}
}

// stabilize asks the successor for its predecessor and its list (figure 6, and section IV-E.3).
func (n *member) stabilize() {
	switch {
	case !n.alone():
		n.ask(n.successor, &message{kind: stabilize, note: int64(n.copied)})
	case n.predecessor != n.self:
		n.trySuccessor(n.predecessor, 0)
	}
}

func (n *member) answerStabilize(asker ref, m *message) {
	list := n.listPayload()
	m.unchanged = m.note == int64(n.version)
	if m.unchanged {
		list = nil
	}
	m.note, m.other, m.key = int64(n.version), n.predecessor, ID(n.sharedBehind())
	n.reply(asker, m, list)
}

// stabilizeWith acts on the answer of the successor, or of a node that may be a closer one.
func (n *member) stabilizeWith(answerer ref, m *message) {
	if answerer != n.successor && (m.purpose != tryCloser || !n.isCloser(answerer)) {
		return // the node has found a better one meanwhile
	}
	n.reconcile(answerer, m)
	before := m.other
	if before == n.self {
		n.compareKeys(uint32(m.key))
		return
	}
	n.notify()
	if n.isCloser(before) && int(m.passes) < n.env.Successors {
		n.trySuccessor(before, m.passes+1)
		if m.passes == 1 { // one unknown node is just a newcomer, but two may belong to another ring
			n.probeForOtherRing()
		}
	}
}

// reconcile copies the list in an answer to stabilize (section IV-E.3).
func (n *member) reconcile(answerer ref, m *message) {
	if !m.unchanged {
		n.adopt(answerer, refsIn(n.c.Payload()))
		n.copied = uint16(m.note)
	}
}

func (n *member) isCloser(other ref) bool { return other.id().Between(n.id, n.successor.id()) }

// trySuccessor is Zave's correction. Figure 6 adopts the successor's
// predecessor at once, though it may be dead; here it must answer first.
func (n *member) trySuccessor(candidate ref, passes uint8) {
	if n.env.published || n.env.flaw == blindAdoption {
		n.overwriteSuccessor(candidate)
		return
	}
	n.ask(candidate, &message{kind: stabilize, purpose: tryCloser, passes: passes})
}

// adopt makes a node the successor, followed by its own list (section IV-E.3).
func (n *member) adopt(successor ref, list []ref) {
	newcomer := n.joining()
	n.setSuccessors(n.concat([]ref{successor}, list...))
	if newcomer {
		n.fixAllFingers()
	}
}

// notify tells the successor that this node may be its predecessor (figure 6).
func (n *member) notify() { n.send(n.successor, &message{kind: notify}, nil) }

// rectify is Zave's answer to notify: accept a closer predecessor, or any if the present one is dead.
func (n *member) rectify(candidate ref) {
	switch {
	case candidate == n.predecessor:
	case candidate.id().Between(n.predecessor.id(), n.id):
		n.setPredecessor(candidate)
		n.welcome()
	case n.env.published, n.env.flaw == loyalSuccessor: // figure 6 leaves it to check_predecessor
	default:
		n.ask(n.predecessor, &message{kind: ping, purpose: replacePredecessor, key: candidate.id(), note: int64(candidate.peer)})
	}
}

// forget drops a silent neighbour, and the next successor takes over (section
// IV-E.3). A finger stays until fixFinger has found another, as in figure 6.
func (n *member) forget(silent ref) {
	if n.predecessor == silent && n.env.flaw != loyalSuccessor {
		n.setPredecessor(n.self)
	}
	at := slices.Index(n.successors(), silent)
	firstLoss := n.copied != 0 // since the list was copied
	if at < 0 || n.env.published && n.hasNoStandIn() {
		return
	}
	n.setSuccessors(slices.Delete(n.concat(n.successors()), at, at+1))
	if n.alone() && !n.env.published {
		n.rejoin()
	} else if at == 0 {
		n.stabilize()
		if firstLoss && !n.env.published {
			n.checkSuccessors()
		}
	}
}

// checkSuccessors pings the rest of the list, so that a run of dead nodes costs one timeout, not one each.
func (n *member) checkSuccessors() {
	for _, successor := range n.successors()[1:] {
		n.ask(successor, &message{kind: ping})
	}
}

// fixFinger is fix_fingers (figure 6). It pays for a lookup only if the finger
// is silent, or is no longer the first node at or after its start.
func (n *member) fixFinger(level int) {
	switch finger := &n.fingers()[level]; {
	case (n.id + span(level)).Within(n.id, n.successor.id()):
		*finger = n.successor
	case *finger == n.self:
		n.lookUpFinger(level)
	default:
		n.ask(*finger, &message{kind: ping, purpose: fixFinger, note: int64(level)})
	}
}

func (n *member) judgeFinger(level int, finger, itsPredecessor ref) {
	if !(n.id + span(level)).Within(itsPredecessor.id(), finger.id()) {
		n.lookUpFinger(level)
	}
}

func (n *member) lookUpFinger(level int) {
	n.lookUp(&message{purpose: fixFinger, key: n.id + span(level), note: int64(level)})
}

func (n *member) fixAllFingers() {
	for level := range n.env.levels {
		n.fixFinger(level)
	}
}
