package ring

import "slices"

// An Attempt is a member's bid for its successor's range. It needs either the
// successor's consent or a fence at a quorum of the successor's witnesses.
//
// Until it is decided the member may abandon it, which pardons the successor.
// Only a leased member decides, and only after its target has lost its lease,
// so two rivals can never both decide: one of them abandons.
type Attempt struct {
	Active    bool
	Accusing  bool // the witnesses have been asked
	Consented bool
	Graceful  bool // it consented because it is done with its ticket
	Decided   bool // the proposal that takes the range is out
	Target    ID
	Found     Record // the target's newest record that anyone has returned

	confirmed  [4 * (2*MaxK + 1)]ID
	final      bool // the target has gone for good
	confirmers int
	since      float64 // when the witnesses were first asked
	searched   bool
}

// Confirmed reports whether a seat has confirmed this attempt.
func (a *Attempt) Confirmed(seat ID) bool { return slices.Contains(a.confirmed[:a.confirmers], seat) }

// decisive reports whether the target can neither hold a lease nor commit a
// record newer than Found: both would need one of the seats that confirmed.
func (a *Attempt) decisive(e *Env) bool {
	quorum := func(seats int) int { return e.quorum(seats, WeakFence) }
	return a.Active && (a.Consented || a.Found.carried(quorum, a.Confirmed))
}

// watchSuccessor starts, presses and abandons attempts.
func (n *Node) watchSuccessor(e *Env) {
	next := n.Record.Next
	if n.Attempt.Decided || n.Attempt.final || next == n.Record.Member {
		return
	}
	if !n.leased(e) {
		// Whatever cut this member off may have silenced its successor too.
		n.trustUntil = e.Now + e.Lease
		n.abandon(e)
		return
	}
	if a := &n.Attempt; a.Accusing && e.Now >= a.since+attemptLeases*e.Lease {
		// Its fences may be all that ails the successor, and it holds up this member's offers.
		n.trustUntil = e.Now + respiteLeases*e.Lease
	}
	heardAt, leaving := n.nextSince, false
	if entry := n.Entry(next); entry != nil {
		// Only its witnesses could expect to hear from it before it became the successor.
		if entry.healthyAt > heardAt || entry.Record.Witnesses.Has(ID{n.Self, entry.Seat}) {
			heardAt = entry.healthyAt
		}
		leaving = entry.leaving && !n.Proposing && e.Now >= n.offerUntil
	}
	silent := e.Now >= max(heardAt+e.suspicion(), n.trustUntil)
	// A successor that is heard again must be rid of its fences, even if it is leaving.
	if !silent && (!leaving || n.Attempt.Accusing) || n.newest().Next != next {
		n.abandon(e)
		return
	}
	if !n.Attempt.Active {
		n.ballot++
		n.Attempt = Attempt{Active: true, Target: next}
	}
	if n.Attempt.decisive(e) {
		return
	}
	if leaving || n.nextHelpless {
		n.post(e, Release, next.Peer, next).Ballot = n.ballot
	}
	if silent {
		n.askWitnesses(e)
	}
}

// Times for an attempt that stalls, in leases.
const (
	searchLeases  = 3 // then it asks everyone
	attemptLeases = 6 // then it is abandoned
	respiteLeases = 3 // before the next
)

// askWitnesses sends EXCLUDE to R, who should be the target's witnesses, and to
// those that its record names.
func (n *Node) askWitnesses(e *Env) {
	a := &n.Attempt
	if !a.Accusing {
		a.Accusing, a.since = true, e.Now
		e.note(Suspected, a.Target)
	}
	if !a.searched && e.Now >= a.since+searchLeases*e.Lease {
		// The ring may have changed so much that no neighbour remembers the target.
		a.searched = true
		n.post(e, Exclude, Everyone, a.Target).Ballot = n.ballot
	}
	var room [3 * (2*MaxK + 1)]Peer
	r := n.R(&e.Config)
	asked := append(room[:0], r.All()...)
	for _, seats := range [...]*List[ID]{&a.Found.Witnesses, &a.Found.Previous} {
		for _, seat := range seats.All() {
			if !slices.Contains(asked, seat.Peer) {
				asked = append(asked, seat.Peer)
			}
		}
	}
	for _, p := range asked {
		if !slices.ContainsFunc(a.confirmed[:a.confirmers], func(seat ID) bool { return seat.Peer == p }) {
			n.post(e, Exclude, p, a.Target).Ballot = n.ballot
		}
	}
}

