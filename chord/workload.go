package chord

import (
	"peerscope/world"
	"peerscope/world/node"
)

// users look keys up and store them, each through a random node at a random moment.
type users struct {
	rand        *world.Rand
	republished int     // the key that was stored last
	owed        float64 // the fraction of a key that was not yet due
}

func (r *Ring) startLookups() {
	rand := r.users.rand
	count := rand.Poisson(r.settings.Lookups * r.w.Requests().Load() * float64(len(r.w.Live())))
	if r.live.count == 0 {
		return
	}
	for range count {
		r.startLookup(r.live.random(rand), r.env.width.Truncate(rand.Uint64()), node.Time(rand.IntN(int(node.Cycle))))
	}
}

func (r *Ring) startLookup(from ref, key ID, wait node.Time) {
	r.meters.lookups.Add(1)
	r.layer.Post(from.peer, wait, message{kind: startLookup, purpose: answerUser, to: from.id(), key: key})
	if w := &r.env.reports.watched; !r.w.Alive(w.origin) {
		*w = watchedLookup{Trace{Origin: from.id(), Key: key, Steps: w.Steps[:0]}, from.peer, r.w.Network().Now() + wait}
	}
}

// republish stores the keys again in turn.
func (r *Ring) republish() {
	u, ids := &r.users, r.env.keyIDs
	if r.settings.RepublishPeriod == 0 || r.live.count == 0 {
		return
	}
	for u.owed += float64(len(ids)) / float64(r.settings.RepublishPeriod); u.owed >= 1; u.owed-- {
		u.republished = (u.republished + 1) % len(ids)
		from, wait := r.live.random(u.rand), node.Time(u.rand.IntN(int(node.Cycle)))
		r.layer.Post(from.peer, wait, message{kind: startLookup, purpose: storeKey, to: from.id(), key: ids[u.republished], note: int64(u.republished)})
	}
}
