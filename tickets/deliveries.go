package tickets

import (
	"cmp"
	"slices"

	"peerscope/world"
	"peerscope/world/node"
)

// This file is the observer's side of the applications.

// application returns the one that runs now.
func (t *Protocol) application() string {
	if t.applications == nil {
		return NoApplication
	}
	return t.applications.Env().running
}

// switchApplication starts the application afresh when its setting has changed.
func (t *Protocol) switchApplication() {
	if t.application() == t.settings.Application {
		return
	}
	if t.applications == nil {
		t.w.Network().Building(name)
		t.applications = node.Add[application, post](t.w.Network(),
			&applicationEnv{settings: t.settings, metrics: t.metrics, groups: t.peers.Env().groups, peers: t.peers.Local(), ring: t.view}, t.applicationTraffic)
	}
	e := t.applications.Env()
	e.running, e.since = t.settings.Application, t.w.Network().Now()
	for _, c := range t.clusters {
		c.gossiped, c.deliveries = [2][]cohort{}, deliveries{}
	}
}

func (t *Protocol) measureApplication() {
	if t.application() == NoApplication {
		return
	}
	e := t.applications.Env()
	for _, a := range e.outbox {
		switch c := t.clusterOf(a.peer); {
		case e.running == Gossip:
			c.noteGossiped(a.epidemic)
		case a.published:
			c.notePublished(a.event)
		default:
			c.noteDelivered(a.peer, a.event)
		}
	}
	e.outbox = e.outbox[:0]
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
	live, spare []*reach
	expired     uint64
	judge       judge
}

// reach is an event, and the live peers that have delivered it.
type reach struct {
	eventID
	delivered audience
	truth     truth
}

func (c *Cluster) notePublished(id eventID) {
	d, index := &c.deliveries, c.index(id.sender)
	if len(d.spare) == 0 {
		d.spare = append(d.spare, &reach{})
	}
	r := d.spare[len(d.spare)-1]
	d.spare, d.live = d.spare[:len(d.spare)-1], append(d.live, r)
	r.eventID, r.delivered = id, r.delivered[:0]
	r.delivered.add(index)
	d.judge.publish(index, d.expired+uint64(len(d.live)), d.expired, &r.truth)
	c.t.metrics.causal.fullEntries.Add(float64(d.judge.senders))
}

func (c *Cluster) noteDelivered(p world.Peer, id eventID) {
	d := &c.deliveries
	i, _ := slices.BinarySearchFunc(d.live, id.born, func(r *reach, born node.Time) int { return cmp.Compare(r.born, born) })
	for i < len(d.live) && d.live[i].eventID != id {
		i++
	}
	if i == len(d.live) {
		return // it expired before the deadline or the delay was raised
	}
	r := d.live[i]
	r.delivered.add(c.index(p))
	if !d.judge.deliver(c.index(p), &r.truth) {
		c.t.w.Violate(name, "%v delivered event %d of %v after one that it caused", p, r.truth.number, id.sender)
	}
	c.t.metrics.causal.checked.Add(1)
}

func (c *Cluster) expireEvents(life int) {
	t, d := c.t, &c.deliveries
	over := 0
	for ; over < len(d.live) && t.cycle-d.live[over].born.Cycle() >= life; over++ {
		r, present, delivered := d.live[over], 0.0, 0.0
		for p := range c.peers() {
			if int(t.accounts[p.Slot()].joined) < r.born.Cycle() {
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
	d.judge.forget(index)
	for _, r := range d.live {
		r.delivered.remove(index)
	}
}

// An audience is a set of a cluster's peers, by index.
type audience []uint64

func (a audience) has(i int) bool { return i>>6 < len(a) && a[i>>6]>>(i&63)&1 != 0 }

func (a *audience) add(i int) {
	for i>>6 >= len(*a) {
		*a = append(*a, 0)
	}
	(*a)[i>>6] |= 1 << (i & 63)
}

func (a audience) remove(i int) {
	if a.has(i) {
		a[i>>6] &^= 1 << (i & 63)
	}
}
