package colba

import (
	"slices"

	"peerscope/world"
)

// request is one request on its way. Its times count from the start of the
// current cycle, which lets them be small.
type request struct {
	// rand draws its service times, which are thus the same under every policy.
	rand world.Rand
	born float32
	// at is when it reaches its next service. While an instance holds it, it is
	// the service that the instance must give each request before this one is done.
	at          float32
	work        float32
	from        world.Peer // None if the exchange sends it
	chain, step uint8
	tries       uint8
}

const (
	// maxTries is how often a request is delivered for one step before it is dropped.
	maxTries = 4
	// unbound is the topic of an instance that gets no requests. The other topics
	// are the chains' numbers and, after them, the wildcard of a shared service.
	unbound = 255
)

type instance struct {
	peer    world.Peer
	held    uint16
	topic   uint8
	warming uint8 // cycles until it takes requests again
}

// pool is one microservice.
type pool struct {
	instances []instance
	closed    int       // how many of them have gone since the last cycle
	inbox     []request // waiting at the exchange
	held      []request // at the instances, in their order
	// By topic: the instances planned, those bound, and those that take requests.
	wanted, bound []int
	ready         [][]int32
	changes       []change // by chain, for observers
	settled       bool     // ready is right for this cycle too
	settledSize   int
}

func (p *pool) size() int     { return len(p.instances) - p.closed }
func (p *pool) wildcard() int { return len(p.wanted) - 1 }
func (p *pool) shared() bool  { return p.wanted[p.wildcard()] > 0 }

// topic is where a chain's requests go.
func (p *pool) topic(chain int) int {
	if p.shared() {
		return p.wildcard()
	}
	return chain
}

// deployment is one policy's exchange, bindings and controller.
type deployment struct {
	sys    *System
	policy string
	pools  []pool
	net    *world.Net
	rand   *world.Rand

	terms    []terms // by chain
	planned  []int   // the pools' sizes at the last plan
	outdated bool    // a bound has changed since

	arrived  int
	measures []measure // by chain
	metrics
	rules

	// Buffers that every pool uses in turn.
	sorted, queue, spare []request
	targets, ends        []int32
}

func newDeployment(s *System, policy string, services int) *deployment {
	chains := len(s.chains)
	d := &deployment{
		sys: s, policy: policy, pools: make([]pool, services), rand: s.w.Stream("colba routing"),
		terms: make([]terms, chains), planned: make([]int, services), measures: make([]measure, chains), outdated: true,
	}
	for i := range d.pools {
		d.pools[i] = pool{wanted: make([]int, chains+1), bound: make([]int, chains+1), ready: make([][]int32, chains+1), changes: make([]change, chains)}
	}
	d.addMetrics()
	return d
}

// rebind brings every pool's bindings in line with the plan.
func (d *deployment) rebind() {
	for i := range d.pools {
		p := &d.pools[i]
		if p.settled && p.closed == 0 && p.settledSize == len(p.instances) && slices.Equal(p.bound, p.wanted) {
			continue
		}
		if p.closed > 0 {
			d.removeClosed(p)
		}
		d.bindShortfall(p)
		for topic := range p.ready {
			p.ready[topic] = p.ready[topic][:0]
		}
		p.settled, p.settledSize = true, len(p.instances)
		for i := range p.instances {
			if in := &p.instances[i]; in.warming > 0 {
				in.warming--
				p.settled = false
			} else if in.topic != unbound {
				p.ready[in.topic] = append(p.ready[in.topic], int32(i))
			}
		}
	}
}

// removeClosed forgets the instances that have gone. What they had not
// acknowledged is delivered again, and its work starts over.
func (d *deployment) removeClosed(p *pool) {
	instances, held, rest := p.instances[:0], p.held[:0], p.held
	for _, in := range p.instances {
		own := rest[:in.held]
		rest = rest[in.held:]
		if d.sys.w.Alive(in.peer) {
			instances, held = append(instances, in), append(held, own...)
			continue
		}
		if in.topic != unbound {
			p.bound[in.topic]--
		}
		for _, r := range own {
			r.from = world.None
			d.redeliver(p, r)
		}
	}
	p.instances, p.held, p.closed = instances, held, 0
}

