package node

import "time"

// busyWatch sends a world back to one core while the others have work of their own.
type busyWatch struct {
	// The stretch of cycles that is being judged.
	elapsed, lost, usedBefore time.Duration
	// A busy machine gets one core for so many more cycles, and for longer each time.
	resting, lastRest int
}

const (
	// A shorter stretch would take every hiccup for a busy machine.
	busyStretch = 200 * time.Millisecond
	// Work in this process shows as time that the first core loses waiting,
	// and work in others as processor time that this one does not get.
	mostLostShare, leastUsedShare = 0.4, 0.75
	shortestRest, longestRest     = 64, 4096
)

// begin takes the process's processor time before a cycle on several cores.
func (b *busyWatch) begin(used time.Duration) {
	if b.elapsed == 0 {
		b.usedBefore = used
	}
}

// end takes how long that cycle was, what the first core lost, and the processor time after it.
func (b *busyWatch) end(cores int, elapsed, lost, used time.Duration) {
	b.elapsed += elapsed
	b.lost += lost
	if b.elapsed < busyStretch {
		return
	}
	starved := used > 0 && (used-b.usedBefore).Seconds() < leastUsedShare*float64(cores)*b.elapsed.Seconds()
	if starved || b.lost.Seconds() > mostLostShare*b.elapsed.Seconds() {
		b.lastRest = min(max(2*b.lastRest, shortestRest), longestRest)
		b.resting = b.lastRest
	} else {
		b.lastRest /= 2
	}
	b.elapsed, b.lost = 0, 0
}

// rests says whether the next cycle must do with one core.
func (b *busyWatch) rests() bool {
	if b.resting == 0 {
		return false
	}
	b.resting--
	return true
}
