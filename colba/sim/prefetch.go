package sim

import "peerscope/internal/hugepage"

// A large system waits for memory most of the time. These functions read what
// will soon be needed in short loops, so that it is all fetched at once. They
// change no result.

// cachedTasks is about how many fit in the processor's nearer caches.
const cachedTasks = 4096

// extend adds a zero to a table that is read at random.
func extend[T any](table []T) []T {
	if len(table) == cap(table) {
		grown := make([]T, len(table), len(table)+len(table)/4+16)
		hugepage.Advise(grown)
		copy(grown, table)
		table = grown
	}
	return table[:len(table)+1]
}

// prefetchDay is for the day's events: their tasks, those tasks' instances, and
// the first calls that these hold.
func (s *Sim) prefetchDay() {
	if len(s.tasks) <= cachedTasks {
		return
	}
	for _, e := range s.events.opened {
		s.fetched += int(s.tasks[e.task].version)
	}
	s.ahead = s.ahead[:0]
	for _, e := range s.events.opened {
		if t := &s.tasks[e.task]; t.instance != None && t.version == e.version {
			s.ahead = append(s.ahead, s.instances[t.instance].held)
		}
	}
	s.prefetchLists()
}

// prefetchPicks is for the instances that a queue's next calls will go to.
func (s *Sim) prefetchPicks(q *queue) {
	if len(s.tasks) <= cachedTasks || s.Dispatch == Competing {
		return
	}
	for _, pick := range q.picks {
		s.fetched += int(s.instances[q.readyAt(pick)].peer)
	}
}

// prefetchLists reads the first tasks of the lists in s.ahead.
func (s *Sim) prefetchLists() {
	const depth = 6
	for range depth {
		left := 0
		for _, l := range s.ahead {
			s.ahead[left] = taskList{head: s.tasks[max(l.head, 0)].next, length: l.length - 1}
			if l.length > 1 {
				left++
			}
		}
		s.ahead = s.ahead[:left]
	}
}
