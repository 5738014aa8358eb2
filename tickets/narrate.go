package tickets

import (
	"fmt"

	"peerscope/tickets/ring"
	"peerscope/world/node"
)

// Span names a range of a ring's tickets.
func Span(first, count, size int) string {
	if count == 1 {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d–%d", first, (first+count-1)%size)
}

func (e *env) span(r *ring.Record) string {
	return Span(int(r.Ticket), r.Size(e.settings.Size), e.settings.Size)
}

func (e *env) tickets(r *ring.Record) string {
	return "ticket" + when(r.Size(e.settings.Size) > 1, "s") + " " + e.span(r)
}

// Inspect implements node.Inspector.
func (p *peer) Inspect(e *env, _ []uint64, _ bool) []node.Field {
	fields := []node.Field{{Name: "role", Value: "bystander"}}
	add := func(name, value string) { fields = append(fields, node.Field{Name: name, Value: value}) }
	proc := p.process
	if proc == nil {
		return fields
	}
	fields[0].Value = [...]string{"bystander", "seeker", "joiner", "member"}[proc.Role]
	if proc.Role >= ring.Joiner {
		var witnesses, confirmed []node.Peer
		for _, seat := range proc.Record.Witnesses.All() {
			witnesses = append(witnesses, seat.Peer)
		}
		for _, seat := range proc.Attempt.Found.Witnesses.All() {
			if proc.Attempt.Active && proc.Attempt.Confirmed(seat) {
				confirmed = append(confirmed, seat.Peer)
			}
		}
		add("tickets", e.span(&proc.Record))
		add("successor", proc.Record.Next.Peer.String())
		add("witnesses", node.Names(witnesses))
		add("proposes", when(proc.Proposing && e.span(&proc.Proposal) != e.span(&proc.Record), e.tickets(&proc.Proposal)))
		add("excluding", when(proc.Attempt.Active && proc.Attempt.Accusing, proc.Attempt.Target.Peer.String()))
		add("confirmed by", node.Names(confirmed))
	}
	add("fences", node.Names(proc.Fenced()))
	return fields
}

// Narrate implements node.Narrator.
func (m *message) Narrate(n node.Narration[env]) (string, node.Weight) {
	switch m.kind {
	case ringMessage:
		whole := ring.Message{Header: m.Header, From: n.From, To: n.To}
		whole.ReadBody(n.Payload)
		sender, _ := n.Node(n.From).(*peer)
		return n.Env.narrateRing(&whole, sender)
	case announce:
		return fmt.Sprintf("%v tells %v that %v manages ticket %d and the free ones after it.", n.From, n.To, m.Subject.Peer, m.ticket), node.Background
	case want:
		return fmt.Sprintf("The user of %v wants a ticket.", n.To), node.Notable
	case found:
		return fmt.Sprintf("The operator tells %v to found the ring.", n.To), node.Notable
	}
	return "", node.Notable
}

func (e *env) narrateRing(m *ring.Message, sender *peer) (string, node.Weight) {
	say := func(weight node.Weight, format string, args ...any) (string, node.Weight) {
		return fmt.Sprintf(format, append([]any{m.From, m.To}, args...)...), weight
	}
	switch m.Kind {
	case ring.Beat:
		if !m.Record.Committed && sender != nil && sender.process != nil && e.span(&sender.process.Record) != e.span(&m.Record) {
			return say(node.Notable, "%v asks its witness %v to store its proposal: it would manage %s.", e.tickets(&m.Record))
		}
		return say(node.Minor, "%v asks its witness %v to renew its lease on %s.", e.tickets(&m.Record))
	case ring.Alive:
		return say(node.Minor, "Witness %v has stored the record of %v, and renews its lease.")
	case ring.Update:
		return say(node.Routine, "%v tells its successor %v who comes before it.")
	case ring.Ask:
		if m.Subject.Peer != m.From {
			return say(node.Minor, "%v has no ticket to offer now, and passes on to %v the request of %v.", m.Subject.Peer)
		}
		return say(node.Minor, "%v asks %v for a ticket.")
	case ring.Refuse:
		return say(node.Routine, "%v has no ticket for %v.")
	case ring.Offer:
		return say(node.Notable, "%v offers %v %s, to be its successor.", e.tickets(&m.Record))
	case ring.Decline:
		return say(node.Notable, "%v no longer needs the offer of %v.")
	case ring.Ready:
		return say(node.Notable, "%v tells %v that its witnesses have its record, so it can take %s.", e.tickets(&m.Record))
	case ring.Exclude: // it is repeated, and ignored until the witness misses the member too
		return say(node.Minor, "%[1]v misses its successor %[3]v, and asks the witness %[2]v to fence it: to renew its lease no more.", m.Subject.Peer)
	case ring.Confirm:
		return say(node.Notable, "Witness %v confirms to %v: %v is fenced, and its last lease has run out.", m.Subject.Peer)
	case ring.Release:
		return say(node.Notable, "%v tells its successor %v to stop using its ticket now.")
	case ring.Consent:
		return say(node.Notable, "%v has stopped, and lets %v take %s.", e.tickets(&m.Record))
	case ring.Farewell:
		return say(node.Notable, "%v is shutting down, and leaves to %v %s.", e.tickets(&m.Record))
	case ring.Gone:
		return say(node.Notable, "%v tells %v that its tickets have been taken over.")
	}
	return "", node.Notable
}

// Narrate keeps the applications out of the ring's stories.
func (*appMessage) Narrate(node.Narration[applicationEnv]) (string, node.Weight) {
	return "", node.Background
}

// Inspect shows nothing: an application's buffers would bury the ring's state.
func (*application) Inspect(*applicationEnv, []uint64, bool) []node.Field { return nil }
