package tickets

import (
	"math/bits"

	"peerscope/world"
)

// An application is what a cluster's owners use their tickets for. It has a
// random stream and a class of traffic of its own, so it changes nothing in the ring.
type application interface {
	name() string
	// spread moves the events that are under way.
	spread()
	// publish starts an event from a peer that wants a ticket, and may hold one.
	publish(proc *process, holds bool)
	leave(p world.Peer)
}

func (c *Cluster) runApplication() {
	t := c.t
	if wanted := t.settings.Application; c.application == nil || c.application.name() != wanted {
		switch wanted {
		case Gossip:
			c.application = newGossip(c)
		case Causal:
			c.application = newCausal(c)
		default:
			c.application = nil
			return
		}
	}
	c.application.spread()
	for _, proc := range c.active {
		if proc.wants && t.applicationRand.Chance(t.settings.Rate) {
			t.setClock(&t.env, proc)
			c.application.publish(proc, proc.Holds(&t.env))
		}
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

func (a audience) size() int {
	n := 0
	for _, word := range a {
		n += bits.OnesCount64(word)
	}
	return n
}

// A journal holds the events that are still under way, numbered from 1 in order
// of publication. It reuses the memory of those that have expired.
type journal[E any] struct {
	live    []*E
	spare   []*E
	expired uint64
}

// add returns a new event, which may hold an old one's contents.
func (j *journal[E]) add() (number uint64, event *E) {
	if last := len(j.spare) - 1; last >= 0 {
		event, j.spare = j.spare[last], j.spare[:last]
	} else {
		event = new(E)
	}
	j.live = append(j.live, event)
	return j.expired + uint64(len(j.live)), event
}

// get returns nil for an event that has expired.
func (j *journal[E]) get(number uint64) *E {
	if number <= j.expired {
		return nil
	}
	return j.live[number-j.expired-1]
}

// expire drops the oldest events for as long as over says so.
func (j *journal[E]) expire(over func(*E) bool) {
	n := 0
	for n < len(j.live) && over(j.live[n]) {
		n++
	}
	j.spare = append(j.spare, j.live[:n]...)
	j.live = j.live[:copy(j.live, j.live[n:])]
	j.expired += uint64(n)
}

// reach is when an event was published and which live peers have delivered it.
type reach struct {
	born      int
	delivered audience
}

func (r *reach) reset(cycle int) { r.born, r.delivered = cycle, r.delivered[:0] }

func (c *Cluster) population() int {
	if len(c.t.clusters) == 1 {
		return len(c.t.w.Live())
	}
	n := 0
	for range c.peers() {
		n++
	}
	return n
}
