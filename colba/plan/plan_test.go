package plan

import (
	"cmp"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peerscope/colba/sim"
	"peerscope/internal/tomlfile"
)

func example(t testing.TB, name string) string {
	data, err := os.ReadFile("../../examples/" + name + ".plan.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parse(text string) (*System, error) {
	file, err := tomlfile.Parse("f", []byte(text))
	if err != nil {
		return nil, err
	}
	return Read(file, false)
}

func load(t testing.TB, text string) *System {
	s, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestErrorsNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{`instances = 12`, `instances = 2.5`, `f:5: services.0.instances: must be a whole number`},
		{`instances = 12`, `instance = 12`, `f:5: unknown key "services.0.instance"; did you mean "services.0.instances"?`},
		{`name = "cart"`, `name = "Search"`, `f:8: services.3.name: "Search" is already the name of service 3`},
		{`arrival_rate = 400`, ``, `f:12: chains.0.arrival_rate: is missing`},
		{`= 400`, `= 0`, `f:14: chains.0.arrival_rate: must be above 0`},
		{`= 400`, `= nan`, `f:14: chains.0.arrival_rate: must be requests per second`},
		{`= 400`, `= "400ms"`, `f:14: chains.0.arrival_rate: must be requests per second`},
		{`= 400`, "= 400\npercentile = 0.99", `f:15: chains.0.percentile: must be from 50 to 99.99`},
		{`"25ms"`, `"2,5ms"`, `f:18: chains.0.steps.1.service_time: must be seconds`},
		{`"25ms"`, `"2 5ms"`, `f:18: chains.0.steps.1.service_time: must be seconds`},
		{`"25ms"`, `"-25ms"`, `f:18: chains.0.steps.1.service_time: must be above 0`},
		{`"25ms"`, `"25ms", gap_variation = 1`, `f:18: chains.0.steps.1.gap_variation: needs a gap`},
		{`"25ms"`, `"25ms", parallel = []`, `f:18: chains.0.steps.1: a step has a service, or steps, or parallel`},
		{`service = "catalog"`, `service = "catalogue"`, `f:18: chains.0.steps.1.service: unknown service "catalogue"; did you mean "catalog"?`},
		{`steps = [`, `steps = [{ repeat = 9999, steps = [{ repeat = 9999, gap = 1 }] },`, `f:16: chains.0.steps: a request can take more than`},
	} {
		_, err := parse(strings.Replace(example(t, "shop"), c[0], c[1], 1))
		if err == nil || !strings.HasPrefix(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestTimes(t *testing.T) {
	for text, want := range map[string]Seconds{"1m30s": 90, "1min 30s": 90, "1h 30min": 5400, "9 MS": 0.009, "1e-3": 0.001, "2 minutes": 120} {
		var got Seconds
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestTextReadsBack(t *testing.T) {
	s := load(t, example(t, "pages"))
	s.Chains[0].Name, s.Unconfirmed = "a\"'\n\x1b\u202e]", []string{"Is it's so?"}
	if again := load(t, s.Text(nil)); !reflect.DeepEqual(s, again) {
		t.Errorf("got\n%s\nfrom\n%s", again.Text(nil), s.Text(nil))
	}
}

func TestFormulasAreNearTheSimulation(t *testing.T) {
	for name, tolerance := range map[string]float64{"shop": 0.1, "pages": 0.3} {
		for _, policy := range Policies {
			m := bestDesign(load(t, example(t, name)).Scaled(map[string]float64{"shop": 1.3, "pages": 1}[name]), policy, 0.3)
			formulas := m.byFormulas()
			for c, r := range m.simulate(1e6, 1) {
				if off := formulas[c].Bounded.Value/r.Bounded.Value - 1; !r.Simulated() || math.Abs(off) > tolerance {
					t.Errorf("%s, %s, %s: the formulas are off by %.2f from %v", name, policy, m.Chains[c].Name, off, r.Bounded)
				}
			}
		}
	}
}

func single(instances int, rates ...float64) *System {
	s := &System{Services: []Service{{"s", instances, 1}}}
	for _, rate := range rates {
		s.Chains = append(s.Chains, Chain{Rate: rate, Bound: 9, Chain: sim.Chain{Steps: []sim.Step{sim.Call(0, 1)}}})
	}
	return s
}

// The response of M/M/1 is exponential, so the truth is known.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const runs = 100
	m, means, tails := newModel(single(1, 0.5), Shared), 0, 0
	for seed := range uint64(runs) {
		r := m.simulate(5e4, seed)[0]
		if r.Mean.Low < 2 && 2 < r.Mean.High {
			means++
		}
		if truth := 2 * math.Log(100); r.P99.Low < truth && truth < r.P99.High {
			tails++
		}
	}
	if min(means, tails) < 88 {
		t.Errorf("of %d intervals, %d cover the mean and %d the p99", runs, means, tails)
	}
}

func TestErlangCIsSmoothWhereItsFormulaChanges(t *testing.T) {
	for _, load := range []float64{260, 280, 295} {
		if exact, limit := erlangC(300, load), erlangC(301, load+0.97); math.Abs(limit/exact-1) > 0.05 {
			t.Errorf("at %v: %v, then %v", load, exact, limit)
		}
	}
}

func TestAnOverloadedQueueShieldsThoseBehindIt(t *testing.T) {
	s := single(2, 10, 1)
	s.Services = append(s.Services, Service{"behind", 5, 1})
	s.Chains[0].Steps, s.Chains[1].Steps = []sim.Step{sim.Call(0, 1), sim.Call(1, 1)}, []sim.Step{sim.Call(1, 1)}
	r := newModel(s, Shared).judge(Options{Effort: 0.1})
	if !r[0].Overloaded() || !r[1].Met || !r[1].Simulated() {
		t.Errorf("got %+v", r)
	}
}

func TestARareChainFallsBackOnFormulas(t *testing.T) {
	r := newModel(single(2, 1, 1e-7), Shared).judge(Options{Effort: 0.1})
	if !r[0].Simulated() || r[1].Simulated() || math.Abs(r[1].Mean.Value-4.0/3) > 1e-3 {
		t.Errorf("got %+v", r)
	}
}

func TestPrioritiesMeetMoreBounds(t *testing.T) {
	met := map[Policy]int{}
	for seed := range uint64(6) {
		outcomes, _ := Compare(t.Context(), Family{7, 6, 0.95}.Draw(seed), Options{Policies: Policies, Effort: 0.3})
		for _, o := range outcomes {
			met[o.Policy] += CountMet(o.Responses)
		}
	}
	if met[Priority] < max(met[Shared], met[Partition])+7 {
		t.Errorf("of 42 bounds: %v", met)
	}
}

func TestSizesMeetTheirBounds(t *testing.T) {
	for _, name := range []string{"shop", "pages"} {
		outcomes, _, _ := Size(t.Context(), load(t, example(t, name)), Options{Policies: Policies, Effort: 0.3}, false)
		for _, o := range outcomes {
			if !o.MeetsAll() || (name == "shop" && o.Policy == Shared && o.Instances() != 41) {
				t.Errorf("%s, %s: %d instances meet %d bounds", name, o.Policy, o.Instances(), CountMet(o.Responses))
			}
		}
	}
}

func TestDesignsUseTheInstancesThereAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Family{4, 3, 0.8}.Draw(rapid.Uint64().Draw(t, "seed")).Scaled(rapid.SampledFrom([]float64{1e-6, 1, 3, 1e5}).Draw(t, "traffic"))
		for i := range s.Services {
			s.Services[i].Instances = rapid.SampledFrom([]int{0, 1, 5, 20, 1e6}).Draw(t, "instances")
		}
		o := Options{Policies: Policies, Effort: 0.002}
		compared, _ := Compare(t.Context(), s, o)
		sized, bare, _ := Size(t.Context(), s, o, rapid.Bool().Draw(t, "keep"))
		for n, outcome := range append(sized, compared...) {
			own := make([]int, len(s.Services))
			for _, v := range outcome.Visits {
				own[v.Service] += v.Instances
			}
			for i, service := range outcome.Services {
				if own[i] > service.Instances {
					t.Fatalf("%s gives out %d of %d", outcome.Policy, own[i], service.Instances)
				}
			}
			if n < len(sized) && CountMet(outcome.Responses) < CountMet(bare) {
				t.Fatalf("sized for %s, it misses a bound", outcome.Policy)
			}
		}
	})
}

// A long chain gets several instances at a time, which must not leave any to spare.
func TestSizingALongChainWastesNothing(t *testing.T) {
	s := &System{Chains: []Chain{{Name: "long", Rate: 100}}}
	for i := range 200 {
		step := sim.Call(i, 0.001*float64(1+i%40))
		s.Services = append(s.Services, Service{Concurrency: 1})
		s.Chains[0].Steps, s.Chains[0].Bound = append(s.Chains[0].Steps, step), s.Chains[0].Bound+1.2*step.Time
	}
	outcomes, _, err := Size(t.Context(), s, Options{Policies: []Policy{Shared}, Effort: 0.01}, false)
	if err != nil {
		t.Fatal(err)
	}
	// For a mean, adding the best instance one at a time is optimal.
	m := newModel(s, Shared)
	for i, load := range s.Loads() {
		m.Services[i].Instances = int(load+1e-6) + 1
	}
	for m.update(); m.usage(0) >= mostUsage; m.update() {
		gain := func(v visit) float64 {
			slots := float64(m.Services[v.Service].Instances + 1)
			return v.wait.mean - erlangC(slots, v.load)*v.work/(slots-v.load)
		}
		best := slices.MaxFunc(m.visits, func(a, b visit) int { return cmp.Compare(gain(a), gain(b)) })
		m.Services[best.Service].Instances++
	}
	if got, least := outcomes[0].Instances(), m.Instances(); !outcomes[0].MeetsAll() || got > least+least/200 {
		t.Errorf("%d instances, where %d would do", got, least)
	}
}
