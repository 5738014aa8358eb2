package chord

import "peerscope/world"

type meters struct {
	lookups, failed, wrong, keysLost, keysMoved *world.Counter
	hops, timeouts, millis                      *world.Mean
	rings, laps, correct, keysAlive, keysPlaced *world.Gauge

	recentHops [maxLookupHops + 1]int // halved whenever it holds recentLookups
	recent     int
	last       Trace
	// unexcused counts this cycle's failures that only a wrong successor can explain.
	unexcused int
}

const recentLookups = 4000

func newMeters(w *world.World) meters {
	return meters{
		lookups:    w.Counter("chord_lookups", "Lookups started."),
		failed:     w.Counter("chord_failed", "Lookups that did not reach the key's true owner, chord_wrong included."),
		wrong:      w.Counter("chord_wrong", "Lookups that were answered by a node other than the true owner."),
		hops:       w.Mean("chord_hops", "Mean hops of an answered lookup to the key's predecessor. The owner is one more."),
		timeouts:   w.Mean("chord_timeouts", "Silent nodes that a lookup waited for, on average."),
		millis:     w.Mean("chord_latency_ms", "Mean time until the asker has the owner's answer, timeouts included."),
		rings:      w.Gauge("chord_rings", "Cycles formed by following first live successors. A healthy ring has 1."),
		laps:       w.Gauge("chord_laps", "Times that those cycles go round the circle. More laps than rings means a loopy ring."),
		correct:    w.Gauge("chord_correct", "Share of nodes whose successor is right."),
		keysAlive:  w.Gauge("chord_keys_alive", "Share of stored keys of which some live node has a copy."),
		keysPlaced: w.Gauge("chord_keys_placed", "Share of stored keys that their true owner holds."),
		keysLost:   w.Counter("chord_keys_lost", "Times that a key's last copy died."),
		keysMoved:  w.Counter("chord_keys_moved", "Copies of keys sent to a node that lacked them."),
	}
}

// runLookups starts the cycle's lookups, each from a random node for a random key.
func (r *Ring) runLookups() {
	m := &r.meters
	m.unexcused = 0
	count := r.lookupRand.Poisson(r.settings.Lookups * r.w.Load() * float64(len(r.w.Live())))
	if r.roster.count == 0 {
		return
	}
	for i := range count {
		from, key := r.roster.random(r.lookupRand), r.width.Truncate(r.lookupRand.Uint64())
		if i > 0 {
			r.enqueue(errand{key: key, from: from, asker: from.index, purpose: answerUser})
			continue
		}
		l := r.newLookup(from.index, key, r.lookupNet)
		r.follow(&l, &m.last)
		r.judge(&l)
	}
	r.runErrands()
}

func (r *Ring) judge(l *lookup) {
	m := &r.meters
	m.lookups.Add(1)
	m.timeouts.Add(float64(l.timeouts))
	if l.found {
		m.hops.Add(float64(l.hops))
		m.millis.Add(l.millis)
		m.noteHops(l.hops)
		if r.roster.owns(l.owner, l.key) {
			return
		}
		m.wrong.Add(1)
	}
	m.failed.Add(1)
	if l.hops < maxLookupHops && (r.settings.Reroute || l.timeouts == 0) {
		m.unexcused++
	}
}

func (m *meters) noteHops(hops int) {
	m.recentHops[hops]++
	if m.recent++; m.recent == recentLookups {
		m.recent = 0
		for hops := range m.recentHops {
			m.recentHops[hops] /= 2
			m.recent += m.recentHops[hops]
		}
	}
}
