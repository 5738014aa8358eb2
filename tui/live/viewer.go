package live

import (
	"errors"
	"slices"

	"peerscope/tui/wake"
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
	changed  wake.Signal
	left     chan struct{}

	shown, standby []Request // under the session's lock
}

// Join adds a viewer, who must Leave. A read-only one cannot affect the run.
func (s *Session) Join(readOnly bool) *Viewer {
	v := &Viewer{session: s, readOnly: readOnly, changed: wake.New(), left: make(chan struct{})}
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
		v.session.worker.Hurry()
		v.session.wake.Send()
	}
	v.shown, v.standby = shown, standby
}

// Scenario returns the first variant's scenario with the settings that users have changed since.
func (v *Viewer) Scenario() *world.Scenario {
	v.session.mu.Lock()
	s, events := v.session.timeline.variants[0].Clone(), v.session.timeline.events[:v.session.eventsDone]
	v.session.mu.Unlock()
	for _, a := range events {
		if a.event.Do == "set" {
			_ = s.Set(a.event.Key, a.event.Value) // the world has accepted it
		}
	}
	return s
}
