package requests_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

// giver hands a random part of its queue to a random peer.
type giver struct{}

type context = node.Context[struct{}, struct{}]

func (*giver) Start(*context)                         {}
func (*giver) Receive(*context, node.Peer, *struct{}) {}
func (g *giver) Stop(c *context)                      { g.Turn(c) }

func (*giver) Turn(c *context) {
	c.Give(c.Contact(), struct{}{}, c.Rand().IntN(c.QueueLength()+1))
}

// oracle evens out two queues without a message.
type oracle struct {
	w *world.World
	*oracleSettings
}

type oracleSettings struct {
	Declared bool `key:"declared"`
}

func (o *oracle) Central() bool { return o.Declared }

func (o *oracle) Step() {
	if live := o.w.Live(); len(live) > 1 {
		o.w.Requests().Move(live[0], live[1], (o.w.Requests().Length(live[0])+1)/2)
	}
}

func init() {
	world.Register(
		world.Define("giver", "", struct{}{}, func(w *world.World, s *struct{}) (world.Protocol, error) {
			return node.Add[giver, struct{}](w.Network(), s, w.Traffic("balance_msgs", "")), nil
		}),
		world.Define("oracle", "", oracleSettings{}, func(w *world.World, s *oracleSettings) (world.Protocol, error) {
			return &oracle{w, s}, nil
		}))
}

func run(t *testing.T, settings string) *world.World {
	return worldtest.Run(t, worldtest.Scenario(t, strings.Fields(settings)...))
}

// The world itself demands in each cycle that no request is lost or doubled.
func TestNoBalancerBeatsTheOptimumOrLosesARequest(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		settings := []string{"protocols=giver", "types=1", fmt.Sprint("seed=", rapid.Uint16().Draw(r, "seed"))}
		for _, choice := range []string{
			"peers 1 3 30", "load 0.1 0.7 1.5", "workload.arrivals burst poisson", "workload.period 1 3 10", "churn.rate 0 0.3",
			"churn.graceful 0 0.5", "churn.redraw false true", "network.delay 0 0.3 6", "network.loss 0 0.3", "network.duplicates 0 0.5", "network.bandwidth 0 30",
		} {
			words := strings.Fields(choice)
			settings = append(settings, words[0]+"="+rapid.SampledFrom(words[1:]).Draw(r, words[0]))
		}
		w := worldtest.New(t, worldtest.Scenario(t, settings...))
		for range 16 {
			if do := rapid.SampledFrom([]string{"heal", "join", "kill", "leave", "partition", "deafen"}).Draw(r, "event"); do == "heal" {
				worldtest.Do(t, w, world.Event{Do: do})
			} else {
				worldtest.Do(t, w, world.Event{Do: do, Fraction: rapid.SampledFrom([]float64{0.3, 0.5, 1}).Draw(r, "fraction")})
			}
			for range rapid.IntRange(1, 12).Draw(r, "cycles") {
				w.Step()
				for _, name := range []string{"rto", "rto_burst"} {
					if value, _ := w.Last().Get(name); value > 1+1e-12 {
						r.Fatalf("%s is %v in cycle %d", name, value, w.Cycle())
					}
				}
			}
		}
		if first, count := w.Violations(); count > 0 {
			r.Fatal(first[0])
		}
	})
}

func TestDroppedRequestsReturnToTheirSender(t *testing.T) {
	const settings = "peers=20 types=1 cycles=200 load=0.05 workload.period=100 population.capacity=equal workload.hot_share=1 workload.hot_peers=0 "
	w := run(t, settings+"protocols=giver network.loss=1 network.delay=0.1 cycles=5")
	for _, p := range w.Live()[1:] {
		if n := w.Requests().Length(p); n > 0 {
			t.Errorf("%v has %d requests, though every message was lost", p, n)
		}
	}
	w = run(t, settings+"protocols=giver network.loss=0.5 network.duplicates=0.5 network.delay=0.1")
	if arrived, served := worldtest.Value(t, w, "requests_arrived"), worldtest.Value(t, w, "requests_served"); served != arrived {
		t.Errorf("%v of %v were served", served, arrived)
	}
}

// verdict notes a failure, where a test would stop.
type verdict struct {
	testing.TB
	failure string
}

func (v *verdict) Fatalf(format string, args ...any) {
	if v.failure == "" {
		v.failure = fmt.Sprintf(format, args...)
	}
}

func TestOnlyACentralProtocolConformsWithoutMessages(t *testing.T) {
	for settings, want := range map[string]string{
		"protocols=oracle": "is not declared central", "protocols=oracle oracle.declared=true": "", "protocols=giver network.delay=1.5": "",
	} {
		v := &verdict{TB: t}
		worldtest.Conforms(v, worldtest.Scenario(t, strings.Fields("peers=20 types=1 "+settings)...))
		if !strings.Contains(v.failure, want) || want == "" && v.failure != "" {
			t.Errorf("%s: got %q, want %q", settings, v.failure, want)
		}
	}
}

func TestBurstsSumTheTrafficCurve(t *testing.T) {
	for _, period := range []int{4, 10, 25, 100} {
		w := run(t, fmt.Sprint("protocols=[] peers=200 cycles=100 traffic.rates=0,1,1,1,1,1,1,1,1,1 traffic.period=", period))
		got, want := worldtest.Value(t, w, "requests_arrived"), 0.9*0.7*100*float64(w.Requests().Capacity())
		if math.Abs(got-want) > float64(w.Config().Types) {
			t.Errorf("a curve of %d cycles brought %v requests, want %v", period, got, want)
		}
	}
}

func TestGrowingQueuesAreUnstableAndNeverConverge(t *testing.T) {
	const pooled = " peers=1 population.capacity=equal population.max_capacity=200"
	for settings, stable := range map[string]bool{
		"load=0.7": false, "load=3": false, "load=1.05" + pooled: false, "load=1.05 workload.arrivals=poisson" + pooled: false,
		"load=0.9 peers=1": true, "load=0.7 peers=1 workload.arrivals=poisson": true, "load=0.5 population.capacity=equal": true,
	} {
		for seed := range 5 {
			w := run(t, fmt.Sprint("protocols=[] peers=100 types=1 population.capacity=uniform seed=", seed, " ", settings))
			if _, converged := w.Summary().Get("converge_cycles"); converged != stable || (worldtest.Value(t, w, "stable") == 1) != stable {
				t.Errorf("%s, seed %d: stable is %v, and converged %v", settings, seed, worldtest.Value(t, w, "stable"), converged)
			}
		}
	}
}
