package chord

// batch is how many lookups are warmed together.
const batch = 64

type purpose uint8

const (
	answerUser purpose = iota
	probeRing
	findFinger
	storeKey
	returnKey
)

// errand is a lookup that a node has decided on. It runs later in the same
// cycle, in a batch, which lets a large ring fetch their memory together.
type errand struct {
	key     ID
	from    ref // the asker, or a node that it asks first
	asker   int32
	stored  key   // for storeKey and returnKey
	level   uint8 // for findFinger
	purpose purpose
}

func (r *Ring) enqueue(e errand) {
	if r.errands = append(r.errands, e); len(r.errands) == batch {
		r.runErrands()
	}
}

func (r *Ring) runErrands() {
	r.warmErrands()
	for i := range r.errands {
		if e := &r.errands[i]; e.purpose == answerUser {
			l := r.newLookup(e.asker, e.key, r.lookupNet)
			r.route(&l)
			r.judge(&l)
		} else {
			r.runUpkeep(e)
		}
	}
	r.errands = r.errands[:0]
}

func (r *Ring) runUpkeep(e *errand) {
	l := r.newLookup(e.asker, e.key, r.net)
	if e.from != l.at && !r.forward(&l, e.from, Forwarded) {
		return
	}
	if l.at = e.from; !r.route(&l) {
		return
	}
	switch e.purpose {
	case probeRing:
		r.splice(e.asker, &l)
	case findFinger:
		r.fingers[e.level][e.asker] = l.owner
	case storeKey:
		r.receive(l.owner.index, []key{e.stored})
	case returnKey:
		r.handOver(e.asker, l.owner.index, e.stored)
	}
}
