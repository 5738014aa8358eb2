package live

import (
	"errors"
	"slices"

	"peerscope/world"
)

// A Probe takes a snapshot of a world, which it must not change. It must be
// comparable: equal probes are run once for all viewers.
type Probe interface {
	Capture(w *world.World) any
}

// A Request asks for a probe's snapshot of one variant.
type Request struct {
	Probe   Probe
	Variant int
}

// A Frame is a session's status with the snapshots taken at that cycle.
type Frame struct {
	Status
	// Snapshots lacks those that are yet to be taken. A probe that panicked has an error.
	Snapshots map[Request]any
}

// ErrReadOnly refuses a viewer who may only watch.
var ErrReadOnly = errors.New("only a presenter can do that here")

// A Viewer is one watcher's hold on a session.
type Viewer struct {
	session  *Session
	readOnly bool
	changed  chan struct{}
	left     chan struct{}

	shown, standby []Request // under the session's lock
}

// Join adds a viewer, who must Leave. A read-only one cannot affect the run.
func (s *Session) Join(readOnly bool) *Viewer {
	v := &Viewer{session: s, readOnly: readOnly, changed: make(chan struct{}, 1), left: make(chan struct{})}
	_ = s.change(func(status *Status) error {
		s.viewers = append(s.viewers, v)
		if readOnly {
			status.Viewers++
		}
		return nil
	})
	return v
}

// Leave removes the viewer. It may be called more than once.
func (v *Viewer) Leave() {
	s := v.session
	_ = s.change(func(status *Status) error {
		if i := slices.Index(s.viewers, v); i >= 0 {
			s.viewers = slices.Delete(s.viewers, i, i+1)
			if v.readOnly {
				status.Viewers--
			}
			close(v.left)
		}
		return nil
	})
}

// Session returns what the viewer watches.
func (v *Viewer) Session() *Session { return v.session }

// ReadOnly reports whether the viewer may only watch.
func (v *Viewer) ReadOnly() bool { return v.readOnly }

// Wait blocks until there may be a new frame. It reports false once the viewer
// has left or the session has ended.
func (v *Viewer) Wait() bool {
	select {
	case <-v.changed:
		return true
	case <-v.left:
	case <-v.session.ctx.Done():
	}
	return false
}

// Frame returns the latest frame.
func (v *Viewer) Frame() Frame {
	v.session.mu.Lock()
	defer v.session.mu.Unlock()
	return v.session.frame
}

// Watch says which snapshots the viewer shows, and which it may want next. The
// latter are taken only while cycles are too slow to wait for.
func (v *Viewer) Watch(shown, standby []Request) {
	v.session.mu.Lock()
	defer v.session.mu.Unlock()
	if !slices.Equal(v.shown, shown) {
		signal(v.session.wake)
	}
	v.shown, v.standby = shown, standby
}

// Scenario returns the first variant's scenario with the settings that users have changed since.
func (v *Viewer) Scenario() *world.Scenario {
	v.session.mu.Lock()
	s, acts := v.session.timeline.variants[0].Clone(), v.session.timeline.events[:v.session.eventsDone]
	v.session.mu.Unlock()
	for _, a := range acts {
		if a.event.Do == "set" {
			_ = s.Set(a.event.Key, a.event.Value) // the world has accepted it
		}
	}
	return s
}

func (v *Viewer) control(edit func(*Status) error) error {
	if v.readOnly {
		return ErrReadOnly
	}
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

// changeLocked orders a move in the history. A refusal comes as a notice.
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
