// Package tickets runs ticket rings on the world's peers. The protocol itself is
// the state machine in package ring.
//
// Some files are the peers' side: peer.go, seeker.go and announce.go, and for the
// two applications application.go, gossip.go and causal.go. The others see the
// whole world. The demand and the operator act as a peer's user would, and the
// observer and the checker read what the nodes report.
package tickets

import (
	"slices"

	"peerscope/newscast"
	"peerscope/tickets/ring"
	"peerscope/world"
	"peerscope/world/node"
)

const name = "tickets"

// Spec registers the protocol.
var Spec = world.Define(name,
	"Rings of peers share out a few tickets, and no fault can give one ticket two owners.",
	defaults, build).WithActions(refoundAction)

// Protocol is every cluster of a world.
type Protocol struct {
	w        *world.World
	settings *Settings
	peers    *node.Layer[peer, message, env]
	clusters []*Cluster
	notes    []peerNotes // by slot

	// applications is nil until one runs, so that a ring alone pays nothing for them.
	applications *node.Layer[application, appMessage, applicationEnv]

	cycle   int      // the last one begun
	ringEnv ring.Env // for asking a node about its state
	rand    *world.Rand
	metrics *metrics
}

// peerNotes is what the demand, the operator and the observer note about a peer.
type peerNotes struct {
	grants   int32
	joined   int32 // the last cycle before it came
	active   bool  // it is in its cluster's list of that name
	answered bool  // it has answered the operator's latest call
}

func build(w *world.World, s *Settings) (world.Protocol, error) {
	t := &Protocol{
		w: w, settings: s, notes: make([]peerNotes, w.Slots()),
		ringEnv: ring.Env{Config: s.ringConfig(w.Config())}, rand: w.Stream(name), metrics: newMetrics(w),
	}
	groups := &groups{clusters: s.Clusters, subscribers: make([]world.Peer, w.Slots())}
	groups.sampler = newscast.AddEvery(w.Network(), t.metrics.samplingTraffic, s.cacheSize(), gossipPeriod)
	for _, p := range w.Live() {
		groups.subscribe(p)
	}
	e := &env{settings: s, metrics: t.metrics, groups: groups, epochs: make([]uint32, s.Clusters), ring: t.ringEnv}
	t.peers = node.Add[peer, message](w.Network(), e, t.metrics.ringTraffic, t.metrics.multicastTraffic)
	t.peers.Classify(trafficClass)

	for i := range s.Clusters {
		t.clusters = append(t.clusters, newCluster(t, i))
	}
	for _, c := range t.clusters {
		peers := slices.Collect(c.peers())
		c.size = len(peers)
		if c.size > 0 {
			c.found(peers[0])
		} else {
			c.anyDeparture = true
			c.updateTickets()
		}
	}
	return t, nil
}

// Clusters returns the clusters, which the caller must not change.
func (t *Protocol) Clusters() []*Cluster { return t.clusters }

// Settings returns the settings as they are now, which the caller must not change.
func (t *Protocol) Settings() *Settings { return t.settings }

// Config returns what the members have agreed on.
func (t *Protocol) Config() ring.Config { return t.ringEnv.Config }

// Grants counts the tickets that a live peer has been granted.
func (t *Protocol) Grants(p world.Peer) int { return int(t.notes[p.Slot()].grants) }

func (t *Protocol) clusterOf(p world.Peer) *Cluster { return t.clusters[p.Slot()%len(t.clusters)] }

// Step plays the operator and the peers' users.
func (t *Protocol) Step() {
	t.cycle = t.w.Cycle()
	// A lease that the user has not fixed follows the network, as other protocols' timeouts do.
	t.ringEnv.Lease = t.settings.lease(t.w.Config())
	t.peers.Env().ring.Lease = t.ringEnv.Lease
	t.switchApplication()
	for _, c := range t.clusters {
		c.operate()
		c.adjustDemand()
	}
}

// Measure reads what the nodes have reported in this cycle, and looks at the rings.
func (t *Protocol) Measure() {
	t.readReports()
	t.measureApplication()
}

// Refresh implements world.Refresher.
func (t *Protocol) Refresh() { t.readReports() }

func (t *Protocol) readReports() {
	e := t.peers.Env()
	for i := range e.reports {
		t.clusterOf(e.reports[i].member.Peer).follow(&e.reports[i])
	}
	for _, a := range e.answers {
		t.clusterOf(a.peer).noteAnswer(a)
	}
	e.reports, e.answers = e.reports[:0], e.answers[:0]
	for _, c := range t.clusters {
		c.countActive()
		c.updateTickets()
		c.countFaults()
	}
}

// Join notes a newcomer.
func (t *Protocol) Join(p world.Peer) {
	t.notes = world.Grow(t.notes, p)
	t.notes[p.Slot()] = peerNotes{joined: int32(t.cycle)}
	t.peers.Env().groups.subscribe(p)
	t.clusterOf(p).size++
}

// Leave notes a peer's end.
func (t *Protocol) Leave(p world.Peer, _ bool) {
	c := t.clusterOf(p)
	t.peers.Env().groups.unsubscribe(p)
	c.noteDeparture(p)
	c.deliveries.forget(c.index(p))
	if proc := t.running(p); proc != nil && proc.Role >= ring.Joiner {
		c.noteDeath(proc.Record.Member)
	}
}

// Handle carries out a refound event.
func (t *Protocol) Handle(e world.Event) {
	for _, c := range t.clusters {
		if refounds(e, c.Number) {
			c.beginRefounding()
		}
	}
}

// running returns a peer's process, or nil if it is dead or a bystander.
func (t *Protocol) running(p world.Peer) *process {
	if n := t.peers.At(p); n != nil {
		return n.process
	}
	return nil
}

// Inspect gives observers a live peer's state machine, or nil, and sets e.Now to its clock.
func (t *Protocol) Inspect(e *ring.Env, p world.Peer) *ring.Node {
	proc := t.running(p)
	if proc == nil {
		return nil
	}
	e.Now = t.w.Network().Clock(p).InCycles()
	return &proc.Node
}

// Edges visits each member's links to its successor and its witnesses, for export as a graph.
func (t *Protocol) Edges(visit func(from, to world.Peer, kind string)) {
	for _, c := range t.clusters {
		for _, p := range c.active {
			proc := t.running(p)
			if proc == nil || proc.Role != ring.Member {
				continue
			}
			visit(proc.Self, proc.Record.Next.Peer, "ticket-successor")
			for _, seat := range proc.Record.Witnesses.All() {
				visit(proc.Self, seat.Peer, "ticket-witness")
			}
		}
	}
}
