package tickets

import (
	"fmt"
	"slices"

	"peerscope/tickets/ring"
	"peerscope/world"
)

// joinLeases is ample time for a join.
const joinLeases = 5

// faultCount is the observer's count of a cluster's faults. It decides whether
// a stranded ticket is bad luck or a broken promise.
type faultCount struct {
	// allowance is how many more members or witnesses may go. It is renewed whenever the ring is ready.
	allowance int
	// exceeded is set by one departure more, until the ring is ready again.
	exceeded bool
	// anyDeparture is set once a peer has gone, or if the cluster had none to found it.
	// Until then nothing excuses a stranding that stays, even in a ring that was never ready.
	anyDeparture bool
	// recent has the cycles of the last k+1 departures. Those of joiners and proposed witnesses do their harm later.
	recent []int
	// servedAt is the last cycle with a grant, or with nobody waiting for a free ticket.
	servedAt int
}

// promised is the number of crashes that a cluster must bear: k, unless it has too few tickets or peers.
func (c *Cluster) promised() int {
	return max(0, min(c.t.ringEnv.K, c.t.ringEnv.MinMembers()-1, (c.size-2)/2))
}

// noteDeparture counts a fault, unless the peer was only a bystander.
func (c *Cluster) noteDeparture(p world.Peer) {
	c.size--
	c.anyDeparture = true
	if c.t.running(p) != nil || c.t.notes[p.Slot()].active {
		c.exceeded = c.exceeded || c.allowance == 0
		c.allowance = max(0, c.allowance-1)
		c.recent = append(c.recent, c.t.cycle)
		if len(c.recent) > c.t.ringEnv.K+1 {
			c.recent = slices.Delete(c.recent, 0, 1)
		}
	}
}

// countFaults follows updateTickets. A live witness that goes unheard is a
// fault too, and the observer cannot tell how many of those there are.
func (c *Cluster) countFaults() {
	if c.Waiting == 0 || c.Count(Free) == 0 {
		c.servedAt = c.t.cycle
	}
	c.recent = slices.DeleteFunc(c.recent, func(cycle int) bool { return c.t.cycle > cycle+joinLeases*int(c.t.ringEnv.Lease) })
	due := c.promised() - len(c.recent)
	switch {
	case c.Phase == Stopping || len(c.Ranges()) == 0:
		c.allowance, c.exceeded = 0, true
	case slices.ContainsFunc(c.Ranges(), c.missesLiveWitness):
		c.allowance = 0
	case (c.exceeded && due >= 0 || c.allowance < due) && c.unready() == nil:
		c.allowance, c.exceeded = due, false
	}
}

func (c *Cluster) missesLiveWitness(r ring.Range) bool {
	e := &c.t.ringEnv
	n := ring.Running(e, c.t, r.Record.Member)
	return n != nil && n.Role == ring.Member && slices.ContainsFunc(n.Record.Witnesses.All(), func(seat ring.ID) bool {
		until, _ := n.LastAlive(seat)
		return until <= e.Now && c.t.w.Alive(seat.Peer)
	})
}

// unready says why the promised crashes could now strand a ticket.
func (c *Cluster) unready() error {
	crashes, holding := c.promised(), 0
	for _, r := range c.Ranges() {
		member, witnesses := r.Record.Member.Peer, r.Record.Witnesses.Len()
		switch {
		case r.State != ring.Held && !r.Passing || r.State == ring.Stranded:
			return fmt.Errorf("ticket %d of %v is %v", r.Record.Ticket, member, c.Tickets[r.Record.Ticket].State)
		case r.Able-crashes < ring.Majority(witnesses):
			return fmt.Errorf("%v has %d of %d witnesses, too few for %d crashes", member, r.Able, witnesses, crashes)
		case r.NeedsFormerWitnesses(&c.t.ringEnv, c.t, crashes):
			return fmt.Errorf("%v still depends on its former witnesses, too few for %d crashes", member, crashes)
		case r.State == ring.Held:
			holding++
		}
	}
	if holding <= crashes {
		return fmt.Errorf("the ring has %d members, too few for %d crashes", holding, crashes)
	}
	return nil
}

// checkStranding keeps the operator from hiding a fault of the protocol.
func (c *Cluster) checkStranding() {
	if c.StrandedFor == 1 && !c.exceeded && c.t.ringEnv.Flaw == ring.Sound {
		c.t.w.Violate(name, "cluster %d: %d tickets are stranded within k faults", c.Number, c.Count(Stranded))
	}
}

// Recovered implements world.Recoverer: every ticket is in use or on offer, those
// who wait are being served, and the ring is ready for k more crashes.
func (t *Protocol) Recovered() error {
	for _, c := range t.clusters {
		if err := c.recovered(); err != nil && c.size > 0 {
			return fmt.Errorf("cluster %d: %w", c.Number, err)
		}
	}
	return nil
}

// Excused implements hunt.Excuser.
func (t *Protocol) Excused() bool { return slices.ContainsFunc(t.clusters, (*Cluster).excused) }

// excused reports whether more than k faults have stranded tickets, and no operator will refound the cluster.
func (c *Cluster) excused() bool {
	return c.size > 0 && c.exceeded && c.anyDeparture && c.StrandedFor > 0 && c.t.settings.RefoundAfter == 0
}

func (c *Cluster) recovered() error {
	if c.Phase != Running {
		return fmt.Errorf("the refounding waits for %d peers", len(c.silent))
	}
	if c.excused() { // only the other tickets must come back
		return c.stuckTicket(Stranded)
	}
	if err := c.stuckTicket(Free); err != nil {
		return err
	}
	if c.t.cycle > c.servedAt+joinLeases*int(c.t.ringEnv.Lease) {
		return fmt.Errorf("%d peers wait while %d tickets are free", c.Waiting, c.Count(Free))
	}
	return c.unready()
}

// stuckTicket names a ticket that, for a lease or a slow hand-over, has not been free, owned or in the excused state.
// A hand-over that has been completed counts too, even if the next began within the same cycle.
func (c *Cluster) stuckTicket(excused State) error {
	// A lease allows only for the mean jitter. A hand-over is a consent and a commit, and each waits for a turn.
	handOver := 2 * (roundUp(c.t.w.Config().RoundTrip(name)) + 1)
	lately := min(max(int(c.t.ringEnv.Lease), handOver), TimelineCycles, c.t.cycle)
	for i, ticket := range c.Tickets {
		fine := false
		for back := 0; back < lately && !fine; back++ {
			past := c.Past(c.t.cycle - back)[i]
			handedOver := past.State == Passing && past.Coordinator != ticket.Coordinator
			fine = past.State == Free || past.State == Owned || past.State == excused || handedOver
		}
		if !fine {
			return fmt.Errorf("ticket %d of %v is %v", i, ticket.Coordinator, ticket.State)
		}
	}
	return nil
}
