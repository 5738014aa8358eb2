package tickets

import (
	"peerscope/tickets/ring"
	"peerscope/world/node"
)

const (
	// One coordinator repeats its announcement this often, in leases, for the
	// sake of newcomers and of bystanders whose contact has gone.
	announceLeases = 16
	// announceCopies is the most that an announcement sends in a cycle, which bounds the messages in flight.
	announceCopies = 1 << 14
)

// announce tells the cluster about a new coordinator (slide "Ring Structure").
func (p *peer) announce(c *context) {
	r := &p.process.Record
	announceBatch(c, message{
		Header: ring.Header{Epoch: p.epoch, Subject: r.Member, Version: r.Version},
		ticket: int16(r.Ticket), nextTicket: int16(r.NextTicket),
	})
}

func announceBatch(c *context, m message) {
	m.kind = announce
	more := multicastPart(c, c.Env.groups, m, nil, int(m.batch)*announceCopies, announceCopies)
	if more {
		m.kind, m.batch = announceMore, m.batch+1
		c.After(node.Cycle, m)
	}
}

// repeatAnnouncement falls to the one member whose range wraps round.
func (p *peer) repeatAnnouncement(c *context) {
	proc, e := p.process, &c.Env.ring
	wraps := proc.Record.NextTicket <= proc.Record.Ticket
	if wraps && c.Now().Cycle()%(announceLeases*int(e.Lease)) == 0 && proc.Holds(e) {
		p.announce(c)
	}
}

// onAnnounce may adopt a coordinator as the contact. In a large ring few do, or
// every request would go to the newest.
func (p *peer) onAnnounce(c *context, from node.Peer, m *message) {
	if m.Epoch != p.epoch {
		return
	}
	if p.contact == node.None || c.Rand().IntN(c.Env.ring.Tickets/8) == 0 { // always, with under 16 tickets
		p.contact = from
	}
	if p.process != nil {
		p.ensureProcess(c).Learn(&ring.Record{
			Member: m.Subject, Ticket: int32(m.ticket), NextTicket: int32(m.nextTicket), Version: m.Version, Committed: true,
		})
		p.flush(c)
	}
}
