package myconet

import (
	"slices"

	"peerscope/world/node"
	"peerscope/world/overlay"
)

// The paper takes links for granted. This file makes, keeps and closes them.

type neighbour struct {
	overlay.Link
	// replaces is the link to close once this one is accepted.
	replaces node.Peer
	// deadline is the last cycle, modulo 2^16, in which silence is no cause for action.
	// While the neighbour is probed, it is the cycle in which that began.
	deadline uint16
	class    uint8
	probed   bool
}

const (
	// probes is how often a silent neighbour is pinged before its link is closed.
	probes = 3
	// mostForwards bounds the chain of demoted hyphae that a request to link follows.
	mostForwards = 3
	// longestWait keeps a deadline within the half of its range that reads as the future.
	longestWait = 30_000 * node.Cycle
)

func (l *neighbour) wait(c *context, d node.Time) {
	l.deadline = uint16((c.Now() + min(d, longestWait)).Cycle())
}

func (l *neighbour) overdue(cycle int) bool { return int16(uint16(cycle)-l.deadline) > 0 }

// heard allows for the time between heartbeats.
func (l *neighbour) heard(c *context) {
	silence := node.Cycle + c.RoundTrip()/2
	if c.Env.settings.QuietLinks {
		silence = (quietPeriod - 1) * node.Cycle
	}
	l.wait(c, silence)
	l.probed = false
}

// isOpen is false while the link is being made or closed.
func (l *neighbour) isOpen() bool { return l.class < asking }

// file puts a link in a class.
func (p *peer) file(l *neighbour, class uint8) {
	p.count[l.class]--
	p.count[class]++
	l.class = class
}

func (p *peer) add(other node.Peer) *neighbour {
	p.links = append(p.links, neighbour{Link: overlay.Link{Peer: other}, class: asking})
	p.count[asking]++
	return &p.links[len(p.links)-1]
}

// forget closes a link without a word.
func (p *peer) forget(other node.Peer) {
	l := p.find(other)
	if l == nil {
		return
	}
	p.news = p.news || l.class != asking && l.class != closing && l.Type == p.card.Type
	p.count[l.class]--
	*l = p.links[len(p.links)-1]
	p.links = p.links[:len(p.links)-1]
	// Most biomass was once a hypha, and need not keep room for a hypha's links.
	if len(p.links) == 1 && cap(p.links) > 8 && p.card.Role() == Biomass {
		p.links = slices.Clone(p.links)
	}
}

func (p *peer) drop(c *context, other node.Peer) {
	p.forget(other)
	p.send(c, other, bye)
}

// ask offers a link, which counts for nothing until the other end accepts.
func (p *peer) ask(c *context, other node.Peer, k kind, n int) *neighbour {
	p.forget(other) // one that is closing
	l := p.add(other)
	l.wait(c, c.RoundTrip())
	p.sendAbout(c, other, k, node.None, n)
	return l
}

// keepLinks sends the heartbeats, and acts on every deadline that has passed.
func (p *peer) keepLinks(c *context) {
	cycle, heartbeats := c.Now().Cycle(), !c.Env.settings.QuietLinks
	for i := len(p.links) - 1; i >= 0; i-- {
		switch l := &p.links[i]; {
		case !l.overdue(cycle) || l.probed:
			if heartbeats && l.class != asking && l.class != closing {
				p.send(c, l.Peer, hello)
			}
		case l.class == asking:
			p.forget(l.Peer)
		case l.class == closing:
			p.drop(c, l.Peer)
		default:
			p.file(l, p.classOf(l.Link)) // one that was leaving is back
			l.probed, l.deadline = true, uint16(cycle)
			p.probe(c, l.Peer, 0)
		}
	}
}

// probe pings a silent neighbour several times, so that a loss is seldom taken for a death.
func (p *peer) probe(c *context, other node.Peer, sent int) {
	p.send(c, other, ping)
	wait := c.RoundTrip()
	if sent < probes-1 {
		wait = min(wait, node.Cycle/4)
	}
	c.After(wait, message{kind: probeDue, other: other, n: uint16(sent + 1)})
}

func (p *peer) onProbeDue(c *context, m *message) {
	l := p.find(m.other)
	switch {
	case l == nil || !l.probed:
	case int16(uint16(c.Sent().Cycle())-l.deadline) < 0: // of an earlier silence, which has ended
	case m.n < probes:
		p.probe(c, m.other, int(m.n))
	default:
		p.forget(m.other)
		p.record(c, LoseLink)
		if p.card.Role() == Biomass {
			p.turnOfBiomass(c)
		}
	}
}

func (p *peer) onPing(c *context, m *message) {
	if p.onHello(c, m) {
		p.send(c, m.card.Peer, hello)
	}
}

