package ring

import "fmt"

// A Checker tests the invariant: no two running peers may use or hand out the
// same ticket. It trusts nothing but each node's own answer to Holds, and takes
// no notice of epochs, so an old core and a new one must not overlap either.
type Checker struct {
	round   uint64
	holders []holder
}

type holder struct {
	round uint64
	peer  Peer
}

// A Conflict is a breach of the invariant.
type Conflict struct {
	Ticket        int
	First, Second Peer
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("%v and %v both hold ticket %d", c.First, c.Second, c.Ticket)
}

// Begin starts the check of one instant.
func (c *Checker) Begin(tickets int) {
	if len(c.holders) != tickets {
		c.holders = make([]holder, tickets)
	}
	c.round++
}

// Add takes one running node, with e.Now on its clock.
func (c *Checker) Add(e *Env, n *Node) *Conflict {
	if !n.Holds(e) {
		return nil
	}
	for ticket := range n.Record.Span(e.Tickets).All {
		if h := c.holders[ticket]; h.round == c.round {
			return &Conflict{ticket, h.peer, n.Self}
		}
		c.holders[ticket] = holder{c.round, n.Self}
	}
	return nil
}
