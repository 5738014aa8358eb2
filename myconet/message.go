package myconet

import (
	"fmt"

	"peerscope/newscast"
	"peerscope/world/node"
	"peerscope/world/overlay"
)

type kind uint8

const (
	hello       kind = iota // a heartbeat, or a new state
	gossip                  // the payload is the sender's cache
	gossipReply             // the payload is the merged cache
	ping                    // are you there?
	link                    // let us link
	accept                  // we are linked
	bye                     // this link is closed, or refused
	move                    // link to other, then leave me
	introduce               // link to other
	absorb                  // give me your links, and become my biomass
	pull                    // give me other or, without one, n children
	promote                 // become extending
	yield                   // take my place
	survey                  // what are your links?
	surveyReply             // I have n children; the payload is the largest, then my hyphae

	whoIsYours // ours: which is your hypha?
	mineIs     // ours: other is
	suggest    // ours: offer other a link
	offer      // ours: let us link, if you are adrift or as n allows

	probeDue // timers
	surveyDue
	attachDue
)

var kindNames = [...]string{
	"hello", "gossip", "gossip reply", "ping", "link", "accept", "bye", "move", "introduce", "absorb", "pull", "promote",
	"yield", "survey", "survey reply", "who is yours", "mine is", "suggest", "offer",
}

// message carries its sender's card, unless it is gossip or a timer.
type message struct {
	card  overlay.Link
	other node.Peer
	n     uint16
	kind  kind
}

type context = node.Context[message, env]

// Describe implements node.Describer.
func (m *message) Describe(payload []uint64) (kind, detail string) {
	switch m.kind {
	case gossip, gossipReply:
		return newscast.Describe(m.kind == gossipReply, payload)
	case hello, link, accept, offer, yield:
		detail = fmt.Sprintf("%s, capacity %d", RoleName(m.card.Role()), m.card.Capacity)
	case move, introduce, suggest:
		detail = fmt.Sprint("to ", m.other)
	case mineIs:
		detail = m.other.String()
	case surveyReply:
		detail = fmt.Sprintf("children: %d, hyphae: %d", m.n, len(payload)-1)
	case pull:
		detail = fmt.Sprint("children: ", m.n)
		if m.other != node.None {
			detail = m.other.String()
		}
	}
	return kindNames[m.kind], detail
}

func (p *peer) send(c *context, to node.Peer, k kind) { c.Send(to, message{card: p.card, kind: k}) }

func (p *peer) sendAbout(c *context, to node.Peer, k kind, other node.Peer, n int) {
	c.Send(to, message{p.card, other, uint16(n), k})
}
