package tickets

import (
	"peerscope/tickets/ring"
	"peerscope/world/node"
)

// A peer is the node: the little that a bystander keeps.
type peer struct {
	contact node.Peer // a coordinator that it has heard of
	epoch   uint32
	serial  uint32 // the Serial of its last process
	// process exists while the peer wants a ticket, holds one or witnesses one.
	process *process
}

// A process is the state machine, with what its user wants of it.
type process struct {
	ring.Node
	reported holding // what the checker was last told
	need
}

type env struct {
	settings *Settings
	metrics  *metrics
	groups   *groups
	epochs   []uint32 // by cluster: the one with which the operator sets up a newcomer

	// These are for the observer, the checker and the operator. No node reads them.
	reports  []report
	holdings []holdingChange
	answers  []callAnswer

	// These carry nothing from one call to the next.
	ring ring.Env
	body []uint64
}

// A report is a state machine's note, with what the observer must know of that moment.
type report struct {
	ring.Note
	member   ring.ID
	snapshot ring.Snapshot
}

type context = node.Context[message, env]

func (p *peer) Start(c *context) { p.epoch = c.Env.epochs[c.Env.groups.clusterOf(c.Self())] }

// Turn plays one round of the ring.
func (p *peer) Turn(c *context) {
	if p.process == nil {
		return
	}
	proc, e := p.ensureProcess(c), &c.Env.ring
	p.seekOrLeave(c)
	proc.Tick(e)
	proc.Recruit(e, func() node.Peer { return c.Env.groups.sample(&c.Host) })
	if proc.Role == ring.Member {
		p.contact = proc.Record.Next.Peer
		p.repeatAnnouncement(c)
	}
	p.flush(c)
}

func (p *peer) Receive(c *context, from node.Peer, m *message) {
	switch m.kind {
	case ringMessage:
		p.onRingMessage(c, from, m)
	case announce:
		p.onAnnounce(c, from, m)
	case announceMore:
		announceBatch(c, *m)
	case want:
		p.ensureProcess(c).want(c)
	case finish:
		p.ensureProcess(c).wants = false
	case found:
		if m.Epoch == p.epoch { // or it was paused while the operator went on
			p.found(c)
		}
	case placeCall:
		m.kind = call
		c.Send(m.Subject.Peer, *m)
	case call:
		p.onCall(c, from, m)
	case answer:
		c.Env.answers = append(c.Env.answers, callAnswer{from, m.phase, m.Epoch})
	}
}

// Stop has a member that leaves gracefully tell its predecessor.
func (p *peer) Stop(c *context) {
	if p.process != nil {
		p.ensureProcess(c).ShutDown(&c.Env.ring)
		p.flush(c)
	}
}

// ensureProcess returns the peer's process, new if need be, and sets the clock for it.
func (p *peer) ensureProcess(c *context) *process {
	if p.process == nil {
		p.process = &process{Node: ring.Node{Self: c.Self(), Epoch: p.epoch, Serial: p.serial}}
	}
	c.Env.ring.Now = c.Now().InCycles()
	return p.process
}

// flush sends the state machine's messages and reports its notes. It then drops
// an idle process, so that their number follows the tickets and not the peers.
func (p *peer) flush(c *context) {
	proc, e := p.process, &c.Env.ring
	for i := range e.Out {
		sendRing(c, &e.Out[i])
	}
	for _, note := range e.Notes {
		c.Env.reports = append(c.Env.reports, report{note, ring.ID{Peer: c.Self(), Serial: proc.Record.Member.Serial}, proc.Snapshot()})
		if note.Event == ring.Granted {
			p.onGrant(c)
		}
	}
	e.Out, e.Notes = e.Out[:0], e.Notes[:0]
	proc.reportHolding(c)
	if !proc.wants && proc.Idle() {
		p.serial, p.process = proc.Serial, nil
	}
}

func sendRing(c *context, m *ring.Message) {
	c.Env.body = m.AppendBody(c.Env.body[:0])
	if m.To == ring.Everyone {
		multicast(c, c.Env.groups, message{Header: m.Header}, c.Env.body)
	} else {
		c.SendWith(m.To, message{Header: m.Header}, c.Env.body)
	}
	// countActive adds the members, by which these are divided.
	c.Env.metrics.ownerMessages.AddRatio(1, 0)
	if m.Kind == ring.Alive {
		c.Env.metrics.ownerAlives.AddRatio(1, 0)
	}
}

// onRingMessage starts a process only for a message that needs one. Whoever is no member refers a seeker to its own contact.
func (p *peer) onRingMessage(c *context, from node.Peer, m *message) {
	proc := p.process
	switch {
	case m.Epoch != p.epoch:
	case m.Kind == ring.Ask && (proc == nil || proc.Role != ring.Member):
		c.Send(m.Subject.Peer, message{Header: ring.Header{Kind: ring.Refuse, Epoch: p.epoch, Subject: ring.ID{Peer: p.contact}}})
	case m.Kind == ring.Refuse && proc != nil:
		p.contact, proc.askAt, proc.unanswered = m.Subject.Peer, 0, false
	case proc != nil || m.Kind == ring.Beat || m.Kind == ring.Offer:
		whole := ring.Message{Header: m.Header, From: from, To: c.Self()}
		whole.ReadBody(c.Payload())
		p.ensureProcess(c).Receive(&c.Env.ring, &whole)
		p.flush(c)
	}
}

func (p *peer) found(c *context) {
	proc := p.ensureProcess(c)
	if !proc.wants || proc.granted {
		proc.want(c)
	}
	proc.Found(&c.Env.ring)
	p.flush(c)
}

// onCall answers the operator's console. A late or repeated order to stop changes nothing.
func (p *peer) onCall(c *context, console node.Peer, m *message) {
	if m.phase == Stopping && m.Epoch > p.epoch {
		p.epoch, p.contact = m.Epoch, console
		if p.process != nil {
			proc := p.ensureProcess(c)
			proc.Restart(m.Epoch)
			proc.askAt, proc.unanswered = 0, false
			p.flush(c)
		}
	}
	m.kind = answer
	c.Send(console, *m)
}
