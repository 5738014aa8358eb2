package chord

import (
	"time"

	"peerscope/internal/parallel"
	"peerscope/world"
	"peerscope/world/node"
)

// Ring is the observer of a world's Chord nodes.
type Ring struct {
	w        *world.World
	layer    *node.Layer[peer, message, env]
	env      *env
	settings *Settings

	live     liveNodes
	upcoming []ID         // identifiers for the next nodes
	waiting  []world.Peer // those with nodes for which the circle has no room
	idRand   *world.Rand

	users      users
	meters     meters
	checker    checker
	shape      shape
	departures departures
	copies     copies
}

func newRing(w *world.World, s *Settings) (world.Protocol, error) {
	r := &Ring{w: w, settings: s, idRand: w.Stream("chord"), users: users{rand: w.Stream("chord lookups")}}
	r.env = &env{Settings: s, width: Width(s.Bits), published: s.Rules == published, flaw: flaws[s.Flaw], layout: s.layout(w.Slots() * s.VirtualNodes)}
	r.layer = node.Add[peer, message](w.Network(), r.env,
		w.Traffic("chord_msgs", "Messages per peer per cycle that maintain the ring, its fingers and its keys."),
		w.Traffic("chord_lookup_msgs", "Messages per peer per cycle that route lookups."))
	r.layer.Classify(classify)
	r.layer.AllowCores()
	r.layer.Reserve(r.env.length * s.VirtualNodes)
	requests, timers := s.traffic(w.Config())
	r.layer.Expect(int(timers + requests*w.Config().RoundTrip("chord")))
	r.meters, r.live = newMeters(w), newLiveNodes(w.Slots(), s.VirtualNodes)
	r.followSettings()
	r.setUp()
	return r, nil
}

// Step gives the nodes their users' orders for the cycle.
func (r *Ring) Step() {
	r.shape.upToDate = false
	r.followSettings()
	r.placeWaiting()
	r.live.update()
	r.watchAssumptions()
	r.republish()
	r.startLookups()
}

func (r *Ring) followSettings() {
	r.env.timeout = r.w.Network().Ticks(time.Duration(r.settings.TimeoutMs * float64(time.Millisecond)))
	r.env.recursive = r.settings.Routing == "recursive"
}

// Handle carries out the tangle event.
func (r *Ring) Handle(world.Event) {
	r.noteOutsideChange()
	r.live.update()
	r.wire(2)
	r.checker.beyondAssumptions = true
}

// Join gives a newcomer its identifiers. Its nodes then find the ring by themselves.
func (r *Ring) Join(p world.Peer) {
	r.noteOutsideChange()
	r.followSettings()
	r.widenFingers()
	if !r.place(p, r.settings.joinTries()) {
		r.waiting = append(r.waiting, p)
	}
}

// Leave strikes out a peer's nodes and their copies of keys.
func (r *Ring) Leave(p world.Peer, graceful bool) {
	r.noteOutsideChange()
	r.checker.departed = append(r.checker.departed, p)
	for i := range int(r.layer.At(p).nodes) {
		n := r.memberAt(p, i)
		r.live.remove(n.self)
		r.departures.add(Departure{n.id, p, r.w.Cycle(), graceful})
		r.removeCopies(n.held, graceful)
	}
}

// noteOutsideChange notes a change that no node has made.
func (r *Ring) noteOutsideChange() {
	r.shape.upToDate, r.checker.calmSince = false, r.w.Network().Now()
}

func (r *Ring) memberAt(p world.Peer, index int) member {
	return r.layer.At(p).member(index, r.env, r.layer.Words(p), nil)
}

// member returns a live node.
func (r *Ring) member(n ref) member { return r.memberAt(n.peer, r.layer.At(n.peer).indexOf(n.id())) }

func (r *Ring) alive(n ref) bool { return r.w.Alive(n.peer) }

func (r *Ring) isTrueOwner(n ref, key ID) bool { return r.alive(n) && r.live.owns(n, key) }

// inParts divides n items among the idle cores, if there are enough to be worth it.
func inParts(n int, do func(from, to int)) {
	const leastPart = 10_000
	parts := min(parallel.FreeCores(), n/leastPart)
	if parts <= 1 {
		do(0, n)
		return
	}
	crew := parallel.NewCrew(parts)
	defer crew.Dismiss()
	crew.Do(func(part int) { do(n*part/parts, n*(part+1)/parts) })
}

func (r *Ring) roundTrip() node.Time {
	conditions := r.w.Config().Conditions()
	return conditions.RoundTrip("chord")
}
