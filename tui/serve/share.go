package serve

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// An allowance lets something be used at a steady rate, after a first burst.
// A cost is the time that the steady rate needs to pay for it.
type allowance struct {
	burst time.Duration
	paid  time.Time
}

// spend returns how long to wait before using more.
func (a *allowance) spend(cost time.Duration) time.Duration {
	if now := time.Now(); a.paid.Before(now) {
		a.paid = now
	}
	a.paid = a.paid.Add(cost)
	return a.wait()
}

func (a *allowance) wait() time.Duration { return max(time.Until(a.paid.Add(-a.burst)), 0) }

// cpu divides the machine. Go's scheduler has no priorities, so a key is
// answered quickly only if the work that can wait never fills the cores.
type cpu struct {
	// easels has a place for each frame that may be drawn at once without a key asking for it.
	easels chan struct{}
	// forWorlds is the cores that all worlds which run flat out get together.
	forWorlds float64
	resting   atomic.Int64 // such worlds
}

func newCPU() *cpu {
	cores := runtime.GOMAXPROCS(0)
	return &cpu{easels: make(chan struct{}, max(cores/2, 1)), forWorlds: 0.2 * float64(cores)}
}

// throttle returns one visitor's live.Options.Throttle. Starting a new world or fork does not clear its debt.
func (c *cpu) throttle() func(worked time.Duration) (rest time.Duration) {
	const (
		// The least is above what a demo world takes. Below that, worlds that a
		// busy machine had delayed would keep each other resting.
		leastOfACore, mostOfACore = 0.02, 0.25
		// credit is work that costs no rest, so that a light world stays quick among heavy ones.
		credit = 150 * time.Millisecond
	)
	var (
		mu   sync.Mutex
		debt time.Duration
		last = time.Now()
	)
	return func(worked time.Duration) time.Duration {
		mu.Lock()
		defer mu.Unlock()
		share := max(leastOfACore, min(mostOfACore, c.forWorlds/float64(c.resting.Load()+1)))
		debt = max(debt-time.Duration(share*float64(time.Since(last))), 0) + worked
		last = time.Now()
		rest := time.Duration(float64(max(debt-credit, 0)) / share)
		if rest > 0 {
			c.resting.Add(1)
			time.AfterFunc(rest, func() { c.resting.Add(-1) })
		}
		return rest
	}
}
