package ring

// MaxHops is how far along the ring a request travels before it is refused.
const MaxHops = 6

// Times for joining, in leases. A joiner stops asking well before it gives up,
// so that it is seldom admitted after it has gone.
const (
	offerLeases  = 2
	askingLeases = 3
	joinLeases   = 5
)

// admission is the state of a join, on either side.
type admission struct {
	// As a coordinator.
	request     request // the longest waiting of this round's seekers
	offeredTo   Peer
	offerUntil  float64
	ready       ID // a joiner waiting to become the successor, until offerUntil
	readyTicket int32

	// As a joiner.
	coordinator Peer
	offeredAt   float64
}

type request struct {
	pending bool
	seeker  Peer
	waited  float64
	hops    uint8
	since   float64 // when it came here
}

// Seek asks a member for a ticket (slide "Ring Structure"). The caller repeats it
// until the node's role changes. Those who have waited longer are served first.
func (n *Node) Seek(e *Env, contact Peer, waited float64) {
	if n.Role <= Seeker {
		n.Role = Seeker
		n.send(e, Ask, contact, ID{Peer: n.Self}).Stamp = waited
	}
}

// Leave gives up the ticket, or the search for one.
func (n *Node) Leave() {
	if n.Role == Seeker {
		n.Role = Bystander
	}
	n.Leaving = n.Role != Bystander
}

// onAsk keeps the request that has waited longest for the next round, and passes on the other.
func (n *Node) onAsk(e *Env, m *Message) {
	r := request{pending: true, seeker: m.Subject.Peer, waited: m.Stamp, hops: m.Hops, since: e.Now}
	if !n.request.pending || r.waited > n.request.waited {
		r, n.request = n.request, r
	}
	if r.pending {
		n.passOn(e, r)
	}
}

// passOn hands a request to the successor, or back to the seeker.
func (n *Node) passOn(e *Env, r request) {
	next := n.Record.Next
	if r.hops >= MaxHops || next.Peer == n.Self {
		n.send(e, Refuse, r.seeker, next)
		return
	}
	m := n.send(e, Ask, next.Peer, ID{Peer: r.seeker})
	m.Stamp, m.Hops = r.waited+1, r.hops+1
}

// serveRequest offers the upper half of the range. The offer binds nobody: the
// tickets change hands only when this member commits the joiner as its successor.
func (n *Node) serveRequest(e *Env) {
	r := n.request
	if !r.pending {
		return
	}
	size := n.Record.Size(e.Tickets)
	// No ticket is handed out during an exclusion (slide "Algorithms Properties").
	refuses := size == 1 || !n.Holds(e) || n.Attempt.Accusing || e.Now < n.offerUntil
	// A founder first looks for witnesses, or its joiner would have only the two of them.
	recruiting := n.Record.Version == 1 && e.Now < n.nextSince+e.Lease
	busy := n.Proposing || n.Attempt.Active || recruiting
	if busy && !refuses && e.Now < r.since+e.Lease {
		return // a commit or a leave is over sooner than a search elsewhere
	}
	n.request = request{}
	if busy || refuses {
		n.passOn(e, r)
		return
	}
	n.offeredTo, n.offerUntil, n.ready = r.seeker, e.Now+offerLeases*e.Lease, ID{}
	m := n.send(e, Offer, r.seeker, n.Record.Member)
	m.Peers = n.witnessesFor(e, r.seeker)
	m.Record = Record{
		Ticket: (n.Record.Ticket + int32(size/2)) % int32(e.Tickets),
		Next:   n.Record.Next, NextTicket: n.Record.NextTicket, Version: n.Record.Version + 1,
	}
}

// witnessesFor is R and, in a small ring, this member's other witnesses. It
// leaves out the seeker, who would take its own name for the end of the list.
func (n *Node) witnessesFor(e *Env, seeker Peer) (peers List[Peer]) {
	offer := func(p Peer) {
		if p != seeker {
			peers.add(p, e.witnesses())
		}
	}
	r := n.R(&e.Config)
	for _, p := range r.All() {
		offer(p)
	}
	for i := range n.links {
		offer(n.links[i].seat.Peer)
	}
	return peers
}

func (n *Node) onOffer(e *Env, m *Message) {
	if n.Role != Seeker {
		if m.Subject.Peer != n.coordinator {
			n.send(e, Decline, m.From, m.Subject)
		}
		return
	}
	n.Role, n.Record = Joiner, m.Record
	n.Record.Member = n.newID()
	n.coordinator, n.offeredAt = m.From, e.Now
	n.setL(e, &m.Peers)
	e.note(Proposed, n.Record.Next)
}

// join collects seats, has the witnesses store a record that names them, and
// then reports READY. So the joiner can be excluded from its first moment as a member.
func (n *Node) join(e *Env) {
	elapsed := (e.Now - n.offeredAt) / e.Lease
	switch {
	case elapsed > joinLeases:
		n.retire()
		return
	case n.Record.Witnesses.Len() == 0:
		seats := n.bestWitnesses(e)
		if seats.Len() == n.L.Len() || elapsed >= 1 && seats.Len() >= Majority(n.L.Len()) {
			n.Record.Witnesses, n.Record.Previous = seats, seats
			n.Record.Version++
			e.note(Proposed, n.Record.Next)
		}
	case elapsed <= askingLeases && n.stored(e, &n.Record):
		n.send(e, Ready, n.coordinator, n.Record.Member).Record = n.Record
	}
	n.beat(e)
}

// onReady accepts a joiner whose record is a slice of this member's present one. Such a record
// is two versions ahead: the offer added one, and naming the witnesses another.
func (n *Node) onReady(e *Env, m *Message) {
	r := &m.Record
	switch {
	case n.Proposing || !n.Record.Covers(r.Ticket): // it may have been admitted already
	case r.Version == n.Record.Version+2 && r.Next == n.Record.Next && r.Ticket != n.Record.Ticket:
		n.ready, n.readyTicket, n.offerUntil = r.Member, r.Ticket, e.Now+e.Lease
	case r.Version < n.Record.Version+2:
		n.send(e, Gone, m.From, m.Subject) // the offer has lapsed
	}
}

// canAdmit reports whether a joiner has lately been ready. One that has long
// been kept waiting has given up, and would have to be excluded again.
func (n *Node) canAdmit(e *Env) bool {
	return n.ready != ID{} && e.Now < n.offerUntil && !n.Attempt.Active
}

// enter makes a joiner a member. Only a committed predecessor sends it an UPDATE.
func (n *Node) enter(e *Env) {
	n.Role, n.Record.Committed = Member, true
	n.ballot, n.nextSince = firstBallot(n.Record.Version), e.Now
	n.renewLease(e)
	e.note(Granted, n.Record.Member)
}
