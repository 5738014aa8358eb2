package vservers

import (
	"fmt"

	"peerscope/chord"
	"peerscope/world/node"
)

type kind uint8

const (
	probe kind = iota
	reply
	suggestion // of a receiver, by itself or by a directory
	filing     // of a report with a directory
	request    // to a directory, for a receiver
	emergency
	command // from a directory, to send a server
	claim   // of a range, by a peer that wants load
	offer
	accept
	refuse
	data
	handOver
	ack
	average // of load and capacity, with the sender's estimate
	averaged

	// The rest are timers.
	alarm
	joined
	claimOver
	found // a lookup has found the peer in the report, and the message of kind then can go
	roundOver
	matchDue
	streamed
	noAnswer
)

var kindNames = [...]string{
	"probe", "reply", "suggestion", "report", "request", "emergency", "order", "claim",
	"offer", "accept", "refuse", "data", "hand over", "ack", "average", "averaged",
}

type message struct {
	kind, then kind
	purpose    purpose
	place      uint8  // of a probe in its round
	serial     uint32 // ties an answer or a timer to what caused it
	key        chord.ID
	// load is that of the server at key. A directory's reply to a probe has its number of reports here.
	load    int64
	amounts amounts
	report  report
}

// report is what a peer said about itself. It is out of date when it is used.
type report struct {
	host
	at   node.Time
	busy bool
}

// Describe implements node.Describer. Loads are in average objects.
func (m *message) Describe(payload []uint64) (kind, detail string) {
	r := &m.report
	state := fmt.Sprintf("%v has %s on capacity %v", r.peer, objects(r.load), r.capacity)
	if r.busy {
		state += ", busy"
	}
	switch m.kind {
	case probe:
		detail = m.purpose.String()
	case reply:
		detail = state
		switch m.purpose {
		case joining, foreseeing:
			detail += fmt.Sprintf("; up to %s, %s", short(m.key), objects(m.load))
		case choosingDirectory:
			detail = fmt.Sprint("reports: ", m.load)
		}
	case suggestion:
		detail = state
	case filing, request, emergency:
		detail = fmt.Sprintf("%s; servers: %d", state, len(payload)/2)
	case command:
		detail = fmt.Sprintf("send %s, %s, to %v", short(m.key), objects(m.load), r.peer)
	case claim:
		detail = fmt.Sprintf("%v; %s", m.purpose, state)
	case offer:
		detail = fmt.Sprintf("%s, %s, %v", short(m.key), objects(m.load), m.purpose)
	case data, handOver:
		detail = fmt.Sprintf("%s, %s sent", short(m.key), objects(m.load))
	case average:
		detail = fmt.Sprintf("load %.2f on capacity %.2f", m.amounts.load, m.amounts.capacity)
	case averaged:
		detail = fmt.Sprintf("load %+.2f, capacity %+.2f", m.amounts.load, m.amounts.capacity)
	default:
		detail = short(m.key)
	}
	return kindNames[m.kind], detail
}

func objects(load int64) string { return fmt.Sprintf("%.1f objects", float64(load)/meanWeight) }
func short(id chord.ID) string  { return fmt.Sprintf("#%06x", uint64(id)>>40) }

// purpose is why a peer probes, or why a server moves.
type purpose uint8

const (
	shedding purpose = iota + 1
	makingRoom
	choosingDirectory
	// The rest belong to our own rules.
	pulling
	joining
	foreseeing
	guarding
	retiring
)

func (p purpose) String() string {
	return [...]string{"", "to shed", "to make room", "to choose a directory", "to pull", "to join", "to foresee", "to guard", "to retire"}[p]
}

func (p purpose) isOurs() bool { return p >= pulling }

// balances is true of the moves that the edge is about: from a heavy peer, or to a light one.
func (p purpose) balances() bool { return p == shedding || p == makingRoom }
