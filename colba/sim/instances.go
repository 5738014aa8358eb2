package sim

// Instance numbers a worker. The number of one that was removed is used again.
type Instance int32

type instance struct {
	peer, queue int32
	place       int32 // in its queue's ready list
	removed     bool
	slots, busy int
	// held are the calls that wait under RandomFIFO, and all of them, the next to
	// finish first, under RandomSharing.
	held taskList
	// Under sharing, progress is the service that a call present all along would
	// have had by the time updated.
	progress, updated float64
}

// Add returns a new, unbound instance that works on slots calls at full speed.
func (s *Sim) Add(peer int32, slots int) Instance {
	id := Instance(len(s.instances))
	if last := len(s.freeInstances) - 1; last >= 0 {
		id, s.freeInstances = s.freeInstances[last], s.freeInstances[:last]
	} else {
		s.instances = extend(s.instances)
	}
	s.instances[id] = instance{peer: peer, queue: None, place: None, slots: slots}
	return id
}

// Bind makes an instance take calls from a queue, or from None. It finishes those that it has.
func (s *Sim) Bind(id Instance, queue int) {
	if in := &s.instances[id]; in.queue != int32(queue) {
		s.leaveReady(in)
		in.queue = int32(queue)
		s.updateReady(id)
	}
}

// Remove ends instances. The calls that they had not finished are delivered
// again, and their work starts over.
func (s *Sim) Remove(ids []Instance) {
	if len(ids) == 0 {
		return
	}
	for _, id := range ids {
		s.Bind(id, None)
		s.instances[id].removed = true
	}
	for i := range s.tasks {
		if t := &s.tasks[i]; t.instance != None && s.instances[t.instance].removed {
			t.from = None
			s.retry(int32(i), 0)
		}
	}
	s.freeInstances = append(s.freeInstances, ids...)
}

// Holding is the number of calls at an instance.
func (s *Sim) Holding(id Instance) int {
	return s.instances[id].busy + int(s.instances[id].held.length)
}

func (s *Sim) updateReady(id Instance) {
	switch in := &s.instances[id]; {
	case in.queue == None:
	case s.Dispatch == Competing && in.busy >= in.slots:
		s.leaveReady(in)
	case in.place == None:
		q := &s.queues[in.queue]
		in.place, q.ready = int32(len(q.ready)), append(q.ready, id)
	}
}

func (s *Sim) leaveReady(in *instance) {
	if in.place == None {
		return
	}
	q := &s.queues[in.queue]
	last := q.ready[len(q.ready)-1]
	q.ready[in.place], s.instances[last].place = last, in.place
	q.ready, in.place = q.ready[:len(q.ready)-1], None
}

// receive is a call's arrival at its instance.
func (s *Sim) receive(id int32) {
	t := &s.tasks[id]
	in, n := &s.instances[t.instance], &s.nodes[t.node]
	switch {
	case s.net != nil && !s.net.Deliver(Hop{t.from, in.peer, t.mark, s.now, n.chain, n.service, int(t.tries)}):
		if s.Dispatch == Competing {
			in.busy--
			s.updateReady(t.instance)
		}
		s.retry(id, retryAfter)
	case s.Dispatch == Competing:
		s.schedule(id, working, s.now+t.work)
	case s.InstanceLimit > 0 && s.Holding(t.instance) >= s.InstanceLimit*in.slots:
		s.drop(id)
	case s.Dispatch == RandomSharing:
		s.share(in, id)
	case in.busy < in.slots:
		in.busy++
		s.schedule(id, working, s.now+t.work)
	default:
		s.addLast(&in.held, id)
	}
}

// finishWork gives the instance its next call before this one moves on.
func (s *Sim) finishWork(id int32) {
	t := &s.tasks[id]
	at := t.instance
	in := &s.instances[at]
	t.instance, t.from = None, in.peer
	switch {
	case s.Dispatch == Competing:
		in.busy--
		s.updateReady(at)
		s.drain(in.queue)
	case s.Dispatch == RandomSharing:
		s.updateProgress(in)
		s.takeFirst(&in.held)
		s.scheduleFirst(in)
	case in.held.length > 0:
		next := s.takeFirst(&in.held)
		s.schedule(next, working, s.now+s.tasks[next].work)
	default:
		in.busy--
	}
	s.finishStep(id)
}

// share adds a call to those that an instance works on at once.
func (s *Sim) share(in *instance, id int32) {
	s.updateProgress(in)
	t := &s.tasks[id]
	t.state, t.mark = waiting, in.progress+t.work
	if in.held.length > 0 {
		s.tasks[in.held.head].version++ // it now ends later
	}
	link := &in.held.head
	for ahead := in.held.length; ahead > 0 && s.tasks[*link].mark <= t.mark; ahead-- {
		link = &s.tasks[*link].next
	}
	t.next, *link = *link, id
	in.held.length++
	s.scheduleFirst(in)
}

// slowdown is how many times longer a call takes now than alone.
func (in *instance) slowdown() float64 {
	return float64(max(int(in.held.length), in.slots)) / float64(in.slots)
}

func (s *Sim) updateProgress(in *instance) {
	in.progress += (s.now - in.updated) / in.slowdown()
	in.updated = s.now
}

func (s *Sim) scheduleFirst(in *instance) {
	if in.held.length > 0 {
		left := max(0, s.tasks[in.held.head].mark-in.progress)
		s.schedule(in.held.head, working, s.now+left*in.slowdown())
	}
}
