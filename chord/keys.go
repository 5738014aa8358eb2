package chord

import (
	"math"
	"math/bits"
	"slices"
)

// A key lives on its owner (section IV-B) and on the next few nodes (section
// IV-E.3). The paper leaves the moving to the application; here one exchange
// between neighbours both moves and replicates. It runs whenever stabilization
// shows that they disagree, so a lost message needs no timer.

// key is a stored key, as an index into env.keyIDs.
type key = int32

// compareKeys gets the successor's digest of what the two should share.
func (n *member) compareKeys(theirs uint32) {
	if theirs != n.sharedAhead() {
		n.offerKeys(n.successor)
	}
}

// welcome has a new predecessor start the exchange without waiting for a round.
func (n *member) welcome() {
	if len(n.env.keyIDs) > 0 {
		n.send(n.predecessor, &message{kind: welcome}, nil)
	}
}

// offerKeys tells the successor its reaches, and gives it the keys within them.
func (n *member) offerKeys(to ref) {
	if to != n.successor {
		return
	}
	reaches := n.successorsReaches()
	reach := reaches[len(reaches)-1]
	words := n.pack(reaches, func(id ID) bool { return id.Distance(to.id()) <= reach })
	n.send(to, &message{kind: offer, note: int64(len(reaches))}, words)
}

// acceptOffer takes the predecessor's keys, and hands back any others that this node does not own.
func (n *member) acceptOffer(from ref, words []uint64) {
	if from != n.predecessor {
		return
	}
	offered := words[copy(n.reaches(), words):]
	n.take(offered)
	n.digestAhead, n.digestBehind = 0, 0
	missing := slices.DeleteFunc(n.pack(nil, n.isBehind), func(k uint64) bool {
		_, wasOffered := slices.BinarySearch(offered, k)
		return wasOffered
	})
	if len(missing) > 0 {
		n.send(from, &message{kind: handBack}, missing)
		if n.env.flaw == earlyDrop {
			n.dropSurplus(from, missing)
		}
	}
}

func (n *member) takeBack(from ref, keys []uint64) {
	n.take(keys)
	n.send(from, &message{kind: release}, keys)
}

// dropSurplus drops keys beyond the node's reach, now that a keeper has them.
// The keeper must be closer to the key, or two nodes could each rely on the other.
func (n *member) dropSurplus(keeper ref, kept []uint64) {
	n.held = slices.DeleteFunc(n.held, func(k key) bool {
		id := n.env.keyIDs[k]
		_, isKept := slices.BinarySearch(kept, uint64(k))
		drop := isKept && id.Distance(n.id) > max(n.reach(), id.Distance(keeper.id()))
		if drop {
			n.env.reports.copies.Add(&n.c.Host, copyChange{k, true, n.c.TrueSent(), n.c.TrueNow()})
			n.digestAhead, n.digestBehind = 0, 0
		}
		return drop
	})
	const slack = 64
	if cap(n.held) > 4*len(n.held)+slack { // a crowd of keys has passed through
		n.held = slices.Clone(n.held)
	}
}

// sendStraysHome looks up the owners of keys that are far out of reach. A broken
// ring can leave one anywhere, and handing it back would take a round for each node on the way.
func (n *member) sendStraysHome() {
	const (
		far  = 8 // times the reach
		most = 4 // lookups in a round
	)
	if !n.hasSurplus {
		return
	}
	first, sent := n.c.Rand().IntN(len(n.held)), 0
	for i := 0; i < len(n.held) && sent < most; i++ {
		k := n.held[(first+i)%len(n.held)]
		if id := n.env.keyIDs[k]; id.Distance(n.id)/far > n.reach() {
			n.lookUp(&message{purpose: returnKey, key: id, note: int64(k)})
			sent++
		}
	}
}

func (n *member) reach() uint64 { return n.reaches()[n.env.Replicas-1] }

func (n *member) isBehind(id ID) bool { return !id.Within(n.predecessor.id(), n.id) }

// successorsReaches derives them from the node's own, in scratch space.
func (n *member) successorsReaches() []uint64 {
	words, gap := n.env.words.On(&n.c.Host), n.id.Distance(n.successor.id())
	*words = append((*words)[:0], gap-1)
	for _, own := range n.reaches()[:n.env.Replicas-1] {
		reach, wrapped := bits.Add64(own, gap, 0)
		if wrapped > 0 {
			reach = math.MaxUint64
		}
		*words = append(*words, reach)
	}
	return *words
}

// sharedAhead digests the successor's reaches and the keys that it should replicate.
func (n *member) sharedAhead() uint32 {
	if n.digestAhead == 0 && len(n.env.keyIDs) > 0 {
		reaches, next := n.successorsReaches(), n.successor.id()
		owned, reach := reaches[0], reaches[len(reaches)-1]
		n.digestAhead = digest(n.pack(reaches, func(id ID) bool { return id.Distance(next) > owned && id.Distance(next) <= reach }))
	}
	return n.digestAhead
}

// sharedBehind digests the node's reaches and the keys that it holds but does not own.
func (n *member) sharedBehind() uint32 {
	if n.digestBehind == 0 && len(n.env.keyIDs) > 0 {
		n.digestBehind = digest(n.pack(n.reaches(), n.isBehind))
		n.hasSurplus = slices.ContainsFunc(n.held, func(k key) bool { return n.env.keyIDs[k].Distance(n.id) > n.reach() })
	}
	return n.digestBehind
}

// digest is a hash that is never 0.
func digest(words []uint64) uint32 {
	sum := uint64(len(words))
	for _, word := range words {
		high, low := bits.Mul64(sum^word^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
		sum = high ^ low
	}
	return uint32(sum>>32) | 1
}

// pack returns some words and then the wanted keys, in scratch space.
func (n *member) pack(first []uint64, wanted func(ID) bool) []uint64 {
	words := n.env.words.On(&n.c.Host)
	*words = append((*words)[:0], first...)
	for _, k := range n.held {
		if wanted(n.env.keyIDs[k]) {
			*words = append(*words, uint64(k))
		}
	}
	return *words
}

// take adds ascending keys to the node's own.
func (n *member) take(keys []uint64) {
	had, place := len(n.held), 0
	for _, k := range keys {
		skipped, present := slices.BinarySearch(n.held[place:had], key(k))
		place += skipped
		if !present {
			n.held = append(n.held, key(k))
			n.env.reports.copies.Add(&n.c.Host, copyChange{key: key(k)})
		}
	}
	if len(n.held) > had {
		slices.Sort(n.held)
		n.digestAhead, n.digestBehind = 0, 0
	}
}
