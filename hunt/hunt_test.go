package hunt

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

// In the protocol "lock", each peer now and then borrows another's lock and gives it back.
type settings struct {
	Bug   string `key:"bug" oneof:"none no-timeout panic flicker loop excused"`
	Every int    `key:"every" range:"1..100"`
	Bound int    `key:"bound"`
}

func (*settings) Draw(d *Draw) {
	d.Int("lock.every", 3, 20)
	d.Int("peers", 4, 30)
	d.Offer(world.Event{Do: "set", Key: "load", Value: 2})
}

func (s *settings) Claim(*world.Config) Claim {
	if s.Bound > 0 {
		return Claim{Safe: Crashes | Joins | Drift, Recovers: Crashes, MostFailures: s.Bound, MostDrift: 0.01}
	}
	return Claim{Safe: AllFaults, Recovers: AllFaults}
}

type lender struct{ lentUntil node.Time }

type message struct{ kind string }

type lockContext = node.Context[message, settings]

func (*lender) Start(*lockContext) {}

func (l *lender) Turn(c *lockContext) {
	if l.lentUntil < c.Now() && c.Env.Bug != "no-timeout" {
		l.lentUntil = 0
	}
	if other := c.Contact(); other != node.None && c.Rand().IntN(c.Env.Every) == 0 {
		c.Send(other, message{"borrow"})
	}
}

func (l *lender) Receive(c *lockContext, from node.Peer, m *message) {
	switch {
	case m.kind == "borrow" && l.lentUntil == 0:
		l.lentUntil = c.Now() + c.RoundTrip()
		c.Send(from, message{"lend"})
	case m.kind == "lend":
		c.Send(from, message{"return"})
	case m.kind == "return" && l.lentUntil == 0 && c.Env.Bug == "panic":
		panic("it was returned twice")
	case m.kind == "return" && l.lentUntil == 0 && c.Env.Bug == "loop":
		select {} // as endless as a loop, but it leaves the cores to the other tests
	case m.kind == "return":
		l.lentUntil = 0
	}
}

type lock struct {
	*node.Layer[lender, message, settings]
	w *world.World
}

func (k lock) Recovered() error {
	if k.Env().Bug == "flicker" && k.w.Cycle()%7 == 0 {
		return errors.New("it is broken again")
	}
	for p, l := range k.All {
		if l.lentUntil != 0 && l.lentUntil < k.w.Network().Clock(p)-3*node.Cycle {
			return errors.New("a lock is lent for good")
		}
	}
	return nil
}

func (k lock) Excused() bool { return k.Env().Bug == "excused" }

func init() {
	world.Register(world.Define("lock", "", settings{Bug: "none", Every: 5}, func(w *world.World, s *settings) (world.Protocol, error) {
		return lock{node.Add[lender, message](w.Network(), s, w.Traffic("balance_msgs", "")), w}, nil
	}))
}

