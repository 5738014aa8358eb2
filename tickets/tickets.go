// Package tickets runs ticket rings on the world's peers, with the demand for
// tickets, the operator who refounds a stranded cluster, and two applications.
// The protocol itself is in package ring.
package tickets

import (
	"peerscope/tickets/ring"
	"peerscope/world"
)

// Spec registers the protocol.
var Spec = world.Define("tickets",
	"Rings of peers share out a few tickets, and no fault can give one ticket two owners.",
	defaults, build).WithActions(refoundAction)

// Protocol is every cluster of a world.
type Protocol struct {
	w        *world.World
	settings *Settings
	env      ring.Env
	stepped  int // the last cycle played
	clusters []*Cluster

	peers     []observer // by slot
	processes []*process
	unused    []int32

	net, announcements *world.Net
	mail               *world.Mailbox[ring.Message]
	rand               *world.Rand
	checker            ring.Checker
	metrics            metrics
	applicationNet     *world.Net
	applicationRand    *world.Rand
}

// An observer is the little that every peer keeps.
type observer struct {
	contact world.Peer // a coordinator that it has heard of
	epoch   uint32
	serial  uint32 // of its last process
	process int32  // its number, or 0
	grants  int32
	joined  int32 // the last cycle before it came
}

// A process is a peer that wants a ticket, holds one or witnesses one.
type process struct {
	ring.Node
	number    int32 // its place in processes, from 1
	clockRate float64
	active    bool // it is in its cluster's list of those that tick
	demand
}

func build(w *world.World, s *Settings) (world.Protocol, error) {
	t := &Protocol{
		w: w, settings: s, env: ring.Env{Config: s.ringConfig(w.Config())},
		peers: make([]observer, w.Slots()), rand: w.Stream("tickets"), metrics: newMetrics(w),
		net:             w.Net("tickets_msgs", "Messages per peer per cycle that run the ticket rings."),
		announcements:   w.Net("tickets_multicast_msgs", "Messages per peer per cycle that announce coordinators or refound a cluster."),
		applicationNet:  w.Net("tickets_application_msgs", "Messages per peer per cycle of the ticket application; for gossip, of both epidemics."),
		applicationRand: w.Stream("tickets application"),
	}
	t.mail = world.NewMailbox[ring.Message](t.net)
	for i := range s.Clusters {
		c := &Cluster{t: t, Number: i, Tickets: make([]Ticket, s.Size)}
		t.clusters = append(t.clusters, c)
		c.survey.Reset(s.Size)
		if founder := w.PeerAt(i); founder != world.None {
			c.found(founder)
		}
		c.look()
	}
	return t, nil
}

// Clusters returns the clusters, which the caller must not change.
func (t *Protocol) Clusters() []*Cluster { return t.clusters }

// Settings returns the settings as they are now, which the caller must not change.
func (t *Protocol) Settings() *Settings { return t.settings }

// Config returns what the members have agreed on.
func (t *Protocol) Config() ring.Config { return t.env.Config }

// Grants counts the tickets that a live peer has been granted.
func (t *Protocol) Grants(p world.Peer) int { return int(t.peers[p.Slot()].grants) }

func (t *Protocol) clusterOf(p world.Peer) *Cluster { return t.clusters[p.Slot()%len(t.clusters)] }

// Step plays one round.
func (t *Protocol) Step() {
	t.stepped = t.w.Cycle()
	t.mail.Deliver(t.receive)
	for _, c := range t.clusters {
		c.operate()
		c.deliverAnnouncements()
		c.adjustDemand()
		c.tick()
		c.look()
		c.runApplication()
	}
}

// Join starts a newcomer in its cluster's present epoch.
func (t *Protocol) Join(p world.Peer) {
	t.peers = world.Grow(t.peers, p)
	o := &t.peers[p.Slot()]
	*o = observer{epoch: t.clusterOf(p).Epoch, serial: o.serial, joined: int32(t.stepped)}
}

// Leave ends a peer's process. A graceful leaver tells its predecessor.
func (t *Protocol) Leave(p world.Peer, graceful bool) {
	c := t.clusterOf(p)
	if c.application != nil {
		c.application.leave(p)
	}
	proc := t.running(p)
	if proc == nil {
		return
	}
	if proc.Role >= ring.Joiner {
		c.noteDeath(proc.Record.Member)
	}
	if graceful {
		proc.ShutDown(&t.env)
		t.flush(proc)
	}
	// If it is active, the next tick takes it off that list and frees it.
	proc.Restart(proc.Epoch)
	proc.wants = false
	t.detach(proc)
	t.releaseIfIdle(proc)
}

