// Package sim follows requests through services, event by event. The planner
// confirms its formulas with it, and the live protocol runs on it.
//
// A call is published to a queue. Instances are bound to queues, and either
// compete for the calls there, or are each sent a random share at once.
//
// A Sim is plain data, so it can be copied with its world. Two of them with one
// seed meet the same requests, with the same service times, whatever their
// queues and instances.
package sim

import (
	"math"
	"math/rand/v2"
	"sort"
)

// None stands for no queue, no peer and no index.
const None = -1

// Dispatch is how calls reach instances.
type Dispatch int

const (
	// Competing keeps a call in its queue until an instance has a free slot.
	Competing Dispatch = iota
	// RandomFIFO sends it to a random instance, which serves its own in turn.
	RandomFIFO
	// RandomSharing sends it to a random instance, which works on all its own at once.
	RandomSharing
)

// Hop is a call's way to an instance. From is None for a call from a client, or
// one that is delivered again after a death.
type Hop struct {
	From, To       int32
	Sent, Arrived  float64
	Chain, Service int32
	// Failed counts the call's earlier deliveries.
	Failed int
}

// Network carries calls between the peers that instances run on.
type Network interface {
	// Send returns how long the call is under way.
	Send(from, to int32) float64
	// Deliver tells whether it arrives.
	Deliver(h Hop) bool
	// Interrupted tells Run to give up, after which the Sim must not be used.
	Interrupted() bool
}

// Outcome is a request that has ended.
type Outcome struct {
	Chain    int32
	Dropped  bool
	Response float64
}

// Sim is a set of chains, queues and instances. Its exported fields may change
// between calls of Run, except for Dispatch.
type Sim struct {
	Dispatch Dispatch
	// InstanceLimit, unless 0, is how many calls an instance holds for each slot
	// under random dispatch. It drops any more.
	InstanceLimit int
	// Overhead is a delay before every call.
	Overhead float64
	// Constant or a ParetoShape replaces the steps' own variation of service times.
	Constant    bool
	ParetoShape float64

	// Entrances has one for each chain.
	Entrances []Entrance
	// Ended grows by every request that ends. The caller empties it.
	Ended []Outcome
	// Calls counts those sent to an instance.
	Calls int

	now       float64
	nodes     []node
	chains    []chain
	queues    []queue
	instances []instance
	tasks     []task
	details   []detail // by task, if detailed
	detailed  bool
	events    calendar
	handled   uint    // events
	net       Network // only during Run

	freeTask         int32
	freeInstances    []Instance
	arrivals, choice rand.PCG
	cumulative       []float64 // the entrances' rates, summed

	ahead   []taskList // the lists being prefetched
	fetched int        // only keeps prefetching from being optimized away
}

// Entrance is where a chain's requests come in.
type Entrance struct {
	Rate float64
	// Refused is the share that is turned away.
	Refused float64
	Bucket  Bucket
	// Arrived counts all requests, and Excess those that the bucket sent last.
	Arrived, Excess int
}

// New returns a system whose queues have no instances yet. A call goes to the
// queue with its service's number until Route says otherwise.
func New(chains []Chain, queues int, seed uint64) *Sim {
	s := &Sim{Entrances: make([]Entrance, len(chains)), queues: make([]queue, queues), freeTask: None}
	s.arrivals.Seed(seed, 1)
	s.choice.Seed(seed, 2)
	for i := range s.queues {
		s.queues[i].limit = math.MaxInt
	}
	for i, c := range chains {
		first := int32(len(s.nodes))
		s.compile(c.Steps, int32(i), false)
		s.detailed = s.detailed || c.Variation > 0
		s.chains = append(s.chains, chain{first, int32(len(s.nodes)), c.Variation})
	}
	return s
}

// Run advances the clock to a time. Without a network, calls arrive at once.
func (s *Sim) Run(until float64, net Network) {
	s.net = net
	s.events.tune(s.now, until)
	total := 0.0
	s.cumulative = s.cumulative[:0]
	for _, e := range s.Entrances {
		total += e.Rate
		s.cumulative = append(s.cumulative, total)
	}
	for i := range s.queues {
		s.drain(int32(i))
	}
	// Poisson arrivals have no memory, so they may start afresh with each run.
	arrivals := rand.New(&s.arrivals)
	for next := s.now; ; {
		next += arrivals.ExpFloat64() / total
		if !(next < until) || !s.handleEvents(next) {
			break
		}
		s.admit(sort.SearchFloat64s(s.cumulative, total*(1-arrivals.Float64())))
	}
	s.handleEvents(until)
	s.net = nil
}

// handleEvents advances the clock, and reports false if it was interrupted.
func (s *Sim) handleEvents(until float64) bool {
	c := &s.events
	for {
		for c.dayIsOver() && c.today < c.dayOf(until) {
			c.turnPage()
			s.prefetchDay()
		}
		if c.dayIsOver() {
			break
		}
		e, due := c.pop(until)
		if !due {
			break
		}
		s.handled++
		if s.handled%1024 == 0 && s.net != nil && s.net.Interrupted() {
			return false
		}
		t := &s.tasks[e.task]
		if t.version != e.version {
			continue
		}
		s.now = e.at
		switch t.state {
		case travelling:
			queue := s.instances[t.instance].queue
			s.receive(e.task)
			s.drain(queue)
		case working:
			s.finishWork(e.task)
		case pausing:
			s.startStep(e.task)
		case retrying:
			s.publish(e.task)
		}
	}
	s.now = until
	return true
}

// schedule replaces the task's pending event, if it has one.
func (s *Sim) schedule(id int32, then state, at float64) {
	t := &s.tasks[id]
	t.state = then
	t.version++
	s.events.push(event{at, id, t.version})
}

// UnderWay counts the requests that have come in and not ended.
func (s *Sim) UnderWay() (requests int) {
	for i := range s.tasks {
		if s.tasks[i].state != unused && s.detail(int32(i)).parent == None {
			requests++
		}
	}
	return requests
}