// onConfirm takes a witness's confirmation or the target's own consent.
func (n *Node) onConfirm(e *Env, m *Message) {
	a, seat := &n.Attempt, ID{m.From, m.Seat}
	if !a.Active || a.Decided || m.Subject != a.Target || m.Ballot != n.ballot {
		return
	}
	if m.Record.improves(&a.Found) {
		a.Found = m.Record
	}
	if m.Kind == Consent {
		if !m.Leaving && !a.Consented {
			e.note(Surrendered, a.Target)
		}
		a.Consented, a.Graceful = true, m.Leaving
		return
	}
	if a.confirmers == len(a.confirmed) {
		n.abandon(e) // a fresh attempt asks only those who matter now
	} else if !a.Confirmed(seat) {
		a.confirmed[a.confirmers] = seat
		a.confirmers++
		e.note(Confirmed, seat)
	}
}

// absorb proposes the target's successor as this member's own.
func (n *Node) absorb(e *Env) {
	a := &n.Attempt
	a.Decided = true
	n.propose(e, a.Found.Next, a.Found.NextTicket, max(n.Record.Version, a.Found.Version))
	if !a.Graceful {
		e.note(Decided, a.Target)
	}
}

func (n *Node) finishAttempt(e *Env) {
	a := &n.Attempt
	if a.Graceful {
		e.note(HandedOver, a.Target)
	} else {
		e.note(Reclaimed, a.Target)
	}
	n.post(e, Gone, a.Target.Peer, a.Target)
	*a = Attempt{}
}

func (n *Node) abandon(e *Env) {
	if !n.Attempt.Active {
		return
	}
	if n.Attempt.Accusing {
		e.note(Abandoned, n.Attempt.Target)
	}
	n.Attempt = Attempt{}
}

// mayLeave reports whether the member is done and the ring can spare it.
func (n *Node) mayLeave(e *Env) bool {
	others := n.L.Len()
	if n.L.Has(n.Self) {
		others--
	}
	return n.Leaving && !n.Proposing && others >= e.Keepers() && n.leavesEnough(e, false)
}

// leavesEnough reports whether k+1 members have lately said that they stay, so
// that one would survive k crashes. L cannot tell: it learns of a leave a hop at a time.
// The last word must come from those who were told of this leave, or two could each rely on the other.
func (n *Node) leavesEnough(e *Env, told bool) bool {
	staying := 0
	for i := range n.links {
		if l := &n.links[i]; l.stays && (l.told || !told) && e.Now < l.until && !n.leavesFirst(l.seat.Peer) {
			staying++
		}
	}
	return staying >= min(e.K+1, e.Keepers())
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
	return n.Role == Member && r.Member != n.Record.Member && n.yielded <= n.pardon && (!n.Leaving || n.Record.Ticket < r.Ticket)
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
	n.yielded = max(n.yielded, m.Ballot)
	consent := n.post(e, Consent, m.From, m.Subject)
	consent.Ballot, consent.Record, consent.Leaving = m.Ballot, *n.newest(), n.Leaving
}

// leavesNow reports whether a graceful leave can go ahead. If everyone leaves at once,
// the member whose range wraps round goes on with its own attempt, so that somebody makes progress.
func (n *Node) leavesNow(e *Env) bool {
	leads := n.Attempt.Active && n.Record.NextTicket <= n.Record.Ticket && !n.Attempt.Accusing
	return n.Leaving && !n.Proposing && !leads && (n.leavesEnough(e, true) || n.yielded > n.pardon)
}

// ShutDown is a graceful leave for a peer that cannot wait for an answer.
// It withdraws an undecided attempt first, since nobody else may be left to pardon its successor.
func (n *Node) ShutDown(e *Env) {
	if n.Attempt.Active && !n.Attempt.Decided {
		n.abandon(e)
		n.update(e)
	}
	if n.Role == Member && n.L.All()[0] != n.Self {
		n.post(e, Farewell, n.L.All()[0], n.Record.Member).Record = *n.newest()
	}
	n.retire()
}

func (n *Node) onFarewell(m *Message) {
	if m.Subject != n.Record.Next || m.Subject != n.newest().Next {
		return
	}
	if !n.Attempt.Active {
		n.ballot++
	}
	n.Attempt = Attempt{Active: true, Consented: true, Graceful: true, final: true, Target: m.Subject, Found: m.Record}
}
