package tickets

import (
	"iter"

	"peerscope/tickets/ring"
	"peerscope/world"
)

// A Cluster is one set of tickets with its core and its bystanders, seen from outside.
type Cluster struct {
	Number int
	Epoch  uint32
	// Tickets is the state of each ticket after the last cycle.
	Tickets []Ticket
	// Waiting counts the peers that want a ticket and have none.
	Waiting int

	// StrandedFor counts the cycles for which some ticket has been stranded.
	StrandedFor int

	t    *Protocol
	size int // its live peers
	// active lists the peers that want a ticket or have a tenure, in the order in which they came.
	active   []world.Peer
	monitor  ring.Monitor
	counts   [Stranded + 1]int // of Tickets, by state
	timeline []Ticket          // a row of Tickets for each of the last TimelineCycles
	holders  []holder          // by ticket, for the checker

	gossiped   [2][]cohort // by epidemic
	deliveries deliveries
	operator
	exclusionLog
	faultCount
}

func newCluster(t *Protocol, number int) *Cluster {
	size := t.settings.Size
	c := &Cluster{t: t, Number: number, Tickets: make([]Ticket, size), holders: make([]holder, size)}
	c.timeline = make([]Ticket, TimelineCycles*size)
	c.monitor.Reset(size)
	c.exceeded = true // nothing is promised before there is a ring
	return c
}

// peers visits the cluster's live peers.
func (c *Cluster) peers() iter.Seq[world.Peer] {
	return func(yield func(world.Peer) bool) {
		w := c.t.w
		for slot := c.Number; slot < w.Slots(); slot += len(c.t.clusters) {
			if p := w.PeerAt(slot); p != world.None && !yield(p) {
				return
			}
		}
	}
}

// index numbers the slots of one cluster.
func (c *Cluster) index(p world.Peer) int { return p.Slot() / len(c.t.clusters) }

// randomPeer returns a live peer of the cluster, or None if a few draws find none.
func (c *Cluster) randomPeer() world.Peer {
	live, clusters := c.t.w.Live(), len(c.t.clusters)
	for try := 0; try < 4*clusters && len(live) > 0; try++ {
		p := live[c.t.rand.IntN(len(live))]
		if p.Slot()%clusters == c.Number {
			return p
		}
	}
	return world.None
}
