package live

import (
	"fmt"

	"peerscope/world"
)

// An Alarm pauses a run.
type Alarm struct {
	OnViolation bool
	// Metric, if set, pauses the run when its value crosses Level in either direction.
	Metric string
	Level  float64
}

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

func firstViolation(worlds []*world.World) (earliest world.Violation, broken bool) {
	for _, w := range worlds {
		if first, count := w.Violations(); count > 0 && (!broken || first[0].Cycle < earliest.Cycle) {
			earliest, broken = first[0], true
		}
	}
	return earliest, broken
}

// stopAtViolation ends a user's jump at the run's first violation, even if a checkpoint has carried it further.
func (r *runner) stopAtViolation() {
	first, broken := firstViolation(r.now.worlds)
	if !broken || first.Cycle <= r.jumpedFrom || first.Cycle > r.target.cycle {
		return
	}
	r.session.mu.Lock()
	wanted := r.session.frame.Alarm.OnViolation
	r.session.mu.Unlock()
	if wanted {
		r.setTarget(position{cycle: first.Cycle})
		r.notice(Alert, "Paused: violation at "+first.String())
	}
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
	if first, broken := firstViolation(worlds); broken && a.OnViolation && a.violations == 0 {
		return "violation at " + first.String()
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
