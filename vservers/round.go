package vservers

import (
	"sync"

	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/node"
)

// round is a set of probes, and the replies so far.
type round struct {
	purpose purpose
	serial  uint32
	// Each probe has a bit, which is set while its lookup runs, and until its reply comes.
	unsent, awaited uint64
	replies         []response // in order of arrival
}

// spareRounds holds those that have ended. Few peers are in one at any time, so they keep none of their own.
var spareRounds = sync.Pool{New: func() any { return new(round) }}

// response is a report as the peer that got it keeps it.
type response struct {
	report
	// oneWay is how long it took to come, or 0 if it came through a directory.
	oneWay node.Time
	// key and answer are what a probe asked about, and what it was told.
	key    chord.ID
	answer int64
}

// received notes the delay of a report that came straight from its peer.
func received(c *context, m *message) response {
	return response{m.report, max(c.Now()-c.Sent(), 1), m.key, m.load}
}

// roundFor returns the place of the peer's round for a purpose. It holds nil while there is none.
func (p *peer) roundFor(purpose purpose) **round {
	if purpose.isOurs() {
		return &p.upkeep
	}
	return &p.search
}

// openRound returns the probe to send.
func (p *peer) openRound(purpose purpose, probes int) message {
	r, all := spareRounds.Get().(*round), uint64(1)<<probes-1
	*r = round{purpose: purpose, serial: p.nextSerial(), unsent: all, awaited: all, replies: r.replies[:0]}
	*p.roundFor(purpose) = r
	return message{kind: probe, purpose: purpose, serial: r.serial}
}

// probePeers asks peers how they are, and about a key if the purpose has one.
func (p *peer) probePeers(c *context, purpose purpose, key chord.ID, peers ...world.Peer) {
	if len(peers) == 0 {
		return
	}
	m := p.openRound(purpose, len(peers))
	for i, to := range peers {
		m.place, m.key = uint8(i), key
		p.sendProbe(c, to, &m)
	}
}

// probeOwners is probePeers for the owners of keys.
func (p *peer) probeOwners(c *context, purpose purpose, keys ...chord.ID) {
	m := p.openRound(purpose, len(keys))
	for i, key := range keys {
		m.place = uint8(i)
		lookUp(c, key, m)
	}
}

// sendProbe starts the round's timeout with its last probe.
func (p *peer) sendProbe(c *context, to world.Peer, m *message) {
	r := *p.roundFor(m.purpose)
	c.Send(to, *m)
	r.unsent &^= 1 << m.place
	if r.unsent == 0 {
		c.After(c.RoundTrip(), message{kind: roundOver, purpose: m.purpose, serial: m.serial})
	}
}

func (p *peer) answerProbe(c *context, from world.Peer, m *message) {
	m.kind, m.report = reply, p.report(c)
	switch {
	case m.purpose == choosingDirectory && p.directory != nil:
		m.load = int64(len(p.directory.entries))
	case (m.purpose == joining || m.purpose == foreseeing) && c.Env.dht.owns(&c.Host, m.key):
		m.load = c.Env.dht.front(&c.Host, m.key)
	}
	c.Send(from, *m)
}

// openRoundOf returns the round that still waits for a reply or a timer, or nil.
func (p *peer) openRoundOf(m *message) *round {
	if r := *p.roundFor(m.purpose); r != nil && r.serial == m.serial && r.awaited != 0 {
		return r
	}
	return nil
}

func (p *peer) takeReply(c *context, m *message) {
	r := p.openRoundOf(m)
	if r == nil || r.awaited&(1<<m.place) == 0 {
		return
	}
	r.awaited &^= 1 << m.place
	if m.purpose != shedding || c.Env.canReceive(&m.report) {
		r.replies = append(r.replies, received(c, m))
	}
	if r.awaited == 0 {
		p.endRound(c, r)
	}
}

func (p *peer) timeOutRound(c *context, m *message) {
	if r := p.openRoundOf(m); r != nil {
		r.awaited = 0
		p.endRound(c, r)
	}
}

// endRound acts on the replies. A sender keeps its round while it goes through them.
func (p *peer) endRound(c *context, r *round) {
	if r.purpose == shedding {
		if c.Env.scheme.prefer != nil {
			c.Env.scheme.prefer(c.Env, r.replies)
		}
		p.tryReceivers(c)
		return
	}
	*p.roundFor(r.purpose) = nil
	switch r.purpose {
	case choosingDirectory:
		p.fileWithEmptier(c, r.replies)
	case pulling:
		p.claimFromFullest(c, r.replies)
	case joining:
		p.claimFirstRange(c, r.replies)
	case foreseeing:
		p.seekGuard(c, r.replies)
	case guarding:
		p.postGuard(c, r.replies)
	case retiring:
		p.sendToHeir(c, r.replies)
	}
	spareRounds.Put(r)
}

// isTryingReceivers is true from the end of a sender's round until a receiver accepts, or none is left.
func (p *peer) isTryingReceivers() bool { return p.search != nil && p.search.awaited == 0 }

func (p *peer) endSearch() {
	spareRounds.Put(p.search)
	p.search = nil
}
