package live

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"peerscope/presets"
	"peerscope/world"
	"peerscope/world/worldtest"
)

// faulty is a protocol that misbehaves on request.
type faulty struct {
	w        *world.World
	settings *faultySettings
	hidden   func()
}

type faultySettings struct {
	PanicAt    int  `key:"panic_at"`
	ViolateAt  int  `key:"violate_at"`
	Refuse     bool `key:"refuse"`
	Uncopyable bool `key:"uncopyable"`
	// Slow makes a few cycles enough for a checkpoint.
	Slow bool `key:"slow"`
	// EndlessAt is a cycle that lasts until it is interrupted.
	EndlessAt int `key:"endless_at" live:"true"`
	// EndlessBuild lasts until it is interrupted too.
	EndlessBuild bool `key:"endless_build"`
	// Gated makes each cycle wait for the gate.
	Gated bool `key:"gated"`
}

var gate, endlessCycles = make(chan struct{}), make(chan struct{})

// hoard stands for what an endless cycle has allocated.
var hoard atomic.Pointer[[]byte]

func (f *faulty) Step() {
	if f.settings.Slow {
		time.Sleep(replayTime / 8)
	}
	if f.settings.Gated {
		<-gate
	}
	switch f.w.Cycle() {
	case f.settings.EndlessAt:
		f.hang()
	case f.settings.PanicAt:
		panic("broken rule")
	case f.settings.ViolateAt:
		f.w.Violate("faulty", "two owners")
	}
}

func (f *faulty) hang() {
	endlessCycles <- struct{}{}
	for !f.w.Interrupted() {
		time.Sleep(time.Millisecond)
	}
	hoard.Store(nil)
}

func init() {
	world.Register(world.Define("faulty", "", faultySettings{}, func(w *world.World, s *faultySettings) (world.Protocol, error) {
		f := &faulty{w: w, settings: s}
		if s.Uncopyable {
			f.hidden = func() {}
		}
		if s.EndlessBuild && len(w.Live()) >= 40 { // not in the small trial world behind the notes
			f.hang()
		}
		if s.Refuse {
			return nil, errors.New("cannot be built")
		}
		return f, nil
	}))
}

func newScenario(t testing.TB, settings ...string) *world.Scenario {
	// The delay leaves the tickets' messages in flight at every checkpoint, fork and race.
	base := []string{"peers=40", "types=3", "churn.rate=0.1", "protocols=myconet,dimexchange,tickets,faulty", "network.delay=2", "network.jitter=1"}
	return worldtest.Scenario(t, append(base, settings...)...)
}

type summaryProbe struct{}

func (summaryProbe) Capture(w *world.World) any {
	return fmt.Sprint(w.Summary().Values, w.Live())
}

func watching(t testing.TB, s *Session) *Viewer {
	t.Cleanup(s.Close)
	v := s.Join(false)
	v.Watch([]Request{{summaryProbe{}, 0}, {summaryProbe{}, 1}}, nil)
	return v
}

func start(t testing.TB, options Options, s *world.Scenario) *Viewer {
	t.Helper()
	options.Paused = true
	session, err := Start(s, options)
	must(t, err)
	return watching(t, session)
}

