package chord

import (
	"slices"

	"peerscope/world/node"
)

// The checks hold under every fault, and read no setting of the network. They
// set what the nodes did against what only the observer knows: who is alive, and who owns what.

// checker tells the failures that faults explain from those that only a wrong rule can.
type checker struct {
	calmSince        node.Time // the last join, departure or change of a successor
	falseSuspicionAt node.Time // when a node last took a live one for dead
	calmFailed       int       // this cycle's failed lookups that began in the calm
	// beyondAssumptions is set once the faults exceed what stabilization bears without probes.
	beyondAssumptions bool
	departed          []node.Peer // since the last cycle
}

// followChanges notes when the nodes' pointers changed, and checks each change of a successor.
func (r *Ring) followChanges() {
	var last change
	for report := range r.env.reports.changes.Drain {
		c := *report
		if c.kind == foundSilent && r.alive(c.from) {
			r.checker.falseSuspicionAt, r.checker.beyondAssumptions = c.at, true
		}
		if c.kind == newSuccessor {
			r.checker.calmSince = c.at
			r.checkSuccessor(c, last.kind == foundSilent && last.node == c.node && last.from == c.from)
		}
		if c.kind != foundSilent && r.alive(c.node) {
			r.live.noteChange(c)
		}
		if c.kind != newPredecessor {
			last = c
		}
	}
}

// checkSuccessor demands that a node give up a live successor only after waiting for it in
// vain, or for a closer node that is alive or has just spoken. The published rules break the last part.
func (r *Ring) checkSuccessor(c change, wasSilent bool) {
	if c.from == c.node || wasSilent || !r.alive(c.from) {
		return
	}
	self, why := c.node.id(), ""
	switch {
	case c.to == c.node || self.Distance(c.to.id()) > self.Distance(c.from.id()):
		why = "is further away"
	case !r.alive(c.to) && c.sender != c.to.peer && !r.env.published:
		why = "is dead"
	default:
		return
	}
	r.w.Violate("chord", "node %s gave up its live successor %s for %s, which %s", r.name(self), r.name(c.from.id()), r.name(c.to.id()), why)
}

// checkFailure looks for the cause of a lookup's failure: a limit, a live node taken for dead, or a wrong pointer.
func (r *Ring) checkFailure(o *outcome) {
	if o.gaveUp || o.timeouts > 0 && r.checker.falseSuspicionAt >= o.began {
		return
	}
	if o.found && r.hadRightPointers(o.owner, o.answered) {
		r.w.Violate("chord", "node %s claimed key %s, although both its neighbours are right", r.name(o.owner.id()), r.name(o.key))
	} else if o.began > r.checker.calmSince {
		r.checker.calmFailed++
	}
}

// hadRightPointers reports whether a node's two pointers are right, and have not changed since a time.
// Under the published rules that is no help, as a node owns whatever it is said to.
func (r *Ring) hadRightPointers(of ref, since node.Time) bool {
	if r.env.published || !r.alive(of) || r.live.times[r.live.number(of)].changed >= since {
		return false
	}
	n := r.member(of)
	return r.successorIsRight(n.state) && r.alive(n.predecessor) && n.predecessor.id() == r.live.predecessor(of)
}

// Check demands that a lookup is right if every successor was, from its start to its end.
// The other checks run in Measure, as the reports are read.
func (r *Ring) Check() {
	failed := r.checker.calmFailed
	r.checker.calmFailed = 0
	if failed > 0 && !slices.ContainsFunc(r.live.ascending, func(n ref) bool { return !r.successorIsRight(r.member(n).state) }) {
		r.w.Violate("chord", "%d lookups failed although every successor is right", failed)
	}
}
