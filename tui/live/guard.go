package live

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Guard watches the heap until ctx ends. Meanwhile the limit is the garbage collector's too.
func (m *Memory) Guard(ctx context.Context) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(m.limit)))
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for ctx.Err() == nil {
		<-tick.C
		if m.readHeap() < m.share(alarmShare) && !m.full() {
			continue
		}
		runtime.GC() // so that a world which was stopped a moment ago no longer counts
		if m.readHeap() >= m.share(alarmShare) {
			m.largest().stopAndWait()
		}
	}
}

// stopAndWait gives the session a while to let go, so that the next largest is not stopped for the same excess.
func (a *Account) stopAndWait() {
	const patience = 500 * time.Millisecond
	a.stopSignal().Send()
	for began, done := time.Now(), false; !done && time.Since(began) < patience; {
		time.Sleep(time.Millisecond)
		_ = a.edit(func(*Memory) error { done = a.bytes == 0; return nil })
	}
}

func (m *Memory) full() bool {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64()) >= m.share(fullShare)
}

// mustWait is true while more work could outrun the guard.
func (a *Account) mustWait() bool { return a != nil && !a.exempt && a.memory.full() }

// readHeap returns the bytes that the last collection found in use.
func (m *Memory) readHeap() int {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.allocated = int(samples[1].Value.Uint64())
	return int(samples[0].Value.Uint64())
}

// largest blames a session in mid-cycle for all that the process has allocated since that cycle began.
func (m *Memory) largest() *Account {
	m.mu.Lock()
	defer m.mu.Unlock()
	var largest *Account
	most := 0
	for a := range m.accounts {
		bytes := a.bytes
		if a.working && bytes > 0 {
			bytes += m.allocated - a.allocated
		}
		if a.stop != nil && !a.exempt && len(a.stop) == 0 && bytes > most {
			largest, most = a, bytes
		}
	}
	return largest
}
