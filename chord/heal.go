package chord

import "peerscope/world/node"

// Stabilization repairs neither two separate rings nor one that winds twice
// round the circle: in both, every node is its successor's predecessor. The
// paper leaves them open (section VII). The rules here are ours.

// lastNodeFactor is how much likelier than others the last node before zero is to probe.
const lastNodeFactor = 10

// probeIfInDoubt probes by chance, and in every round if the ring is so small that it may be a splinter.
// Two rings may remember nobody of each other, so the last node before zero also tries new
// contacts. Each ring has one such node, so the bootstrap service's load does not grow with the ring.
func (n *member) probeIfInDoubt() {
	switch {
	case n.alone():
		n.join()
	case n.env.Probe == 0:
	case n.successor.id() < n.id && n.c.Rand().Chance(lastNodeFactor*n.env.Probe):
		n.join()
		if n.env.VirtualNodes > 1 { // no contact is its own peer, whose first node may be all that leads to the other ring
			n.probe(ref{peer: n.self.peer}, asContact)
		}
	case int(n.listLength) < n.env.Successors || n.c.Rand().Chance(n.env.Probe):
		n.probeFromMemory()
	}
}

func (n *member) probeForOtherRing() {
	if n.env.probes() {
		n.probeFromMemory()
	}
}

// probeFromMemory starts at a remembered contact, which may be on another ring,
// or at the successor, from which a loopy ring leads to the other lap.
func (n *member) probeFromMemory() {
	choice := n.c.Rand().IntN(len(n.contacts) + 1)
	if choice < len(n.contacts) && n.contacts[choice] != node.None {
		n.probe(ref{peer: n.contacts[choice]}, asContact)
	} else {
		n.probe(n.successor, asHop)
	}
}

// probe looks up the node's own identifier. On a healthy ring that leads back to the node.
func (n *member) probe(from ref, as role) {
	n.lookUpFrom(from, as, &message{purpose: probeRing, key: n.id})
}

func (n *member) endProbe(owner ref, found bool) {
	if found && owner != n.self {
		n.ask(owner, &message{kind: stabilize, purpose: probeRing})
	} else {
		n.joinAgain()
	}
}

// splice puts the node into the gap where its probe ended, and tells both sides.
func (n *member) splice(owner ref, m *message) {
	if former := n.successor; n.isCloser(owner) {
		n.adopt(owner, refsIn(n.c.Payload()))
		n.tipOff(former, owner)
	}
	if n.alone() { // the owner has this node's identifier, and must be gone
		n.joinAgain()
		return
	}
	n.notify()
	if before := m.other; n.id.Between(before.id(), owner.id()) && !n.env.published {
		n.send(before, &message{kind: introduce}, n.listPayload())
	}
}

// admit takes a node that has introduced itself as the successor, if it is closer.
func (n *member) admit(newcomer ref, list []ref) {
	if former := n.successor; n.isCloser(newcomer) {
		n.adopt(newcomer, list)
		n.notify()
		if len(list) == 0 || former != list[0] {
			n.tipOff(former, newcomer)
		}
	}
}

// tipOff tells a node that a splice has left nobody pointing at it, and where to
// probe. That splices it in too, so two rings zip together from the first splice.
func (n *member) tipOff(orphan, from ref) {
	if orphan != n.self && n.env.probes() {
		n.send(orphan, &message{kind: tipOff, other: from}, nil)
	}
}

func (n *member) followTip(from ref) { n.probe(from, asHop) }
