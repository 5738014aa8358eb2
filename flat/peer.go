package flat

import (
	"slices"

	"peerscope/world/node"
	"peerscope/world/overlay"
)

// peer is one peer's node in the flat overlay.
type peer struct {
	links []overlay.Link
	// visited is the neighbour whose answer it awaits, having asked so many times, last at askedAt.
	visited  node.Peer
	attempts uint8
	visits   uint8 // numbers them
	askedAt  node.Time
	// doubted has failed to answer another protocol, and is visited next.
	doubted node.Peer
	// busyUntil is when the links that it has asked for should be there.
	busyUntil node.Time
	// missed holds the last neighbours and contacts that did not answer, newest first.
	missed [3]node.Peer
	root   root
}

const (
	// visitAttempts is how often a silent neighbour is asked, so that a loss is seldom taken for a death.
	visitAttempts = 3
	// retryPeriod is how often a peer offers a link to one that it has missed.
	retryPeriod = 16
)

// Start links to random contacts, half the mean degree of them.
func (p *peer) Start(c *context) {
	for range (c.Env.Degree + c.Rand().IntN(2)) / 2 {
		p.linkToContact(c)
	}
}

// Stop closes a graceful leaver's links.
func (p *peer) Stop(c *context) {
	for _, l := range p.links {
		c.Send(l.Peer, message{kind: bye})
	}
}

// Turn visits a random neighbour. A peer that has none joins again.
func (p *peer) Turn(c *context) {
	p.retryMissed(c)
	if p.visited != node.None || c.Now() < p.busyUntil {
		return
	}
	if len(p.links) == 0 {
		p.Start(c)
		return
	}
	p.visited, p.attempts = p.links[c.Rand().IntN(len(p.links))].Peer, 0
	if p.linkIndex(p.doubted) >= 0 {
		p.visited = p.doubted
	}
	p.doubted = node.None
	p.visits++
	p.ageRoot(c)
	p.visit(c)
}

// Receive hands a message to its rule.
func (p *peer) Receive(c *context, from node.Peer, m *message) {
	switch m.kind {
	case visit:
		p.onVisit(c, from, m)
	case suggest:
		p.hearRoot(c, m.root)
		p.onSuggestion(c, from, m.link)
	case whoseRoot:
		p.onWhoseRoot(c, from)
	case connect:
		p.addLink(m.link)
		c.Send(from, message{link: card(c), other: m.other, kind: accept})
	case accept:
		p.onAccept(c, m)
	case bye:
		p.forget(from)
	case stranger:
		if from == p.visited && m.visit == p.visits { // an earlier visit's answer may be older than the link
			p.forget(from)
		}
	case visitDue:
		if p.visited != node.None && c.Sent() == p.askedAt {
			p.visit(c)
		}
	}
}

// visit asks the neighbour again or, after the last attempt, replaces it from the contacts.
func (p *peer) visit(c *context) {
	if p.attempts == visitAttempts {
		p.miss(p.visited)
		p.forget(p.visited)
		if len(p.links) < c.Env.Degree/2 {
			p.linkToContact(c)
		}
		return
	}
	p.attempts, p.askedAt = p.attempts+1, c.Now()
	c.Send(p.visited, message{kind: visit, visit: p.visits, root: p.rootToTell(c)})
	c.After(c.RoundTrip(), message{kind: visitDue})
}

func (p *peer) onVisit(c *context, from node.Peer, m *message) {
	if p.linkIndex(from) < 0 {
		c.Send(from, message{kind: stranger, visit: m.visit})
		return
	}
	p.hearRoot(c, m.root)
	c.Send(from, message{kind: suggest, link: p.links[c.Rand().IntN(len(p.links))], root: p.rootToTell(c)})
}

// onSuggestion is the swap rule (Mycoload, II.A): a peer trades its link to b for one to
// b's neighbour, if that is of its own type or b is not. The number of same-type links never falls.
func (p *peer) onSuggestion(c *context, b node.Peer, offered overlay.Link) {
	if b != p.visited {
		return
	}
	p.visited = node.None
	isNew := offered.Peer != c.Self() && p.linkIndex(offered.Peer) < 0
	if c.Env.LinkSwap && isNew && (int(offered.Type) == c.Type() || int(p.links[p.linkIndex(b)].Type) != c.Type()) {
		p.connect(c, offered.Peer, b)
	}
}

func (p *peer) connect(c *context, to, replaces node.Peer) {
	c.Send(to, message{link: card(c), other: replaces, kind: connect})
	p.busyUntil = c.Now() + c.RoundTrip()
}

// onAccept opens a new link, and closes the one that it replaces.
func (p *peer) onAccept(c *context, m *message) {
	// Two peers that swap to each other at once would give up two links for one, and thin the graph out.
	crossed := p.linkIndex(m.link.Peer) >= 0 && len(p.links) <= c.Env.Degree
	p.addLink(m.link)
	p.busyUntil = 0
	if crossed {
		return
	}
	if p.linkIndex(m.other) >= 0 {
		c.Send(m.other, message{kind: bye})
	}
	p.forget(m.other)
}

// linkToContact counts the contact as missed until it accepts.
func (p *peer) linkToContact(c *context) {
	contact := c.Contact()
	if contact != node.None {
		p.miss(contact)
		p.connect(c, contact, node.None)
	}
}

func (p *peer) miss(other node.Peer) {
	if !slices.Contains(p.missed[:], other) {
		p.missed = [...]node.Peer{other, p.missed[0], p.missed[1]}
	}
}

// retryMissed is ours. Swaps never reach beyond a connected part, so nothing
// else would join the two sides of a partition once it has healed.
func (p *peer) retryMissed(c *context) {
	cycle := c.Now().Cycle() + c.Self().Slot()
	other := p.missed[cycle/retryPeriod%len(p.missed)]
	if cycle%retryPeriod == 0 && other != node.None {
		c.Send(other, message{link: card(c), kind: connect})
	}
}

func (p *peer) linkIndex(other node.Peer) int {
	return slices.IndexFunc(p.links, func(l overlay.Link) bool { return l.Peer == other })
}

func (p *peer) addLink(l overlay.Link) {
	if l.Peer == p.visited {
		// Its answer may be older than this link. Two peers could close each other's new links for ever.
		p.visited = node.None
	}
	if i := slices.Index(p.missed[:], l.Peer); i >= 0 {
		copy(p.missed[i:], p.missed[i+1:])
		p.missed[len(p.missed)-1] = node.None
	}
	if p.linkIndex(l.Peer) < 0 {
		p.links = append(p.links, l)
	}
}

func (p *peer) forget(other node.Peer) {
	if other == p.visited {
		p.visited = node.None
	}
	if i := p.linkIndex(other); i >= 0 {
		p.links = slices.Delete(p.links, i, i+1)
	}
}
