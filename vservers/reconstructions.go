package vservers

import (
	"cmp"
	"slices"

	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/node"
)

// This file is a peer's part in the schemes that section II-B surveys: those of
// Rao and others (2003) and of Godfrey and others (2004). They are reconstructions.

// volunteer is the one-to-one scheme.
func (p *peer) volunteer(c *context) {
	if r := p.report(c); c.Env.canReceive(&r) {
		for _, other := range c.Env.dht.fingers(&c.Host, 1) {
			c.Send(other, message{kind: suggestion, report: r})
		}
	}
}

func (p *peer) considerSuggestion(c *context, from world.Peer, m *message) {
	receiver := response{report: m.report}
	if from == receiver.peer {
		receiver = received(c, m)
	}
	if p.wantsToSend(c) {
		p.shedTo(c, &receiver, pushCycles)
	}
}

// registerOrAsk is the one-to-many scheme.
func (p *peer) registerOrAsk(c *context) {
	if r := p.report(c); c.Env.canReceive(&r) {
		lookUp(c, anyDirectory(c), message{kind: filing})
	}
	p.askDirectory(c)
}

func (p *peer) askDirectory(c *context) {
	if p.wantsToSend(c) {
		lookUp(c, anyDirectory(c), message{kind: request})
	}
}

// reportIfUneven is the many-to-many scheme.
func (p *peer) reportIfUneven(c *context) {
	if h := own(c); c.Env.excess(h) > 0 || c.Env.deficit(h) > 0 {
		lookUp(c, anyDirectory(c), message{kind: filing})
	}
}

// compareDirectories starts Godfrey's report, which goes to the emptier of two directories.
func (p *peer) compareDirectories(c *context) {
	if p.search == nil {
		p.probeOwners(c, choosingDirectory, anyDirectory(c), anyDirectory(c))
	}
	if p.schemeDue {
		p.raiseEmergency(c)
	}
}

func (p *peer) fileWithEmptier(c *context, keepers []response) {
	if len(keepers) > 0 {
		emptier := slices.MinFunc(keepers, func(x, y response) int { return cmp.Compare(x.answer, y.answer) })
		p.file(c, emptier.peer, filing, emptier.key)
	}
}

// raiseEmergency asks a directory to relieve a peer above its capacity at once.
func (p *peer) raiseEmergency(c *context) {
	if p.wantsToSend(c) && c.Env.utilization(own(c)) > 1 {
		lookUp(c, anyDirectory(c), message{kind: emergency})
	}
}

// anyDirectory returns one of the well-known keys.
func anyDirectory(c *context) chord.ID {
	return ^chord.ID(0) / chord.ID(c.Env.directories) * chord.ID(c.Rand().IntN(c.Env.directories))
}

// file sends a directory the peer's report and its servers' loads.
func (p *peer) file(c *context, keeper world.Peer, kind kind, key chord.ID) {
	if c.Env.settings.Split && p.wantsToSend(c) {
		splitForDirectory(c)
	}
	words := c.Env.words[:0]
	for _, s := range holdings(c) {
		words = append(words, uint64(s.id), uint64(s.load))
	}
	c.Env.words = words
	c.SendWith(keeper, message{kind: kind, key: key, report: p.report(c)}, words)
}

// order is a transfer that a directory has planned.
type order struct {
	purpose purpose
	server  chord.ID
	to      report
	expires node.Time
}

// queueOrder keeps an order for up to a period, since either peer may be busy.
func (p *peer) queueOrder(c *context, m *message) {
	p.dropOrder(m.key)
	p.orders = append(p.orders, order{m.purpose, m.key, m.report, c.Now() + node.Time(c.Env.settings.Period)*node.Cycle})
}

func (p *peer) dropOrder(server chord.ID) {
	p.orders = slices.DeleteFunc(p.orders, func(o order) bool { return o.server == server })
}

// followOrders offers the server of the first order that still makes sense. That
// order goes to the back of the line, where it stays if its receiver is busy.
func (p *peer) followOrders(c *context) {
	for len(p.orders) > 0 && !p.busy(c) {
		o, h, dht := p.orders[0], own(c), c.Env.dht
		p.orders = slices.Delete(p.orders, 0, 1)
		needed := o.purpose == makingRoom || c.Env.excess(h) > 0
		if !needed || c.Now() >= o.expires || h.servers < 2 || !dht.owns(&c.Host, o.server) {
			continue
		}
		p.offerIfEdgeLasts(c, o.purpose, &response{report: o.to}, holding{id: o.server, load: dht.front(&c.Host, o.server)})
		if p.out.stage == offering {
			p.orders = append(p.orders, o)
		}
	}
}
