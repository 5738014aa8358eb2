package chord

import (
	"slices"

	"peerscope/world/node"
)

// copies is the observer's count of each stored key on live nodes.
type copies struct {
	count   []int32
	missing int // keys with none
	// holderLeft is, by key, the first cycle without the last holder that departed.
	holderLeft []int32
	inFlight   []keyInFlight
}

// copyChange is a copy that a node has taken, or has dropped because another said that it has one.
type copyChange struct {
	key          key
	dropped      bool
	assured, now node.Time // when the other said so, and when the copy was dropped
}

// keyInFlight is a key whose last copy is on its way from a leaver.
type keyInFlight struct {
	key key
	due int // the cycle by which it will have arrived, if ever
}

func (c *copies) add(k key) {
	if c.count[k] == 0 {
		c.missing--
	}
	c.count[k]++
}

func (c *copies) remove(k key) (wasLast bool) {
	c.count[k]--
	if c.count[k] == 0 {
		c.missing++
	}
	return c.count[k] == 0
}

// followCopies counts what the nodes have taken and dropped in the cycle.
func (r *Ring) followCopies() {
	for change := range r.env.reports.copies.Drain {
		if change.dropped {
			r.checkDrop(change)
		} else {
			r.copies.add(change.key)
			r.meters.keysMoved.Add(1)
		}
	}
	r.copies.inFlight = slices.DeleteFunc(r.copies.inFlight, func(f keyInFlight) bool {
		arrived, overdue := r.copies.count[f.key] > 0, r.w.Cycle() >= f.due
		if overdue && !arrived {
			r.meters.keysLost.Add(1)
		}
		return arrived || overdue
	})
}

// checkDrop demands that only a departure takes a key's last copy. If a holder has left since
// the node was assured of another copy, it is not to blame, and nor are those that it assured in turn.
func (r *Ring) checkDrop(drop *copyChange) {
	c, k := &r.copies, drop.key
	excused := int(c.holderLeft[k]) >= drop.assured.Cycle()
	if excused {
		c.holderLeft[k] = int32(drop.now.Cycle())
	}
	wasLast := c.remove(k)
	if wasLast {
		r.meters.keysLost.Add(1)
	}
	if wasLast && !excused {
		r.w.Violate("chord", "a node dropped the last copy of key %s", r.name(r.env.keyIDs[k]))
	}
}

// removeCopies strikes out those of a node that has left.
func (r *Ring) removeCopies(held []key, graceful bool) {
	c := &r.copies
	for _, k := range held {
		c.holderLeft[k] = int32(r.w.Cycle() + 1)
		wasLast := c.remove(k)
		switch {
		case wasLast && graceful:
			c.inFlight = append(c.inFlight, keyInFlight{k, (r.w.Network().Now() + r.longestFlight()).Cycle()})
		case wasLast:
			r.meters.keysLost.Add(1)
		}
	}
}

// longestFlight is longer than a message that is sent now, or its duplicate, can be on its way.
func (r *Ring) longestFlight() node.Time {
	const fullUplink = 11 * node.Cycle
	if r.w.Config().Network.Bandwidth > 0 {
		return r.roundTrip() + fullUplink
	}
	return r.roundTrip()
}
