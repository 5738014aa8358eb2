// Package fair shares a server's cores among its visitors, and puts the answer to a key first.
//
// Go's scheduler has no priorities: a key would wait behind every simulation that
// is ready to run. So simulations and frames queue here instead, and only as many
// run as there are cores. Whoever has used the least time goes next, which puts
// frames and light worlds before heavy ones. Work that answers a key skips the queue.
package fair

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"peerscope/tui/wake"
)

const (
	// turn is how long a worker keeps its core before Take puts it back in the queue.
	turn = 4 * time.Millisecond
	// longestTurn is when a worker loses its core anyway, so that one that never asks again blocks nobody.
	longestTurn = 50 * time.Millisecond
	// hurryTime is how long after a key its worker skips the queue.
	hurryTime = 50 * time.Millisecond
	// slack is the most time that a worker can save up by resting, or borrow by hurrying.
	slack = 100 * time.Millisecond
)

// Cores is a queue for a number of cores.
type Cores struct {
	mu      sync.Mutex
	free    int // below zero while hurried workers run beside the others
	waiting []*Worker
	// clock is the time used by the workers at the front of the queue.
	clock time.Duration
}

// New returns a queue for n cores.
func New(n int) *Cores { return &Cores{free: n} }

// A Worker is one goroutine's place among the cores. A nil one never waits.
type Worker struct {
	cores   *Cores
	granted wake.Signal
	overrun *time.Timer

	// These are under the lock of the cores.
	used         time.Duration
	began        time.Time // zero unless it is working
	hasCore      bool
	hurriedUntil time.Time
}

// NewWorker returns a worker that has no core yet.
func (c *Cores) NewWorker() *Worker {
	w := &Worker{cores: c, granted: wake.New()}
	w.overrun = time.AfterFunc(longestTurn, w.takeCoreAway)
	w.overrun.Stop()
	return w
}

// Take returns once the worker has a core, or the context has ended. Call it again
// every few milliseconds of a long job, and call Release at the end.
func (w *Worker) Take(ctx context.Context) {
	if w == nil || !w.enqueue() {
		return
	}
	select {
	case <-w.granted:
	case <-ctx.Done():
	}
}

// enqueue reports false if the worker's turn is not over yet.
func (w *Worker) enqueue() bool {
	c := w.cores
	c.mu.Lock()
	defer c.mu.Unlock()
	if w.hasCore && time.Since(w.began) < turn {
		return false
	}
	w.stop()
	w.used = max(w.used, c.clock-slack)
	c.waiting = append(c.waiting, w)
	w.startIfHurried()
	c.startNext()
	return true
}

// Release gives the worker's core to the next in the queue.
func (w *Worker) Release() {
	if w == nil {
		return
	}
	w.cores.mu.Lock()
	defer w.cores.mu.Unlock()
	w.stop()
	w.cores.startNext()
}

// Hurry says that a user is waiting for this worker. Any goroutine may call it.
func (w *Worker) Hurry() {
	if w == nil {
		return
	}
	w.cores.mu.Lock()
	defer w.cores.mu.Unlock()
	w.hurriedUntil = time.Now().Add(hurryTime)
	w.startIfHurried()
}

func (w *Worker) startIfHurried() {
	if time.Now().Before(w.hurriedUntil) && w.used <= w.cores.clock+slack && slices.Contains(w.cores.waiting, w) {
		w.start()
	}
}

func (c *Cores) startNext() {
	for c.free > 0 && len(c.waiting) > 0 {
		next := slices.MinFunc(c.waiting, func(a, b *Worker) int { return cmp.Compare(a.used, b.used) })
		c.clock = max(c.clock, next.used)
		next.start()
	}
}

func (w *Worker) start() {
	w.leaveQueue()
	w.cores.free--
	w.hasCore, w.began = true, time.Now()
	w.overrun.Reset(longestTurn)
	w.granted.Send()
}

// stop charges the worker for its time, and leaves it with neither a core nor a place in the queue.
func (w *Worker) stop() {
	if !w.began.IsZero() {
		w.used += time.Since(w.began)
	}
	if w.hasCore {
		w.cores.free++
	}
	w.hasCore, w.began = false, time.Time{}
	w.overrun.Stop()
	w.granted.Clear()
	w.leaveQueue()
}

func (w *Worker) leaveQueue() {
	w.cores.waiting = slices.DeleteFunc(w.cores.waiting, func(other *Worker) bool { return other == w })
}

func (w *Worker) takeCoreAway() {
	w.cores.mu.Lock()
	defer w.cores.mu.Unlock()
	if w.hasCore && time.Since(w.began) >= longestTurn {
		w.hasCore = false
		w.cores.free++
		w.cores.startNext()
	}
}
