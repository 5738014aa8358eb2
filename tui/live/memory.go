package live

import (
	"errors"
	"fmt"
	"sync"

	"peerscope/tui/wake"
)

// Memory keeps a process that runs many sessions within a limit, in three ways:
//
//   - A world is built or changed only once its declared cost is set aside.
//   - A world is measured as it runs, and stopped if it outgrows one user's share.
//   - If the heap still nears the limit, the largest world is stopped, in mid-cycle if need be.
//
// A stopped world loses nothing, as its session keeps the history that rebuilds it.
type Memory struct {
	limit int
	usual int

	mu        sync.Mutex
	accounts  map[*Account]bool
	total     int
	sessions  int
	allocated int // by the process since it began, as last seen
}

// These are shares of the limit. What they leave is room for the garbage collector.
const (
	accountsShare    = 0.5
	checkpointsShare = 0.125
	// largeWorldsShare leaves the rest of accountsShare to newcomers.
	largeWorldsShare = 0.375
	oneAccountShare  = 0.125
	// From alarmShare on, worlds are stopped.
	alarmShare = 0.75
	// From fullShare on, garbage included, worlds wait for the guard.
	fullShare = 0.9
)

// NewMemory returns a limit in bytes. An account of the usual size is never too large for one user.
func NewMemory(limit, usual int) *Memory {
	return &Memory{limit: limit, usual: usual, accounts: map[*Account]bool{}}
}

func (m *Memory) share(share float64) int { return int(share * float64(m.limit)) }

// ErrNoMemory refuses what would fit if others used less.
var ErrNoMemory = errors.New("the server is short of memory just now; try a smaller world, or later")

// An Account is one user's part of a Memory. A nil one has no limit.
type Account struct {
	memory *Memory
	exempt bool
	// These are nil unless the account is a session's.
	stop, wake wake.Signal

	// These are under the memory's lock.
	bytes   int
	working bool
	// These are the memory's allocated, when the work began and at the last setUsed.
	allocated, charged int
}

// Open returns an empty account, which must be closed.
func (m *Memory) Open() *Account { return m.open(&Account{memory: m}) }

func (m *Memory) openSession(exempt bool, woken wake.Signal) *Account {
	if m == nil {
		return nil
	}
	return m.open(&Account{memory: m, exempt: exempt, stop: wake.New(), wake: woken})
}

func (m *Memory) open(a *Account) *Account {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.accounts[a] = true
	if a.stop != nil {
		m.sessions++
		for other := range m.accounts {
			other.wake.Send() // its part of the room for checkpoints is smaller now
		}
	}
	return a
}

// Close gives the account's memory back.
func (a *Account) Close() {
	_ = a.edit(func(m *Memory) error {
		a.set(0)
		delete(m.accounts, a)
		if a.stop != nil {
			m.sessions--
		}
		return nil
	})
}

// Reserve makes the account so large, if there is room.
func (a *Account) Reserve(bytes int) error {
	return a.edit(func(*Memory) error {
		err := a.check(bytes)
		if err == nil {
			a.set(bytes)
		}
		return err
	})
}

// fits is Reserve without the reserving.
func (a *Account) fits(bytes int) error { return a.edit(func(*Memory) error { return a.check(bytes) }) }

// setUsed notes what is in use already, and fails only if that is too much for one user.
func (a *Account) setUsed(bytes int) error {
	return a.edit(func(*Memory) error {
		a.set(bytes)
		a.charged = a.memory.allocated
		return a.checkOwn(bytes)
	})
}

// mayHaveGrown is true once the process has allocated a whole user's share since the last setUsed.
func (a *Account) mayHaveGrown() bool {
	m := a.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.allocated-a.charged > m.share(oneAccountShare)
}

func (a *Account) edit(edit func(*Memory) error) error {
	if a == nil {
		return nil
	}
	a.memory.mu.Lock()
	defer a.memory.mu.Unlock()
	return edit(a.memory)
}

func (a *Account) set(bytes int) { a.memory.total, a.bytes = a.memory.total-a.bytes+bytes, bytes }

func (a *Account) check(bytes int) error {
	m := a.memory
	if err := a.checkOwn(bytes); err != nil {
		return err
	}
	room := m.share(accountsShare)
	if bytes > m.usual {
		room = m.share(largeWorldsShare)
	}
	if !a.exempt && bytes > a.bytes && m.total-a.bytes+bytes > room {
		return ErrNoMemory
	}
	return nil
}

func (a *Account) checkOwn(bytes int) error {
	if most := max(a.memory.share(oneAccountShare), a.memory.usual); bytes > most && !a.exempt {
		return fmt.Errorf("that takes about %d MB of memory, and the limit here is %d MB", bytes>>20+1, most>>20)
	}
	return nil
}

// rewindBytes returns the session's part of the room for checkpoints, if that is less than it wants.
func (a *Account) rewindBytes(wanted int) int {
	_ = a.edit(func(m *Memory) error {
		if a.exempt {
			wanted = min(wanted, m.share(checkpointsShare/2))
		} else {
			wanted = min(wanted, m.share(checkpointsShare)/m.sessions)
		}
		return nil
	})
	return wanted
}

// setWorking says whether the session is in the middle of something that may take memory unmeasured.
func (a *Account) setWorking(working bool) {
	_ = a.edit(func(m *Memory) error {
		a.working, a.allocated = working, m.allocated
		return nil
	})
}

func (a *Account) stopSignal() wake.Signal {
	if a == nil {
		return nil
	}
	return a.stop
}
