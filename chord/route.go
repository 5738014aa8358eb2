package chord

import (
	"math/bits"
	"slices"
)

// role is what a lookup expects of the node that it goes to or, in the last two values, how it ended there.
type role uint8

const (
	asOrigin  role = iota // where it starts, or goes back to after a timeout
	asContact             // the first hop, at any node of a peer
	asHop                 // a node before the key
	asOwner               // the node that should own the key
	isOwner
	noWay
)

func (r role) ends() bool { return r >= isOwner }

// nextStep is find_successor (section IV-D, figure 5) at one node: it says where
// a lookup goes next, and as what. It avoids nodes that the lookup found silent.
func (n *member) nextStep(key ID, as role, silent []ref) (ref, role) {
	switch {
	case as == asOwner:
		return n.confirmOwner(key, silent)
	case n.joining():
		return n.self, noWay
	case n.alone():
		return n.self, isOwner
	case len(silent) == 0 && key.Within(n.id, n.successor.id()):
		return n.successor, asOwner
	}
	if next := n.closestPreceding(key, silent); next != n.self {
		return next, asHop
	}
	// Section IV-E.3: the next live successor stands in for a dead one.
	for _, successor := range n.successors() {
		if !slices.Contains(silent, successor) {
			return successor, asOwner
		}
	}
	return n.self, noWay
}

// closestPreceding is closest_preceding_node (figure 5). After a timeout, or
// with shortcuts, it searches the successor list too (section IV-E.3).
func (n *member) closestPreceding(key ID, silent []ref) ref {
	best, fingers := n.self, n.fingers()
	// Fingers above this level start beyond the key.
	for level := bits.LeadingZeros64(uint64(key - n.id - 1)); level < len(fingers); level++ {
		if finger := fingers[level]; finger.id().Between(n.id, key) && !slices.Contains(silent, finger) {
			best = finger
			break
		}
	}
	if len(silent) == 0 && !n.env.Shortcuts {
		if best == n.self {
			return n.successor
		}
		return best
	}
	for _, successor := range n.successors() {
		if !successor.id().Between(n.id, key) {
			break
		}
		// The list wins a tie: the finger may be a dead node whose identifier is in use again.
		if n.id.Distance(successor.id()) >= n.id.Distance(best.id()) && !slices.Contains(silent, successor) {
			best = successor
		}
	}
	return best
}

// confirmOwner passes a lookup back if a newer predecessor owns the key. That
// is ours: it spares the retry that section IV-E.2 leaves to the caller.
func (n *member) confirmOwner(key ID, silent []ref) (ref, role) {
	if key.Within(n.predecessor.id(), n.id) || slices.Contains(silent, n.predecessor) || n.env.published || n.env.flaw == greedyOwner {
		return n.self, isOwner
	}
	return n.predecessor, asOwner
}
