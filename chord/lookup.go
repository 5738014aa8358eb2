package chord

import (
	"math/bits"
	"slices"

	"peerscope/world"
)

// lookup is a search for a key's owner.
type lookup struct {
	key    ID
	origin world.Peer
	net    *world.Net // nil for an observer's trace, which sends nothing
	// at is the node that the search has reached, and at last the key's predecessor.
	at        ref
	holder    world.Peer // who sends the next message
	owner     ref
	found     bool
	recursive bool

	hops, timeouts int
	millis         float64
	trace          *Trace // if someone is looking
}

// newLookup starts a lookup. One runs at a time.
func (r *Ring) newLookup(from int32, key ID, net *world.Net) lookup {
	r.silent = r.silent[:0]
	peer := r.nodes[from].peer
	return lookup{key: key, origin: peer, net: net, at: r.self(from), holder: peer, recursive: r.settings.Routing == "recursive"}
}

// route carries a lookup to its end, and reports whether it found an owner.
func (r *Ring) route(l *lookup) bool {
	for !l.key.Within(l.at.id(), r.nodes[l.at.index].successor.id()) {
		if l.hops == maxLookupHops {
			return false
		}
		if !r.hop(l) {
			break
		}
	}
	l.found = r.deliver(l) && r.reply(l)
	return l.found
}

// hop moves to the closest known node before the key that answers.
func (r *Ring) hop(l *lookup) bool {
	limit, useList := l.key, r.settings.Shortcuts
	for {
		next := r.closestPreceding(l.at, limit, useList)
		if next == l.at {
			return false
		}
		if r.forward(l, next, Forwarded) {
			l.at = next
			l.hops++
			return true
		}
		if useList {
			limit = next.id()
		}
		useList = true
	}
}

// closestPreceding returns the last node before limit that at knows, or at itself.
func (r *Ring) closestPreceding(at ref, limit ID, useList bool) ref {
	best, id := at, at.id()
	// Fingers above this level start beyond the limit.
	for level := bits.LeadingZeros64(uint64(limit - id - 1)); level < len(r.fingers); level++ {
		if finger := r.fingers[level][at.index]; finger.id().Between(id, limit) {
			best = finger
			break
		}
	}
	if !useList && best == at {
		if successor := r.nodes[at.index].successor; successor.id().Between(id, limit) {
			return successor
		}
	}
	if useList {
		for _, successor := range r.successors(at.index) {
			if !successor.id().Between(id, limit) {
				break
			}
			// The list wins a tie: the finger may be a dead node whose identifier is in use again.
			if id.Distance(successor.id()) >= id.Distance(best.id()) {
				best = successor
			}
		}
	}
	return best
}

// deliver reaches the first successor at or after the key that answers. If that
// node has a newer predecessor which owns the key, it passes the lookup back.
func (r *Ring) deliver(l *lookup) bool {
	n := &r.nodes[l.at.index]
	if l.owner = n.successor; n.listed == 0 {
		return true
	}
	for i := 1; !l.key.Within(n.id, l.owner.id()) || !r.forward(l, l.owner, Delivered); i++ {
		if i == int(n.listed) {
			return false
		}
		l.owner = r.successors(l.at.index)[i]
	}
	for range r.settings.Successors {
		before := r.nodes[l.owner.index].predecessor
		if l.key.Within(before.id(), l.owner.id()) || !r.forward(l, before, Delivered) {
			break
		}
		l.owner = before
	}
	return true
}

// reply takes a recursive lookup's answer straight back to its origin.
func (r *Ring) reply(l *lookup) bool {
	return !l.recursive || r.transmit(l, l.origin)
}

// forward passes the lookup to a node, or waits for it in vain.
func (r *Ring) forward(l *lookup, to ref, kind StepKind) bool {
	if len(r.silent) > 0 && (!r.settings.Reroute || slices.Contains(r.silent, to)) {
		return false
	}
	host := r.host(to)
	arrived := r.transmit(l, host)
	switch {
	case !arrived:
		r.silent = append(r.silent, to)
		l.timeouts++
		kind = TimedOut
	case l.recursive:
		l.holder = host
	}
	if l.trace != nil {
		l.trace.Steps = append(l.trace.Steps, Step{kind, l.at.id(), to.id(), l.millis})
	}
	return arrived
}

// transmit is one message of a recursive lookup, or a request and its reply in
// an iterative one. Each attempt that fails costs its part of the timeout.
func (r *Ring) transmit(l *lookup, to world.Peer) bool {
	for range world.Attempts {
		var arrived bool
		if l.net == nil {
			arrived = to != world.None && r.w.Reaches(l.holder, to)
		} else {
			arrived = l.net.Send(l.holder, to) && (l.recursive || l.net.Send(to, l.holder))
		}
		if arrived {
			l.millis += r.w.Latency(l.holder, to) * float64(2-oneIf(l.recursive))
			return true
		}
		l.millis += r.settings.TimeoutMs / world.Attempts
	}
	return false
}
