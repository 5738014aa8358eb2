package chord

import "peerscope/world"

// Stabilization repairs neither two separate rings nor one that winds twice
// round the circle: in both, every node is its successor's predecessor. The
// rules here do.

// wantsToProbe is true by chance, and at once for a node with reason to doubt:
// it has seen a tear, or its ring is so small that it may be a splinter.
func (r *Ring) wantsToProbe(n *node) bool {
	if r.settings.Probe == 0 {
		return n.listed == 0 // it has yet to join
	}
	return n.suspicious || int(n.listed) < r.settings.Successors || r.rand.Chance(r.settings.Probe)
}

// startProbe has a node look up its own identifier, starting from a node that
// it was told to try, or else a random contact. On a healthy ring that leads
// back to the node. A node that is alone joins in the same way.
func (r *Ring) startProbe(address int32) {
	n := &r.nodes[address]
	contact := n.tip
	if contact == noTip {
		p := r.w.Contact(n.peer, r.rand)
		if p == world.None { // the only peer still has its own virtual nodes
			p = n.peer
		}
		contact, _ = r.addresses(p)
	}
	n.suspicious, n.tip = false, noTip
	if contact != address {
		r.enqueue(errand{key: n.id, from: r.self(contact), asker: address, purpose: probeRing})
	}
}

// splice acts on a probe's answer. If it ended in a gap that should hold the
// node, the contact is on another ring or another lap, and the node puts itself
// in the gap.
func (r *Ring) splice(address int32, l *lookup) {
	n, before := &r.nodes[address], &r.nodes[l.at.index]
	if former := n.successor; l.owner.id().Between(n.id, former.id()) && r.ask(n.peer, l.owner) {
		r.adopt(address, l.owner)
		r.tipOff(address, former, l.owner.index)
	}
	if former := before.successor; n.id.Between(before.id, former.id()) && r.ask(n.peer, l.at) {
		r.adopt(l.at.index, r.self(address))
		r.notify(l.at.index)
		r.tipOff(address, former, address)
	}
	if l.owner.index != address {
		r.notify(address)
	}
}

// tipOff tells a node that a splice has left nobody pointing at it, and where to
// probe. That splices it in too, so the two rings zip together from the first splice.
func (r *Ring) tipOff(address int32, orphan ref, contact int32) {
	n := &r.nodes[address]
	if orphan.index != address && orphan != n.successor && r.net.Send(n.peer, r.host(orphan)) {
		r.nodes[orphan.index].suspicious, r.nodes[orphan.index].tip = true, contact
	}
}
