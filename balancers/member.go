package balancers

import (
	"cmp"

	"peerscope/world/node"
)

// A hub and the peers that report to it form a star. This file is the members' part.

const (
	// reportPeriod is the most cycles between a member's reports.
	reportPeriod = 10
	// A member moves to a hub whose distance is less than this share of its own hub's.
	nearerShare = 0.8
	// mostSwitches bounds a member's changes of hub in a cycle, so that redirections cannot go round for ever.
	mostSwitches = 4
)

// membership is a peer's memory of its hub, which may be itself.
type membership struct {
	hub, heir node.Peer
	// lostHub is the hub that it has just given up on.
	lostHub    node.Peer
	distance   node.Time // to the hub, or 0 until it has been heard
	outward    node.Time // the same by the hub's clock. An offset of the two cancels in their sum.
	heardAt    node.Time
	reportedAt node.Time
	got        uint32 // the hub's count in its last deal
	// askedAt is just after it asked for a sign of life that has not come, or 0.
	askedAt node.Time
	// doubts is whether that sign is overdue.
	doubts   bool
	switches uint8 // of hub, in this cycle
	// offered is whether its last report offered room, under join-idle-queue.
	offered bool
}

func (p *peer) isHub(c *context) bool { return p.hub == c.Self() }

// hasHub is false while the hub is in doubt.
func (p *peer) hasHub() bool { return p.hub != node.None && !p.doubts }

// maintainStar is a peer's turn, as a hub or a member.
func (p *peer) maintainStar(c *context) {
	p.switches = 0
	if c.Env.scheme == central {
		p.follow(c, c.Env.dispatchers[c.Type()])
	} else if p.hub == node.None {
		p.follow(c, c.Self())
	}
	if p.isHub(c) {
		p.turnOfHub(c)
	} else if c.Now()-p.reportedAt >= reportPeriod*node.Cycle || !c.Env.OnChange || p.doubts {
		p.report(c, 0)
	}
	meetingDue := (c.Now().Cycle()+c.Self().Slot())%reportPeriod == 0
	if meetingDue || isSmall(c, p.starSize()) {
		p.meetNeighbour(c)
	}
}

// follow changes hubs. The new one is offered all that the peer would not keep.
func (p *peer) follow(c *context, hub node.Peer) {
	if p.switches == mostSwitches && c.Env.scheme != central {
		hub = c.Self()
	}
	if hub == p.hub {
		return
	}
	if p.isHub(c) {
		p.star.disband(c, hub)
		p.star = nil
	}
	p.membership = membership{hub: hub, lostHub: p.lostHub, switches: min(p.switches+1, mostSwitches), heardAt: longAgo, reportedAt: longAgo}
	if p.isHub(c) {
		p.becomeHub(c)
	}
	if c.Env.scheme.bindsLate() {
		p.unplaced = c.QueueLength()
	}
	p.place(c)
	if p.reportedAt == longAgo {
		p.report(c, 0)
	}
}

const longAgo = -node.Never / 2

// passOn is rule 1: a request that would not finish soon goes to the hub.
func (p *peer) passOn(c *context, excess int) {
	if p.isHub(c) {
		p.dealSoon(c)
	} else {
		p.report(c, excess)
	}
}

// report tells the hub of the queue, and gives it so many requests.
func (p *peer) report(c *context, requests int) {
	if p.hub == node.None || p.isHub(c) {
		return
	}
	m := p.status(c, report, p.got)
	m.work, m.other = max(0, m.work-float32(requests)), p.lostHub
	m.wantsAnswer = p.askedAt == 0 && c.Now()-p.heardAt > node.Cycles(c.Env.Trust)
	p.reportedAt, p.offered = c.Now(), hasRoom(c, float64(m.work), c.Rate())
	if m.wantsAnswer {
		p.askedAt = c.Now() + 1
		c.After(timeoutOver(c, p.distance, p.outward), message{kind: hubDue})
	}
	if requests > 0 {
		c.Give(p.hub, m, requests)
	} else {
		c.Send(p.hub, m)
	}
}

// onHubDue turns to a silent hub's heir, after one more try if the network may be at fault.
func (p *peer) onHubDue(c *context) {
	if p.askedAt != c.Sent()+1 {
		return // that question has been answered
	}
	p.askedAt = 0
	c.Env.neighbours.Doubt(&c.Host, p.hub)
	switch {
	case !p.doubts && !c.Env.punctual:
		p.doubts = true
		p.report(c, 0)
	case c.Env.scheme == central:
		p.doubts = true
	default:
		p.lostHub, p.hub = p.hub, node.None
		if p.heir == node.None {
			p.greetContacts(c)
			p.heir = c.Self()
		}
		p.follow(c, p.heir)
	}
}

func (p *peer) receiveAboutHubs(c *context, from node.Peer, m *message) {
	switch {
	case !c.Env.scheme.hasHubs():
	case m.kind == hubDue:
		p.onHubDue(c)
	case p.isHub(c):
		p.receiveAsHub(c, from, m)
	case m.kind == report:
		p.onStrayReport(c, from, m)
	case m.kind == level || m.kind == spill:
		c.Send(from, message{kind: redirect, other: p.hub})
		p.unplaced += c.Received()
		p.place(c)
	case m.kind == invite:
		p.onInvite(c, from)
	case m.kind == deal && from != p.hub:
		c.Send(from, message{kind: leave})
		p.report(c, 0)
	case from != p.hub:
	case m.kind == redirect:
		p.askedAt, p.lostHub = 0, from // which tells an heir that it is one
		p.follow(c, cmp.Or(m.other, c.Self()))
	case m.kind == noted || m.kind == deal || m.kind == recall:
		p.receiveFromHub(c, m)
	}
}

func (p *peer) receiveFromHub(c *context, m *message) {
	p.heardAt, p.distance, p.heir = c.Now(), c.Now()-c.Sent(), m.other
	p.askedAt, p.doubts, p.lostHub = 0, false, node.None
	switch m.kind {
	case noted:
		p.outward = node.Cycles(float64(m.work))
	case recall:
		p.report(c, max(0, min(c.Movable(), int(p.work(c)-float64(m.work)))))
	case deal:
		p.got = m.n
		if c.Env.scheme.bindsLate() && p.steady(c) {
			p.report(c, 0) // in place of one for each completion
		}
	}
	p.place(c)
}

// onStrayReport comes to a peer that is no hub. If the sender has lost the hub that this peer follows, this peer is its heir.
func (p *peer) onStrayReport(c *context, from node.Peer, m *message) {
	inherits := !p.hasHub() || p.hub == m.other || p.hub == from
	if inherits && c.Env.scheme != central {
		p.follow(c, c.Self())
		p.receiveAsHub(c, from, m)
		return
	}
	if c.Env.scheme != central {
		c.Send(from, message{kind: redirect, other: p.hub})
	}
	p.unplaced += c.Received() // placed with the next message, or they could go round in no time
}

// onInvite is rule 6, prefer a nearby hub: the invitation's own delay tells the hub's distance.
func (p *peer) onInvite(c *context, from node.Peer) {
	if float64(c.Now()-c.Sent()) < nearerShare*float64(p.distance) && p.switches < mostSwitches {
		c.Send(p.hub, message{kind: leave})
		p.follow(c, from)
	}
}
