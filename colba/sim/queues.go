package sim

import "math/bits"

const (
	// MaxPriority is served first. Priority 0 is also that of a bucket's excess.
	MaxPriority = 9
	// MaxTries is how often a call is delivered before its request is dropped.
	MaxTries = 4
	// retryAfter is when a call that the network lost is published again.
	retryAfter = 1
)

// taskList is linked through task.next.
type taskList struct{ head, tail, length int32 }

func (s *Sim) addLast(l *taskList, id int32) {
	if l.length == 0 {
		l.head = id
	} else {
		s.tasks[l.tail].next = id
	}
	l.tail = id
	l.length++
	s.tasks[id].state = waiting
}

func (s *Sim) takeFirst(l *taskList) int32 {
	id := l.head
	l.head = s.tasks[id].next
	l.length--
	return id
}

type queue struct {
	ready          []Instance // those that would take a call now
	picks          []uint64   // random numbers, drawn ahead so that their instances can be prefetched
	waiting, limit int
	occupied       uint16 // a bit for each priority with calls
	byPriority     [MaxPriority + 1]taskList
}

// Route sends a chain's calls of a service to a queue, with a priority.
func (s *Sim) Route(chain, service, queue, priority int) {
	for i := s.chains[chain].first; i < s.chains[chain].end; i++ {
		n := &s.nodes[i]
		if n.service == int32(service) {
			n.queue, n.priority = int32(queue), uint8(priority)
		}
	}
}

// Limit sets how many calls may wait in a queue. At a limit of 0, those that wait now are routed anew.
func (s *Sim) Limit(queue, limit int) {
	q := &s.queues[queue]
	q.limit = limit
	for limit == 0 && q.waiting > 0 {
		s.schedule(s.take(q, q.highest()), retrying, s.now)
	}
}

// Waiting is the number of calls in a queue.
func (s *Sim) Waiting(queue int) int { return s.queues[queue].waiting }

func (q *queue) highest() int { return bits.Len16(q.occupied) - 1 }

func (s *Sim) take(q *queue, priority int) int32 {
	id := s.takeFirst(&q.byPriority[priority])
	q.waiting--
	if q.byPriority[priority].length == 0 {
		q.occupied &^= 1 << priority
	}
	return id
}

// publish hands a call to an instance or leaves it in its queue. A full queue drops a call of its lowest priority.
func (s *Sim) publish(id int32) {
	t := &s.tasks[id]
	n := &s.nodes[t.node]
	q, priority := &s.queues[n.queue], int(n.priority)
	if len(q.ready) > 0 && q.waiting == 0 {
		s.send(id, q)
		return
	}
	if t.excess {
		priority = 0
	}
	full, lowest := q.waiting >= q.limit, bits.TrailingZeros16(q.occupied)
	if full && lowest >= priority {
		s.drop(id)
		return
	}
	s.addLast(&q.byPriority[priority], id)
	q.waiting++
	q.occupied |= 1 << priority
	if full {
		s.drop(s.take(q, lowest))
	}
}

// drain sends a queue's calls to instances for as long as they take them.
func (s *Sim) drain(queue int32) {
	if queue == None {
		return
	}
	for q := &s.queues[queue]; q.waiting > 0 && len(q.ready) > 0; {
		s.send(s.take(q, q.highest()), q)
	}
}

// send picks a call's instance. A competing one keeps the slot free while the
// call is under way, as a broker's prefetch limit makes it.
func (s *Sim) send(id int32, q *queue) {
	t := &s.tasks[id]
	t.instance, t.mark = s.pick(q), s.now
	in := &s.instances[t.instance]
	s.Calls++
	if s.Dispatch == Competing {
		in.busy++
		s.updateReady(t.instance)
	}
	if s.net != nil {
		delay := s.net.Send(t.from, in.peer)
		if delay > 0 {
			s.schedule(id, travelling, s.now+delay)
			return
		}
	}
	s.receive(id)
}

// pick returns a random ready instance.
func (s *Sim) pick(q *queue) Instance {
	if len(q.ready) == 1 {
		return q.ready[0]
	}
	if len(q.picks) == 0 {
		for range 16 {
			q.picks = append(q.picks, s.choice.Uint64())
		}
		s.prefetchPicks(q)
	}
	pick := q.picks[len(q.picks)-1]
	q.picks = q.picks[:len(q.picks)-1]
	return q.readyAt(pick)
}

func (q *queue) readyAt(random uint64) Instance {
	index, _ := bits.Mul64(random, uint64(len(q.ready)))
	return q.ready[index]
}

// retry publishes a call again after a while, or gives it up.
func (s *Sim) retry(id int32, after float64) {
	t := &s.tasks[id]
	t.instance = None
	t.tries++
	if t.tries == MaxTries {
		t.version++
		s.drop(id)
	} else {
		s.schedule(id, retrying, s.now+after)
	}
}
