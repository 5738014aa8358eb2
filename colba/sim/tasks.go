package sim

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

type state uint8

const (
	unused state = iota
	pausing
	retrying
	travelling
	working
	waiting // in a list, or for its branches
)

// task is a request, or one branch of a group. Tasks take most of the memory,
// and each fills one cache line.
type task struct {
	rand rand.PCG
	born float64
	work float64 // the present call's service time
	// mark is when a travelling call was sent. Under sharing it is then the
	// instance's progress at which the call ends.
	mark           float64
	node           int32
	next           int32 // in a list, or among the unused
	instance       Instance
	from           int32  // the peer that served it last
	version        uint32 // of its pending event
	state          state
	tries          uint8
	excess, failed bool
}

// detail is what a task needs only if chains have groups, repeats or a variation of their own.
type detail struct {
	size     float64 // the factor on all the request's times
	repeats  int32   // of its step, still to come
	parent   int32   // or None
	branches int32   // that it waits for
}

// detail returns a task's own or, if no chain needs them, one that is the same for all.
func (s *Sim) detail(id int32) *detail {
	if !s.detailed {
		id = 0
	}
	return &s.details[id]
}

// newTask returns a task at a node, with a random stream drawn from seeds.
func (s *Sim) newTask(node int32, seeds *rand.PCG) int32 {
	a, b := seeds.Uint64(), seeds.Uint64()
	id := s.freeTask
	if id == None {
		id = int32(len(s.tasks))
		s.tasks = extend(s.tasks)
		s.tasks[id].next = None
		if s.detailed || id == 0 {
			s.details = extend(s.details)
		}
	}
	t := &s.tasks[id]
	s.freeTask = t.next
	*t = task{version: t.version, state: waiting, node: node, instance: None, from: None}
	t.rand.Seed(a, b)
	return id
}

// admit starts a request.
func (s *Sim) admit(chain int) {
	e, id := &s.Entrances[chain], s.newTask(s.chains[chain].first, &s.arrivals)
	t := &s.tasks[id]
	t.born = s.now
	*s.detail(id) = detail{size: t.draw(1, s.chains[chain].variation), parent: None}
	e.Arrived++
	if e.Refused > 0 && rand.New(&s.choice).Float64() < e.Refused {
		s.drop(id)
		return
	}
	if !e.Bucket.Allow(s.now) {
		t.excess = true
		e.Excess++
	}
	s.enter(id, t.node)
}

// enter moves a task to the first step, from this one on, that it does not skip.
func (s *Sim) enter(id, at int32) {
	t := &s.tasks[id]
	for ; at != None; at = s.nodes[at].next {
		n := &s.nodes[at]
		if n.probability < 1 && !t.chance(n.probability) {
			continue
		}
		times := int32(n.repeat)
		if n.repeat > float64(times) && t.chance(n.repeat-float64(times)) {
			times++
		}
		t.node, s.detail(id).repeats = at, times-1
		s.waitGap(id)
		return
	}
	s.end(id)
}

func (s *Sim) waitGap(id int32) {
	t := &s.tasks[id]
	n, gap := &s.nodes[t.node], 0.0
	if n.gap > 0 {
		gap = s.detail(id).size * t.draw(n.gap, n.gapVariation)
	}
	if n.time > 0 {
		gap += s.Overhead
	}
	if gap > 0 {
		s.schedule(id, pausing, s.now+gap)
	} else {
		s.startStep(id)
	}
}

func (s *Sim) startStep(id int32) {
	t := &s.tasks[id]
	switch n := &s.nodes[t.node]; {
	case n.time > 0:
		t.work, t.tries = s.detail(id).size*s.serviceTime(t, n), 0
		s.publish(id)
	case n.branches > 0:
		s.fork(id, n)
	default:
		s.finishStep(id)
	}
}

func (s *Sim) fork(id int32, n *node) {
	s.tasks[id].state, s.detail(id).branches = waiting, n.branches
	for i := range n.branches {
		child := s.newTask(n.child+i, &s.tasks[id].rand)
		parent, t := &s.tasks[id], &s.tasks[child]
		t.excess, t.from = parent.excess, parent.from
		*s.detail(child) = detail{size: s.detail(id).size, parent: id}
		s.enter(child, t.node)
	}
}

func (s *Sim) finishStep(id int32) {
	switch t, d := &s.tasks[id], s.detail(id); {
	case t.failed:
		s.end(id)
	case d.repeats > 0:
		d.repeats--
		s.waitGap(id)
	default:
		s.enter(id, s.nodes[t.node].next)
	}
}

func (s *Sim) drop(id int32) {
	s.tasks[id].failed = true
	s.end(id)
}

// end frees a task, and reports to the caller or to the group that waits for it.
func (s *Sim) end(id int32) {
	t, parentID := &s.tasks[id], s.detail(id).parent
	t.state, t.instance, t.next, s.freeTask = unused, None, s.freeTask, id
	if parentID == None {
		s.Ended = append(s.Ended, Outcome{s.nodes[t.node].chain, t.failed, s.now - t.born})
		return
	}
	parent, group := &s.tasks[parentID], s.detail(parentID)
	parent.failed = parent.failed || t.failed
	group.branches--
	if group.branches == 0 {
		parent.from = t.from
		s.finishStep(parentID)
	}
}

func (s *Sim) serviceTime(t *task, n *node) float64 {
	switch shape := s.ParetoShape; {
	case s.Constant:
		return n.time
	case shape > 0:
		return n.time * (shape - 1) / shape * math.Exp(t.draw(1/shape, 1))
	}
	return t.draw(n.time, n.variation)
}

func (t *task) chance(p float64) bool { return rand.New(&t.rand).Float64() < p }

// draw returns a time from a gamma distribution.
func (t *task) draw(mean, variation float64) float64 {
	switch {
	case variation == 1:
		return mean * rand.New(&t.rand).ExpFloat64()
	case variation < 1e-6:
		return mean
	}
	shape := 1 / (variation * variation)
	if shape >= 1 {
		return mean * distuv.Gamma{Alpha: shape, Beta: shape, Src: &t.rand}.Rand()
	}
	// Marsaglia and Tsang's step down from shape+1, without gonum's slow call of math.Pow.
	down := math.Exp(-rand.New(&t.rand).ExpFloat64() / shape)
	return mean * down * distuv.Gamma{Alpha: shape + 1, Beta: shape, Src: &t.rand}.Rand()
}
