package dimexchange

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

// ageRoot runs once for each visit, whose pace follows the network's.
func (s *swapper) ageRoot(c *swapContext) {
	s.root.age++
	if s.root.peer == node.None || s.root.peer != c.Self() && s.root.age > rootRounds {
		s.root = root{peer: c.Self()}
	}
	if s.root.peer == c.Self() && s.root.age > rootRounds+retryPeriod {
		s.root.age = rootRounds
		if contact := c.Contact(); contact != node.None {
			c.Send(contact, swap{kind: whoseRoot})
		}
	}
}

// toldRoot is what the peer tells a neighbour. A root's own age counts its wait.
func (s *swapper) toldRoot(c *swapContext) root {
	if s.root.peer == c.Self() {
		return root{s.root.peer, 1}
	}
	return root{s.root.peer, s.root.age + 1}
}

func (s *swapper) hearRoot(c *swapContext, r root) {
	better := r.peer < s.root.peer || r.peer == s.root.peer && r.age < s.root.age
	if better && r.peer != node.None && r.peer != c.Self() && r.age <= rootRounds {
		s.root = r
	}
}

// onWhoseRoot links to a root that is not the peer's own.
func (s *swapper) onWhoseRoot(c *swapContext, asker node.Peer) {
	if asker != s.root.peer {
		s.connect(c, asker, node.None)
	}
}
