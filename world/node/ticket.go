package node

import "slices"

// Ticket numbers one of a node's requests. The request, its reply and its timer all carry it.
type Ticket uint32

// Tickets knows which of a node's requests are still open. A reply can come late,
// twice or never, and a timer cannot be cancelled, so the node acts only on the one that closes the ticket:
//
//	m.ticket = n.tickets.Open()
//	c.Send(to, m)
//	m.kind = timeout
//	c.After(c.RoundTrip(), m)
//
//	case reply, timeout:
//		if n.tickets.Close(m.ticket) { ... }
type Tickets struct {
	last   Ticket
	recent uint32    // bit i is set while ticket last-i is open
	older  *[]Ticket // the other open ones, ascending; most nodes never have any
}

const recentTickets = 32

// Open returns a new ticket.
func (t *Tickets) Open() Ticket {
	if t.recent>>(recentTickets-1) != 0 {
		t.keepOldest()
	}
	t.last, t.recent = t.last+1, t.recent<<1|1
	return t.last
}

func (t *Tickets) keepOldest() {
	if t.older == nil {
		t.older = new([]Ticket)
	}
	*t.older = append(*t.older, t.last-(recentTickets-1))
}

// IsOpen reports whether a ticket has yet to be closed.
func (t *Tickets) IsOpen(ticket Ticket) bool {
	if age := t.last - ticket; age < recentTickets {
		return t.recent>>age&1 != 0
	}
	return t.placeOfOlder(ticket) >= 0
}

// Close reports whether the ticket was open, which it is only once.
func (t *Tickets) Close(ticket Ticket) bool {
	if age := t.last - ticket; age < recentTickets {
		was := t.recent
		t.recent &^= 1 << age
		return t.recent != was
	}
	at := t.placeOfOlder(ticket)
	if at >= 0 {
		*t.older = slices.Delete(*t.older, at, at+1)
	}
	return at >= 0
}

func (t *Tickets) placeOfOlder(ticket Ticket) int {
	if t.older == nil {
		return -1
	}
	// The difference orders tickets even when their numbers wrap.
	at, found := slices.BinarySearchFunc(*t.older, ticket, func(a, b Ticket) int { return int(int32(a - b)) })
	if !found {
		return -1
	}
	return at
}
