package myconet

import (
	"peerscope/world/node"
	"peerscope/world/overlay"
)

// order asks a neighbour to act, and rests the rules until the result can be seen.
func (h *hypha) order(to *neighbour, k kind, other node.Peer, n int, rule Rule) {
	h.sendAbout(h.c, to.Peer, k, other, n)
	h.restUntil = h.c.Now() + h.c.RoundTrip()
	h.fire(rule)
}

// promoteChild counts the child as a hypha at once, so that it is not promoted twice.
func (h *hypha) promoteChild(l *neighbour, k kind, role overlay.Role, rule Rule) {
	h.order(l, k, node.None, 0, rule)
	l.Link = l.As(role)
	h.file(l, h.classOf(l.Link))
}

// onOrder obeys a neighbour. A stranger's order is too late, and is ignored.
func (p *peer) onOrder(c *context, m *message) {
	from, isHypha := p.find(m.card.Peer), p.card.Role() != Biomass
	switch {
	case from == nil:
	case m.kind == move && from.class == closing && !isHypha:
		p.passMoveUp(c, m)
	case m.kind == move, m.kind == introduce && isHypha:
		p.onMove(c, from, m)
	case from.class == asking, from.class == closing:
	case m.kind == promote && !isHypha:
		p.become(c, Extending, Promote)
	case m.kind == yield && !isHypha:
		p.become(c, m.card.Role(), Promote)
		p.send(c, from.Peer, absorb)
		p.restUntil = c.Now() + c.RoundTrip()
	case !isHypha:
	case m.kind == absorb:
		p.submit(c, from, m.card)
	case m.kind == pull:
		p.onPull(c, m)
	case m.kind == survey:
		p.onSurvey(c, m.card)
	case m.kind == surveyReply:
		p.onSurveyReply(c, m)
	}
}

// submit makes a hypha give all its links to a neighbour and become its biomass.
func (p *peer) submit(c *context, parent *neighbour, card overlay.Link) {
	p.update(c, parent, card)
	p.card = p.card.As(Biomass)
	p.endSurvey(c)
	for i := len(p.links) - 1; i >= 0; i-- {
		l := &p.links[i]
		if l.Peer == card.Peer || l.class == closing {
			continue
		}
		p.sendAbout(c, l.Peer, move, card.Peer, 0)
		if l.class == asking {
			p.forget(l.Peer)
		} else {
			p.closeLater(c, l)
		}
	}
	p.become(c, Biomass, Demote)
}

// passMoveUp is for a move that crossed with the peer's own absorption. The link is now its parent's to make.
func (p *peer) passMoveUp(c *context, m *message) {
	if parent := p.parent(); parent != nil && parent.Peer != m.other {
		p.sendAbout(c, parent.Peer, introduce, m.other, 0)
	}
}

func (p *peer) onPull(c *context, m *message) {
	if l := p.find(m.other); l != nil && child.has(l.class) {
		p.handOver(c, l, m.card.Peer)
	}
	p.giveChildren(c, m.card.Peer, int(m.n))
}

func (p *peer) giveChildren(c *context, to node.Peer, n int) {
	for l := range p.each(child) {
		n--
		if n < 0 {
			return
		}
		p.handOver(c, l, to)
	}
}
