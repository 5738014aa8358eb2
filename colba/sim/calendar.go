package sim

import (
	"math"
	"math/bits"
	"slices"
)

// event wakes a task, unless the task's version has moved on.
type event struct {
	at      float64
	task    int32
	version uint32
}

// calendar gives out events in order of time (Brown, 1988). Those of later days
// wait unsorted on their day's page, and the pages are used round and round.
// Today's go to a slot for their minute, which sorts them without comparing.
type calendar struct {
	pages [][]event // a power of two
	// inbox has the events that are yet to go on their pages. Filing a day's
	// worth at once lets the processor fetch their pages together.
	inbox []event
	today int64
	slots [minutesPerDay]event
	// taken has a bit for each slot in use, and takenWords one for each of its words that is not 0.
	taken      [minutesPerDay / 64]uint64
	takenWords uint64
	// overflow has today's events that found their slot taken.
	overflow heap
	// opened lists the events that were on today's page.
	opened []event

	// minutes is their number in a unit of time. At 0, everything is today.
	minutes         float64
	pending, pushed int
	tuned           float64 // when pushed began to count
}

// With many more minutes than events, few events overflow.
const eventsPerDay, minutesPerDay = 96, 1024

func (c *calendar) minuteOf(at float64) int64 {
	const last = 1 << 60
	minute := at * c.minutes
	if minute < last {
		return int64(minute)
	}
	return last
}

func (c *calendar) dayOf(at float64) int64 { return int64(uint64(c.minuteOf(at)) / minutesPerDay) }

func (c *calendar) push(e event) {
	c.pending++
	c.pushed++
	c.file(e)
}

func (c *calendar) file(e event) {
	minute := uint64(c.minuteOf(e.at))
	day, slot := int64(minute/minutesPerDay), minute%minutesPerDay
	word, bit := slot/64, uint64(1)<<(slot%64)
	switch {
	case day > c.today:
		c.inbox = append(c.inbox, e)
	case c.taken[word]&bit != 0:
		c.overflow.push(e)
	default:
		c.slots[slot] = e
		c.taken[word] |= bit
		c.takenWords |= 1 << word
	}
}

func (c *calendar) dayIsOver() bool { return c.takenWords == 0 && len(c.overflow) == 0 }

// pop removes today's first event, unless it comes after until. The day must not be over.
func (c *calendar) pop(until float64) (first event, ok bool) {
	word := bits.TrailingZeros64(c.takenWords) % len(c.taken)
	first = c.slots[(64*word+bits.TrailingZeros64(c.taken[word]))%minutesPerDay]
	if len(c.overflow) > 0 && (c.takenWords == 0 || c.overflow[0].at < first.at) {
		if c.overflow[0].at > until {
			return event{}, false
		}
		c.pending--
		return c.overflow.pop(), true
	}
	if first.at > until {
		return event{}, false
	}
	c.pending--
	rest, words := c.taken[word]&(c.taken[word]-1), c.takenWords
	if rest == 0 {
		words &= words - 1
	}
	c.taken[word], c.takenWords = rest, words
	return first, true
}

func (c *calendar) page(day int64) *[]event { return &c.pages[day&int64(len(c.pages)-1)] }

func (c *calendar) emptyInbox() {
	for _, e := range c.inbox {
		page := c.page(c.dayOf(e.at))
		*page = append(*page, e)
	}
	c.inbox = c.inbox[:0]
}

// turnPage begins the next day.
func (c *calendar) turnPage() {
	c.emptyInbox()
	c.today++
	page := c.page(c.today)
	later, opened := (*page)[:0], c.opened[:0]
	for _, e := range *page {
		if c.dayOf(e.at) > c.today {
			later = append(later, e)
			continue
		}
		opened = append(opened, e)
		c.file(e)
	}
	*page, c.opened = later, opened
}

// tune fits the days to the rate of events since it was last called, for a run that is to end at until.
func (c *calendar) tune(now, until float64) {
	const leastPages = 32
	minutes := float64(c.pushed) / eventsPerDay * minutesPerDay / max(now-c.tuned, until-now, 1e-300)
	pages := max(leastPages, 1<<bits.Len(uint(2*c.pending/eventsPerDay)))
	c.pushed, c.tuned = 0, now
	if minutes <= 1.5*c.minutes && c.minutes <= 1.5*minutes && pages <= 2*len(c.pages) {
		return
	}
	all := slices.Concat(append(c.pages, c.inbox)...)
	for !c.dayIsOver() {
		e, _ := c.pop(math.Inf(1))
		all = append(all, e)
	}
	*c = calendar{pages: make([][]event, pages), minutes: minutes, pending: len(all), tuned: now}
	c.today = c.dayOf(now)
	for _, e := range all {
		c.file(e)
	}
	c.emptyInbox()
	c.inbox = nil // it will not be as long again
}

// heap has the earliest event first. container/heap would allocate for each.
type heap []event

func (h *heap) push(e event) {
	*h = append(*h, e)
	h.raise(len(*h)-1, e)
}

func (h heap) raise(hole int, e event) {
	for hole > 0 && e.at < h[(hole-1)/2].at {
		h[hole] = h[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	h[hole] = e
}

// pop sinks the hole to the bottom, and raises the last event from there.
func (h *heap) pop() event {
	all := *h
	first, last, hole := all[0], len(all)-1, 0
	for child := 1; child < last; child = 2*hole + 1 {
		if all[child+1].at < all[child].at {
			child++
		}
		all[hole], hole = all[child], child
	}
	all.raise(hole, all[last])
	*h = all[:last]
	return first
}
