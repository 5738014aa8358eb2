package world

import "fmt"

// Violation is a broken invariant.
type Violation struct {
	Cycle    int
	Seed     int64
	Protocol string
	Text     string
}

func (v Violation) String() string {
	return fmt.Sprintf("cycle %d, seed %d: %s: %s", v.Cycle, v.Seed, v.Protocol, v.Text)
}

const keptViolations = 20

// Violate reports a broken invariant.
func (w *World) Violate(protocol, format string, args ...any) {
	w.violationCount.Add(1)
	if len(w.violations) < keptViolations {
		w.violations = append(w.violations, Violation{w.cycle, w.settings.Seed, protocol, fmt.Sprintf(format, args...)})
	}
}

// Violations returns the first few violations and the count of all.
func (w *World) Violations() (first []Violation, count int) {
	return w.violations, w.violationCount.Total()
}
