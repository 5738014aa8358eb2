package vservers

import (
	"peerscope/chord"
	"peerscope/world"
)

// peer is the node.
type peer struct {
	// schemeDue and ownRulesDue ask for the scheme's urgent rule, and for our own rules, ahead of the period.
	schemeDue, ownRulesDue bool
	serial                 uint32
	orders                 []order
	averaging              averaging

	search, upkeep *round // the scheme's and that of our own rules, or nil
	out            outgoing
	in             incoming
	steering       steering
	directory      *directory // nil unless it has kept one
}

func (p *peer) Start(*context) {}

// Turn is the paper's Load_balance (section III-C): a peer checks its load once a
// period. It also does so after a transfer or an alarm.
func (p *peer) Turn(c *context) {
	period := uint32(c.Env.settings.Period)
	due := (uint32(c.Now().Cycle())+uint32(c.Self().Slot()))%period == 0
	if (due || p.averaging.disagreed) && c.Env.settings.Relative {
		p.startAveraging(c, due)
	}
	if !due && !p.schemeDue && !p.ownRulesDue && len(p.orders) == 0 {
		return
	}
	p.followOrders(c)
	rule := c.Env.scheme.periodically
	if !due {
		rule = c.Env.scheme.urgently
	}
	if rule != nil && (due || p.schemeDue) {
		rule(p, c)
	}
	if due || p.ownRulesDue {
		p.followOwnRules(c, due)
	}
	p.schemeDue, p.ownRulesDue = false, false
}

func (p *peer) Receive(c *context, from world.Peer, m *message) {
	switch m.kind {
	case probe:
		p.answerProbe(c, from, m)
	case reply:
		p.takeReply(c, m)
	case roundOver:
		p.timeOutRound(c, m)
	case found:
		p.sendToOwner(c, m)
	case suggestion:
		p.considerSuggestion(c, from, m)
	case filing, request, emergency:
		p.receiveAsDirectory(c, m)
	case matchDue:
		p.directory.matchAndForget(c)
	case command:
		p.queueOrder(c, m)
	case claim:
		p.grantClaim(c, m)
	case offer:
		p.answerOffer(c, from, m)
	case data, handOver:
		p.takeData(c, from, m)
	case accept, refuse, ack, streamed, noAnswer:
		p.advanceTransfer(c, m)
	case average:
		p.meetHalfway(c, from, m)
	case averaged:
		p.finishAveraging(c, m)
	case alarm:
		p.schemeDue = true
	case claimOver:
		p.ownRulesDue = true
	case joined:
		p.beginJoining(c)
	}
}

func (p *peer) nextSerial() uint32 {
	p.serial++
	return p.serial
}

// busy is true during a transfer. A peer takes part in one at a time.
func (p *peer) busy(c *context) bool { return p.out.stage != resting || c.Now() < p.in.until }

func (p *peer) report(c *context) report {
	return report{host: *own(c), busy: p.busy(c), at: c.Now()}
}

// wantsToSend has the first two tests of the paper's transfer_load. A peer that splits need not keep a whole server.
func (p *peer) wantsToSend(c *context) bool {
	h := own(c)
	return !p.busy(c) && c.Env.excess(h) > 0 && (h.servers > 1 || h.servers == 1 && c.Env.settings.Split)
}

func (e *env) canReceive(r *report) bool { return !r.busy && e.deficit(&r.host) > 0 }

// lookUp sends a message to a key's owner, once a lookup has found it.
func lookUp(c *context, key chord.ID, m message) {
	owner, wait := c.Env.dht.lookup(&c.Host, key)
	m.then, m.kind = m.kind, found
	m.key, m.report.peer = key, owner
	c.After(wait, m)
}

func (p *peer) sendToOwner(c *context, m *message) {
	owner := m.report.peer
	m.kind = m.then
	if m.kind == probe {
		p.sendProbe(c, owner, m)
	} else {
		p.file(c, owner, m.kind, m.key)
	}
}