// bindShortfall fills the topics that lack instances: first with unbound ones,
// which cost nothing, then with other topics' surplus.
func (d *deployment) bindShortfall(p *pool) {
	short := 0
	bind := func(in *instance) {
		for short < len(p.wanted) && p.bound[short] >= p.wanted[short] {
			short++
		}
		if in.topic = unbound; short < len(p.wanted) {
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
		if in.topic == unbound || p.bound[in.topic] <= p.wanted[in.topic] {
			continue
		}
		p.bound[in.topic]--
		// An instance that begins to serve all chains need not stop for it.
		if bind(in); in.topic != unbound && !p.shared() {
			in.warming = uint8(d.sys.settings.MoveCycles)
			d.moves.Add(1)
		}
	}
}

// admit lets a new request in, unless its chain is being shed.
func (d *deployment) admit(r request) {
	d.arrived++
	if share := d.terms[r.chain].Admitted; share < 1 && !d.rand.Chance(share) {
		d.drop(&r)
		return
	}
	d.publish(&r)
}

// publish hands a request to the exchange, for the step that it has reached.
func (d *deployment) publish(sent *request) {
	s, step := d.sys.settings, d.sys.chains[sent.chain].Steps[sent.step]
	p := &d.pools[step.Service]
	p.inbox = append(p.inbox, *sent)
	r := &p.inbox[len(p.inbox)-1]
	r.at += float32(d.overhead)
	r.tries = 0
	switch d.law {
	case exponential:
		r.work = float32(r.rand.Exp(step.Time))
	case pareto:
		r.work = float32(r.rand.Pareto(step.Time, s.ParetoShape))
	default:
		r.work = float32(step.Time)
	}
}

// redeliver queues a request for the start of the next pass over its pool.
func (d *deployment) redeliver(p *pool, r request) {
	if r.tries++; r.tries == maxTries {
		d.drop(&r)
		return
	}
	r.at = 0
	p.inbox = append(p.inbox, r)
}

// route picks a random ready instance of its topic for each request that is
// due, and leaves them in d.sorted, where instance i's end at d.ends[i].
func (d *deployment) route(p *pool) {
	const stays, unroutable = -1, -2
	d.ends, d.targets = resize(d.ends, len(p.instances)+1), resize(d.targets, len(p.inbox))
	ends, targets, random := d.ends, d.targets, *d.rand
	clear(ends)
	for i := range p.inbox {
		r := &p.inbox[i]
		topic := p.topic(int(r.chain))
		switch ready := p.ready[topic]; {
		case r.at < 1 && len(ready) > 0:
			targets[i] = ready[random.IntN(len(ready))]
			ends[targets[i]+1]++
		case p.bound[topic] > 0:
			targets[i] = stays
		default:
			targets[i] = unroutable
		}
	}
	*d.rand = random
	for i := range p.instances {
		ends[i+1] += ends[i]
	}
	d.sorted = resize(d.sorted, int(ends[len(p.instances)]))
	staying := p.inbox[:0]
	for i, target := range targets {
		switch r := &p.inbox[i]; {
		case target >= 0:
			d.sorted[ends[target]] = *r
			ends[target]++
		case target == stays && len(staying) < d.backlogLimit(p):
			r.at, r.born = max(0, r.at-1), r.born-1
			staying = append(staying, *r)
		default:
			d.drop(r)
		}
	}
	p.inbox = staying
}

// backlogLimit is how many requests the exchange keeps for a service from one
// cycle to the next.
func (d *deployment) backlogLimit(p *pool) int {
	return len(p.instances) * max(d.sys.settings.QueueLimit, defaults.QueueLimit)
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
