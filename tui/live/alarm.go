package live

import (
	"fmt"

	"peerscope/world"
)

// alarmState is an alarm with what it saw before the cycle under way.
type alarmState struct {
	Alarm
	violations int
	cycle      int
	// last is the metric's latest known value, which may be some cycles old.
	last  float64
	known bool
}

func violations(worlds []*world.World) (total int) {
	for _, w := range worlds {
		_, count := w.Violations()
		total += count
	}
	return total
}

// arm readies the alarm before a cycle.
func (a *alarmState) arm(alarm Alarm, worlds []*world.World) {
	if alarm != a.Alarm || a.cycle != worlds[0].Cycle() {
		a.Alarm = alarm
		a.last, a.known = worlds[0].Last().Get(a.Metric)
	}
	a.violations = violations(worlds)
}

// check returns why the run should pause after a cycle, or "".
func (a *alarmState) check(worlds []*world.World) string {
	a.cycle = worlds[0].Cycle()
	// Only the first pauses, or a protocol that stays broken could not be watched.
	if a.OnViolation && a.violations == 0 {
		for _, w := range worlds {
			if first, count := w.Violations(); count > 0 {
				return "violation at " + first[0].String()
			}
		}
	}
	if a.Metric == "" {
		return ""
	}
	value, known := worlds[0].Last().Get(a.Metric)
	if !known {
		return ""
	}
	crossed := a.known && (a.last < a.Level && value >= a.Level || a.last > a.Level && value <= a.Level)
	a.last, a.known = value, true
	if !crossed {
		return ""
	}
	return fmt.Sprintf("%s crossed %g in cycle %d, and is now %.4g", a.Metric, a.Level, a.cycle, value)
}
