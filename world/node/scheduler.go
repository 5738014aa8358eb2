package node

import "context"

// scheduler plays a layer's turns and events in order.
type scheduler[N, M, E any, P interface {
	*N
	Node[M, E]
}] struct {
	*Layer[N, M, E]
	// turns are those still to come in the cycle, and keys the events still to come in the step.
	turns, keys []uint64   `clone:"drop"`
	arriving    []event[M] `clone:"drop"`
	// receivers are the slots of the last batch of events that was prefetched.
	receivers [prefetchBatch]uint64
	receiving int
	_         [64]byte // keeps two cores' schedulers off one cache line
}

const (
	// interruptEvery is a few milliseconds' worth of events.
	interruptEvery = 1 << 14
	// longestConversation is the most messages that may answer each other without time passing.
	longestConversation = 1 << 20
)

func (s *scheduler[N, M, E, P]) start(p Peer) {
	P(s.enter(p)).Start(&s.c)
	s.leave()
}

func (s *scheduler[N, M, E, P]) beginCycle(turns []uint64) {
	s.turns = turns
	s.c.calendar.advance()
	s.setAlarms()
}

// run plays a step, or the next stretch of one. In a small world most have nothing due.
func (s *scheduler[N, M, E, P]) run(ctx context.Context, from, until Time) error {
	if q := &s.c.calendar; from&(step-1) == 0 {
		s.c.now, q.stepEnd = from, from+step
		noTurn := len(s.turns) == 0 || timeOf(s.turns[0]) >= from&(Cycle-1)+step
		if noTurn && *q.bucketOf(from) == 0 && len(q.instant) == 0 && until == q.stepEnd {
			return nil
		}
	}
	return s.play(ctx, from, until)
}

func (s *scheduler[N, M, E, P]) play(ctx context.Context, from, until Time) error {
	c, q := &s.c, &s.c.calendar
	due, cycleStart := q.bucketOf(from), from&^(Cycle-1)
	endKey := uint64(until-cycleStart)<<32 - 1
	large := s.isLarge()
	if from&(step-1) == 0 {
		s.keys = q.sorted(*due)
		if large {
			s.prefetchEvents(s.keys[:len(s.keys)-1], 0)
		}
	}
	defer s.leave()
	keys, turns := s.keys, s.turns
	for k, t := 0, 0; ; {
		if len(q.instant) > 0 {
			if err := s.converse(ctx, large); err != nil {
				return err
			}
		}
		c.played++
		if c.played%interruptEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		turn := endKey
		if t < len(turns) {
			turn = min(turns[t], endKey)
		}
		// At equal times a message comes before a turn, so a reply that is just in time counts.
		key := keys[k]
		switch {
		case len(q.soon) > 0 && s.lateIsFirst(key, cycleStart+timeOf(turn)):
			place := q.takeLate()
			c.now = q.late[place].at
			s.deliver(&q.late[place])
			q.unusedLate = append(q.unusedLate, place)
			if len(q.soon)*len(s.parts) > c.net.maxEvents/4 {
				s.dropLate()
			}
		case key>>32 <= turn>>32:
			if large && k%prefetchBatch == 0 {
				s.prefetchEvents(keys[k:len(keys)-1], 1)
			}
			e := &q.events[uint32(key)]
			c.now = e.at
			k++
			s.deliver(e)
		case turn < endKey:
			if large && t%prefetchBatch == 0 {
				s.prefetchTurns(turns[t:])
			}
			t++
			if slot := &s.slots[uint32(turn)]; slot.name != vacant {
				c.now, c.peer, c.message = cycleStart+timeOf(turn), &slot.identity, &noMessage
				if c.troubled {
					s.troubledTurn(&slot.node)
				} else {
					P(&slot.node).Turn(c)
				}
			}
		default:
			s.keys, s.turns = keys[k:], turns[t:]
			if until == q.stepEnd {
				q.release(*due)
				*due = 0
				s.limitEvents()
			}
			return nil
		}
	}
}

func (s *scheduler[N, M, E, P]) troubledTurn(node P) {
	for range s.c.turnsDue() {
		node.Turn(&s.c)
	}
}

func (s *scheduler[N, M, E, P]) lateIsFirst(key uint64, turnAt Time) bool {
	q := &s.c.calendar
	late := &q.late[q.soon[0]]
	return late.at <= turnAt && (key == lastKey || late.before(&q.events[uint32(key)].header))
}

// converse delivers what was sent with no delay, and the answers, until there are none.
func (s *scheduler[N, M, E, P]) converse(ctx context.Context, large bool) error {
	q := &s.c.calendar
	for round := 1; len(q.instant) > 0; round++ {
		arriving := q.instant
		q.instant, s.arriving = s.arriving[:0], arriving
		if round > longestConversation || len(arriving)*len(s.parts) > s.c.net.maxEvents/4 {
			s.c.Violate("its nodes answer each other without end while no time passes")
			for i := range arriving {
				s.drop(&arriving[i], Lost)
			}
			return nil
		}
		for i := range arriving {
			if large && i%prefetchBatch == 0 {
				s.prefetchInstant(arriving[i:])
			}
			s.c.played++
			if s.c.played%interruptEvery == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			s.deliver(&arriving[i])
		}
	}
	return nil
}

func (s *scheduler[N, M, E, P]) deliver(e *event[M]) {
	c := &s.c
	if e.to.Slot() >= len(s.slots) || s.slots[e.to.Slot()].name != e.to {
		s.drop(e, Dead)
		return
	}
	slot := &s.slots[e.to.Slot()]
	c.peer, c.message = &slot.identity, &e.header
	if (c.faulty || e.flags != 0) && !s.admit(e) {
		return
	}
	if e.from != e.to {
		c.net.load.inCycle[e.to.Slot()]++
	}
	P(&slot.node).Receive(c, e.from, &e.message)
	if c.faulty {
		s.traceEffect()
	}
	if e.payload != 0 {
		c.payloads.release(e.payload)
		c.loaded = false
	}
}