func must(t rapid.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func settled(t rapid.TB, v *Viewer, errs ...error) Frame {
	t.Helper()
	must(t, append(errs, v.Settle())...)
	return v.Frame()
}

func (f Frame) summary(variant int) any { return f.Snapshots[Request{summaryProbe{}, variant}] }

func untilPaused(v *Viewer) Frame {
	for v.Frame().Running {
		v.Wait()
	}
	_ = v.Settle()
	return v.Frame()
}

// replay is what a world should be after some events, worked out with no checkpoint.
func replay(t testing.TB, s *world.Scenario, events []userEvent, cycle int) any {
	w := worldtest.New(t, s)
	for _, a := range events {
		worldtest.Step(t, w, a.cycle-w.Cycle())
		worldtest.Do(t, w, a.event)
	}
	worldtest.Step(t, w, cycle-w.Cycle())
	return summaryProbe{}.Capture(w)
}

func TestCheckpointsStayWithinTheirBudgetAndCrowdThePresent(t *testing.T) {
	line := timeline{variants: []*world.Scenario{newScenario(t)}}
	m, err := line.build(t.Context())
	must(t, err)
	for cycle := 1; cycle <= 600; cycle++ {
		must(t, line.step(t.Context(), &m, cycle))
		if cycle%100 == 1 {
			_, bytes := m.clone()
			line.setBudget(20*bytes, cycle)
		}
		if line.nearest(cycle) != cycle {
			line.addCheckpoint(&m, cycle)
		}
		if line.bytes() > line.budgetBytes || len(line.checkpoints) > mostCheckpoints {
			t.Fatalf("%d checkpoints take %d bytes", len(line.checkpoints), line.bytes())
		}
	}
	if near, far := line.nearest(595), line.nearest(400); near < 585 || far < 100 {
		t.Errorf("the checkpoints before cycles 595 and 400 are at %d and %d", near, far)
	}
}

func TestTheOnlyCheckpointStaysUsefulForGoingBack(t *testing.T) {
	line := timeline{variants: []*world.Scenario{newScenario(t)}, lookBack: 20, budgetBytes: math.MaxInt}
	for _, target := range []int{300, 150} {
		m, err := line.restore(t.Context(), target)
		must(t, err)
		for m.cycle() < target {
			m.work = time.Hour
			must(t, line.step(t.Context(), &m, target))
			line.setBudget(line.checkpoints[0].bytes*3/2, target)
		}
		if at := line.nearest(target - 1); at != target-20 {
			t.Errorf("the checkpoint before cycle %d is at %d", target, at)
		}
	}
}

func TestARivalMeetsAllThatHappened(t *testing.T) {
	own, rival := newScenario(t), newScenario(t, "protocols=myconet")
	x := world.Event{Do: "replace", Fraction: 0.5}
	v := start(t, Options{}, own)
	f := settled(t, v, v.Step(15), v.Send("", x), v.Step(5), v.Send("", x), v.Race("", own, rival), v.Step(5), v.Send("", x), v.Step(5))
	events := []userEvent{{15, x, nil}, {20, x, nil}, {25, x, nil}}
	if f.summary(0) != replay(t, own, events, 30) || f.summary(1) != replay(t, rival, events, 30) {
		t.Error("a variant differs from its own run with the same events")
	}
	if err := v.Race("", own, own, own, own, own); err == nil {
		t.Error("five variants were accepted")
	}
}

func TestAForkStartsTheSameAndGoesItsOwnWay(t *testing.T) {
	x := world.Event{Do: "replace", Fraction: 0.5}
	v := start(t, Options{}, newScenario(t, "faulty.slow=true"))
	before := settled(t, v, v.Step(20), v.Send("", x))
	session, err := v.Session().Fork(Options{})
	must(t, err)
	fork := watching(t, session)
	if f := settled(t, fork); f.summary(0) != before.summary(0) {
		t.Error("the fork starts elsewhere")
	}
	after := settled(t, fork, fork.Step(-5), fork.Send("", x), fork.Step(10))
	home := settled(t, v, v.Jump(18), v.Settle(), v.Jump(25))
	if after.summary(0) != replay(t, newScenario(t), []userEvent{{15, x, nil}}, 25) || home.summary(0) != replay(t, newScenario(t), []userEvent{{20, x, nil}}, 25) {
		t.Error("one session's events reached the other")
	}
}

func TestNothingWaitsForASlowCycle(t *testing.T) {
	v := start(t, Options{}, newScenario(t, "faulty.gated=true"))
	must(t, v.Settle(), v.Step(1), v.SetSpeed(50), v.Send("", world.Event{Do: "set", Key: "load", Value: 0.9}))
	if f := v.Frame(); f.Cycle != 0 || f.Speed != 50 || f.Settings.Load != 0.9 {
		t.Errorf("while the cycle runs, the status is %+v", f.Status)
	}
	gate <- struct{}{}
	if f := settled(t, v); f.Cycle != 1 || f.Settings.Load != 0.9 {
		t.Errorf("after it, the status is %+v", f.Status)
	}
}

func TestPausingEndsALongJump(t *testing.T) {
	v := start(t, Options{}, newScenario(t))
	must(t, v.Settle(), v.Jump(1e9))
	for v.Frame().Cycle == 0 {
		v.Wait()
	}
	if f := settled(t, v, v.Run(false)); f.Target != f.Cycle {
		t.Errorf("at cycle %d it still heads for %d", f.Cycle, f.Target)
	}
}

type countingProbe struct{ captures *atomic.Int64 }

func (p countingProbe) Capture(*world.World) any { return p.captures.Add(1) }

func TestViewersShareSnapshots(t *testing.T) {
	v, probe := start(t, Options{}, newScenario(t)), countingProbe{new(atomic.Int64)}
	for range 200 {
		v.Session().Join(true).Watch([]Request{{probe, 0}}, nil)
	}
	if f := settled(t, v, v.Step(1)); f.Viewers != 200 || probe.captures.Load() > 5 {
		t.Errorf("%d viewers caused %d captures", f.Viewers, probe.captures.Load())
	}
}

func TestAlarms(t *testing.T) {
	v := start(t, Options{}, newScenario(t, "faulty.violate_at=7"))
	must(t, v.SetSpeed(Unlimited), v.Run(true))
	if f := untilPaused(v); f.Cycle != 7 || !strings.Contains(f.Notice.Text, "two owners") {
		t.Errorf("paused at cycle %d with %q", f.Cycle, f.Notice.Text)
	}
	must(t, v.SetAlarm(Alarm{Metric: "requests_arrived", Level: 1500}), v.Run(true))
	f := untilPaused(v)
	w := worldtest.New(t, newScenario(t))
	for arrived := 0.0; arrived < 1500; arrived, _ = w.Last().Get("requests_arrived") {
		w.Step()
	}
	if f.Cycle != w.Cycle() || !strings.Contains(f.Notice.Text, "requests_arrived crossed 1500") {
		t.Errorf("paused at cycle %d, not %d, with %q", f.Cycle, w.Cycle(), f.Notice.Text)
	}
}

type panickingProbe struct{}

func (panickingProbe) Capture(*world.World) any { panic("broken screen") }

func TestFailuresStayInTheirSession(t *testing.T) {
	v := start(t, Options{}, newScenario(t, "faulty.panic_at=12", "faulty.uncopyable=true", "faulty.slow=true"))
	f := settled(t, v, v.Jump(50))
	if f.Cycle != 11 || !strings.Contains(f.Notice.Text, "cycle 12") || f.summary(0) != replay(t, newScenario(t), nil, 11) {
		t.Errorf("after a panic it is at cycle %d with %q", f.Cycle, f.Notice.Text)
	}
	if notes := strings.Join(f.Notes, " "); !strings.Contains(notes, "the field live.faulty.hidden cannot be copied") {
		t.Errorf("the notes are %q", notes)
	}
	f = settled(t, v, v.Load("", newScenario(t, "faulty.refuse=true")))
	if f.Cycle != 11 || !f.Ready || !strings.Contains(f.Notice.Text, "cannot be built") {
		t.Errorf("after a failed load it is at cycle %d with %q", f.Cycle, f.Notice.Text)
	}
	broken := Request{panickingProbe{}, 0}
	v.Watch([]Request{broken}, nil)
	if _, failed := settled(t, v).Snapshots[broken].(error); !failed {
		t.Error("a probe's panic is not its snapshot")
	}
	if f := settled(t, start(t, Options{}, newScenario(t, "faulty.refuse=true"))); f.Err == nil {
		t.Error("a world that cannot be built has no error")
	}
}

func TestLimits(t *testing.T) {
	noLoss := func(s *world.Scenario) error {
		if s.Network.Loss > 0 {
			return errors.New("no loss here")
		}
		return nil
	}
	s := newScenario(t)
	v := start(t, Options{MaxPeers: 50, MaxSpeed: 20, Admit: noLoss}, s)
	guest := v.Session().Join(true)
	for name, err := range map[string]error{
		"a large world": v.Load("", newScenario(t, "peers=51")), "a large race": v.Race("", s, s),
		"a refused setting": v.Send("", world.Event{Do: "set", Key: "network.loss", Value: 0.1}),
		"a guest's step":    guest.Step(1), "a guest's run": guest.Run(true), "a guest's load": guest.Load("", s),
		"a guest's event": guest.Send("", world.Event{Do: "kill", Fraction: 1}), "a guest's alarm": guest.SetAlarm(Alarm{}),
	} {
		if err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	f := settled(t, v, v.SetSpeed(Unlimited), v.Send("", world.Event{Do: "join", Fraction: 1}))
	if f.Speed != 20 || f.Vitals[0].Peers != 40 || f.Cycle != 0 || f.Running {
		t.Errorf("the status is %+v", f.Status)
	}
	v.Session().Close()
	<-v.Session().Done()
}

// BenchmarkStepBack steps back from 10,000 cycles of history, at a held key's pace, and reports the slowest step.
func BenchmarkStepBack(b *testing.B) {
	for _, name := range []string{"mycoload", "demo"} {
		b.Run(name, func(b *testing.B) {
			s, err := presets.Get(name)
			must(b, err, s.Set("peers", 1000))
			v := start(b, Options{}, s)
			settled(b, v, v.Jump(10_000))
			var slowest time.Duration
			for steps := 0; b.Loop(); steps++ {
				b.StopTimer()
				if steps%100 == 99 {
					settled(b, v, v.Jump(steps*7919%9000+1000))
				}
				time.Sleep(30 * time.Millisecond)
				b.StartTimer()
				began := time.Now()
				settled(b, v, v.Step(-1))
				slowest = max(slowest, time.Since(began))
			}
			b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
		})
	}
}
