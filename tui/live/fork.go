package live

import "slices"

// lastShown returns the moment that s last showed, with the checkpoint that leads to it.
func (s *Session) lastShown() (version, []checkpoint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, at := s.timeline, position{s.frame.Cycle, s.eventsDone, s.cursor}
	v := version{description: "a new copy", variants: t.variants, last: lastOf(t.events[:at.events]), newStart: true, at: at, furthest: at.cycle}
	n := t.countUpTo(at.cycle)
	return v, slices.Clone(t.checkpoints[max(n-1, 0):n])
}

// Fork returns an independent session, paused, at the moment that s last showed.
func (s *Session) Fork(options Options) (*Session, error) {
	v, checkpoints := s.lastShown()
	options.Paused = true
	return launch(v, checkpoints, options)
}

// CopyFrom pauses, and moves to the moment that another session last showed. Undo comes back.
func (v *Viewer) CopyFrom(other *Session) error {
	copied, checkpoints := other.lastShown()
	return v.pauseAndChange(interruptsCycle, func(r *runner) error {
		if err := r.beginVersion(copied); err != nil {
			return err
		}
		r.timeline.checkpoints = checkpoints
		r.session.MarkSaved(copied.scenario(0))
		return nil
	})
}

// Untouched reports whether a fork still stands where it began, with nothing ever done to it.
func (s *Session) Untouched() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.history.versions[0]
	moved := s.frame.Running || len(s.commands) > 0 || s.frame.Ready && s.frame.Target != first.at.cycle
	return !moved && s.pendingChanges.Load() == 0 && len(s.history.versions) == 1
}
