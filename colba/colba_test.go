package colba_test

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peerscope/colba"
	"peerscope/presets"
	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

func scenario(t testing.TB, preset string, settings ...string) *world.Scenario {
	t.Helper()
	s, err := presets.Load(preset)
	if err == nil {
		err = presets.Apply(s, settings...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func alone(t testing.TB, settings ...string) *world.Scenario {
	t.Helper()
	return scenario(t, "colba", append([]string{"colba.baselines=false"}, settings...)...)
}

func state(w *world.World) colba.State {
	sys, _ := world.Find[*colba.System](w)
	return sys.States()[0]
}

func TestConforms(t *testing.T) {
	worldtest.Conforms(t, scenario(t, "colba", "peers=60", "churn.rate=0.05", "churn.redraw=true"))
	worldtest.Conforms(t, scenario(t, "colba-slides", "colba.rounding=floor", "colba.discipline=fifo"))
	worldtest.Conforms(t, scenario(t, "../examples/pages.plan.toml", "load=0.3"))
}

func TestResponsesMatchTheModelWhereItHolds(t *testing.T) {
	for _, c := range []struct {
		setting, discipline string
		holds               bool
	}{
		{"colba.service_times=exponential", "sharing", true},
		{"colba.service_times=constant", "sharing", true},
		{"colba.service_times=pareto", "sharing", true},
		{"colba.service_times=exponential", "fifo", true},
		{"colba.policy=microservice", "sharing", true},
		{"colba.policy=instance", "sharing", true},
		{"colba.service_times=constant", "fifo", false},
	} {
		s := alone(t, c.setting, "colba.discipline="+c.discipline, "load=0.6", "cycles=2000", "colba.period=1000000", "colba.alarm=0")
		for _, chain := range state(worldtest.Run(t, s)).Chains {
			ratio := chain.Total.MeanSince(colba.Tally{}) / chain.Predicted
			if (math.Abs(ratio-1) < 0.05) != c.holds {
				t.Errorf("%s, %s: %s measures %.3f of its prediction", c.setting, c.discipline, chain.Name, ratio)
			}
		}
	}
}

// With constant times one at a time, the truth is Pollaczek and Khinchine's.
func TestFIFOMatchesMD1(t *testing.T) {
	w := worldtest.Run(t, alone(t, "types=1", "peers=50", "colba.discipline=fifo", "colba.service_times=constant",
		`colba.chains=[{name="a", share=1, worst_response=9, steps=[{service="a", service_time=0.2}]}]`))
	if got, want := worldtest.Value(t, w, "colba_response_mean"), 0.2*(1+0.7/(2*0.3)); math.Abs(got/want-1) > 0.03 {
		t.Errorf("mean response is %v, want %v", got, want)
	}
}

func TestBaselinesMeetTheSameRequests(t *testing.T) {
	together := worldtest.Run(t, scenario(t, "colba", "cycles=60", "churn.rate=0.05"))
	for _, policy := range []string{colba.InstanceOriented, colba.MicroserviceOriented} {
		apart := worldtest.Run(t, alone(t, "cycles=60", "churn.rate=0.05", "colba.policy="+policy))
		got, want := worldtest.Value(t, together, colba.MetricPrefix(policy)+"response_mean"), worldtest.Value(t, apart, "colba_response_mean")
		if got != want {
			t.Errorf("%s gives %v beside COLBA and %v alone", policy, got, want)
		}
	}
}

func held(c colba.ChainState) (instances int) {
	for _, step := range c.Steps {
		instances += step.Instances
	}
	return instances
}

func TestOthersGiveWay(t *testing.T) {
	for _, e := range []world.Event{{Do: "surge", Key: "C5", Value: 1.4}, {Do: "bound", Key: "c5", Value: 1.3}} {
		w := worldtest.Run(t, alone(t, "cycles=50", "load=0.62"))
		before := state(w).Chains
		worldtest.Do(t, w, e)
		worldtest.Step(t, w, 200)
		after := state(w).Chains
		if held(after[4]) <= held(before[4]) || held(after[0]) >= held(before[0]) {
			t.Errorf("%v: c5 went from %d to %d instances, c1 from %d to %d", e, held(before[4]), held(after[4]), held(before[0]), held(after[0]))
		}
		if met := worldtest.Value(t, w, "colba_slo_met"); met < 0.95 {
			t.Errorf("%v: only %.2f of bounds met", e, met)
		}
	}
}

func TestCostlyMovesAreRarer(t *testing.T) {
	moves := func(cost string) float64 {
		return worldtest.Value(t, worldtest.Run(t, alone(t, "cycles=300", "colba.move_cycles="+cost)), "colba_moves")
	}
	if free, costly := moves("0"), moves("5"); costly > free/2 {
		t.Errorf("%v moves when free, %v when costly", free, costly)
	}
}

func TestTriageSavesBoundsThatAPoolLoses(t *testing.T) {
	for load, mostDropped := range map[string]float64{"0.8": 0.001, "1": 0.3, "1.5": 0.6} {
		w := worldtest.Run(t, scenario(t, "colba", "cycles=200", "load="+load))
		met, pooled := worldtest.Value(t, w, "colba_slo_met"), worldtest.Value(t, w, "colba_pool_slo_met")
		if dropped := worldtest.Value(t, w, "colba_dropped"); met <= pooled || dropped > mostDropped {
			t.Errorf("at load %s, %.2f of bounds met against the pool's %.2f, and %.3f dropped", load, met, pooled, dropped)
		}
	}
}

func TestTinyPoolsAreShared(t *testing.T) {
	w := worldtest.Run(t, alone(t, "peers=6", "load=0.3"))
	if dropped := worldtest.Value(t, w, "colba_dropped"); dropped > 0 || !state(w).Services[0].Shared {
		t.Errorf("one instance of each service dropped %v of light traffic", dropped)
	}
}

func TestAnyWorldKeepsItsInvariants(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		pick := func(key string, values ...any) string {
			return fmt.Sprint(key, "=", rapid.SampledFrom(values).Draw(r, key))
		}
		w := worldtest.Run(t, scenario(t, "colba", "cycles=12", "population.typing=random", "churn.redraw=true",
			pick("seed", 1, 2, 3), pick("peers", 1, 7, 30, 90), pick("types", 1, 2, 6, 10, 70), pick("load", 0, 0.3, 0.9, 3),
			pick("churn.rate", 0, 0.5), pick("network.loss", 0, 0.5, 1), pick("colba.period", 1, 5),
			pick("colba.rounding", "search", "floor"), pick("colba.move_cycles", 0, 3), pick("colba.queue_limit", 1, 64),
			pick("colba.dispatch", "random", "competing")))
		worldtest.Do(t, w, world.Event{Do: "bound", Key: "c1", Value: rapid.Float64Range(0.01, 3).Draw(r, "bound")})
		worldtest.Do(t, w, world.Event{Do: "kill", Fraction: 0.5})
		worldtest.Step(t, w, 8)
	})
}

func TestBadChainsAreRefused(t *testing.T) {
	chain := func(steps string) string {
		return `colba.chains=[{name="a", share=1, worst_response=1, steps=[` + steps + `]}]`
	}
	for setting, want := range map[string]string{
		chain(``):                                        "and steps",
		chain(`{service="G", service_time=0.1}`):         "from A to F",
		chain(`{service="A"}`):                           "service_time must be at least",
		`colba.plan.services=[{name="a", instances=1}]`:  "there are no chains",
		`events=[{at=1, do="surge", key="c9", value=2}]`: `unknown chain "c9"`,
		`events=[{at=1, do="bound", key="c1", value=0}]`: "a value from 1e-06",
	} {
		if err := presets.Apply(alone(t), setting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}

func TestChecksCatchFaults(t *testing.T) {
	for want, fault := range colba.Faults {
		w := worldtest.Run(t, alone(t, "cycles=3"))
		sys, _ := world.Find[*colba.System](w)
		fault(sys)
		sys.Check()
		if found, _ := w.Violations(); len(found) != 1 || !strings.Contains(found[0].Text, want) {
			t.Errorf("got %v, want one violation with %q", found, want)
		}
	}
}

func TestPrioritiesConfineASurge(t *testing.T) {
	w := worldtest.Run(t, scenario(t, "colba-surge", "cycles=240", "load=0.95", `events=[{at=20, do="surge", key="c5", value=3}]`))
	ours, divided, pooled := worldtest.Value(t, w, "colba_slo_met"), worldtest.Value(t, w, "colba_chain_slo_met"), worldtest.Value(t, w, "colba_pool_slo_met")
	if ours < 0.84 || divided >= ours || pooled >= ours {
		t.Errorf("priorities meet %.2f of bounds, COLBA %.2f and the pool %.2f", ours, divided, pooled)
	}
}

func TestChainsGoInAnyOrder(t *testing.T) {
	w := worldtest.Run(t, alone(t, "types=2", "peers=60", "load=0.5", "cycles=400", `colba.chains=[{name="a", share=1, worst_response=9, steps=[
		{service="B", service_time=0.1}, {service="A", service_time=0.2}, {service="B", service_time=0.1}]}]`))
	if got := worldtest.Value(t, w, "colba_response_mean"); math.Abs(got/0.8-1) > 0.04 {
		t.Errorf("mean response is %v, want 0.8", got)
	}
}

func TestAPlanFilePlaysAsPlanned(t *testing.T) {
	s := scenario(t, "../examples/shop.plan.toml", "colba.policy=microservice", "colba.baselines=false", "cycles=200")
	saved, err := world.ParseScenario("saved.toml", s.TOML(), presets.Get)
	if err != nil {
		t.Fatal(err)
	}
	got := state(worldtest.Run(t, saved))
	if catalog := got.Services[1]; catalog.Name != "catalog" || catalog.Instances != 24 {
		t.Errorf("got %+v", catalog)
	}
	for c, want := range []float64{0.033, 0.0889, 0.0608, 0.269} { // by Erlang's formula
		if mean := got.Chains[c].Total.MeanSince(colba.Tally{}) * got.Seconds; math.Abs(mean/want-1) > 0.05 {
			t.Errorf("%s takes %v, want %v", got.Chains[c].Name, mean, want)
		}
	}
}

func TestEveryHopPaysTheDelay(t *testing.T) {
	for _, dispatch := range []string{"random", "competing"} {
		run := func(delay string) (measured, predicted float64) {
			w := worldtest.Run(t, alone(t, "cycles=200", "load=0.3", "colba.dispatch="+dispatch, "network.jitter=0", "network.delay="+delay))
			return worldtest.Value(t, w, "colba_response_mean"), worldtest.Value(t, w, "colba_response_predicted")
		}
		without, _ := run("0")
		const hops = 16.4 / 6.2 // of an average request
		if with, predicted := run("100ms"); math.Abs((with-without)/(0.1*hops)-1) > 0.1 || math.Abs(with/predicted-1) > 0.05 {
			t.Errorf("%s: the mean goes from %.3f to %.3f, and %.3f is predicted", dispatch, without, with, predicted)
		}
	}
}

func TestFormat1HasNoDelay(t *testing.T) {
	old, err := world.ParseScenario("old.toml", []byte("format = 1\nbase = 'colba'\ncycles = 30\nnetwork.delay = 1"), presets.Get)
	if err != nil {
		t.Fatal(err)
	}
	now := scenario(t, "colba", "cycles=30", "network.delay=0", "network.jitter=0")
	if got, want := worldtest.Value(t, worldtest.Run(t, old), "colba_response_mean"), worldtest.Value(t, worldtest.Run(t, now), "colba_response_mean"); got != want {
		t.Errorf("the mean is %v, and %v with no delay", got, want)
	}
}

func TestHopsAreTracedAtTheirTimes(t *testing.T) {
	s := alone(t, "peers=30", "cycles=20", "network.delay=0.3", "network.jitter=0", "network.loss=0.5", "protocols=colba,myconet")
	w, err := world.New(s)
	if err != nil {
		t.Fatal(err)
	}
	var last node.Time
	hops, delays, kinds := 0.0, 0.0, map[string]bool{}
	w.Network().Trace(nil, func(r *node.Record) {
		if r.Arrived < last {
			t.Fatalf("%+v comes after a message that arrived at %d", r, last)
		}
		last = r.Arrived
		if r.Protocol == "colba" {
			hops, delays, kinds[r.Kind] = hops+1, delays+(r.Arrived-r.Sent).InCycles(), true
			if !strings.Contains(r.Detail, " calls ") || (r.Kind == "request" && r.From != world.None) {
				t.Fatalf("%+v", r)
			}
		}
	})
	worldtest.Step(t, w, s.Cycles)
	if counted := float64(w.Traffic("colba_msgs", "").Sent()); hops != counted {
		t.Errorf("%v hops are traced, and %v counted", hops, counted)
	}
	if mean := delays / hops; mean < 0.25 || mean > 0.35 || len(kinds) != 3 {
		t.Errorf("hops take %.3g cycles, and have the kinds %v", mean, kinds)
	}
}

// impatient is a context that ends once it has been asked a few times.
type impatient struct {
	context.Context
	asked int
}

func (c *impatient) Err() error {
	c.asked++
	if c.asked > 3 {
		return context.Canceled
	}
	return nil
}

func TestALongCycleCanBeInterrupted(t *testing.T) {
	w, err := world.New(alone(t, "peers=20000"))
	if err != nil {
		t.Fatal(err)
	}
	err = w.StepContext(&impatient{Context: t.Context()})
	if sent := w.Traffic("colba_msgs", "").Sent(); err == nil || sent == 0 || sent > 5000 {
		t.Errorf("the cycle went on for %d hops, and ended with %v", sent, err)
	}
}

func TestCostIsNearTheMemoryUsed(t *testing.T) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	for _, settings := range []string{"load=0.7", "colba.policy=priority", "network.delay=5", "load=2 colba.policy=microservice colba.queue_limit=16"} {
		s, before := alone(t, append(strings.Fields(settings), "peers=5000", "cycles=20")...), heap()
		w := worldtest.Run(t, s)
		if ratio := s.Cost().Bytes / (heap() - before); ratio < 0.5 || ratio > 2 {
			t.Errorf("with %s the cost is %.2g times the memory", settings, ratio)
		}
		runtime.KeepAlive(w)
	}
}

func TestLimitsThatCallsDoNotMeetGetANote(t *testing.T) {
	for _, key := range []string{"network.bandwidth", "network.message_limit", "network.duplicates"} {
		if notes := fmt.Sprint(alone(t, key+"=1").Notes()); !strings.Contains(notes, key) {
			t.Errorf("%s: %s", key, notes)
		}
	}
}
