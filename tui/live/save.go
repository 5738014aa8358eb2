package live

import (
	"crypto/sha256"
	"time"

	"peerscope/world"
)

// A fingerprint is the same for runs that differ only in how far they have got.
type fingerprint [sha256.Size]byte

func fingerprintOf(run *world.Scenario) fingerprint {
	run = run.Clone()
	run.Cycles = 1
	return sha256.Sum256(run.Outline())
}

// scenario returns the one scenario that holds the whole of a version.
func (v version) scenario(cycle int) *world.Scenario {
	variants := v.scenarios(cycle)
	return variants[0].WithRivals(variants[1:]...)
}

// RequestRun hands a scenario that repeats the run to use, once all that was asked
// so far is done. Use is called on the session's goroutine and must not block.
// Any viewer may record.
func (v *Viewer) RequestRun(use func(*world.Scenario)) error {
	return v.session.enqueue(command{do: func(r *runner) { use(r.session.history.current().scenario(r.target.cycle)) }})
}

// MarkSaved notes that a run can be had again without this session.
func (s *Session) MarkSaved(run *world.Scenario) {
	mark := fingerprintOf(run)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saved[mark] = true
}

// Unsaved returns the runs whose changes would end with the session: the present
// one, and those that a new start replaced. It waits a moment for changes that
// are still to be made, and reports whether they all were.
func (s *Session) Unsaved() (runs []*world.Scenario, complete bool) {
	const patience = 250 * time.Millisecond
	for began := time.Now(); s.pendingChanges.Load() > 0 && time.Since(began) < patience; {
		time.Sleep(time.Millisecond)
	}
	complete = s.pendingChanges.Load() == 0
	s.mu.Lock()
	versions := s.history.runs()
	s.mu.Unlock()
	listed := map[fingerprint]bool{}
	for _, v := range versions {
		run := v.scenario(v.furthest)
		if mark := fingerprintOf(run); !listed[mark] && !s.isSaved(mark) {
			runs, listed[mark] = append(runs, run), true
		}
	}
	return runs, complete
}

func (s *Session) isSaved(mark fingerprint) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saved[mark]
}