// Handle carries out a refound event.
func (t *Protocol) Handle(e world.Event) {
	for _, c := range t.clusters {
		if names(e, c.Number) {
			c.beginRefounding()
		}
	}
}

// Check tests that no two live peers may use or hand out the same ticket.
func (t *Protocol) Check() {
	for _, c := range t.clusters {
		t.checker.Begin(t.settings.Size)
		for _, proc := range c.active {
			t.setClock(&t.env, proc)
			if conflict := t.checker.Add(&t.env, &proc.Node); conflict != nil {
				t.w.Violate("tickets", "cluster %d: %v", c.Number, conflict)
				break
			}
		}
	}
}

// running returns a peer's process, or nil if it is dead or a plain observer.
func (t *Protocol) running(p world.Peer) *process {
	if i := t.peers[p.Slot()].process; i != 0 && t.processes[i-1].Self == p {
		return t.processes[i-1]
	}
	return nil
}

// Inspect gives observers a live peer's node, or nil, and sets e.Now to its clock.
func (t *Protocol) Inspect(e *ring.Env, p world.Peer) *ring.Node {
	proc := t.running(p)
	if proc == nil {
		return nil
	}
	t.setClock(e, proc)
	return &proc.Node
}

func (t *Protocol) setClock(e *ring.Env, proc *process) { e.Now = proc.clockRate * float64(t.stepped) }

// start returns a live peer's process, and makes one if need be.
func (t *Protocol) start(p world.Peer) *process {
	o := &t.peers[p.Slot()]
	if o.process != 0 {
		return t.processes[o.process-1]
	}
	if last := len(t.unused) - 1; last >= 0 {
		o.process, t.unused = t.unused[last], t.unused[:last]
	} else {
		o.process = int32(len(t.processes) + 1)
		t.processes = append(t.processes, &process{number: o.process})
	}
	proc := t.processes[o.process-1]
	proc.Restart(o.epoch)
	proc.Self, proc.Serial, proc.demand = p, o.serial, demand{}
	proc.clockRate = 1 + t.settings.Drift*(2*t.rand.Float64()-1)
	return proc
}

func (t *Protocol) detach(proc *process) {
	if o := &t.peers[proc.Self.Slot()]; o.process == proc.number {
		o.process, o.serial = 0, proc.Serial
	}
}

// releaseIfIdle keeps the number of processes in step with the tickets, not the peers.
func (t *Protocol) releaseIfIdle(proc *process) {
	if !proc.active && proc.Idle() {
		t.detach(proc)
		t.unused = append(t.unused, proc.number)
	}
}

func (t *Protocol) receive(_, to world.Peer, m *ring.Message) {
	o, proc := &t.peers[to.Slot()], t.running(to)
	switch {
	case m.Epoch != o.epoch:
	case m.Kind == ring.Ask && (proc == nil || proc.Role != ring.Member):
		t.mail.Post(to, m.Subject.Peer, ring.Message{Kind: ring.Refuse, Epoch: o.epoch, Subject: ring.ID{Peer: o.contact}})
	case m.Kind == ring.Refuse && proc != nil:
		o.contact, proc.askAt = m.Subject.Peer, 0
		proc.unanswered = false
	case proc != nil || m.Kind == ring.Beat || m.Kind == ring.Offer:
		proc = t.start(to)
		t.setClock(&t.env, proc)
		proc.Receive(&t.env, m)
		t.flush(proc)
		t.releaseIfIdle(proc)
	}
}

// flush sends a node's messages and follows up its notes.
func (t *Protocol) flush(proc *process) {
	c, alives := t.clusterOf(proc.Self), 0
	for i := range t.env.Out {
		m := &t.env.Out[i]
		if m.To == ring.Everyone {
			c.multicast(m)
			continue
		}
		if m.Kind == ring.Alive {
			alives++
		}
		t.mail.Post(m.From, m.To, *m)
	}
	t.metrics.ownerMessages.AddRatio(float64(len(t.env.Out)), 0)
	t.metrics.ownerAlives.AddRatio(float64(alives), 0)
	for _, note := range t.env.Notes {
		c.follow(proc, note)
	}
	t.env.Out, t.env.Notes = t.env.Out[:0], t.env.Notes[:0]
}
