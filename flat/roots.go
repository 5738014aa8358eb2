package flat

import (
	"peerscope/world/node"
)

// This file is ours. A crash can cut the flat overlay in two, and a sparse one
// may start so, with no peer missing anyone. So each part elects its lowest name
// as its root, on the visits that are made anyway, and only a root asks for contacts.

// root is the lowest name that a peer has lately heard of.
type root struct {
	peer node.Peer
	// age grows with every hop and every round, so that a root that is out of reach is forgotten.
	age uint16
}

// rootRounds is the age at which a root is forgotten, and how long a new one waits to hear of a lower.
const rootRounds = 100

// ageRoot runs once for each visit, so that a root lasts longer on a slow network.
func (p *peer) ageRoot(c *context) {
	p.root.age++
	if p.root.peer == node.None || p.root.peer != c.Self() && p.root.age > rootRounds {
		p.root = root{peer: c.Self()}
	}
	if p.root.peer == c.Self() && p.root.age > rootRounds+retryPeriod {
		p.root.age = rootRounds
		contact := c.Contact()
		if contact != node.None {
			c.Send(contact, message{kind: whoseRoot})
		}
	}
}

// rootToTell is what the peer tells a neighbour. A root's own age counts its wait.
func (p *peer) rootToTell(c *context) root {
	if p.root.peer == c.Self() {
		return root{p.root.peer, 1}
	}
	return root{p.root.peer, p.root.age + 1}
}

func (p *peer) hearRoot(c *context, r root) {
	better := r.peer < p.root.peer || r.peer == p.root.peer && r.age < p.root.age
	if better && r.peer != node.None && r.peer != c.Self() && r.age <= rootRounds {
		p.root = r
	}
}

// onWhoseRoot links to a root that is not the peer's own.
func (p *peer) onWhoseRoot(c *context, asker node.Peer) {
	if asker != p.root.peer {
		p.connect(c, asker, node.None)
	}
}
