package ring

import (
	"cmp"
	"slices"
)

// An Entry is a witness's memory of one member. Records name it by its seat
// number, and an entry made again gets a new one. So forgetting is no worse
// than a crash of that witness, and is always safe.
type Entry struct {
	Record Record
	Seat   uint32

	leaving       bool
	fence, pardon Ballot  // the latest attempt that it has obeyed, and the latest that is over
	healthyAt     float64 // the last beat that the member sent while leased
	promisedUntil float64 // when its latest ALIVE has surely run out
}

// Fenced reports whether the witness refuses the member.
func (t *Entry) Fenced() bool { return t.fence > t.pardon }

// Entry returns what the node has witnessed of a member, or nil.
func (n *Node) Entry(member ID) *Entry {
	for i := range n.table {
		if n.table[i].Record.Member == member {
			return &n.table[i]
		}
	}
	return nil
}

// Witnessing counts the entries in the node's table.
func (n *Node) Witnessing() int { return len(n.table) }

// makeRoom has a full table lose the entry of least worth, and among equals the
// longest silent. If even that one may be needed, it reports false: a member
// that gets no answer finds another witness, but one that is forgotten may be stranded.
func (n *Node) makeRoom(e *Env) bool {
	if len(n.table) < e.TableLimit() {
		return true
	}
	least := slices.MinFunc(n.table, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(n.worth(e, &a), n.worth(e, &b)), cmp.Compare(a.promisedUntil, b.promisedUntil))
	})
	if n.worth(e, &least) >= inRing && e.Now < least.promisedUntil+attemptLeases*e.Lease {
		return false
	}
	n.table = slices.DeleteFunc(n.table, func(t Entry) bool { return t.Record.Member == least.Record.Member })
	return true
}

// seat starts witnessing r's member.
func (n *Node) seat(e *Env, r *Record) *Entry {
	seat := n.newID().Serial
	if e.Flaw == ReusedSeats {
		seat = 1
	}
	n.table = append(n.table, Entry{Record: *r, Seat: seat, healthyAt: e.Now})
	return &n.table[len(n.table)-1]
}

// worth is how likely an entry is to be needed. Silence proves little,
// since a crashed member's entry is needed most of all.
type worth int

const (
	notWitness    worth = iota // its record does not name this seat
	neverAdmitted              // it is probably a joiner that gave up
	inRing
	promised // its latest ALIVE still counts
)

func (n *Node) worth(e *Env, t *Entry) worth {
	seat, member := ID{n.Self, t.Seat}, t.Record.Member
	precedes := func(other Entry) bool { return other.Record.Next == member }
	switch {
	case e.Now < t.promisedUntil:
		return promised
	case !t.Record.names(seat):
		return notWitness
	case t.Record.Committed || n.newest().Next == member || slices.ContainsFunc(n.table, precedes):
		return inRing
	}
	return neverAdmitted
}

// onBeat stores a member's record and renews its lease, unless it is fenced.
func (n *Node) onBeat(e *Env, m *Message) {
	if m.Subject == n.Record.Next {
		n.nextHelpless = m.Helpless
	}
	entry := n.Entry(m.Subject)
	news := entry == nil || m.Record.improves(&entry.Record)
	if entry == nil {
		if n.knowsSuperseded(&m.Record) {
			n.send(e, Gone, m.From, m.Subject)
			return
		}
		if !n.makeRoom(e) {
			return
		}
		entry = n.seat(e, &m.Record)
	}
	entry.pardon, entry.leaving = max(entry.pardon, m.Ballot), m.Leaving
	if m.Healthy {
		entry.healthyAt = e.Now
	}
	if entry.Fenced() {
		return
	}
	if news {
		entry.Record = m.Record
	}
	entry.promisedUntil = max(entry.promisedUntil, e.Now+e.promise(m.Lease))
	alive := n.send(e, Alive, m.From, m.Subject)
	alive.Seat, alive.Version, alive.Stamp = entry.Seat, entry.Record.Version, m.Stamp
	alive.Stays, alive.Leaving = n.outstays(&m.Record), m.Leaving
	if news {
		n.Learn(&m.Record)
	}
}

// onExclude fences a member that this witness, too, has not seen leased for a
// while, and confirms once its last promise has run out. After a crash both
// happen together, so noticing and waiting take one lease and not two.
func (n *Node) onExclude(e *Env, m *Message) {
	entry := n.Entry(m.Subject)
	if entry == nil || m.Ballot <= entry.pardon {
		return
	}
	waits := e.Flaw != NoWait
	if waits && e.Now < entry.healthyAt+e.promise(e.Lease) {
		return
	}
	entry.fence = max(entry.fence, m.Ballot)
	if waits && e.Now < entry.promisedUntil {
		return
	}
	confirm := n.send(e, Confirm, m.From, m.Subject)
	confirm.Seat, confirm.Ballot, confirm.Record = entry.Seat, m.Ballot, entry.Record
}

// Learn takes in another member's record, from a beat or from the announcement
// of a new coordinator, and drops whatever it proves to be over.
func (n *Node) Learn(r *Record) {
	if n.Role >= Joiner && r.supersedes(&n.Record) {
		n.retire()
	}
	n.forgetSuperseded(r)
}

func (n *Node) forgetSuperseded(r *Record) {
	for i := len(n.table) - 1; i >= 0; i-- {
		if r.supersedes(&n.table[i].Record) {
			n.table = slices.Delete(n.table, i, i+1)
		}
	}
}

func (n *Node) knowsSuperseded(r *Record) bool {
	for i := range n.table {
		if n.table[i].Record.supersedes(r) {
			return true
		}
	}
	return n.Record.supersedes(r)
}

// Fenced lists the members that the node, as their witness, refuses. It is for observers.
func (n *Node) Fenced() []Peer {
	var peers []Peer
	for i := range n.table {
		if n.table[i].Fenced() {
			peers = append(peers, n.table[i].Record.Member.Peer)
		}
	}
	return peers
}
