package ring

import "slices"

// A Monitor follows the true ring from outside, including members that have died. No peer reads it.
type Monitor struct {
	// Ranges is the ring in ticket order, as of the last Refresh.
	Ranges []Range

	snapshots [][]Snapshot // by ticket, the latest of each member or joiner that may still matter
	// newest has the highest committed version, so its member is surely in the ring.
	newest Record
}

// A Snapshot is a member's or a joiner's record at one moment.
type Snapshot struct {
	record   Record
	proposed List[ID] // the witnesses of its proposal
}

// A Range is one member's share of the ring.
type Range struct {
	Record Record
	State  State
	Cause  Cause // why it is stranded
	// Able counts the witnesses that are still running and remember the member.
	Able int
	// Passing marks the moment in a join or a graceful leave when nobody holds the range.
	Passing bool

	needsRescue bool // it can come back only through its predecessor
}

// State says whether a range can be used.
type State uint8

// The states of a range.
const (
	Held       State = iota
	Suspended        // its member runs, but has no lease
	Reclaiming       // its member is gone, and it will be taken over
	Stranded         // nobody can ever use it again in this epoch
)

// Cause is the reason for a stranded range.
type Cause uint8

// The causes.
const (
	LostWitnesses Cause = iota + 1 // its member is gone, and no majority is left to fence it
	NoRescuer                      // only its predecessor could free it, and that never will
)

// A View gives an observer each running peer's node, or nil, and sets e.Now to its clock.
type View interface {
	Inspect(e *Env, p Peer) *Node
}

// Reset forgets the ring, for a new epoch.
func (m *Monitor) Reset(tickets int) { *m = Monitor{snapshots: make([][]Snapshot, tickets)} }

// Snapshot is empty for a node that is neither a member nor a joiner.
func (n *Node) Snapshot() Snapshot { return Snapshot{n.Record, n.newest().Witnesses} }

// Add must be given a node's snapshot whenever it has noted Granted, Proposed or Committed.
func (m *Monitor) Add(seen Snapshot) {
	r := &seen.record
	if r.Member == (ID{}) {
		return
	}
	if c := m.snapshot(r.Member, r.Ticket); c != nil {
		*c = seen
	} else {
		m.snapshots[r.Ticket] = append(m.snapshots[r.Ticket], seen)
	}
	if r.Committed && r.Version > m.newest.Version {
		m.newest = *r
	}
}

func (m *Monitor) snapshot(member ID, ticket int32) *Snapshot {
	for i := range m.snapshots[ticket] {
		if c := &m.snapshots[ticket][i]; c.record.Member == member {
			return c
		}
	}
	return nil
}

// Refresh walks the ring and judges each range.
func (m *Monitor) Refresh(e *Env, v View) {
	m.Ranges = m.Ranges[:0]
	lowest := 0
	// The count ends the walk on a ring that a Flaw has torn.
	for c, covered := m.snapshot(m.newest.Member, m.newest.Ticket), 0; c != nil && covered < e.Tickets; {
		m.Ranges = append(m.Ranges, Range{Record: c.record})
		r := &m.Ranges[len(m.Ranges)-1]
		r.judge(e, v, &c.proposed)
		if r.Record.Ticket < m.Ranges[lowest].Record.Ticket {
			lowest = len(m.Ranges) - 1
		}
		covered += r.Record.Size(e.Tickets)
		m.dropSuperseded(e, &r.Record)
		c = m.snapshot(r.Record.Next, r.Record.NextTicket)
	}
	if lowest > 0 { // rotate it to the front
		slices.Reverse(m.Ranges[:lowest])
		slices.Reverse(m.Ranges[lowest:])
		slices.Reverse(m.Ranges)
	}
	for i := range m.Ranges {
		m.Ranges[(i+1)%len(m.Ranges)].checkRescuer(e, v, &m.Ranges[i])
	}
	m.spreadStranding()
}

func (m *Monitor) dropSuperseded(e *Env, r *Record) {
	for ticket := range r.Span(e.Tickets).All {
		if snapshots := m.snapshots[ticket]; len(snapshots) > 0 {
			m.snapshots[ticket] = slices.DeleteFunc(snapshots, func(s Snapshot) bool { return r.supersedes(&s.record) })
		}
	}
}

