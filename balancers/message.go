package balancers

import (
	"fmt"

	"peerscope/world/node"
)

type kind uint8

const (
	hello       kind = iota // if you are of type n, meet my hub, other
	gossip                  // the payload is the sender's entries
	gossipReply             // likewise
	transfer                // requests, to keep
	probe                   // how much work have you? The question's number is n
	probeReply              // so much
	steal                   // I have so little work
	loot                    // requests for a thief, if any

	report    // to a hub: my work, of which n is dealt to me so far, and any requests that I pass on
	noted     // from a hub, which is alive; other is its heir, and work the cycles that the report took
	deal      // from a hub: requests, n in all so far; other is its heir
	recall    // from a hub: give back what is beyond so much work
	redirect  // I am no hub; other is mine
	leave     // you are not my hub
	introduce // between hubs: invite other
	invite    // from a hub that has room
	level     // between hubs: my star's work and rate, and n as in a report
	spill     // between hubs: requests, and n as in a deal

	begin // timers
	probesDue
	stealDue
	hubDue
	dealDue
	tick
)

var kindNames = [...]string{
	"hello", "gossip", "gossip reply", "transfer", "probe", "probe reply", "steal", "loot",
	"report", "noted", "deal", "recall", "redirect", "leave", "introduce", "invite", "level", "spill",
}

type message struct {
	// work is in requests, and rate in requests a cycle.
	work, rate float32
	// size is the members of a star, and hubRate its hub's own rate.
	hubRate float32
	n, size uint32
	other   node.Peer
	kind    kind
	// steady says that the sender's requests take equal times, so that its queue can be foreseen.
	steady bool
	// wantsAnswer asks a hub for a sign of life.
	wantsAnswer bool
	// forwarded marks a hello that a member has passed to its hub.
	forwarded bool
}

type context = node.Context[message, env]

// Describe implements node.Describer.
func (m *message) Describe(payload []uint64) (kind, detail string) {
	switch m.kind {
	case gossip, gossipReply:
		detail = fmt.Sprint("entries: ", len(payload)/entryWords)
	case probeReply, steal, report, level:
		detail = fmt.Sprintf("queue %.3g, capacity %.4g", m.work, m.rate)
	case recall:
		detail = fmt.Sprintf("keep %.0f", m.work)
	case redirect, introduce:
		detail = m.other.String()
	}
	return kindNames[m.kind], detail
}
