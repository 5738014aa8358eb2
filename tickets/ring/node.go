package ring

import (
	"math"
	"slices"
)

// Role is a node's part in the ring. A node is a witness in every role.
type Role uint8

// The roles, in the order that a tenure passes through them. The slides call
// bystanders "observers", and the members "the core".
const (
	Bystander Role = iota
	Seeker
	Joiner
	Member
)

// A Node is one peer's state in one cluster.
type Node struct {
	Self  Peer
	Epoch uint32
	// Serial is the last number used in an ID. It must survive for as long as
	// Self does; everything else about a Bystander may be thrown away.
	Serial uint32
	tenure
	links []link
	table []Entry
}

// tenure is the state that ends when a member retires.
type tenure struct {
	Role     Role
	Record   Record     // committed, or a joiner's newest
	Proposal Record     // the next version, if Proposing
	L        List[Peer] // its predecessors, nearest first
	Attempt  Attempt    // to take over its successor's range

	Proposing bool
	Leaving   bool

	// Its own lease.
	leasedUntil    float64
	unleasedRounds int        // played since it last had one; a pause adds none
	beatAt         float64    // when the next heartbeat is due
	proposedAt     float64    // when it made its Proposal
	spares         List[Peer] // stand-ins for witnesses that are late or lacking
	recruitAt      float64    // when it may next look for those

	// Its predecessor's attempts on it.
	pardon    Ballot // those up to here are over
	consented Ballot // the latest for which it has fenced itself

	// Its successor.
	ballot       Ballot  // of its latest attempt on it
	nextSince    float64 // when it became the successor
	nextHelpless bool    // its latest beat said so
	trustUntil   float64 // before then, it is not suspected

	admission
}

// Found makes the node the first member of its epoch, with every ticket.
// Exactly one node of an epoch may be told to.
func (n *Node) Found(e *Env) {
	id := n.newID()
	n.tenure = tenure{Role: Member, ballot: firstBallot(1), nextSince: e.Now}
	n.Record = Record{Member: id, Next: id, Version: 1, Committed: true}
	n.Record.Witnesses.add(ID{n.Self, n.seat(e, &n.Record).Seat}, 1)
	n.L.add(n.Self, 1)
	n.relink()
	n.Tick(e) // its own ALIVE is all the lease it needs
	n.renewLease(e)
	e.note(Granted, id)
}

// Restart drops all that the node holds and knows. From now on it hears only
// the given epoch.
func (n *Node) Restart(epoch uint32) {
	n.retire()
	n.Epoch, n.table = epoch, n.table[:0]
}

func (n *Node) retire() { n.tenure, n.links = tenure{}, n.links[:0] }

func (n *Node) newID() ID {
	n.Serial++
	return ID{n.Self, n.Serial}
}

// Idle reports whether the node has nothing to do and nothing to remember.
func (n *Node) Idle() bool { return n.Role == Bystander && len(n.table) == 0 }

// Holds reports whether the node may use its ticket, and hand out the others of
// its range, at e.Now.
func (n *Node) Holds(e *Env) bool { return e.Now < n.HoldsUntil(e) }

// HoldsUntil returns when that ends on the node's clock, unless something happens first.
func (n *Node) HoldsUntil(e *Env) float64 {
	switch {
	case n.Role != Member || n.fencedItself():
		return math.Inf(-1)
	case e.Flaw == NoSuspension:
		return math.Inf(1)
	}
	return n.leasedUntil
}

func (n *Node) leased(e *Env) bool {
	return n.Role == Member && !n.fencedItself() && e.Now < n.leasedUntil
}

// fencedItself reports whether the member has consented to an attempt that is not over.
func (n *Node) fencedItself() bool { return n.consented > n.pardon }

// Receive takes in one message. Answers go out at once; decisions wait for Tick.
func (n *Node) Receive(e *Env, m *Message) {
	if m.Epoch != n.Epoch {
		return
	}
	mine := n.Role >= Joiner && m.Subject == n.Record.Member
	switch {
	case m.Kind == Beat:
		n.onBeat(e, m)
	case m.Kind == Exclude:
		n.onExclude(e, m)
	case m.Kind == Ask && n.Role == Member:
		n.onAsk(e, m)
	case m.Kind == Offer:
		n.onOffer(e, m)
	case m.Kind == Decline && mine && m.From == n.offeredTo:
		n.offerUntil = 0
	case m.Kind == Ready && n.Role == Member:
		n.onReady(e, m)
	case m.Kind == Confirm || m.Kind == Consent:
		n.onConfirm(e, m)
	case m.Kind == Farewell && n.Role == Member:
		n.onFarewell(m)
	case m.Kind == Alive && mine:
		n.onAlive(m)
	case m.Kind == Update && mine:
		n.onUpdate(e, m)
	case m.Kind == Release && mine:
		n.onRelease(e, m)
	case m.Kind == Gone && mine:
		n.retire()
	}
}

// Tick plays one round.
func (n *Node) Tick(e *Env) {
	first := len(e.Out)
	switch n.Role {
	case Joiner:
		n.join(e)
	case Member:
		n.renewLease(e)
		n.commit(e)
		n.watchSuccessor(e)
		if n.leased(e) {
			n.unleasedRounds = 0
			n.proposeChange(e)
		} else {
			n.unleasedRounds++
		}
		n.serveRequest(e)
		n.beat(e)
		n.update(e)
	}
	n.loopBack(e, first)
}

// proposeChange starts the most urgent change to the record, if one is due.
func (n *Node) proposeChange(e *Env) {
	switch {
	case n.Proposing:
		n.proposeAgainIfStuck(e)
	case n.Attempt.canDecide(e):
		n.proposeTakeover(e)
	case n.canAdmit(e):
		n.propose(e, n.ready, n.readyTicket, n.Record.Version)
	case n.witnessesOutdated(e):
		n.propose(e, n.Record.Next, n.Record.NextTicket, n.Record.Version)
	}
}

// loopBack delivers what the node has sent to itself, as its own witness.
func (n *Node) loopBack(e *Env, first int) {
	for i := first; i < len(e.Out); {
		if e.Out[i].To != n.Self {
			i++
			continue
		}
		m := e.Out[i]
		e.Out = slices.Delete(e.Out, i, i+1)
		n.Receive(e, &m)
	}
}
