package node

import "math"

// trouble is what ails one peer, beyond cuts.
type trouble struct {
	wakes Time // it is paused until then
	lag   Time // added to its messages, in both directions
	clock clock
	ambush
}

func (t *trouble) standsAt(now Time) bool { return t.sprung || t.wakes > now }

// ambush crashes a peer as a message reaches it.
type ambush struct {
	armed, sprung bool
	kind          string // or "" for any
	spared        int    // how many it lets pass first
}

// troubleOf starts keeping troubles. Until then they cost a message nothing.
func (n *Network) troubleOf(p Peer) *trouble {
	if n.troubles == nil {
		n.troubles = make([]trouble, len(n.turns))
		n.refresh()
	}
	return &n.troubles[p.Slot()]
}

// Pause stops a peer's nodes for a time. They miss their turns, and their
// messages and timers wait. The peer's clock goes on.
func (n *Network) Pause(p Peer, length Time) {
	t := n.troubleOf(p)
	t.wakes = max(t.wakes, n.now+length)
}

// Paused reports whether a peer's nodes stand still, or did at the end of the last cycle.
func (n *Network) Paused(p Peer) bool {
	return n.troubles != nil && n.troubles[p.Slot()].standsAt(max(n.now-1, 0))
}

// Awake returns how long a peer has run since its last pause, between cycles.
func (n *Network) Awake(p Peer) Time {
	switch {
	case n.troubles == nil:
		return n.now
	case n.Paused(p):
		return 0
	}
	return n.now - n.troubles[p.Slot()].wakes
}

// Clock returns Now as a peer's own clock reads it.
func (n *Network) Clock(p Peer) Time { return n.ClockAt(p, n.now) }

// stands reports whether a peer is paused as a cycle starts.
func (n *Network) stands(p Peer) bool {
	return n.troubles != nil && n.troubles[p.Slot()].standsAt(n.now)
}

// Slow holds back every message to or from a peer. Host.RoundTrip does not allow for it.
func (n *Network) Slow(p Peer, lag Time) { n.troubleOf(p).lag = lag }

// Drift makes a peer's clock gain so many cycles in each cycle, or lose them.
func (n *Network) Drift(p Peer, gain float64) {
	t := n.troubleOf(p)
	t.clock = append(t.clock, pace{n.now, t.clock.read(n.now), gain})
	n.drifting = true
	n.refresh()
}

// Ambush makes a peer fall silent as a message of a kind reaches it, after
// sparing some. The world must then remove the Ambushed.
func (n *Network) Ambush(p Peer, kind string, spared int) {
	n.troubleOf(p).ambush = ambush{armed: true, kind: kind, spared: spared}
}

// Ambushed lists the peers that fell silent in the last cycle.
func (n *Network) Ambushed() []Peer {
	if n.troubles == nil {
		return nil
	}
	var fallen []Peer
	for _, p := range n.world.Live() {
		if n.troubles[p.Slot()].sprung {
			fallen = append(fallen, p)
		}
	}
	return fallen
}

// endTroubles lets pauses run their course. A clock keeps what it has gained, since it must not run backwards.
func (n *Network) endTroubles() {
	for i := range n.troubles {
		t := &n.troubles[i]
		t.lag, t.ambush = 0, ambush{}
		if t.clock.paceAt(n.now).gain != 0 {
			t.clock = append(t.clock, pace{n.now, t.clock.read(n.now), 0})
		}
	}
}

// clearTroubles gives a newcomer a true clock. The last peer's messages still bear the old one's times.
func (n *Network) clearTroubles(p Peer) {
	t := &n.troubles[p.Slot()]
	*t = trouble{clock: t.clock}
	if t.clock != nil {
		t.clock = append(t.clock, pace{since: n.now, reading: n.now})
	}
}

// withholds reports whether a trouble keeps a message or a timer from a live peer, for now or for good.
func (l *Layer[N, M, E]) withholds(e *event[M]) bool {
	c, troubles := &l.c, l.c.net.troubles
	t := &troubles[e.to.Slot()]
	due := c.now
	switch {
	case e.flags&withheld != 0:
	case e.from != e.to:
		due += max(t.lag, troubles[e.from.Slot()].lag)
	default:
		due += t.clock.shortfall(e.sent, c.now)
	}
	due = max(due, t.wakes)
	switch {
	case t.sprung && e.from != e.to:
		l.drop(e, Dead)
	case t.sprung: // a checker may look for this timer before the peer is removed
		l.redeliver(e, Cycle-c.now%Cycle, withheld)
	case due > c.now:
		l.redeliver(e, due-c.now, withheld)
	default:
		return false
	}
	return true
}

// springs reports whether a message that would have been delivered sets off an ambush.
func (l *Layer[N, M, E]) springs(e *event[M]) bool {
	a := &l.c.net.troubles[e.to.Slot()].ambush
	if !a.armed || a.kind != "" && a.kind != l.kindOf(e) {
		return false
	}
	a.spared--
	a.sprung = a.spared < 0
	return a.sprung
}

func (l *Layer[N, M, E]) kindOf(e *event[M]) string {
	payload := l.c.payloads.get(e.payload)
	if e.flags&carriesCargo != 0 {
		payload = nil
	}
	kind, _ := describe(&e.message, payload)
	return kind
}

// turnsDue is how many turns the peer takes at its phase: none while it is
// paused, and now and then one more or less if its clock drifts.
func (h *Host) turnsDue() int {
	t := &h.net.troubles[h.peer.name.Slot()]
	if t.standsAt(h.now) {
		return 0
	}
	gain := t.clock.paceAt(h.now).gain
	gained := (t.clock.read(h.now) - h.now).InCycles()
	return 1 + int(math.Round(gained)-math.Round(gained-gain))
}
