package tickets

import (
	"cmp"
	"slices"

	"peerscope/world"
	"peerscope/world/node"
)

// This file is the observer's side of the applications.

func (t *Protocol) measureApplication() {
	if t.application() == NoApplication {
		return
	}
	e := t.applications.Env()
	for _, a := range e.reports {
		switch c := t.clusterOf(a.peer); {
		case e.running == Gossip:
			c.noteGossiped(a.epidemic)
		case a.published:
			c.notePublished(a.event)
		default:
			c.noteDelivered(a.peer, a.event)
		}
	}
	e.reports = e.reports[:0]
	roundTrip := wholeCycles(t.w.Config().RoundTrip(name))
	for _, c := range t.clusters {
		if e.running == Gossip {
			c.measureGossip(limited, roundTrip)
			c.measureGossip(open, roundTrip)
		} else {
			c.expireEvents(t.settings.Causal.life(roundTrip))
		}
	}
}

// A cohort is the events that an epidemic began in one cycle.
type cohort struct{ cycle, events int }

func (c *Cluster) noteGossiped(which epidemic) {
	cohorts := &c.gossiped[which]
	if len(*cohorts) == 0 || (*cohorts)[len(*cohorts)-1].cycle != c.t.cycle {
		*cohorts = append(*cohorts, cohort{cycle: c.t.cycle})
	}
	(*cohorts)[len(*cohorts)-1].events++
	c.t.metrics.gossip[which].published.AddRatio(1, 0)
}

// measureGossip counts who has the events that the peers are about to forget.
func (c *Cluster) measureGossip(which epidemic, roundTrip int) {
	t, m := c.t, c.t.metrics.gossip[which]
	m.published.AddRatio(0, 1)
	oldest := t.cycle - t.settings.Gossip.memory(roundTrip)
	c.gossiped[which] = slices.DeleteFunc(c.gossiped[which], func(old cohort) bool {
		if old.cycle == oldest {
			for p := range c.peers() {
				var seen []uint64
				if state := t.applications.At(p).state; state != nil { // or it has been paused all along
					seen = state.seen[which]
				}
				m.delivery.AddRatio(float64(len(bornSince(seen, oldest))-len(bornSince(seen, oldest+1))), float64(old.events))
			}
		}
		return old.cycle <= oldest
	})
}

// deliveries follows the causal events that are under way, numbered from 1 in order of publication.
type deliveries struct {
	live, spare []*liveEvent
	expired     uint64 // how many came before the first live one
	fullClocks  fullClocks
}

// A liveEvent is an event that has not expired, with the live peers that have delivered it.
type liveEvent struct {
	eventID
	delivered peerSet
	stamp     fullStamp
}

func (c *Cluster) notePublished(id eventID) {
	d, index := &c.deliveries, c.index(id.sender)
	if len(d.spare) == 0 {
		d.spare = append(d.spare, &liveEvent{})
	}
	r := d.spare[len(d.spare)-1]
	d.spare, d.live = d.spare[:len(d.spare)-1], append(d.live, r)
	r.eventID, r.delivered = id, r.delivered[:0]
	r.delivered.add(index)
	d.fullClocks.publish(index, d.expired+uint64(len(d.live)), d.expired, &r.stamp)
	c.t.metrics.causal.fullEntries.Add(float64(d.fullClocks.senders))
}

func (c *Cluster) noteDelivered(p world.Peer, id eventID) {
	d := &c.deliveries
	i, _ := slices.BinarySearchFunc(d.live, id.born, func(r *liveEvent, born node.Time) int { return cmp.Compare(r.born, born) })
	for i < len(d.live) && d.live[i].eventID != id {
		i++
	}
	if i == len(d.live) {
		return // it expired before the deadline or the delay was raised
	}
	r := d.live[i]
	r.delivered.add(c.index(p))
	inOrder := d.fullClocks.deliver(c.index(p), &r.stamp)
	if !inOrder {
		c.t.w.Violate(name, "%v delivered event %d of %v after one that it caused", p, r.stamp.number, id.sender)
	}
	c.t.metrics.causal.checked.Add(1)
}

func (c *Cluster) expireEvents(life int) {
	t, d := c.t, &c.deliveries
	over := 0
	for ; over < len(d.live) && t.cycle-d.live[over].born.Cycle() >= life; over++ {
		r, present, delivered := d.live[over], 0.0, 0.0
		for p := range c.peers() {
			if int(t.notes[p.Slot()].joined) < r.born.Cycle() {
				present++
				if r.delivered.has(c.index(p)) {
					delivered++
				}
			}
		}
		t.metrics.causal.delivery.AddRatio(delivered, present)
	}
	d.spare = append(d.spare, d.live[:over]...)
	d.live, d.expired = slices.Delete(d.live, 0, over), d.expired+uint64(over)
}

func (d *deliveries) forget(index int) {
	d.fullClocks.forget(index)
	for _, r := range d.live {
		r.delivered.remove(index)
	}
}

// A peerSet is a set of a cluster's peers, by index.
type peerSet []uint64

func (a peerSet) has(i int) bool { return i>>6 < len(a) && a[i>>6]>>(i&63)&1 != 0 }

func (a *peerSet) add(i int) {
	*a = world.Extend(*a, i>>6+1)
	(*a)[i>>6] |= 1 << (i & 63)
}

func (a peerSet) remove(i int) {
	if a.has(i) {
		a[i>>6] &^= 1 << (i & 63)
	}
}
