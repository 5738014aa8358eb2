package chord

import (
	"slices"

	"peerscope/world"
)

// round is one node's periodic maintenance.
func (r *Ring) round(address int32) {
	n := &r.nodes[address]
	if n.peer == world.None {
		if p := r.w.PeerAt(int(address) / r.settings.VirtualNodes); p != world.None {
			r.enter(address, p) // the circle was full when the peer came
		}
		return
	}
	n.due = int32(r.w.Cycle() + r.pause())
	r.stabilize(address)
	if n.unsyncedBehind && !n.suspicious {
		r.sendStraysHome(address)
	}
	if r.wantsToProbe(n) {
		r.startProbe(address)
	}
	for range min(r.settings.FingersPerRound, len(r.fingers)) {
		r.fixFinger(address, int(n.nextFinger))
		if n.nextFinger++; int(n.nextFinger) == len(r.fingers) {
			n.nextFinger = 0
		}
	}
}

// pause returns the cycles until a node's next round: the period, give or take a half.
func (r *Ring) pause() int {
	period := r.settings.StabilizePeriod
	if period == 1 {
		return 1
	}
	return period - period/2 + r.rand.IntN(period/2*2+1)
}

// stabilize is Zave's rule. It differs from the published ones in that a node
// never takes a successor that has not just answered.
func (r *Ring) stabilize(address int32) {
	n := &r.nodes[address]
	successor, answered := r.firstAnswering(address)
	if !answered {
		r.standAlone(address)
		return
	}
	for step := range r.settings.Successors {
		closer := r.nodes[successor.index].predecessor
		if !closer.id().Between(n.id, successor.id()) || !r.ask(n.peer, closer) {
			break
		}
		successor = closer
		n.suspicious = n.suspicious || step > 0 // one unknown node is just a newcomer
	}
	r.adopt(address, successor)
	r.notify(address)
}

// firstAnswering returns the nearest node ahead that answers. Zave assumes that
// a list never dies whole; when it does, fingers and the predecessor stand in.
func (r *Ring) firstAnswering(address int32) (ref, bool) {
	n := &r.nodes[address]
	if n.listed == 0 {
		return n.predecessor, n.predecessor.index != address && r.ask(n.peer, n.predecessor)
	}
	if r.ask(n.peer, n.successor) {
		return n.successor, true
	}
	r.draft = append(r.draft[:0], r.successors(address)[1:]...)
	for _, level := range slices.Backward(r.fingers) {
		r.draft = append(r.draft, level[address])
	}
	r.draft = slices.Compact(append(r.draft, n.predecessor))
	for _, candidate := range r.draft {
		if candidate.index != address && r.ask(n.peer, candidate) {
			return candidate, true
		}
	}
	return ref{}, false
}

// adopt makes a node that has just answered the successor, followed by its list.
func (r *Ring) adopt(address int32, successor ref) {
	n, version := &r.nodes[address], r.nodes[successor.index].version
	if n.successor != successor || n.copied != version {
		r.draft = append(append(r.draft[:0], successor), r.successors(successor.index)...)
		r.setSuccessors(address, r.draft)
		n.copied = version
	}
}

// setSuccessors cuts a list to length, and before it comes round to the node
// itself: in a small ring, repeats would only pretend to be redundancy.
func (r *Ring) setSuccessors(address int32, list []ref) {
	n := &r.nodes[address]
	length, previous := 0, n.id
	for length < min(len(list), r.settings.Successors) && list[length].id().Between(previous, n.id) {
		previous = list[length].id()
		length++
	}
	head := r.self(address)
	if length > 0 {
		head = list[0]
	}
	if head != n.successor {
		n.successor, n.unsyncedAhead = head, true
	}
	if !slices.Equal(list[:length], r.successors(address)) {
		n.listed = uint8(length)
		n.version++
		copy(r.successors(address), list)
	}
}

// notify tells a node's successor about it. Once the two agree that they are
// neighbours, they bring their keys into line.
func (r *Ring) notify(address int32) {
	n := &r.nodes[address]
	if n.listed == 0 || !r.net.Send(n.peer, r.host(n.successor)) {
		return
	}
	self, next := r.self(address), &r.nodes[n.successor.index]
	if next.predecessor != self {
		r.rectify(n.successor.index, self)
	}
	if (n.unsyncedAhead || next.unsyncedBehind) && next.predecessor == self {
		r.syncKeys(address, n.successor)
	}
}

// rectify accepts a predecessor that is closer than the present one, or replaces a dead one.
func (r *Ring) rectify(address int32, sender ref) {
	n := &r.nodes[address]
	if sender.id().Between(n.predecessor.id(), n.id) || !r.ask(n.peer, n.predecessor) {
		n.predecessor, n.unsyncedBehind = sender, true
	}
}

// fixFinger asks a finger whether it is still the first node at or after its
// start, and only if not pays for a lookup.
func (r *Ring) fixFinger(address int32, level int) {
	n, finger := &r.nodes[address], &r.fingers[level][address]
	start := n.id + span(level)
	if start.Within(n.id, n.successor.id()) {
		*finger = n.successor
		return
	}
	from := r.self(address)
	if finger.index != address && r.ask(n.peer, *finger) {
		if start.Within(r.nodes[finger.index].predecessor.id(), finger.id()) {
			return
		}
		if finger.id().Between(n.id, start) {
			from = *finger
		}
	}
	r.enqueue(errand{key: start, from: from, asker: address, level: uint8(level), purpose: findFinger})
}
