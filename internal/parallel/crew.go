package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Crew does many short jobs in a row, each in parts on several cores. Between
// jobs its helpers spin for a moment, because waking a thread takes longer than a job.
type Crew struct {
	job   func(part int)
	parts []part
	// Lost is how long the caller has waited for its helpers, or done their parts for them.
	Lost time.Duration
}

type part struct {
	// The numbers of the last job that was offered, that someone took, and that is done.
	offered, done signal
	taken         atomic.Int64
	panicked      error
	_             [128]byte // keeps two parts off one cache line
}

// occupiers counts those who have work of their own for every core.
var occupiers atomic.Int32

// Occupy tells the process that a Crew would find no idle core, until the result is called.
func Occupy() (release func()) {
	occupiers.Add(1)
	return func() { occupiers.Add(-1) }
}

// FreeCores returns how many parts a Crew should have at most.
func FreeCores() int {
	if occupiers.Load() > 0 {
		return 1
	}
	return runtime.GOMAXPROCS(0)
}

// dismissed is a job's number that ends a helper.
const dismissed = 1 << 62

// NewCrew starts a helper for each part but the first. The caller must Dismiss them.
func NewCrew(parts int) *Crew {
	c := &Crew{parts: make([]part, parts)}
	for i := 1; i < parts; i++ {
		p := &c.parts[i]
		p.offered.wake, p.done.wake = make(chan struct{}, 1), make(chan struct{}, 1)
		go func() {
			for job := p.offered.await(1); job != dismissed; job = p.offered.await(job + 1) {
				c.take(i, job)
			}
		}()
	}
	return c
}

// take does a part of a job, unless someone else has taken it.
func (c *Crew) take(i int, job int64) {
	p := &c.parts[i]
	if !p.taken.CompareAndSwap(job-1, job) {
		return
	}
	p.panicked = Protect(func() error {
		c.job(i)
		return nil
	})
	p.done.set(job)
}

// Do returns when all parts of a job are done. A helper's panic is the caller's, as a *Panic.
func (c *Crew) Do(job func(part int)) {
	c.job = job
	number := c.parts[0].taken.Add(1)
	for i := 1; i < len(c.parts); i++ {
		c.parts[i].offered.set(number)
	}
	job(0)
	free := time.Now()
	for i := 1; i < len(c.parts); i++ {
		c.take(i, number) // on a busy machine its helper may not have run at all
	}
	for i := 1; i < len(c.parts); i++ {
		c.parts[i].done.await(number)
		if c.parts[i].panicked != nil {
			panic(c.parts[i].panicked)
		}
	}
	c.Lost += time.Since(free)
}

// Dismiss ends the helpers.
func (c *Crew) Dismiss() {
	for i := 1; i < len(c.parts); i++ {
		c.parts[i].offered.set(dismissed)
	}
}

// signal is a rising number for which one goroutine waits.
type signal struct {
	value    atomic.Int64
	sleeping atomic.Bool
	wake     chan struct{}
}

const longestSpin = 200 * time.Microsecond

func (s *signal) set(value int64) {
	s.value.Store(value)
	if s.sleeping.Load() {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

func (s *signal) await(least int64) int64 {
	began := time.Now()
	for s.value.Load() < least {
		if time.Since(began) < longestSpin {
			continue
		}
		s.sleeping.Store(true)
		if s.value.Load() < least {
			<-s.wake
		}
		s.sleeping.Store(false)
	}
	return s.value.Load()
}
