package main

import (
	"slices"

	"peerscope/world/node"
)

// lifetime is the number of cycles for which a broadcast is passed on and remembered. Clocks must agree to well within it.
const lifetime = 20

// broadcast names one by its sender and its time.
type broadcast struct {
	sender node.Peer
	sent   node.Time
}

func (b broadcast) expired(c *context) bool { return c.Now().Cycle() >= b.sent.Cycle()+lifetime }

type kind uint8

const (
	gossip  kind = iota // the broadcast in full
	iHave               // only its name
	graft               // send me it, and later ones, in full
	prune               // send me only names
	overdue             // a timer, for a broadcast that was announced
	join                // let us be neighbours
	hello               // we still are
)

func (k kind) String() string {
	return [...]string{"gossip", "i have", "graft", "prune", "overdue", "join", "hello"}[k]
}

type message struct {
	kind kind
	broadcast
}

func (m *message) Size([]uint64) int {
	if m.kind == gossip {
		return 1000
	}
	return 13
}

type context = node.Context[message, env]

type neighbour struct {
	peer  node.Peer
	lazy  bool // it gets only names
	heard node.Time
}

// news is what a peer knows of a broadcast.
type news struct {
	broadcast
	copies     int
	announcers []node.Peer // the first is being waited for
}

type peer struct {
	joined     node.Time
	neighbours []neighbour
	news       []news
}

func (p *peer) Start(c *context) { p.joined = c.Now() }

// Turn keeps the neighbours, which the paper leaves to a membership protocol.
func (p *peer) Turn(c *context) {
	p.news = slices.DeleteFunc(p.news, func(n news) bool { return n.expired(c) })
	p.neighbours = slices.DeleteFunc(p.neighbours, func(n neighbour) bool {
		silent := c.Now()-n.heard > 3*node.Cycle+c.RoundTrip()
		spare := n.lazy || c.Env.Flood // no tree needs it
		return silent || spare && c.Env.Shuffle > 0 && c.Rand().IntN(c.Env.Shuffle*len(p.neighbours)) == 0
	})
	for _, n := range p.neighbours {
		c.Send(n.peer, message{kind: hello})
	}
	for range c.Env.Degree - len(p.neighbours) {
		other := c.Env.sampler.Sample(&c.Host)
		if other != node.None && p.neighbour(other) == nil {
			p.neighbours = append(p.neighbours, neighbour{peer: other, heard: c.Now()})
			c.Send(other, message{kind: join})
		}
	}
}

func (p *peer) Receive(c *context, from node.Peer, m *message) {
	link := p.neighbour(from)
	switch {
	case link != nil:
		link.heard = c.Now()
	case m.kind == join:
		p.neighbours = append(p.neighbours, neighbour{peer: from, heard: c.Now()})
	default:
		link = &neighbour{} // the peer itself, or a neighbour that it has given up
	}
	switch {
	case m.kind >= join || m.expired(c): // nothing more to do
	case m.kind == gossip:
		p.onGossip(c, from, link, p.newsOf(m.broadcast))
	case m.kind == iHave:
		p.onAnnouncement(c, from, p.newsOf(m.broadcast))
	case m.kind == overdue:
		p.onOverdue(c, p.newsOf(m.broadcast))
	case m.kind == prune:
		link.lazy = true
	case m.kind == graft:
		link.lazy = false
		push(c, from, m.broadcast)
	}
}

// onGossip keeps the link of a first copy in the tree, and takes that of any other out.
func (p *peer) onGossip(c *context, from node.Peer, link *neighbour, n *news) {
	n.copies++
	link.lazy = n.copies > 1 && !c.Env.Flood
	if link.lazy {
		c.Send(from, message{prune, n.broadcast})
	}
	if n.copies > 1 {
		return
	}
	if from != c.Self() {
		c.Env.latency.Add(c.Millis(c.TrueNow() - n.sent))
		c.Env.copies.AddRatio(0, 1)
	}
	for _, other := range p.neighbours {
		switch {
		case other.peer == from:
		case other.lazy:
			c.Send(other.peer, message{iHave, n.broadcast})
		default:
			push(c, other.peer, n.broadcast)
		}
	}
}

func push(c *context, to node.Peer, b broadcast) {
	c.Env.copies.AddRatio(1, 0)
	c.Send(to, message{gossip, b})
}

func (p *peer) onAnnouncement(c *context, from node.Peer, n *news) {
	if n.copies > 0 {
		return
	}
	n.announcers = append(n.announcers, from)
	if len(n.announcers) == 1 {
		c.After(node.Time(c.Env.Patience*float64(c.RoundTrip())), message{overdue, n.broadcast})
	}
}

// onOverdue repairs the tree by a link to each announcer in turn, until the broadcast comes.
func (p *peer) onOverdue(c *context, n *news) {
	if n.copies > 0 {
		return
	}
	if link := p.neighbour(n.announcers[0]); link != nil {
		link.lazy = false
	}
	c.Send(n.announcers[0], message{graft, n.broadcast})
	n.announcers = n.announcers[1:]
	if len(n.announcers) > 0 {
		c.After(c.RoundTrip(), message{overdue, n.broadcast})
	}
}

func (p *peer) neighbour(other node.Peer) *neighbour {
	if i := slices.IndexFunc(p.neighbours, func(n neighbour) bool { return n.peer == other }); i >= 0 {
		return &p.neighbours[i]
	}
	return nil
}

// newsOf searches from the newest, and adds an entry if there is none.
func (p *peer) newsOf(b broadcast) *news {
	for i := len(p.news) - 1; i >= 0; i-- {
		if p.news[i].broadcast == b {
			return &p.news[i]
		}
	}
	p.news = append(p.news, news{broadcast: b})
	return &p.news[len(p.news)-1]
}
