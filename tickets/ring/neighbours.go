package ring

import "peerscope/world/node"

// R is the list that the member sends to its successor: itself, then its
// own predecessors (slide "Cont. Exclusion Algorithm").
func (n *Node) R(c *Config) (r List[Peer]) {
	r.add(n.Self, 1)
	for _, p := range n.L.All() {
		r.add(p, c.witnesses())
	}
	return r
}

// update tells the successor who its predecessors are, and that every attempt
// on it is over except the one in progress.
func (n *Node) update(e *Env) {
	m := n.send(e, Update, n.Record.Next.Peer, n.Record.Next)
	m.Peers, m.Ballot = n.R(&e.Config), n.ballot
	if n.Attempt.Active {
		m.Ballot--
	}
}

func (n *Node) onUpdate(e *Env, m *Message) {
	if m.Ballot < n.pardon {
		return // from a former predecessor
	}
	n.pardon = m.Ballot
	if n.Role == Joiner {
		n.enter(e)
	}
	n.setL(e, &m.Peers)
}

// setL adopts a predecessor's R. In a ring of at most 2k+1 the list comes round
// to the member itself and ends there, which keeps the departed from circling for ever.
func (n *Node) setL(e *Env, r *List[Peer]) {
	var l List[Peer]
	for _, p := range r.All() {
		if p == n.Self {
			break
		}
		l.add(p, e.witnesses())
	}
	l.add(n.Self, e.witnesses())
	if l != n.L {
		n.L = l
		n.relink()
	}
}

// A witness that nobody can replace is kept for this many leases of silence:
// the fault may pass, and fewer witnesses tolerate fewer.
const graceLeases = 3

// bestWitnesses chooses among the peers whose ALIVEs outlast the next round: first predecessors,
// then present witnesses, then spares, so that bystanders fill the gaps of a small or damaged ring.
// Then come those whose ALIVEs are about to lapse, and present witnesses that are silent.
// The member itself comes last, since its crash would cost it a witness too.
func (n *Node) bestWitnesses(e *Env) (best List[ID]) {
	take := func(p Peer, heardSince float64) {
		if l := n.link(p); best.Len() < e.witnesses() && p != n.Self && heardSince < l.until {
			best.add(l.seat, e.witnesses())
		}
	}
	for _, since := range [...]float64{e.Now + 1, e.Now} {
		for _, p := range n.L.All() {
			take(p, since)
		}
		for _, seat := range n.Record.Witnesses.All() {
			take(seat.Peer, since)
		}
		for _, p := range n.spares.All() {
			take(p, since)
		}
	}
	for _, seat := range n.Record.Witnesses.All() {
		take(seat.Peer, e.Now-graceLeases*e.Lease)
	}
	if l := n.link(n.Self); l != nil && e.Now < l.until {
		best.add(l.seat, e.witnesses())
	}
	return best
}

// witnessesOutdated reports whether better witnesses are worth a new version.
// That would upset a join or a leave, so then only a silent witness is urgent enough.
func (n *Node) witnessesOutdated(e *Env) bool {
	present := &n.Record.Witnesses
	answers := func(seat ID) bool {
		until, _ := n.LastAlive(seat)
		return e.Now < until
	}
	busy := e.Now < n.offerUntil || n.Attempt.Active && !n.Attempt.Accusing
	if busy && present.Count(answers) == present.Len() {
		return false
	}
	best := n.bestWitnesses(e)
	return best.Len() != present.Len() || best.Count(present.Has) != present.Len()
}

// onTime reports whether a link's latest ALIVE has a third of a lease to go.
func (l *link) onTime(e *Env) bool { return l.until > e.Now+e.Lease/3 }

// Recruit finds stand-ins among random peers, while fewer than
// 2k+1 predecessors and witnesses answer on time. Waiting for the ring to close
// over a dead witness takes twice as long, and k more deaths in that time would
// strand the range.
func (n *Node) Recruit(e *Env, randomPeer func() Peer) {
	if !n.leased(e) || e.Now < n.recruitAt {
		return
	}
	isSpare := func(l *link) bool {
		return n.spares.Has(l.seat.Peer) && !n.L.Has(l.seat.Peer) && !n.Record.Witnesses.Has(l.seat)
	}
	missing := e.witnesses()
	for i := range n.links {
		if l := &n.links[i]; l.onTime(e) && !isSpare(l) && l.seat.Peer != n.Self {
			missing--
		}
	}
	if missing <= 0 && n.spares.Len() == 0 {
		return
	}
	var spares List[Peer]
	for i := range n.links {
		if l := &n.links[i]; l.onTime(e) && isSpare(l) {
			spares.add(l.seat.Peer, missing)
		}
	}
	for try := 0; try < 2*missing && spares.Len() < missing; try++ {
		p := randomPeer()
		if p != node.None && p != n.Self && n.link(p) == nil {
			spares.add(p, missing)
		}
	}
	n.spares, n.recruitAt = spares, e.Now+e.Lease/2
	n.relink()
}
