package chord

import (
	"slices"

	"peerscope/world/node"
)

// triesInARow is how many contacts a newcomer tries without a pause.
const triesInARow = 6

// joinTries is how many it tries before it takes itself for a ring of one. Until then it leads no
// lookup astray, nor another newcomer. Without probes a second ring would stay, so it holds out far longer.
func (s *Settings) joinTries() uint8 {
	if s.probes() {
		return triesInARow
	}
	return 20 * triesInARow
}

func (n *member) start() {
	n.due = int32(n.c.Now().Cycle() + n.c.Rand().IntN(n.env.StabilizePeriod))
	if n.joining() {
		n.join()
	}
}

// join looks up the node's own identifier through a new contact (section
// IV-E.1). It is a probe, so splice tells both neighbours without waiting for a round.
func (n *member) join() {
	copy(n.contacts[1:], n.contacts[:])
	n.contacts[0] = node.None
	for i, contact := range n.contacts {
		if contact == node.None {
			n.contacts[i] = n.c.Contact()
		}
	}
	if n.contacts[0] == node.None { // the only peer still has its own virtual nodes
		n.contacts[0] = n.self.peer
	}
	n.probe(ref{peer: n.contacts[0]}, asContact)
}

// joinAgain follows a probe that found no place.
func (n *member) joinAgain() {
	if !n.joining() {
		return
	}
	n.joinTries--
	switch {
	case !n.joining():
		n.report(newSuccessor, n.self, n.self)
	case n.joinTries%triesInARow == 0 && n.contacts[0] != n.self.peer:
		n.c.After(node.Cycle*node.Time(max(1, n.env.StabilizePeriod)), message{kind: startJoin, to: n.id})
	default:
		n.join()
	}
}

// rejoin is for a node whose whole list has died, which Zave assumes never
// happens. It tries its fingers and its predecessor, and joins afresh.
func (n *member) rejoin() {
	for _, candidate := range slices.Compact(n.concat(n.fingers(), n.predecessor)) {
		if candidate != n.self {
			n.trySuccessor(candidate, 0)
		}
	}
	n.joinTries = 1
	n.join()
}

// heirs is how many successors get a leaver's own keys. It cannot wait for a
// reply, and its successor may be leaving too.
const heirs = 3

// leave hands the keys and the predecessor to the successor, and the list to the predecessor (section IV-E.4).
func (n *member) leave() {
	told := 0
	for _, heir := range n.successors() {
		if heir.peer == n.self.peer || told == heirs {
			continue
		}
		keys := n.pack(nil, func(id ID) bool { return told == 0 || id.Within(n.predecessor.id(), n.id) })
		if told == 0 || len(keys) > 0 {
			n.send(heir, &message{kind: bequeath, other: n.predecessor}, keys)
		}
		told++
	}
	if n.predecessor != n.self {
		n.send(n.predecessor, &message{kind: goodbye}, n.listPayload())
	}
}

func (n *member) inherit(leaver, itsPredecessor ref, keys []uint64) {
	n.take(keys)
	if n.predecessor == leaver {
		n.setPredecessor(itsPredecessor)
	}
}

func (n *member) closeGap(leaver ref, itsList []ref) {
	if n.successor == leaver {
		n.setSuccessors(itsList)
	}
}
