package tickets

import (
	"fmt"
	"slices"

	"peerscope/tickets/ring"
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

	console world.Peer
	silent  []world.Peer
	callAt  int // the cycle in which to call them again
}

// A callAnswer is what the console shows the operator.
type callAnswer struct {
	peer  world.Peer
	phase Phase
	epoch uint32
}

// Unanswered returns the peers that a refounding is waiting for.
func (c *Cluster) Unanswered() []world.Peer { return c.silent }

func (c *Cluster) beginRefounding() {
	if c.Phase == Running {
		c.enter(RollCall)
	}
}

func (c *Cluster) enter(phase Phase) {
	c.Phase, c.callAt, c.silent = phase, 0, slices.AppendSeq(c.silent[:0], c.peers())
	for _, p := range c.silent {
		c.t.notes[p.Slot()].answered = false
	}
}

func (c *Cluster) noteAnswer(a callAnswer) {
	if a.phase == c.Phase && a.epoch == c.Epoch && c.t.w.Alive(a.peer) {
		c.t.notes[a.peer.Slot()].answered = true
	}
}

// operate plays one cycle of a refounding, and begins one for the simulated operator.
func (c *Cluster) operate() {
	t := c.t
	if t.settings.RefoundAfter > 0 && c.StrandedFor >= t.settings.RefoundAfter {
		c.beginRefounding()
	}
	if c.Phase == Running {
		return
	}
	if !t.w.Alive(c.console) {
		c.console, c.callAt = c.randomPeer(), 0
	}
	if c.console == world.None {
		return
	}
	c.silent = slices.DeleteFunc(c.silent, func(p world.Peer) bool { return !t.w.Alive(p) || t.notes[p.Slot()].answered })
	switch {
	case len(c.silent) > 0:
	case c.Phase == RollCall:
		c.Epoch++
		t.peers.Env().epochs[c.Number] = c.Epoch
		c.enter(Stopping)
	default:
		c.Phase, c.silent = Running, nil
		c.found(c.console)
		t.metrics.refoundings.Add(1)
	}
	c.callSilent()
}

// callSilent has the console call those who have not answered, once in a round trip.
func (c *Cluster) callSilent() {
	t := c.t
	if t.cycle < c.callAt {
		return
	}
	c.callAt = t.cycle + int(t.w.Config().RoundTrip(name)) + 1
	for _, p := range c.silent {
		t.peers.Post(c.console, 0, message{kind: placeCall, phase: c.Phase, Header: ring.Header{Epoch: c.Epoch, Subject: ring.ID{Peer: p}}})
	}
}

func (c *Cluster) found(founder world.Peer) {
	c.monitor.Reset(len(c.Tickets))
	c.deaths = c.deaths[:0]
	c.activate(founder)
	c.t.peers.Post(founder, 0, message{kind: found, Header: ring.Header{Epoch: c.Epoch}})
}

// Refound is the operator's event.
const Refound = "refound"

var refoundAction = world.Action{
	Name: Refound,
	Help: "Stop every peer of a ticket cluster and found it anew, once all have answered. `value` is the cluster's number, from 0; without one, all clusters.",
	Check: func(s *world.Scenario, e world.Event) error {
		setting, err := s.Setting("tickets.clusters")
		if err != nil {
			return err
		}
		clusters := int(setting.Value().(int64))
		for i := range clusters {
			if refounds(e, i) && e.Peer == nil && e.Fraction == 0 {
				return nil
			}
		}
		return fmt.Errorf("refound takes only a value, the number of a cluster from 0 to %d", clusters-1)
	},
}

// refounds reports whether a refound event applies to a cluster.
func refounds(e world.Event, cluster int) bool {
	return e.Value == nil || fmt.Sprint(e.Value) == fmt.Sprint(cluster)
}
