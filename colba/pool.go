package colba

import (
	"slices"

	"peerscope/colba/sim"
	"peerscope/world"
)

// unbound is the topic of an instance that gets no requests. The other topics
// are the chains' numbers and, after them, the wildcard of a shared service.
const unbound = 255

type instance struct {
	peer   world.Peer
	worker sim.Instance
	topic  uint8
	moving uint8 // cycles until it takes requests again
}

// pool is one microservice.
type pool struct {
	instances []instance
	closed    int // how many of them have gone since the last cycle
	// By topic: the instances planned, and those bound.
	planned, bound []int
	changes        []change // by chain, for observers
	settled        bool     // no instance has joined or is moving, and the plan is the same
}

func (p *pool) add(peer world.Peer, worker sim.Instance) {
	p.instances, p.settled = append(p.instances, instance{peer: peer, worker: worker, topic: unbound}), false
}

func (p *pool) wildcard() int { return len(p.planned) - 1 }
func (p *pool) shared() bool  { return p.planned[p.wildcard()] > 0 }

// topic is where a chain's requests go.
func (p *pool) topic(chain int) int {
	if p.shared() {
		return p.wildcard()
	}
	return chain
}

// rebind brings every pool's bindings in line with the plan. Binding instances to
// topics is how COLBA tells chains apart (slide "How to identify chains?").
func (d *deployment) rebind() {
	var closed []sim.Instance
	for service := range d.pools {
		p := &d.pools[service]
		if p.settled && p.closed == 0 && slices.Equal(p.bound, p.planned) {
			continue
		}
		closed = d.takeClosed(p, closed)
		d.bindShortfall(p)
		p.settled = true
		for i := range p.instances {
			in, queue := &p.instances[i], sim.None
			if in.moving > 0 {
				in.moving--
				p.settled = false
			} else if in.topic != unbound {
				queue = d.queue(service, int(in.topic))
			}
			d.sim.Bind(in.worker, queue)
		}
		// A topic without instances has no queue, and the exchange drops its calls.
		for topic, count := range p.bound {
			d.sim.Limit(d.queue(service, topic), count*d.sys.given.Services[service].Concurrency*d.backlogLimit())
		}
	}
	d.sim.Remove(closed)
}

// backlogLimit is how many calls the exchange keeps for each slot. Under random
// dispatch they wait there only while instances move.
func (d *deployment) backlogLimit() int {
	if d.sim.Dispatch == sim.Competing {
		return d.sys.settings.QueueLimit
	}
	return max(d.sys.settings.QueueLimit, defaults.QueueLimit)
}

// takeClosed moves the instances that have gone to a list.
func (d *deployment) takeClosed(p *pool, closed []sim.Instance) []sim.Instance {
	if p.closed == 0 {
		return closed
	}
	p.instances, p.closed = slices.DeleteFunc(p.instances, func(in instance) bool {
		if d.sys.w.Alive(in.peer) {
			return false
		}
		closed = append(closed, in.worker)
		if in.topic != unbound {
			p.bound[in.topic]--
		}
		return true
	}), 0
	return closed
}

// bindShortfall fills the topics that lack instances: first with unbound ones,
// which cost nothing, then with other topics' surplus.
func (d *deployment) bindShortfall(p *pool) {
	short := 0 // the first topic that may still lack instances
	bind := func(in *instance) {
		for short < len(p.planned) && p.bound[short] >= p.planned[short] {
			short++
		}
		in.topic = unbound
		if short < len(p.planned) {
			in.topic = uint8(short)
			p.bound[short]++
		}
	}
	for i := range p.instances {
		if in := &p.instances[i]; in.topic == unbound {
			bind(in)
		}
	}
	for i := range p.instances {
		in := &p.instances[i]
		if in.topic == unbound || p.bound[in.topic] <= p.planned[in.topic] {
			continue
		}
		p.bound[in.topic]--
		bind(in)
		// An instance that begins to serve all chains need not stop for it.
		if in.topic != unbound && !p.shared() {
			in.moving = uint8(d.sys.settings.MoveCycles)
			d.moves.Add(1)
		}
	}
}

// ChangeCycles is how long a change of allocation stays in StepState.
const ChangeCycles = 25

// change is the net number of instances that a chain has gained, as of a cycle.
type change struct{ by, at int }

func (c change) recent(cycle int) int {
	if cycle-c.at >= ChangeCycles {
		return 0
	}
	return c.by
}
