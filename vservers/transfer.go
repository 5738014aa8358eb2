package vservers

import (
	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/node"
)

// A transfer is an offer, its acceptance, and a stream of objects at the rate of
// vservers.bandwidth. One acknowledged message stands for each stretch of the
// stream, and the last of them hands the server over. Until that arrives the
// sender owns the server, so a transfer that breaks only wastes bandwidth.

const (
	stretchCycles = 10
	attempts      = 3 // for each message of the stream
)

type stage uint8

const (
	resting stage = iota
	offering
	streaming
	confirming
)

// outgoing is the sender's side of a transfer.
type outgoing struct {
	stage    stage
	purpose  purpose
	last     bool // the stretch being confirmed ends the transfer
	attempts uint8
	to       world.Peer
	serial   uint32
	decision int // its serial in the log, or 0
	server   chord.ID
	sent     int64     // the load streamed by the end of the stretch
	until    node.Time // that end
}

// incoming is the receiver's side. It lapses if the sender falls silent.
type incoming struct {
	from   world.Peer
	server chord.ID
	until  node.Time
}

func (p *peer) offer(c *context, why purpose, to world.Peer, s holding) {
	p.out = outgoing{stage: offering, purpose: why, to: to, server: s.id, serial: p.nextSerial()}
	p.ask(c, offer, s.load)
}

// ask sends the receiver a message that it must answer in time.
func (p *peer) ask(c *context, kind kind, load int64) {
	o := &p.out
	c.Send(o.to, message{kind: kind, purpose: o.purpose, serial: o.serial, key: o.server, load: load})
	c.After(c.RoundTrip(), message{kind: noAnswer, serial: o.serial})
}

func (p *peer) answerOffer(c *context, from world.Peer, m *message) {
	repeated := p.in.from == from && p.in.server == m.key && p.out.stage == resting
	m.kind = refuse
	if (!p.busy(c) || repeated) && !c.Env.dht.owns(&c.Host, m.key) {
		m.kind, p.in = accept, incoming{from, m.key, c.Now() + receiverTimeout(c)}
	}
	c.Send(from, *m)
}

// receiverTimeout is the longest that the next stretch can take to arrive.
func receiverTimeout(c *context) node.Time {
	return stretchCycles*node.Cycle + (attempts+1)*c.RoundTrip()
}

// advanceTransfer gives the sender an answer or a timer. Each stage has its own serial.
func (p *peer) advanceTransfer(c *context, m *message) {
	o := &p.out
	switch {
	case o.stage == resting || m.serial != o.serial: // it is out of date
	case o.stage == offering:
		p.hearAnswer(c, m.kind)
	case m.kind == refuse, m.kind == ack && o.last, !c.Env.dht.owns(&c.Host, o.server):
		p.endTransfer(c)
	case m.kind == ack:
		p.stream(c)
	case m.kind == streamed:
		// What the range gained on the way must be sent too.
		o.stage, o.attempts, o.last = confirming, 0, o.sent >= c.Env.dht.front(&c.Host, o.server)
		p.confirm(c)
	default: // no answer came
		p.confirm(c)
	}
}

func (p *peer) hearAnswer(c *context, answer kind) {
	o, dht := &p.out, c.Env.dht
	accepted := answer == accept && dht.owns(&c.Host, o.server)
	c.Env.observer.answered(o.decision, accepted)
	if answer != refuse { // an order waits for a busy receiver
		p.dropOrder(o.server)
	}
	if !accepted {
		o.stage = resting
		if p.isTryingReceivers() {
			p.tryReceivers(c)
		}
		return
	}
	if p.isTryingReceivers() {
		p.endSearch()
	}
	dht.split(&c.Host, o.server)
	o.until = c.Now()
	c.Env.observer.started(&c.Host, o.purpose, o.to, o.server)
	p.stream(c)
}

// stream sends the next stretch, which began while the last was being confirmed.
func (p *peer) stream(c *context) {
	o := &p.out
	left := max(c.Env.dht.front(&c.Host, o.server)-o.sent, 0)
	load := min(left, int64(c.Env.carries(stretchCycles)))
	o.stage, o.serial, o.sent, o.until = streaming, p.nextSerial(), o.sent+load, o.until+c.Env.streamTime(load)
	c.After(o.until-c.Now(), message{kind: streamed, serial: o.serial})
}

func (p *peer) confirm(c *context) {
	o := &p.out
	o.attempts++
	switch {
	case o.attempts > attempts:
		p.endTransfer(c)
	case o.last:
		p.ask(c, handOver, o.sent)
	default:
		p.ask(c, data, o.sent)
	}
}

func (p *peer) endTransfer(c *context) {
	c.Env.observer.stopped(&c.Host)
	p.out.stage, p.schemeDue = resting, true
}

// takeData acknowledges a stretch. A hand-over that comes again is acknowledged again.
func (p *peer) takeData(c *context, from world.Peer, m *message) {
	dht, answer := c.Env.dht, ack
	expected := p.in.from == from && p.in.server == m.key && c.Now() < p.in.until
	tookOver := expected && m.kind == handOver && dht.takeOver(&c.Host, from, m.key)
	switch {
	case expected && m.kind == data:
		p.in.until = c.Now() + receiverTimeout(c)
	case tookOver:
		p.in, p.schemeDue = incoming{}, true
		p.afterTakeOver(c, m)
	case m.kind == data || !dht.owns(&c.Host, m.key):
		answer = refuse
	}
	m.kind = answer
	c.Send(from, *m)
}
