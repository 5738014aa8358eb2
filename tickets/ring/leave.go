package ring

// A member can give up its range without its witnesses, by fencing itself: when it
// is done with its ticket, when it is helpless, and when its peer shuts down.

// isDone waits for an open offer too, whose joiner would otherwise wait for nobody until it gave up.
func (n *Node) isDone(e *Env) bool { return n.Leaving && !n.Proposing && e.Now >= n.offerUntil }

// mayLeave reports whether the member is done and the ring can spare it.
func (n *Node) mayLeave(e *Env) bool {
	others := n.L.Len()
	if n.L.Has(n.Self) {
		others--
	}
	return n.isDone(e) && others >= e.MinMembers() && n.enoughStay(e, false)
}

// enoughStay reports whether k+1 members have lately said that they stay, so that one would survive
// k crashes. L cannot tell, as it learns of a leave a hop at a time. If informed, only those count
// who knew of this leave when they said so, or else two leavers could each rely on the other.
func (n *Node) enoughStay(e *Env, informed bool) bool {
	staying := 0
	for i := range n.links {
		if l := &n.links[i]; l.stays && (l.knowsOfLeave || !informed) && e.Now < l.until && !n.leavesFirst(l.seat.Peer) {
			staying++
		}
	}
	return staying >= min(e.K+1, e.MinMembers())
}

// leavesFirst reports whether a peer has asked to leave, and this member has promised to outstay it.
func (n *Node) leavesFirst(p Peer) bool {
	for i := range n.table {
		if t := &n.table[i]; t.Record.Member.Peer == p && t.leaving && t.Record.Ticket > n.Record.Ticket {
			return true
		}
	}
	return false
}

// outstays reports whether this node is a member that will not leave before r's.
// Of two that are both done, the higher ticket goes first.
func (n *Node) outstays(r *Record) bool {
	return n.Role == Member && r.Member != n.Record.Member && !n.fencedItself() && (!n.Leaving || n.Record.Ticket < r.Ticket)
}

// helpless reports whether the member has asked for a lease in vain for as long as its witnesses would
// wait for it. They may be dead. It counts rounds and not time, since a member that wakes from a pause has
// not asked at all, and a surrender to a predecessor that has gone in the meantime might never be pardoned.
func (n *Node) helpless(e *Env) bool { return float64(n.unleasedRounds) >= e.promise(e.Lease) }

// onRelease has a member that is leaving or helpless fence itself, which needs no witness and no wait.
// A proposal counts as its record, because it could still commit.
func (n *Node) onRelease(e *Env, m *Message) {
	if n.Role != Member || m.Ballot <= n.pardon || !n.helpless(e) && !n.leavesNow(e) {
		return
	}
	n.consented = max(n.consented, m.Ballot)
	consent := n.send(e, Consent, m.From, m.Subject)
	consent.Ballot, consent.Record, consent.Leaving = m.Ballot, *n.newest(), n.Leaving
}

// leavesNow reports whether a graceful leave can go ahead. If everyone leaves at once,
// the member whose range wraps round goes on with its own attempt, so that somebody makes progress.
func (n *Node) leavesNow(e *Env) bool {
	leads := n.Attempt.Active && n.Record.NextTicket <= n.Record.Ticket && !n.Attempt.Accusing
	return n.isDone(e) && !leads && (n.enoughStay(e, true) || n.fencedItself())
}

// ShutDown is a graceful leave for a peer that cannot wait for an answer.
// It withdraws an undecided attempt first, since nobody else may be left to pardon its successor.
func (n *Node) ShutDown(e *Env) {
	if n.Attempt.Active && !n.Attempt.Decided {
		n.abandon(e)
		n.update(e)
	}
	if n.Role == Member && n.L.All()[0] != n.Self {
		n.send(e, Farewell, n.L.All()[0], n.Record.Member).Record = *n.newest()
	}
	n.retire()
}

// onFarewell starts an attempt that already has its consent.
func (n *Node) onFarewell(m *Message) {
	if m.Subject != n.Record.Next || m.Subject != n.newest().Next {
		return
	}
	if !n.Attempt.Active {
		n.ballot++
	}
	n.Attempt = Attempt{Active: true, Consented: true, Graceful: true, shutDown: true, Target: m.Subject, Found: m.Record}
}
