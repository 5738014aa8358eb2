package live

import (
	"slices"

	"peerscope/world"
)

// A userEvent is what a user did after some cycle. Events are chained, so that the
// versions of a run share the ones that they have in common.
type userEvent struct {
	cycle    int
	event    world.Event
	previous *userEvent
}

// chain returns a and the events before it, oldest first.
func (a *userEvent) chain() []*userEvent {
	var events []*userEvent
	for ; a != nil; a = a.previous {
		events = append(events, a)
	}
	slices.Reverse(events)
	return events
}

func lastOf(events []*userEvent) *userEvent {
	if len(events) == 0 {
		return nil
	}
	return events[len(events)-1]
}

// A position is a cycle, and how many events are done there at the least. With a cursor, it lies within that cycle.
type position struct {
	cycle, events int
	cursor        cursor
}

// A version is a run as one change left it. It holds no world, and is replayed when wanted.
type version struct {
	description string
	variants    []*world.Scenario
	last        *userEvent
	assessment
	// newStart is true if the change began another run.
	newStart bool
	// fromLesson is true if a lesson led here.
	fromLesson bool
	// replaced is true if it was undone, and another change was then made in its place.
	replaced bool

	// These say where the user left it.
	at       position
	furthest int
}

// scenarios returns what repeats the version up to a cycle: its variants, with the users' events among their own.
func (v version) scenarios(cycle int) []*world.Scenario {
	var all []*world.Scenario
	events := v.last.chain()
	for _, s := range v.variants {
		s = s.Clone()
		s.Cycles = max(cycle, 1)
		for _, a := range events {
			e := a.event
			e.At = a.cycle + 1
			s.Events = append(s.Events, e)
		}
		all = append(all, s)
	}
	return all
}

// A history lists the versions that undo and redo move along. A change goes in
// after the present one and drops none, so what was undone can always be redone.
type history struct {
	versions []version
	present  int
}

func (h *history) current() *version { return &h.versions[h.present] }

func (h *history) add(v version, most int) {
	h.present++
	h.versions = slices.Insert(h.versions, h.present, v)
	if next := h.present + 1; next < len(h.versions) {
		h.versions[next].replaced = true
	}
	if len(h.versions) > most {
		h.remove(h.leastUseful())
	}
}

func (h *history) remove(i int) {
	h.versions = slices.Delete(h.versions, i, i+1)
	if i <= h.present {
		h.present--
	}
}

// leastUseful picks the oldest version with no event that the next one lacks or, failing that, the oldest.
func (h *history) leastUseful() int {
	for i, v := range h.versions[:h.present] {
		if next := h.versions[i+1].last; v.last == nil || next != nil && next.previous == v.last {
			return i
		}
	}
	return 0
}

// runs returns the present version, and the last one of each earlier run that
// has work in it which the next run did not take over.
func (h *history) runs() []version {
	var runs []version
	for i, v := range h.versions[:h.present] {
		next := h.versions[i+1]
		if next.newStart && (v.last != nil || len(v.variants) > len(next.variants) || v.variants[0].Name != next.variants[0].Name) {
			runs = append(runs, v)
		}
	}
	return append(runs, *h.current())
}
