package tickets

import (
	"slices"

	"peerscope/world"
)

// Phase is how far a refounding has come.
type Phase uint8

// The phases.
const (
	Running  Phase = iota
	RollCall       // nothing is stopped until everyone has been heard, so a partition costs nothing
	Stopping
)

// The operator refounds a cluster without assuming that the old core has
// stopped: it makes sure. From a console at one peer it tells every running
// peer to drop its ticket and enter the new epoch, and founds that epoch only
// when each has acknowledged or died. Its one privilege is an inventory of the
// running peers; its messages meet the same loss and partitions as any other.
type operator struct {
	Phase Phase
	// StrandedFor counts the cycles for which some ticket has been stranded.
	StrandedFor int

	console world.Peer
	silent  []world.Peer
}

// Unanswered returns the peers that a refounding is waiting for.
func (c *Cluster) Unanswered() []world.Peer { return c.silent }

func (c *Cluster) beginRefounding() {
	if c.Phase == Running {
		c.enter(RollCall)
	}
}

func (c *Cluster) enter(phase Phase) {
	c.Phase, c.silent = phase, slices.AppendSeq(c.silent[:0], c.peers())
}

func (c *Cluster) operate() {
	t := c.t
	if after := t.settings.RefoundAfter; after > 0 && c.StrandedFor >= after {
		c.beginRefounding()
	}
	if c.Phase == Running {
		return
	}
	if !t.w.Alive(c.console) {
		if c.console = c.anyone(t.rand); c.console == world.None {
			return
		}
	}
	c.silent = slices.DeleteFunc(c.silent, func(p world.Peer) bool { return !t.w.Alive(p) || c.call(p) })
	switch {
	case len(c.silent) > 0:
	case c.Phase == RollCall:
		c.Epoch++ // from here on, newcomers start in the new epoch
		c.enter(Stopping)
	default:
		c.Phase, c.silent = Running, nil
		c.found(c.console)
		t.metrics.refoundings.Add(1)
	}
}

// call reports whether a peer has acknowledged the console's message.
func (c *Cluster) call(p world.Peer) bool {
	t, remote := c.t, p != c.console
	if remote && !t.announcements.Send(c.console, p) {
		return false
	}
	if o := &t.peers[p.Slot()]; c.Phase == Stopping && o.epoch != c.Epoch {
		o.epoch, o.contact = c.Epoch, c.console
		if proc := t.running(p); proc != nil {
			proc.Restart(c.Epoch)
			proc.askAt, proc.unanswered = 0, false
			t.releaseIfIdle(proc)
		}
	}
	return !remote || t.announcements.Send(p, c.console)
}