func start(t *testing.T, o Options, fixed ...string) *Hunt {
	t.Helper()
	for _, setting := range fixed {
		key, _, _ := strings.Cut(setting, "=")
		o.Fixed = append(o.Fixed, key)
	}
	h, err := New(worldtest.Scenario(t, append(fixed, "protocols=lock", "workload.arrivals=none")...), o)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func search(t *testing.T, h *Hunt) Report {
	t.Helper()
	report, err := h.Search(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if report.Failure != nil {
		report.Failure = h.Shrink(t.Context(), report.Failure)
	}
	return report
}

func eachRun(t *testing.T, h *Hunt, runs int, visit func(o outcome)) {
	for number := range runs {
		o, err := h.attempt(t.Context(), number)
		if err != nil {
			t.Fatal(err)
		}
		visit(o)
	}
}

func TestASoundProtocolMeetsEveryKindOfFaultAndSurvives(t *testing.T) {
	report := search(t, start(t, Options{Runs: 150}))
	emptied := report.Runs - report.Recoveries // nobody was left to recover
	if report.Failure != nil || len(report.Faults) != len(faultNames) || emptied < 1 || emptied > 15 || !slices.Contains(report.Varied, "lock.every") {
		t.Fatalf("got %+v", report)
	}
}

func TestAnExcusedRunDemandsNoRecovery(t *testing.T) {
	if report := search(t, start(t, Options{Runs: 20}, "lock.bug=excused")); report.Runs != 20 || report.Recoveries != 0 {
		t.Errorf("got %+v", report)
	}
}

// With no delay an exchange is over at once, so no crash between cycles can break one.
func TestACrashInTheMiddleOfAnExchangeIsFoundAndShrunk(t *testing.T) {
	f := search(t, start(t, Options{Runs: 300, Faults: Crashes}, "lock.bug=no-timeout", "network.delay=0", "network.jitter=0")).Failure
	if f == nil {
		t.Fatal("nothing was found")
	}
	s := f.Scenario
	if s.Peers != 4 || s.Events[0].Do != "ambush" || len(s.Events) > 3 || s.Events[0].At > 10 {
		t.Errorf("it was shrunk to\n%s", s.BriefTOML())
	}
	saved, err := world.ParseScenario("saved.toml", s.BriefTOML(), nil)
	if err != nil {
		t.Fatal(err)
	}
	w := worldtest.New(t, saved)
	worldtest.Step(t, w, saved.Cycles-1)
	w.Step()
	if first, _ := w.Violations(); len(first) != 1 || first[0] != f.Violation {
		t.Errorf("the hunt found %v, and the file gives %v", f.Violation, first)
	}
}

func TestARecoveryThatDoesNotLastIsNone(t *testing.T) {
	f := search(t, start(t, Options{Runs: 1}, "lock.bug=flicker")).Failure
	if f == nil || !strings.HasPrefix(f.Violation.Text, unrecovered) || !strings.HasSuffix(f.Violation.Text, "it is broken again") {
		t.Fatalf("got %+v", f)
	}
}

func TestAPanicIsAFailureAndNoResultDependsOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := search(t, start(t, Options{Runs: 100}, "lock.bug=panic"))
	runtime.GOMAXPROCS(7)
	seven := search(t, start(t, Options{Runs: 100}, "lock.bug=panic"))
	if one.Failure == nil || one.Failure.Violation.Text != "it was returned twice" {
		t.Fatalf("got %+v", one)
	}
	if a, b := one.Failure.Scenario.TOML(), seven.Failure.Scenario.TOML(); string(a) != string(b) {
		t.Errorf("one core gives\n%s\nand seven give\n%s", a, b)
	}
	if one.Failure, seven.Failure = nil, nil; !reflect.DeepEqual(one, seven) {
		t.Errorf("one core gives %+v, and seven give %+v", one, seven)
	}
}

func TestACycleWithoutEndIsAFailure(t *testing.T) {
	panics, err := start(t, Options{Runs: 100}, "lock.bug=panic").Search(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	h := start(t, Options{Runs: 100}, "lock.bug=loop")
	h.hangTick = 20 * time.Millisecond
	f, want := search(t, h).Failure, panics.Failure
	if f == nil || f.Violation.Protocol != "hang" || f.Run != want.Run || f.Scenario.Cycles != want.Violation.Cycle {
		t.Errorf("got %+v, and a panic in the same place gives %+v", f, want)
	}
}

func TestShardsMakeUpTheWhole(t *testing.T) {
	whole, runs, cycles := search(t, start(t, Options{Runs: 20})), 0, 0
	for shard := 1; shard <= 23; shard++ {
		part := search(t, start(t, Options{Runs: 20, Shard: shard, Shards: 23}))
		runs, cycles = runs+part.Runs, cycles+part.Cycles
	}
	if runs != 20 || cycles != whole.Cycles {
		t.Errorf("the shards have %d runs and %d cycles, and the whole has %d cycles", runs, cycles, whole.Cycles)
	}
}

func TestWhatIsFixedStaysFixed(t *testing.T) {
	h := start(t, Options{Runs: 1}, "peers=7", "lock.every=50", "load=0.3", "network.loss=0.1", "cycles=25", `events=[{at=3,do="kill",peer=6}]`)
	eachRun(t, h, 60, func(o outcome) {
		s := o.scenario
		changes := func(e world.Event) bool { return e.Key == "load" || e.Key == "network.loss" || e.At > 26 }
		own := func(e world.Event) bool { return e.At == 3 && e.String() == "kill p6" }
		if s.Peers != 7 || s.Table("lock").(*settings).Every != 50 || s.Load != 0.3 || s.Network.Loss != 0.1 ||
			slices.ContainsFunc(s.Events, changes) || !slices.ContainsFunc(s.Events, own) {
			t.Fatalf("a run has\n%s", s.BriefTOML())
		}
	})
	if !strings.Contains(strings.Join(h.Notes(), "\n"), "never calms") {
		t.Errorf("the notes are %q", h.Notes())
	}
}

func TestRunsKeepToTheClaim(t *testing.T) {
	demanded, beyond := 0, 0
	eachRun(t, start(t, Options{Runs: 1}, "lock.bound=2"), 150, func(o outcome) {
		if !o.kinds.within(Crashes|Joins|Drift) || o.drift > 0.01 || o.demandsRecovery != (o.kinds.within(Crashes) && o.failures <= 2) {
			t.Fatalf("a run has the events %v", o.scenario.Events)
		}
		if o.demandsRecovery && o.failures > 0 {
			demanded++
		} else if o.failures > 2 {
			beyond++
		}
	})
	if demanded < 5 || beyond < 5 {
		t.Errorf("%d runs had crashes within the bound, and %d beyond it", demanded, beyond)
	}
}

func TestAnInterruptedHuntSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := start(t, Options{Runs: MaxRuns}).Search(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