// suits: biomass links only to a hypha of its type.
func (p *peer) suits(other overlay.Link) bool {
	mine, theirs := p.card.Role() == Biomass, other.Role() == Biomass
	return !mine && !theirs || mine != theirs && p.card.Type == other.Type
}

// refuse turns a peer away. Biomass points to its hypha, which took over its links.
func (p *peer) refuse(c *context, m *message) {
	p.forget(m.card.Peer)
	if parent := p.parent(); parent != nil && m.kind == link && m.n < mostForwards {
		p.sendAbout(c, m.card.Peer, move, parent.Peer, int(m.n)+1)
	} else {
		p.send(c, m.card.Peer, bye)
	}
}

func (p *peer) parent() *neighbour {
	if p.card.Role() != Biomass {
		return nil
	}
	return p.largest(sameHypha)
}

func (p *peer) onLink(c *context, m *message) {
	if p.card.Role() == Biomass || !p.suits(m.card) {
		p.refuse(c, m)
		return
	}
	l := p.find(m.card.Peer)
	if l == nil {
		l = p.add(m.card.Peer)
	}
	p.send(c, l.Peer, accept)
	p.update(c, l, m.card)
	// Its first heartbeat comes only after it has had this answer.
	if !c.Env.settings.QuietLinks {
		p.find(m.card.Peer).wait(c, c.RoundTrip()+node.Cycle)
	}
}

// onHello reports whether the sender is still a neighbour.
func (p *peer) onHello(c *context, m *message) bool {
	l := p.find(m.card.Peer)
	switch {
	case l != nil && l.Link == m.card && l.isOpen():
		l.heard(c)
	case l != nil && (l.class == closing || l.class == asking && m.kind != accept):
		return false // a greeting may be about an earlier link, which its sender is about to close
	case l == nil || !p.suits(m.card):
		p.refuse(c, m)
		return false
	case l.class == leaving:
		l.Link = m.card
	default:
		p.update(c, l, m.card)
	}
	return true
}

// update takes a neighbour's card. A link that was asked for opens, and the one that it replaces closes.
func (p *peer) update(c *context, l *neighbour, card overlay.Link) {
	opens, replaced := l.class == asking, l.replaces
	l.Link, l.replaces = card, node.None
	p.file(l, p.classOf(card))
	l.heard(c)
	if !opens {
		return
	}
	p.news = true
	if p.card.Role() == Biomass {
		p.asked = false
		p.keepOnly(c, card.Peer)
	}
	if replaced != card.Peer && p.find(replaced) != nil {
		p.drop(c, replaced)
	}
}

func (p *peer) keepOnly(c *context, parent node.Peer) {
	for i := len(p.links) - 1; i >= 0; i-- {
		if l := &p.links[i]; l.Peer != parent && l.class != closing {
			p.drop(c, l.Peer)
		}
	}
}

// handOver moves a neighbour's link to another hypha. The neighbour makes the
// new link before it closes this one, so a cluster stays in one piece.
func (p *peer) handOver(c *context, l *neighbour, to node.Peer) {
	if l.probed {
		return // or a dead one would be handed over for ever, and never found out
	}
	p.sendAbout(c, l.Peer, move, to, 0)
	p.file(l, leaving)
	l.wait(c, 2*c.RoundTrip())
}

// closeLater keeps a link of an absorbed hypha until its neighbour has made the
// new one. Closed at once, it would leave the overlay in parts for a round trip.
func (p *peer) closeLater(c *context, l *neighbour) {
	p.news = p.news || l.Type == p.card.Type
	p.file(l, closing)
	l.wait(c, (2+mostForwards)*c.RoundTrip())
	l.probed = false
}

// onMove follows a move or an introduction.
func (p *peer) onMove(c *context, from *neighbour, m *message) {
	replaces := from.Peer
	switch {
	case m.kind == introduce:
		replaces = node.None
	case m.card.Role() == Biomass && from.class == asking: // it has refused
		replaces = from.replaces
		p.forget(from.Peer)
	case m.card.Role() == Biomass:
		from.Link = m.card
		p.closeLater(c, from)
	}
	if m.other == p.card.Peer {
		return
	}
	if replaces == m.other { // it has been sent back where it came from
		replaces = node.None
	}
	l := p.find(m.other)
	if l == nil || l.class == closing {
		l = p.ask(c, m.other, link, int(m.n))
	}
	if l.class == asking {
		l.replaces = replaces
	} else if l.class != leaving && p.find(replaces) != nil {
		p.drop(c, replaces)
	}
}

// become takes a new state, and tells the neighbours.
func (p *peer) become(c *context, role overlay.Role, rule Rule) {
	p.card = p.card.As(role)
	p.record(c, rule)
	for i := range p.links {
		if l := &p.links[i]; l.class != closing && (l.class != asking || c.Env.settings.QuietLinks) {
			p.send(c, l.Peer, hello)
		}
	}
}