// Running returns the node of a member whose tenure goes on, or nil.
func Running(e *Env, v View, member ID) *Node {
	if n := v.Inspect(e, member.Peer); n != nil && n.Role >= Joiner && n.Record.Member == member {
		return n
	}
	return nil
}

// SeatEntry returns the entry behind a seat, or nil if it is lost.
func SeatEntry(e *Env, v View, member, seat ID) *Entry {
	if n := v.Inspect(e, seat.Peer); n != nil {
		if entry := n.Entry(member); entry != nil && entry.Seat == seat.Serial {
			return entry
		}
	}
	return nil
}

// judge sets the state that a range has by itself, whatever becomes of its predecessor.
func (r *Range) judge(e *Env, v View, proposed *List[ID]) {
	member := r.Record.Member
	n := Running(e, v, member)
	held := n != nil && n.Holds(e)
	able := func(seat ID) bool { return SeatEntry(e, v, member, seat) != nil }
	r.Able = r.Record.Witnesses.Count(able)
	if held {
		return
	}
	// A running member needs its own witnesses; an excluder, those that the
	// surviving entries name.
	needed := &r.Record
	r.State, r.Passing = Suspended, n != nil && (n.Role == Joiner || n.fencedItself())
	if n == nil {
		r.State, needed = Reclaiming, &Record{}
		for _, seats := range [...]*List[ID]{&r.Record.Witnesses, &r.Record.Previous, proposed} {
			for _, seat := range seats.All() {
				if entry := SeatEntry(e, v, member, seat); entry != nil && entry.Record.improves(needed) {
					needed = &entry.Record
				}
			}
		}
	}
	switch {
	case needed.hasQuorum(Majority, able):
	case n == nil:
		r.State, r.Cause = Stranded, LostWitnesses
	default:
		r.needsRescue = true // it can only surrender
	}
}

// NeedsFormerWitnesses reports whether so many crashes could take everyone who knows that the record
// is committed, and also the majority of the previous witnesses that an excluder would then need.
func (r *Range) NeedsFormerWitnesses(e *Env, v View, crashes int) bool {
	record := &r.Record
	able := func(seat ID) bool { return SeatEntry(e, v, record.Member, seat) != nil }
	informed := func(seat ID) bool {
		entry := SeatEntry(e, v, record.Member, seat)
		return entry != nil && !record.improves(&entry.Record)
	}
	return record.Witnesses.Count(informed) <= crashes && record.Previous.Count(able)-crashes < Majority(record.Previous.Len())
}

// checkRescuer works out whether a range that is out of use needs its predecessor to come back.
func (r *Range) checkRescuer(e *Env, v View, before *Range) {
	if r.State == Held {
		return
	}
	rescuer := Running(e, v, before.Record.Member)
	switch {
	case rescuer != nil && (rescuer.Attempt.Decided || rescuer.Attempt.shutDown):
		// Witnesses that have confirmed are no longer needed.
		r.State, r.Cause, r.needsRescue, r.Passing = Reclaiming, 0, true, rescuer.Attempt.Graceful
	case r.State == Reclaiming:
		r.needsRescue = true
	case r.State == Suspended && rescuer == nil:
		r.needsRescue = r.needsRescue || r.awaitsPardon(e, v)
	}
}

// awaitsPardon reports whether a suspended member has fenced itself, or is fenced out of its quorum.
func (r *Range) awaitsPardon(e *Env, v View) bool {
	member := r.Record.Member
	n := Running(e, v, member)
	return n.fencedItself() || !r.Record.hasQuorum(Majority, func(seat ID) bool {
		entry := SeatEntry(e, v, member, seat)
		return entry != nil && entry.fence <= max(entry.pardon, n.pardon)
	})
}

// spreadStranding follows rescue round the ring from each member that can act.
// A range that it does not reach is stranded.
func (m *Monitor) spreadStranding() {
	count := len(m.Ranges)
	for i := range 2 * count {
		if before := &m.Ranges[i%count]; before.State != Stranded && !before.needsRescue {
			m.Ranges[(i+1)%count].needsRescue = false
		}
	}
	for i := range m.Ranges {
		if r := &m.Ranges[i]; r.needsRescue {
			r.State, r.Cause = Stranded, NoRescuer
		}
	}
}
