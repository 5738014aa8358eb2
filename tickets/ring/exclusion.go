package ring

import "slices"

// An Attempt is a member's bid for its successor's range (slide "Basic Idea of Exclusion
// algorithm"). It needs the successor's consent, or a fence at a quorum of its witnesses.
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

	confirmed     [4 * maxWitnesses]ID
	confirmers    int     // how many of those are in use
	since         float64 // when the witnesses were first asked
	askedEveryone bool
	shutDown      bool // the target has said farewell, so the attempt is never abandoned
}

// Confirmed reports whether a seat has confirmed this attempt.
func (a *Attempt) Confirmed(seat ID) bool { return slices.Contains(a.confirmed[:a.confirmers], seat) }

// canDecide reports whether the target can neither hold a lease nor commit a
// record newer than Found: both would need one of the seats that confirmed.
func (a *Attempt) canDecide(e *Env) bool {
	quorum := func(seats int) int { return e.quorum(seats, WeakFence) }
	return a.Active && (a.Consented || a.Found.hasQuorum(quorum, a.Confirmed))
}

// watchSuccessor starts, presses and abandons attempts.
func (n *Node) watchSuccessor(e *Env) {
	next := n.Record.Next
	if n.Attempt.Decided || n.Attempt.shutDown || next == n.Record.Member {
		return
	}
	if !n.leased(e) {
		// Whatever cut this member off may have silenced its successor too.
		n.trustUntil = e.Now + e.Lease
		n.abandon(e)
		return
	}
	if a := &n.Attempt; a.Accusing && e.Now >= a.since+attemptLeases*e.Lease {
		// The attempt has stalled. Its own fences may be what keeps the successor unleased, and it blocks offers.
		n.trustUntil = e.Now + restLeases*e.Lease
	}
	silent := e.Now >= max(n.successorHeardAt()+e.suspicion(), n.trustUntil)
	entry := n.Entry(next)
	leaving := entry != nil && entry.leaving && !n.Proposing && e.Now >= n.offerUntil
	// A successor that is heard again must be rid of its fences, even if it is leaving.
	if !silent && (!leaving || n.Attempt.Accusing) || n.newest().Next != next {
		n.abandon(e)
		return
	}
	if !n.Attempt.Active {
		n.ballot++
		n.Attempt = Attempt{Active: true, Target: next}
	}
	if n.Attempt.canDecide(e) {
		return
	}
	if leaving || n.nextHelpless {
		n.send(e, Release, next.Peer, next).Ballot = n.ballot
	}
	if silent {
		n.askWitnesses(e)
	}
}

// successorHeardAt returns since when the successor has not been heard to hold its lease.
func (n *Node) successorHeardAt() float64 {
	entry := n.Entry(n.Record.Next)
	switch {
	case entry == nil:
		return n.nextSince
	case entry.Record.Witnesses.Has(ID{n.Self, entry.Seat}): // so its beats were due before it became the successor
		return entry.healthyAt
	}
	return max(entry.healthyAt, n.nextSince)
}

// Times for an attempt that stalls, in leases.
const (
	askAllLeases  = 3 // then it asks everyone
	attemptLeases = 6 // then it is abandoned
	restLeases    = 3 // before the next
)

// askWitnesses sends EXCLUDE to R, who should be the target's witnesses (slide
// "Cont. Exclusion Algorithm"), and to those that its record names.
func (n *Node) askWitnesses(e *Env) {
	a := &n.Attempt
	if !a.Accusing {
		a.Accusing, a.since = true, e.Now
		e.note(Suspected, a.Target)
	}
	if !a.askedEveryone && e.Now >= a.since+askAllLeases*e.Lease {
		// The ring may have changed so much that no neighbour remembers the target.
		a.askedEveryone = true
		n.send(e, Exclude, Everyone, a.Target).Ballot = n.ballot
	}
	var room [3 * maxWitnesses]Peer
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
			n.send(e, Exclude, p, a.Target).Ballot = n.ballot
		}
	}
}

// onConfirm takes a witness's confirmation or the target's own consent.
func (n *Node) onConfirm(e *Env, m *Message) {
	a, seat := &n.Attempt, ID{m.From, m.Seat}
	if !a.Active || a.Decided || m.Subject != a.Target || m.Ballot != n.ballot {
		return
	}
	// A peer that is no witness may hold a proposal that no witness has seen, and that no quorum
	// will ever confirm. It is asked again if a record turns out to name it.
	if m.Kind == Confirm && !m.Record.names(seat) && !a.Found.names(seat) {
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

// proposeTakeover proposes the target's successor as this member's own.
func (n *Node) proposeTakeover(e *Env) {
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
	n.send(e, Gone, a.Target.Peer, a.Target)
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
