package live

import (
	"context"
	"errors"
	"testing"
	"time"

	"peerscope/tui/fair"
	"peerscope/world"
)

// stuck returns a viewer whose session is in a sixth cycle that never ends, and the frame before that.
func stuck(t *testing.T, options Options, running bool) (*Viewer, Frame) {
	v := start(t, options, newScenario(t))
	before := settled(t, v, v.Step(5))
	must(t, v.Send("", world.Event{Do: "set", Key: "faulty.endless_at", Value: 6}), v.Settle())
	if running {
		must(t, v.Run(true))
	} else {
		must(t, v.Step(1))
	}
	<-endlessCycles
	return v, before
}

func TestALongCycleIsGivenUpForWhatDoesNotNeedIt(t *testing.T) {
	for name, escape := range map[string]func(*Viewer) error{
		"undo": (*Viewer).Undo,
		"back": func(v *Viewer) error { return errors.Join(v.Jump(2), v.Settle(), v.Jump(5)) },
		"load": func(v *Viewer) error { return errors.Join(v.Load("", newScenario(t)), v.Undo(), v.Jump(5)) },
		"pause": func(v *Viewer) error {
			for f := v.Frame(); !f.Running && f.Target == f.Cycle; f = v.Frame() {
				v.Wait()
			}
			return v.Run(false)
		},
	} {
		for _, running := range []bool{false, true} {
			if name == "load" && !running {
				continue // its undo heads for the endless cycle again
			}
			v, before := stuck(t, Options{}, running)
			if f := settled(t, v, escape(v)); f.Cycle != 5 || f.summary(0) != before.summary(0) {
				t.Errorf("after %s it is at cycle %d, or differs", name, f.Cycle)
			}
		}
	}
}

func TestNewWorldsAreShownBeforeALongFirstCycle(t *testing.T) {
	v := start(t, Options{}, newScenario(t))
	endless := newScenario(t)
	must(t, endless.Set("faulty.endless_at", 1), v.Load("", endless), v.Step(1))
	<-endlessCycles
	if !v.Frame().Ready {
		t.Error("the status still says that the world is being built")
	}
}

func TestALongBuildIsGivenUpForUndoAndWithItsSession(t *testing.T) {
	v := start(t, Options{}, newScenario(t))
	before := settled(t, v, v.Step(5))
	endless := newScenario(t)
	must(t, endless.Set("faulty.endless_build", true), v.Load("", endless))
	<-endlessCycles
	if f := settled(t, v, v.Undo()); f.Cycle != 5 || f.summary(0) != before.summary(0) {
		t.Errorf("after undo it is at cycle %d, or differs", f.Cycle)
	}
	must(t, v.Redo())
	<-endlessCycles
	v.Session().Close()
	<-v.Session().Done()
}

func TestALongCycleSharesItsCoreAndEndsWithItsSession(t *testing.T) {
	options := Options{Cores: fair.New(1)}
	v, _ := stuck(t, options, false)
	other := start(t, options, newScenario(t))
	if f := settled(t, other, other.Step(100)); f.Cycle != 100 {
		t.Errorf("the other session got to cycle %d", f.Cycle)
	}
	v.Session().Close()
	<-v.Session().Done()
}

func TestTheGuardStopsAWorldInMidCycle(t *testing.T) {
	memory := NewMemory(64<<20, 0)
	small := start(t, Options{Memory: memory}, newScenario(t))
	settled(t, small, small.Step(3))
	v, before := stuck(t, Options{Memory: memory}, false)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go memory.Guard(ctx)
	time.Sleep(50 * time.Millisecond)
	hoard.Store(new(make([]byte, 60<<20)))
	for v.Frame().Err == nil {
		v.Wait()
	}
	if f := settled(t, v, v.Undo()); f.summary(0) != before.summary(0) {
		t.Errorf("the stopped world comes back otherwise: %v", f.Err)
	}
	if f := settled(t, small); f.Err != nil {
		t.Errorf("the small world was stopped too: %v", f.Err)
	}
}

func TestMemoryIsSetAsideAndGivenBack(t *testing.T) {
	s := newScenario(t)
	usual := declaredBytes([]*world.Scenario{s})
	options := Options{Paused: true, Memory: NewMemory(20*usual, usual)}
	var sessions []*Session
	for {
		session, err := Start(s, options)
		if errors.Is(err, ErrNoMemory) {
			break
		}
		must(t, err)
		t.Cleanup(session.Close)
		sessions = append(sessions, session)
	}
	if len(sessions) > 10 || len(sessions) == 0 {
		t.Fatalf("%d sessions were let into half of the room for 20", len(sessions))
	}
	for _, session := range sessions {
		session.Close()
		<-session.Done()
	}
	if options.Memory.total != 0 {
		t.Errorf("%d bytes are still set aside", options.Memory.total)
	}
}
