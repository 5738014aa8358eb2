package live

import (
	"slices"

	"peerscope/world"
)

// control edits the status for a viewer who may.
func (v *Viewer) control(edit func(*Status) error) error {
	if v.readOnly {
		return ErrReadOnly
	}
	v.session.worker.Hurry()
	return v.session.change(edit)
}

// Run starts or pauses the run. Pausing also ends a long jump.
func (v *Viewer) Run(running bool) error {
	return v.control(func(s *Status) error {
		if !running && s.Target != s.Cycle {
			v.session.commands = slices.Insert(v.session.commands, 0, command{(*runner).halt, endsJump})
		}
		s.Running = running
		return nil
	})
}

// SetSpeed asks for so many cycles a second, within the session's limit.
func (v *Viewer) SetSpeed(speed float64) error {
	return v.control(func(s *Status) error {
		s.Speed = max(min(speed, float64(v.session.options.MaxSpeed)), Slowest)
		return nil
	})
}

// SetAlarm says when the run pauses itself.
func (v *Viewer) SetAlarm(a Alarm) error {
	return v.control(func(s *Status) error {
		s.Alarm = a
		return nil
	})
}

// Step pauses and moves so many cycles forward or, if negative, back.
func (v *Viewer) Step(cycles int) error {
	kind := interruptsJump
	if f := v.Frame(); f.Target+cycles < f.Cycle {
		kind = interruptsCycle
	}
	return v.moveTo(kind, func(r *runner) {
		to := r.target.cycle + cycles
		if r.target.cursor.set && cycles > 0 {
			to-- // the first step ends the cycle under way
		}
		r.goTo(to)
	})
}

// Jump pauses and moves to a cycle. Going forward repeats what users did there before,
// and stops at a first violation if the alarm is set for that.
func (v *Viewer) Jump(cycle int) error {
	kind := interruptsJump
	if cycle < v.Frame().Cycle {
		kind = interruptsCycle
	}
	return v.moveTo(kind, func(r *runner) { r.goTo(cycle) })
}

func (v *Viewer) moveTo(kind commandKind, do func(*runner)) error {
	return v.control(func(s *Status) error {
		s.Running = false
		return v.session.enqueueLocked(command{do, kind})
	})
}

// Send applies events to every variant, as one change that the words describe.
// In the past it starts a new future. A change of setting is checked, and shows
// in the status, at once; any other refusal comes as a notice.
func (v *Viewer) Send(change string, events ...world.Event) error {
	return v.control(func(s *Status) error {
		settings, err := v.withSettings(s.Settings, events)
		if err == nil {
			err = v.session.changeLocked(waitsForJump, func(r *runner) error { return r.applyEvents(change, events) })
		}
		if err == nil {
			s.Settings = settings
		}
		return err
	})
}

// withSettings returns the settings as some events would leave them.
func (v *Viewer) withSettings(s *world.Scenario, events []world.Event) (*world.Scenario, error) {
	for _, e := range events {
		if e.Do != "set" {
			continue
		}
		s = s.Clone()
		if err := s.Set(e.Key, e.Value); err != nil {
			return nil, err
		}
		if _, err := v.session.options.validCopies(s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Load starts afresh with one scenario, or a race of several. The old run goes
// on if the new one cannot be built.
func (v *Viewer) Load(change string, scenarios ...*world.Scenario) error {
	return v.replace(change, scenarios, (*runner).load)
}

// Race replaces the variants, and takes the new ones through all that has
// happened so far, to the present cycle.
func (v *Viewer) Race(change string, scenarios ...*world.Scenario) error {
	return v.replace(change, scenarios, (*runner).race)
}

func (v *Viewer) replace(change string, scenarios []*world.Scenario, do func(*runner, string, []*world.Scenario) error) error {
	variants, err := v.session.options.validCopies(scenarios...)
	if err == nil {
		err = v.session.account.fits(declaredBytes(variants))
	}
	return v.control(func(s *Status) error {
		if err == nil {
			err = v.session.changeLocked(interruptsCycle, func(r *runner) error { return do(r, change, variants) })
		}
		s.Ready = s.Ready && err != nil
		return err
	})
}

// Undo pauses, and goes back to just before the last Send, Load, Race or CopyFrom.
func (v *Viewer) Undo() error {
	kind := interruptsJump
	v.session.mu.Lock()
	if v.session.history.present > 0 {
		kind = interruptsCycle
	}
	v.session.mu.Unlock()
	return v.pauseAndChange(kind, func(r *runner) error { return r.undo(-1) })
}

// Redo pauses, and goes to where Undo was asked for.
func (v *Viewer) Redo() error {
	return v.pauseAndChange(interruptsJump, func(r *runner) error { return r.undo(+1) })
}

func (v *Viewer) pauseAndChange(kind commandKind, do func(*runner) error) error {
	return v.control(func(s *Status) error {
		s.Running = false
		return v.session.changeLocked(kind, do)
	})
}

// changeLocked queues a command that moves in the history. A refusal comes as a notice.
func (s *Session) changeLocked(kind commandKind, do func(*runner) error) error {
	err := s.enqueueLocked(command{kind: kind, do: func(r *runner) {
		defer s.pendingChanges.Add(-1)
		if err := do(r); err != nil {
			r.notice(Alert, err.Error())
		}
	}})
	if err == nil {
		s.pendingChanges.Add(1)
		s.frame.Behind = true
	}
	return err
}

// Settle waits until all that was asked so far is done and shows in the frame.
// It is for scripts and tests; an interface never waits.
func (v *Viewer) Settle() error {
	settled := make(chan struct{})
	err := v.session.enqueue(command{do: func(r *runner) {
		defer close(settled)
		r.publish()
	}})
	if err == nil {
		select {
		case <-settled:
		case <-v.session.done:
		}
	}
	return err
}
