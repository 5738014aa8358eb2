package live

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"peerscope/internal/parallel"
	"peerscope/world"
)

const (
	// replayTime is how much work lies between checkpoints near the present.
	// It is about what a step back costs.
	replayTime = 15 * time.Millisecond
	// cloneShare keeps checkpoints of a large world below this share of its running time.
	cloneShare      = 0.1
	mostCheckpoints = 32
	fewCheckpoints  = 4
	// bytesPerPeer is a low guess, which spares a copy that could never be kept.
	bytesPerPeer = 400
)

// A moment is the variants' worlds after the same cycle and the same events.
type moment struct {
	worlds []*world.World
	events int // of the timeline, done so far
	// work is the time spent stepping since a checkpoint was last due, and sinceCheckpoint since one was kept.
	work, sinceCheckpoint time.Duration
	// bytes is the worlds' size, if they have been measured.
	bytes int
}

func (m *moment) cycle() int { return m.worlds[0].Cycle() }

// step runs a cycle of every world: side by side, if there are cores to spare.
func (m *moment) step(ctx context.Context) error {
	if len(m.worlds) > 1 && parallel.FreeCores() > 1 {
		err := parallel.Each(ctx, len(m.worlds), func(i int) error { return m.worlds[i].StepContext(ctx) })
		if failure, panicked := errors.AsType[*parallel.Panic](err); panicked {
			panic(failure)
		}
		return err
	}
	for _, w := range m.worlds {
		if err := w.StepContext(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (m *moment) clone() (clone moment, bytes int) {
	clone.events = m.events
	for _, w := range m.worlds {
		copied, size := w.Clone()
		// A copy shares its history, but keeps it alive after the original has moved on.
		size += len(w.History()) * len(w.Metrics()) * 8
		clone.worlds, bytes = append(clone.worlds, copied), bytes+size
	}
	return clone, bytes
}

// A checkpoint is a moment that is only ever copied.
type checkpoint struct {
	moment
	bytes int
}

// A timeline can produce any moment of a run, from the nearest checkpoint and
// the events since. No element of its slices is ever overwritten, so a copy of it
// is a fork that another goroutine may use.
type timeline struct {
	variants    []*world.Scenario
	events      []*userEvent
	checkpoints []checkpoint // in order of cycle
	budgetBytes int
	tooLarge    bool  // to keep a copy of
	uncopyable  error // why, if a protocol's state is at fault
	cloneTime   time.Duration
	// lookBack is how many cycles behind the one on show a step back or a log soon needs.
	lookBack int
	stride   int // cycles between checkpoints where they are densest
}

// build builds the worlds at cycle 0.
func (t *timeline) build(ctx context.Context) (moment, error) {
	var m moment
	for _, s := range t.variants {
		w, err := world.NewContext(ctx, s)
		if err != nil {
			return moment{}, err
		}
		w.Watch()
		m.worlds = append(m.worlds, w)
	}
	return m, nil
}

// countUpTo returns how many checkpoints lie at or before a cycle.
func (t *timeline) countUpTo(cycle int) int {
	n, _ := slices.BinarySearchFunc(t.checkpoints, cycle+1, func(c checkpoint, after int) int {
		return cmp.Compare(c.cycle(), after)
	})
	return n
}

// nearest returns the cycle from which restore would start.
func (t *timeline) nearest(cycle int) int {
	if n := t.countUpTo(cycle); n > 0 {
		return t.checkpoints[n-1].cycle()
	}
	return 0
}

// restore returns the latest moment at or before a cycle that needs no stepping.
func (t *timeline) restore(ctx context.Context, cycle int) (moment, error) {
	n := t.countUpTo(cycle)
	if n == 0 {
		return t.build(ctx)
	}
	m, _ := t.checkpoints[n-1].clone()
	return m, nil
}

// step repeats the events that followed m's cycle and runs the next. It keeps
// checkpoints densest around the cycle in focus.
func (t *timeline) step(ctx context.Context, m *moment, focus int) error {
	began := time.Now()
	t.repeatEvents(m, len(t.events))
	if err := m.step(ctx); err != nil {
		return err
	}
	m.work += time.Since(began)
	m.sinceCheckpoint += time.Since(began)
	if t.checkpointDue(m, focus) {
		t.addCheckpoint(m, focus)
	}
	if t.nearest(m.cycle()) == m.cycle() {
		m.work, m.sinceCheckpoint = 0, 0
	}
	return nil
}

func (t *timeline) checkpointDue(m *moment, focus int) bool {
	gap := m.cycle() - t.nearest(m.cycle())
	if gap == 0 || m.work < max(replayTime, time.Duration(float64(t.cloneTime)/cloneShare)) {
		return false
	}
	// With room for only a few, one close to the focus would push out the one that going back needs.
	const longestGap = 5 // lookBacks
	return t.hasRoomFor(fewCheckpoints) || focus-m.cycle() >= t.lookBack || gap >= longestGap*t.lookBack
}

// hasRoomFor reports whether the budget holds so many checkpoints, as far as their size is known.
func (t *timeline) hasRoomFor(n int) bool {
	return len(t.checkpoints) == 0 || t.checkpoints[len(t.checkpoints)-1].bytes*n <= t.budgetBytes
}

// repeatEvents does those that followed m's cycle, until so many are done.
func (t *timeline) repeatEvents(m *moment, most int) {
	for m.events < most && t.events[m.events].cycle == m.cycle() {
		for _, w := range m.worlds {
			_ = w.Do(t.events[m.events].event) // a rival may lack the peer that it names
		}
		m.events++
	}
}

// branch adds events to the present, up to last, in place of the future that was known.
func (t *timeline) branch(m *moment, last *userEvent) error {
	events := last.chain()
	for _, a := range events[m.events:] {
		if err := m.worlds[0].Do(a.event); err != nil {
			return err
		}
		for _, w := range m.worlds[1:] {
			_ = w.Do(a.event) // as in repeatActs
		}
	}
	t.follow(events)
	m.events = len(events)
	return nil
}

// follow changes to other events, and returns the last position that the old and the new ones share.
func (t *timeline) follow(events []*userEvent) position {
	shared := position{cycle: math.MaxInt - 1}
	for shared.events < min(len(events), len(t.events)) && events[shared.events] == t.events[shared.events] {
		shared.events++
	}
	for _, rest := range [][]*userEvent{events[shared.events:], t.events[shared.events:]} {
		if len(rest) > 0 {
			shared.cycle = min(shared.cycle, rest[0].cycle)
		}
	}
	t.events, t.checkpoints = events, slices.Clone(t.checkpoints[:t.countUpTo(shared.cycle)])
	return shared
}

func (t *timeline) addCheckpoint(m *moment, focus int) {
	m.work = 0
	if t.tooLarge || max(m.bytes, len(m.worlds)*m.worlds[0].Slots()*bytesPerPeer) > t.budgetBytes {
		return
	}
	var c checkpoint
	began := time.Now()
	err := parallel.Protect(func() error {
		c.moment, c.bytes = m.clone()
		return nil
	})
	if err != nil || c.bytes > t.budgetBytes {
		// This world cannot be copied or kept, so going back replays it instead.
		t.tooLarge, t.uncopyable = true, err
		return
	}
	t.cloneTime, t.stride = time.Since(began), m.cycle()-t.nearest(m.cycle())
	t.checkpoints = slices.Insert(slices.Clone(t.checkpoints), t.countUpTo(m.cycle()), c)
	t.trim(focus)
}

func (t *timeline) setBudget(bytes, focus int) {
	t.tooLarge = t.tooLarge && bytes <= t.budgetBytes
	t.budgetBytes = bytes
	t.trim(focus)
}

// trim brings the checkpoints within their budget.
func (t *timeline) trim(focus int) {
	for len(t.checkpoints) > mostCheckpoints || t.bytes() > t.budgetBytes {
		i := t.leastUseful(focus)
		t.checkpoints = slices.Concat(t.checkpoints[:i], t.checkpoints[i+1:])
	}
}

func (t *timeline) bytes() (total int) {
	for _, c := range t.checkpoints {
		total += c.bytes
	}
	return total
}

// leastUseful picks the checkpoint whose loss leaves the smallest gap for its
// distance from the focus. The gaps therefore grow with that distance.
func (t *timeline) leastUseful(focus int) int {
	if last := len(t.checkpoints) - 1; t.checkpoints[last].cycle() > focus && !t.hasRoomFor(fewCheckpoints) {
		return last // going back needs the few that there are
	}
	best, least, before := 0, math.Inf(1), 0
	for i := range len(t.checkpoints) - 1 {
		at, after := t.checkpoints[i].cycle(), t.checkpoints[i+1].cycle()
		if loss := float64(after-before) / (math.Abs(float64(at-focus)) + 1); loss < least {
			best, least = i, loss
		}
		before = at
	}
	return best
}

// gapBehind reports whether stepping back from a cycle will soon meet a long
// gap, and where that gap ends.
func (t *timeline) gapBehind(cycle int) (end int, sparse bool) {
	const fewest = 16 // with less room than this, new checkpoints would only push out others
	end = t.nearest(cycle)
	return end, end > 0 && t.hasRoomFor(fewest) && end-t.nearest(end-1) > 2*t.stride
}
