package ring

import (
	"slices"

	"peerscope/world/node"
)

// Peer addresses a process.
type Peer = node.Peer

// Everyone addresses the whole cluster, bystanders included.
const Everyone = node.None

// An ID is a peer with a number that it uses only once. It names one tenure of
// a member, or one seat: a witness's memory of one member.
type ID struct {
	Peer   Peer
	Serial uint32
}

// A List holds up to 2k+1 items inline, so that messages need no allocation.
type List[T comparable] struct {
	n     int32
	items [maxWitnesses]T
}

// All returns the items in order.
func (l *List[T]) All() []T { return l.items[:l.n] }

// Len counts the items.
func (l *List[T]) Len() int { return int(l.n) }

// Has reports whether x is listed.
func (l *List[T]) Has(x T) bool { return slices.Contains(l.All(), x) }

// add appends x unless it is listed or the list has reached limit.
func (l *List[T]) add(x T, limit int) {
	if l.Len() < limit && !l.Has(x) {
		l.items[l.n] = x
		l.n++
	}
}

// Count is the number of items that pass the test.
func (l *List[T]) Count(test func(T) bool) int {
	n := 0
	for _, x := range l.All() {
		if test(x) {
			n++
		}
	}
	return n
}

// A Record is a member's claim to the tickets from its own up to its
// successor's. Whenever a ticket passes from one record to another the version
// rises, so of two committed records that cover it, the higher is the truth.
type Record struct {
	Member     ID
	Next       ID
	Ticket     int32
	NextTicket int32
	Version    uint32
	Committed  bool
	Witnesses  List[ID]
	Previous   List[ID] // the witnesses of the version before
}

// Size counts the tickets in the range. A lone member has them all.
func (r *Record) Size(tickets int) int {
	return (int(r.NextTicket-r.Ticket)+tickets-1)%tickets + 1
}

// A Span is Count tickets from First on, in a ring of Tickets.
type Span struct{ First, Count, Tickets int }

// Span returns the record's range.
func (r *Record) Span(tickets int) Span { return Span{int(r.Ticket), r.Size(tickets), tickets} }

// All visits the tickets in order.
func (s Span) All(yield func(ticket int) bool) {
	for i := range s.Count {
		ticket := s.First + i
		if ticket >= s.Tickets {
			ticket -= s.Tickets
		}
		if !yield(ticket) {
			return
		}
	}
}

// Covers reports whether a ticket lies in the range.
func (r *Record) Covers(ticket int32) bool {
	if r.Ticket < r.NextTicket {
		return r.Ticket <= ticket && ticket < r.NextTicket
	}
	return ticket >= r.Ticket || ticket < r.NextTicket
}

// supersedes reports whether r proves that old's member is out for good.
func (r *Record) supersedes(old *Record) bool {
	return r.Committed && r.Member != old.Member && r.Version >= old.Version && r.Covers(old.Ticket)
}

// improves reports whether r says more about its member than known does.
func (r *Record) improves(known *Record) bool {
	return r.Version > known.Version || r.Version == known.Version && r.Committed && !known.Committed
}

// names reports whether a seat is among r's witnesses, or the previous ones.
func (r *Record) names(seat ID) bool { return r.Witnesses.Has(seat) || r.Previous.Has(seat) }

// hasQuorum reports whether the seats that pass the test are a quorum of r's
// witnesses. Unless r is known to be committed, they must be one of the previous
// witnesses too, since its member may still hold its lease from those.
func (r *Record) hasQuorum(quorum func(int) int, test func(ID) bool) bool {
	enough := func(seats *List[ID]) bool { return seats.Count(test) >= quorum(seats.Len()) }
	return enough(&r.Witnesses) && (r.Committed || enough(&r.Previous))
}

// A Ballot numbers the attempts on one member's range. Its high half is the
// version of the predecessor's record, so a new predecessor outranks all before it.
type Ballot uint64

func firstBallot(version uint32) Ballot { return Ballot(version) << 32 }
