package live

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

// logProbe wants the messages of a peer or, for -1, of all.
type logProbe struct{ slot int }

type logged struct {
	*trace.Log
	state string
}

func (p logProbe) Capture(*world.World) any { return nil }

func (p logProbe) Filter(*world.World) (trace.Filter, bool) {
	f := trace.Filter{AnySpeed: true}
	if p.slot >= 0 {
		f.Peers = f.Peers.With(p.slot)
	}
	return f, true
}

func (logProbe) CaptureWith(w *world.World, log *trace.Log) any {
	l := logged{Log: log}
	if step := log.Step(); step != nil && w.Alive(step.To) {
		l.state = fmt.Sprint(w.Network().States(step.To, false))
	}
	return l
}

var watched = Request{Probe: logProbe{3}}

func tracing(t *testing.T, s *Session) *Viewer {
	v := watching(t, s)
	v.Watch([]Request{{summaryProbe{}, 0}, {summaryProbe{}, 1}, watched}, nil)
	return v
}

func logIn(f Frame) logged { return f.Snapshots[watched].(logged) }

func brief(r *node.Record) string { return fmt.Sprint(r.Sent, r.Arrived, r.From, r.To, r.Kind, r.Fate) }

func TestStepsVisitEveryMessageOfAPlainTraceOnce(t *testing.T) {
	want := map[string]int{}
	w := worldtest.New(t, newScenario(t))
	w.Network().Trace(func(r *node.Record) bool { return r.From.Slot() == 3 || r.To.Slot() == 3 }, func(r *node.Record) { want[brief(r)]++ })
	worldtest.Step(t, w, 8)
	v := tracing(t, start(t, Options{}, newScenario(t)).Session())
	for f := settled(t, v, v.StepMessage(watched, 1)); f.Cycle <= 8; f = settled(t, v, v.StepMessage(watched, 1)) {
		if !slices.IsSortedFunc(logIn(f).Past, func(a, b *node.Record) int { return cmp.Compare(a.Arrived, b.Arrived) }) {
			t.Fatalf("the log is out of order in cycle %d", f.Cycle)
		}
		if step := logIn(f).Step(); step.Kind != node.Timer {
			want[brief(step)]--
		}
	}
	for message, missed := range want {
		if missed != 0 {
			t.Errorf("%s: %d more in the trace than in the steps", message, missed)
		}
	}
	if len(want) < 10 {
		t.Errorf("only %d messages", len(want))
	}
}

// Whatever is stepped, dropped, held, undone, forked or raced, the run equals that of its saved file.
func TestAnyJourneyAmongMessagesEqualsItsSavedFile(t *testing.T) {
	journey := rapid.SliceOfN(rapid.IntRange(0, 10), 30, 30)
	for example := range 6 {
		v := tracing(t, start(t, Options{RewindBytes: []int{1, 0}[example%2]}, newScenario(t, "faulty.slow=true")).Session())
		f := settled(t, v, v.Step(6))
		for i, move := range journey.Example(example) {
			log, before := logIn(f), f
			messages := append(log.Shown(), log.Flying...)
			switch move {
			case 0, 1:
				must(t, v.StepMessage(watched, 1+i%3))
			case 2:
				must(t, v.StepMessage(watched, -1))
			case 3, 4:
				if r := messages[max(len(messages)-1-i%5, 0):]; len(r) > 0 && r[0].Kind != node.Timer {
					must(t, v.SendBefore("", world.Intercept([]string{"drop", "hold"}[move-3], r[0], log.Millis(r[0].Sent)), r[0].Mark(), 0))
				}
			case 5:
				must(t, v.Undo())
			case 6:
				must(t, v.Step(i%5-1))
			case 7:
				must(t, v.Send("", world.Event{Do: "replace", Fraction: 0.1}))
			case 8:
				must(t, v.Race("", f.Variants[0], newScenario(t, "load=0.3")))
			default:
				fork, err := v.Session().Fork(Options{})
				must(t, err)
				v = tracing(t, fork)
			}
			f = settled(t, v)
			if move >= 8 && (logIn(f).Now != log.Now || logIn(f).state != log.state || f.Within != before.Within) {
				t.Fatalf("journey %d: move %d left the moment on show", example, i)
			}
		}
		f = settled(t, v, v.Step(5))
		var saved *world.Scenario
		settled(t, v, v.RequestRun(func(s *world.Scenario) { saved = s }))
		saved.Rivals = nil
		if f.summary(0) != replay(t, saved, nil, f.Cycle) {
			t.Errorf("journey %d differs from its file:\n%s", example, saved.TOML())
		}
	}
}

func TestASlowRunPassesThroughItsCyclesAndChangesNoResult(t *testing.T) {
	v := tracing(t, start(t, Options{}, newScenario(t)).Session())
	must(t, v.Step(3), v.SetSpeed(0.99), v.RunUntil(4))
	moments := map[time.Duration]bool{}
	for f := settled(t, v); f.Running && v.Wait(); f = v.Frame() {
		if f.Within {
			moments[f.Elapsed] = true
		}
	}
	if f := settled(t, v); len(moments) < 2 || f.Within || f.summary(0) != replay(t, newScenario(t), nil, 4) {
		t.Errorf("it showed %d moments, and ended at cycle %d", len(moments), f.Cycle)
	}
}

// inspect runs on the session's goroutine.
func inspect(t *testing.T, v *Viewer, look func(r *runner)) {
	settled(t, v, v.session.enqueue(command{do: look}))
}

func TestRecordingsAreBoundedAndEndWhenNobodyLooks(t *testing.T) {
	v := start(t, Options{}, newScenario(t))
	var requests []Request
	for slot := -1; slot < 2*mostRecordings; slot++ {
		requests = append(requests, Request{Probe: logProbe{slot}})
	}
	v.Watch(requests, nil)
	for range mostCycles + 5 {
		settled(t, v, v.Step(1))
	}
	inspect(t, v, func(r *runner) {
		for key, recording := range r.recordings {
			records := 0
			for _, c := range recording {
				records += len(c.records)
			}
			if len(r.recordings) > mostRecordings || len(recording) > mostCycles || records == 0 || records > 2*mostRecords {
				t.Errorf("%d recordings; %v has %d cycles and %d records", len(r.recordings), key, len(recording), records)
			}
		}
	})
	if last := settled(t, v).Snapshots[requests[len(requests)-1]].(logged); last.Missing == "" {
		t.Error("a viewer beyond the limit is not told")
	}
	v.Watch(nil, nil)
	settled(t, v, v.Step(1))
	inspect(t, v, func(r *runner) {
		if len(r.recordings) > 0 || r.now.worlds[0].Network().Traced() {
			t.Error("it still records")
		}
	})
}

func TestAWorldThatCannotBeReplayedIsRecordedFromNowOn(t *testing.T) {
	v := start(t, Options{}, newScenario(t, "faulty.uncopyable=true", "faulty.slow=true"))
	settled(t, v, v.Step(20))
	v.Watch([]Request{watched}, nil)
	if log := logIn(settled(t, v)); len(log.Past) > 0 || log.Missing == "" {
		t.Errorf("it has %d messages, and says %q", len(log.Past), log.Missing)
	}
	if log := logIn(settled(t, v, v.StepMessage(watched, 2))); !log.Stepped || !log.Ahead || len(log.Past) != 2 {
		t.Errorf("after two steps: %+v", log.Log)
	}
}
