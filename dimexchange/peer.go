package dimexchange

import (
	"fmt"

	"peerscope/balancers"
	"peerscope/world/node"
	"peerscope/world/overlay"
)

// scheme is the exchange that the nodes make. It is none under any other value of dimexchange.scheme.
type scheme uint8

const (
	none scheme = iota
	proportional
	equal
)

var schemes = map[string]scheme{"proportional": proportional, "equal": equal}

type kind uint8

const (
	compare  kind = iota // this is my queue; what is yours?
	answer               // this is my queue
	transfer             // requests, in place of an answer or after one
)

type message struct {
	queue    int     // the length of the sender's
	capacity float32 // the sender's
	kind     kind
}

// Describe implements node.Describer.
func (m *message) Describe([]uint64) (kind, detail string) {
	if m.kind != transfer {
		detail = fmt.Sprintf("queue %d, capacity %v", m.queue, m.capacity)
	}
	return [...]string{"compare", "answer", "transfer"}[m.kind], detail
}

type context = node.Context[message, env]

// env is what the nodes have in common: settings, a service, a meter and scratch space.
type env struct {
	scheme     scheme
	continuous bool
	neighbours overlay.Neighbours
	moves      *balancers.Moves
	links      node.PerCore[[]overlay.Link] `clone:"drop"`
}

// peer is one peer's node: its memory of its exchanges.
type peer struct {
	// awaited is a partner that must have answered by answerDue.
	awaited   node.Peer
	answerDue node.Time
	// gifts holds its last two transfers, newest first.
	gifts [2]gift
}

// Start has nothing to do.
func (p *peer) Start(*context) {}

// Turn starts the cycle's one exchange.
func (p *peer) Turn(c *context) {
	if c.Env.scheme != none {
		p.startExchange(c)
	}
}

// Receive hands a message to its rule.
func (p *peer) Receive(c *context, from node.Peer, m *message) {
	if from == p.awaited {
		p.awaited = node.None
	}
	if m.kind == transfer {
		c.Env.moves.Note(&c.Host)
	} else {
		p.onQueueLength(c, from, m)
	}
}

func sendQueueLength(c *context, to node.Peer, k kind) {
	c.Send(to, message{c.QueueLength(), float32(c.Rate()), k})
}
