package ring

import "peerscope/world"

// R is the list that the member sends to its successor: itself, then its own predecessors.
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
	m := n.post(e, Update, n.Record.Next.Peer, n.Record.Next)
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

// bestWitnesses prefers the predecessors that answer, then the present
// witnesses that do, then the spare. So observers fill the gaps of a small or damaged ring.
func (n *Node) bestWitnesses(e *Env) (best List[ID]) {
	limit := e.witnesses()
	for _, p := range n.L.All() {
		if l := n.link(p); e.Now < l.until {
			best.add(l.seat, limit)
		}
	}
	allAnswer := best.Len() == n.L.Len()
	for _, seat := range n.Record.Witnesses.All() {
		if l := n.link(seat.Peer); e.Now < l.until {
			best.add(l.seat, limit)
		}
	}
	if l := n.link(n.spare); l != nil && e.Now < l.until {
		best.add(l.seat, limit)
	}
	if allAnswer {
		return best
	}
	// The silence may be ours, and fewer witnesses would tolerate fewer faults.
	for _, seat := range n.Record.Witnesses.All() {
		if l := n.link(seat.Peer); l.seat == seat {
			best.add(seat, limit)
		}
	}
	return best
}

// witnessesOutdated reports whether better witnesses are worth a new version.
// That would upset a join or a leave, so then only a silent witness is urgent enough.
func (n *Node) witnessesOutdated(e *Env) bool {
	now := &n.Record.Witnesses
	busy := e.Now < n.offerUntil || n.Attempt.Active && !n.Attempt.Accusing
	if busy && now.Len() == now.Count(func(seat ID) bool {
		until, _ := n.Echo(seat)
		return e.Now < until
	}) {
		return false
	}
	best := n.bestWitnesses(e)
	return best.Len() != now.Len() || best.Count(now.Has) != now.Len()
}

// short reports whether fewer than 2k+1 links, the spare aside, answer promptly.
func (n *Node) short(e *Env) bool {
	prompt := 0
	for i := range n.links {
		l := &n.links[i]
		if l.until > e.Now+e.Lease/3 && (l.seat.Peer != n.spare || n.Record.Witnesses.Has(l.seat)) {
			prompt++
		}
	}
	return prompt < e.witnesses()
}

// NeedsSpare reports whether the caller should name some peer to Recruit.
// Waiting for the ring to close over a dead witness takes twice as long as
// replacing it, and k more deaths in that time would strand the range.
func (n *Node) NeedsSpare(e *Env) bool {
	if !n.leased(e) || e.Now < n.recruitAt || !n.short(e) {
		return false
	}
	l := n.link(n.spare)
	return l == nil || l.until <= e.Now || n.Record.Witnesses.Has(l.seat)
}

// Recruit tries any peer of the cluster as a stand-in witness.
func (n *Node) Recruit(e *Env, p Peer) {
	if p != world.None && n.link(p) == nil {
		n.spare, n.recruitAt = p, e.Now+e.Lease/2
		n.relink()
	}
}

func (n *Node) dismissSpare(e *Env) {
	if n.spare != world.None && !n.short(e) {
		n.spare = world.None
		n.relink()
	}
}
