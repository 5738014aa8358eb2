package tickets

import (
	"fmt"
	"strings"

	"peerscope/tickets/ring"
	"peerscope/world/node"
)

// kind tells the ring's messages from all that the state machine does not know of.
type kind uint8

const (
	ringMessage kind = iota // its body is the payload
	announce                // coordinator to all: Subject has this range, at Version
	call                    // console to peer: answer, and in the phase Stopping enter Epoch first
	answer                  // peer to console

	// These are timers. All but the first stand for the peer's user or the operator.
	announceMore // go on with an announcement at a batch
	want
	finish
	found
	placeCall // call Subject.Peer
)

type message struct {
	ring.Header
	kind               kind
	phase              Phase
	ticket, nextTicket int16
	batch              uint16
}

// trafficClass counts announcements and the operator's calls apart from the ring's messages.
func trafficClass(m *message) int { return int(min(m.kind, 1)) }

// Describe names a message for a trace.
func (m *message) Describe(payload []uint64) (kind, detail string) {
	switch {
	case m.kind == ringMessage:
		whole := ring.Message{Header: m.Header}
		whole.ReadBody(payload)
		return m.Kind.String(), describeRing(&whole)
	case m.kind == announce:
		return "announce", fmt.Sprintf("ticket %d up to %d, version %d", m.ticket, m.nextTicket, m.Version)
	case m.kind == call && m.phase == RollCall:
		return "roll call", ""
	case m.kind == call:
		return "stop", fmt.Sprint("enter epoch ", m.Epoch)
	case m.phase == RollCall:
		return "present", ""
	}
	return "stopped", fmt.Sprint("in epoch ", m.Epoch)
}

func describeRing(m *ring.Message) string {
	switch m.Kind {
	case ring.Beat:
		return describeRecord(&m.Record) + when(!m.Healthy, ", unleased") + when(m.Helpless, ", helpless") + when(m.Leaving, ", leaving")
	case ring.Alive:
		return fmt.Sprint("stored version ", m.Version)
	case ring.Update:
		return "R " + strings.Trim(fmt.Sprint(m.Peers.All()), "[]")
	case ring.Ask:
		return fmt.Sprintf("for %v, hop %d", m.Subject.Peer, m.Hops)
	case ring.Refuse:
		return when(m.Subject.Peer != node.None, fmt.Sprint("try ", m.Subject.Peer))
	case ring.Offer, ring.Ready, ring.Consent, ring.Farewell:
		return describeRecord(&m.Record)
	case ring.Exclude:
		return fmt.Sprint("fence ", m.Subject.Peer)
	case ring.Confirm:
		return fmt.Sprintf("fenced %v: %s", m.Subject.Peer, describeRecord(&m.Record))
	}
	return ""
}

func describeRecord(r *ring.Record) string {
	return fmt.Sprintf("ticket %d up to %d, version %d%s", r.Ticket, r.NextTicket, r.Version, when(!r.Committed, " proposed"))
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
