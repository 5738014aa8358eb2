package flat

import (
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/overlay"
)

type kind uint8

const (
	visit     kind = iota // name me one of your neighbours
	suggest               // here is one, as the link
	connect               // let us link; I will then close my link to other
	accept                // we are linked; other is as you said
	bye                   // our link is closed
	stranger              // in answer to a visit: I hold no link to you
	whoseRoot             // link to me, unless I am your root
	visitDue              // a timer
)

type message struct {
	link  overlay.Link // the sender's own, in connect and accept
	other node.Peer
	kind  kind
	visit uint8 // its number, which a stranger repeats
	root  root  // the sender's, in a visit and its answer
}

// Describe implements node.Describer.
func (m *message) Describe([]uint64) (kind, detail string) {
	if m.kind == suggest {
		detail = m.link.Peer.String() + " of type " + world.TypeName(int(m.link.Type))
	} else if m.other != node.None {
		detail = "in place of " + m.other.String()
	}
	return [...]string{"visit", "suggest", "link", "accept", "bye", "stranger", "whose root"}[m.kind], detail
}

type context = node.Context[message, Settings]

// card is the link by which others know the peer.
func card(c *context) overlay.Link { return overlay.Card(&c.Host, overlay.Leaf) }
