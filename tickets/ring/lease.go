package ring

import (
	"math"
	"slices"
)

// A link is what a member knows of a witness, or of a predecessor that may
// become one.
type link struct {
	seat         ID      // Serial is 0 until it has answered
	version      uint32  // the newest it has stored
	until        float64 // when its latest ALIVE stops counting
	stays        bool    // that ALIVE said that its sender will not leave first
	knowsOfLeave bool    // it answered a beat that asked to leave
}

func (n *Node) link(p Peer) *link {
	for i := range n.links {
		if n.links[i].seat.Peer == p {
			return &n.links[i]
		}
	}
	return nil
}

// LastAlive returns when the latest ALIVE from a seat stops counting, and the
// version that it has stored.
func (n *Node) LastAlive(seat ID) (until float64, version uint32) {
	if l := n.link(seat.Peer); l != nil && l.seat == seat {
		return l.until, l.version
	}
	return math.Inf(-1), 0
}

// relink keeps a link for each peer in L, each witness and each spare, and no other.
func (n *Node) relink() {
	var room [4 * maxWitnesses]Peer
	peers := append(room[:0], n.L.All()...)
	for _, seat := range n.Record.Witnesses.All() {
		peers = append(peers, seat.Peer)
	}
	for _, seat := range n.newest().Witnesses.All() {
		peers = append(peers, seat.Peer)
	}
	peers = append(peers, n.spares.All()...)
	n.links = slices.DeleteFunc(n.links, func(l link) bool { return !slices.Contains(peers, l.seat.Peer) })
	for _, p := range peers {
		if n.link(p) == nil {
			n.links = append(n.links, link{seat: ID{Peer: p}, until: math.Inf(-1)})
			n.beatAt = 0
		}
	}
}

func (n *Node) newest() *Record {
	if n.Proposing {
		return &n.Proposal
	}
	return &n.Record
}

// beat asks every link for an ALIVE. On the slide "Dealing with failures" they come
// unasked, but one that was delayed could then revive an excluded member.
func (n *Node) beat(e *Env) {
	leased := n.leased(e)
	if leased && !n.Proposing && e.Now < n.beatAt {
		return
	}
	// Half a round early, so that a slow clock does not skip a round.
	n.beatAt = e.Now + e.BeatEvery - 0.5
	healthy, helpless, leaving := leased || n.Role == Joiner, n.helpless(e), n.mayLeave(e)
	for i := range n.links {
		m := n.send(e, Beat, n.links[i].seat.Peer, n.Record.Member)
		// The lease runs from the question, not the answer, so a late ALIVE is worthless.
		m.Stamp, m.Lease = e.Now+e.Lease, e.Lease
		m.Record, m.Ballot = *n.newest(), n.pardon
		m.Healthy, m.Helpless, m.Leaving = healthy, helpless, leaving
	}
}

func (n *Node) onAlive(m *Message) {
	l := n.link(m.From)
	if l == nil || m.Seat < l.seat.Serial {
		return
	}
	if m.Seat > l.seat.Serial { // it has forgotten what it stored before
		*l = link{seat: ID{m.From, m.Seat}, until: math.Inf(-1)}
	}
	l.version = max(l.version, m.Version)
	if m.Stamp >= l.until {
		l.until, l.stays, l.knowsOfLeave = m.Stamp, m.Stays, m.Leaving
	}
}

// renewLease finds until when a quorum of the committed witnesses has vouched:
// the "k+1 alive messages" of the same slide.
func (n *Node) renewLease(e *Env) {
	var room [maxWitnesses]float64
	ends := room[:0]
	for _, seat := range n.Record.Witnesses.All() {
		until, _ := n.LastAlive(seat)
		ends = append(ends, until)
	}
	slices.Sort(ends)
	n.leasedUntil = ends[len(ends)-e.quorum(len(ends), WeakLease)]
}

// propose starts a new version, above the given one, with the best witnesses on offer.
func (n *Node) propose(e *Env, next ID, nextTicket int32, above uint32) {
	n.Proposal = Record{
		Member: n.Record.Member, Ticket: n.Record.Ticket,
		Next: next, NextTicket: nextTicket, Version: above + 1,
		Witnesses: n.bestWitnesses(e), Previous: n.Record.Witnesses,
	}
	n.Proposing, n.proposedAt = true, e.Now
	// An offer is a slice of the old record, and lapses with it.
	n.ready, n.offerUntil = ID{}, 0
	e.note(Proposed, next)
}

// proposeAgainIfStuck repeats a proposal with other witnesses, if its own have fallen silent.
// Whichever of the two an excluder reads, it names the same successor and the same old witnesses.
func (n *Node) proposeAgainIfStuck(e *Env) {
	if e.Now >= n.proposedAt+e.Lease && n.bestWitnesses(e) != n.Proposal.Witnesses {
		n.propose(e, n.Proposal.Next, n.Proposal.NextTicket, n.Proposal.Version)
	}
}

// stored reports whether majorities of r's old and new witnesses both have it.
func (n *Node) stored(e *Env, r *Record) bool {
	has := func(seat ID) bool {
		_, version := n.LastAlive(seat)
		return version >= r.Version
	}
	if e.Flaw == LooseHandover {
		return r.Witnesses.Count(has) >= Majority(r.Witnesses.Len())
	}
	return r.hasQuorum(Majority, has)
}

// commit makes the proposal the record once it is stored. A proposal is never
// withdrawn: an excluder may already have read it.
func (n *Node) commit(e *Env) {
	if !n.Proposing || !n.stored(e, &n.Proposal) {
		return
	}
	if n.Proposal.Next != n.Record.Next {
		n.nextSince, n.nextHelpless = e.Now, false
	}
	n.Record, n.Proposing, n.beatAt = n.Proposal, false, 0
	n.Record.Committed = true
	if n.Attempt.Decided {
		n.finishAttempt(e)
	}
	if !n.Attempt.Active {
		n.ballot = firstBallot(n.Record.Version)
	}
	n.forgetSuperseded(&n.Record)
	n.relink()
	n.renewLease(e)
	e.note(Committed, n.Record.Next)
}
