package chord

import (
	"peerscope/world"
	"peerscope/world/node"
)

type meters struct {
	lookups, failed, wrong, keysLost, keysMoved *world.Counter
	hops, millis                                *world.Distribution
	timeouts                                    *world.Mean
	rings, laps, correct, keysAlive, keysPlaced *world.Gauge

	recentHops [maxSteps + 1]int // halved whenever it holds recentLookups
	recent     int
	last       Trace
	anyLast    bool
}

const recentLookups = 4000

func newMeters(w *world.World) meters {
	return meters{
		lookups:    w.Counter("chord_lookups", "Lookups started."),
		failed:     w.Counter("chord_failed", "Lookups that did not reach the key's true owner, chord_wrong included."),
		wrong:      w.Counter("chord_wrong", "Lookups that were answered by a node other than the true owner."),
		hops:       w.Distribution("chord_hops", "Hops of an answered lookup to the key's predecessor, which is one before the owner."),
		timeouts:   w.Mean("chord_timeouts", "Silent nodes that a lookup waited for, on average."),
		millis:     w.Distribution("chord_latency_ms", "Time until the asker has the owner's answer, timeouts included."),
		rings:      w.Gauge("chord_rings", "Cycles formed by following first live successors. A healthy ring has 1."),
		laps:       w.Gauge("chord_laps", "Times that those cycles go round the circle. More laps than rings means a loopy ring."),
		correct:    w.Gauge("chord_correct", "Share of nodes whose successor is right."),
		keysAlive:  w.Gauge("chord_keys_alive", "Share of stored keys of which some live node has a copy."),
		keysPlaced: w.Gauge("chord_keys_placed", "Share of stored keys that their true owner holds."),
		keysLost:   w.Counter("chord_keys_lost", "Times that a key's last copy died."),
		keysMoved:  w.Counter("chord_keys_moved", "Copies of keys sent to a node that lacked them."),
	}
}

// Measure judges what the nodes have reported in the cycle.
func (r *Ring) Measure() {
	reports := &r.env.reports
	r.live.update()
	r.followChanges()
	r.followCopies()
	for step := range reports.steps.Drain {
		reports.watched.follow(step)
	}
	for outcome := range reports.outcomes.Drain {
		r.judge(outcome)
	}
}

// judge compares an answer with the key's true owner at the time when it was given.
func (r *Ring) judge(o *outcome) {
	m, verdict, millis := &r.meters, Dead, r.w.Network().Millis(o.ended-o.began)
	m.timeouts.Add(float64(o.timeouts))
	if o.found {
		m.hops.Add(float64(o.hops))
		m.millis.Add(millis)
		m.noteHops(int(o.hops))
		verdict = Right
		if r.rightAnswer(o.key, o.owner, o.answered) != o.owner {
			verdict = Wrong
			m.wrong.Add(1)
		}
	}
	if verdict != Right {
		m.failed.Add(1)
		r.checkFailure(o)
	}
	if w := &r.env.reports.watched; o.key == w.Key && o.began == w.began {
		owner := r.trueOwner(o.key)
		if o.found {
			owner = r.rightAnswer(o.key, o.owner, o.answered)
		}
		m.last = Trace{w.Origin, o.key, append(m.last.Steps[:0], w.Steps...), int(o.hops), millis, o.owner.id(), owner.id(), verdict}
		m.anyLast, w.origin = true, world.None
	}
}

// rightAnswer returns the first node at or after a key, among the one that claimed it and all that had
// joined by then. A newcomer owns nothing until it has a successor: no node can have heard of it.
func (r *Ring) rightAnswer(key ID, claimant ref, at node.Time) ref {
	if r.isTrueOwner(claimant, key) {
		return claimant
	}
	first := r.live.rank(key)
	for i := range r.live.count {
		n := r.ahead(first, i)
		if key.Distance(n.id()) >= key.Distance(claimant.id()) {
			break
		}
		if r.live.times[r.live.number(n)].joined <= at {
			return n
		}
	}
	return claimant
}

func (m *meters) noteHops(hops int) {
	m.recentHops[hops]++
	m.recent++
	if m.recent == recentLookups {
		m.recent = 0
		for hops := range m.recentHops {
			m.recentHops[hops] /= 2
			m.recent += m.recentHops[hops]
		}
	}
}
