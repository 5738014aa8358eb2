package tickets

import (
	"slices"

	"peerscope/world"
)

type gossipMetrics struct{ delivery, overflow, published *world.Mean }

func newGossipMetrics(w *world.World, prefix, when string) gossipMetrics {
	return gossipMetrics{
		w.Mean(prefix+"_delivery", "Share of the cluster that a gossiped event reaches "+when+"."),
		w.Mean(prefix+"_overflow", "Share of received events that a full buffer drops early "+when+"."),
		w.Mean(prefix+"_events", "Events per cluster per cycle "+when+"."),
	}
}

// gossip runs two epidemics side by side on the same peers, from the same urges
// to publish: in one a sender needs a ticket, in the other it does not.
type gossip struct{ limited, open epidemic }

func newGossip(c *Cluster) *gossip {
	return &gossip{epidemic{c: c, metrics: c.t.metrics.limited}, epidemic{c: c, metrics: c.t.metrics.open}}
}

func (*gossip) name() string { return Gossip }

func (g *gossip) spread() {
	g.limited.spread()
	g.open.spread()
}

func (g *gossip) publish(proc *process, holds bool) {
	if holds {
		g.limited.publish(proc.Self)
	}
	g.open.publish(proc.Self)
}

func (g *gossip) leave(p world.Peer) {
	g.limited.leave(p)
	g.open.leave(p)
}

// In an epidemic, each peer sends its buffer to a few random peers every cycle.
type epidemic struct {
	c       *Cluster
	metrics gossipMetrics
	events  journal[reach]
	// A buffer is a run of event numbers, newest first and padded with zeros.
	buffers []uint64
	sending []uint64 // the buffers as the cycle began: an event makes one hop a cycle
}

func (e *epidemic) buffer(all []uint64, index int) []uint64 {
	size := e.c.t.settings.Gossip.Buffer
	return all[index*size:][:size]
}

func (e *epidemic) spread() {
	c, t := e.c, e.c.t
	s, population := &t.settings.Gossip, float64(c.population())
	e.metrics.published.AddRatio(0, 1)
	e.events.expire(func(r *reach) bool {
		over := t.stepped-r.born > s.Lifetime
		if over {
			e.metrics.delivery.AddRatio(float64(r.delivered.size()), population)
		}
		return over
	})
	e.buffers = world.Extend(e.buffers, c.places()*s.Buffer)
	e.sending = append(e.sending[:0], e.buffers...)
	for p := range c.peers() {
		news := e.buffer(e.sending, c.index(p))
		if end := slices.IndexFunc(news, func(number uint64) bool { return number <= e.events.expired }); end >= 0 {
			news = news[:end]
		}
		for i := 0; i < s.Fanout && len(news) > 0; i++ {
			if to := c.anyone(t.applicationRand); to != world.None && to != p && t.applicationNet.Send(p, to) {
				e.receive(c.index(to), news)
			}
		}
	}
}

// receive delivers the events that are new to a peer. A full buffer drops its oldest.
func (e *epidemic) receive(index int, news []uint64) {
	buffer := e.buffer(e.buffers, index)
	for _, number := range news {
		event := e.events.get(number)
		if event.delivered.has(index) {
			continue
		}
		event.delivered.add(index)
		for i, kept := range buffer {
			if number > kept {
				buffer[i], number = number, kept
			}
		}
		if number > e.events.expired {
			e.metrics.overflow.Add(1)
		} else {
			e.metrics.overflow.Add(0)
		}
	}
}

func (e *epidemic) publish(p world.Peer) {
	number, event := e.events.add()
	event.reset(e.c.t.stepped)
	e.receive(e.c.index(p), []uint64{number})
	e.metrics.published.AddRatio(1, 0)
}

func (e *epidemic) leave(p world.Peer) {
	index := e.c.index(p)
	if index*e.c.t.settings.Gossip.Buffer < len(e.buffers) {
		clear(e.buffer(e.buffers, index))
	}
	for _, event := range e.events.live {
		event.delivered.remove(index)
	}
}
