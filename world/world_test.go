package world_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"peerscope/world"
	"peerscope/world/metric"
	"peerscope/world/node"
	"peerscope/world/worldtest"
)

// meddler lets a test act inside each cycle, as a protocol would.
type meddler struct {
	w    *world.World
	net  *world.Net
	step func() `clone:"share"`
}

func (m *meddler) Step() {
	if m.step != nil {
		m.step()
	}
}

type meddlerSettings struct {
	Level float64 `key:"level" range:"0..1" live:"true" help:"A number."`
	Items []struct {
		Name string `key:"name" help:"A word."`
		Size int    `key:"size" range:"1..9" help:"A count."`
	} `key:"items" help:"A list of tables."`
}

func init() {
	world.Register(world.Define("meddler", "A test's hand in the world", meddlerSettings{},
		func(w *world.World, _ *meddlerSettings) (world.Protocol, error) {
			return &meddler{w: w, net: w.Net("meddler_msgs", "Messages.")}, nil
		}))
	world.Register(world.Define("bystander", "A protocol that is built after the meddler", struct{}{},
		func(w *world.World, _ *struct{}) (world.Protocol, error) { return &meddler{w: w}, nil }))
}

func meddled(t testing.TB, settings ...string) (*world.World, *meddler) {
	w := worldtest.New(t, worldtest.Scenario(t, append([]string{"protocols=meddler"}, settings...)...))
	m, _ := world.Find[*meddler](w)
	return w, m
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v within %v", what, got, want, tolerance)
	}
}

func TestBareWorldConforms(t *testing.T) {
	for _, model := range []string{"periodic", "exponential", "pareto"} {
		worldtest.Conforms(t, worldtest.Scenario(t, "protocols=[]", "peers=60", "churn.rate=0.1", "churn.model="+model))
	}
}

func TestCapacityLaws(t *testing.T) {
	for law, mean := range map[string]float64{"power": 1.89, "uniform": 5.5, "equal": 10} {
		w, _ := meddled(t, "peers=50000", "population.capacity="+law)
		near(t, law, float64(w.TotalCapacity())/50000, mean, 0.04)
	}
}

func TestArrivalsFollowLoad(t *testing.T) {
	for _, setting := range []string{"workload.arrivals=burst", "workload.arrivals=poisson", "workload.type_skew=1", "workload.hot_share=0.5", "workload.period=100"} {
		w, _ := meddled(t, "load=0.33", "types=50", setting)
		worldtest.Step(t, w, 200)
		near(t, setting, worldtest.Value(t, w, "requests_arrived")/float64(200*w.Requests().Capacity()), 0.33, 0.003)
	}
}

func TestSkewConcentratesRequests(t *testing.T) {
	w, m := meddled(t, "types=1", "workload.hot_share=0.5", "workload.hot_peers=0.01")
	onHot := 0
	m.step = func() {
		for _, p := range w.Members(0)[:10] {
			onHot += w.Requests().Length(p)
		}
	}
	worldtest.Step(t, w, 1)
	near(t, "share on hot peers", float64(onHot)/worldtest.Value(t, w, "requests_arrived"), 0.505, 0.02)
}

// One peer is the optimum, and its burst's response has a closed form.
func TestOnePeerIsOptimal(t *testing.T) {
	w, _ := meddled(t, "peers=1", "types=3", "population.capacity=equal", "load=0.75")
	worldtest.Step(t, w, 100)
	const requests, capacity, whole = 75.0, 10.0, 7.0
	near(t, "response_mean", worldtest.Value(t, w, "response_mean"), (whole+1)*(capacity*whole/2+requests-whole*capacity)/requests, 1e-10)
	for metric, want := range map[string]float64{"rto": 1, "rto_burst": 1, "response_p99": 8, "converge_cycles": 8, "throughput": 0.75} {
		near(t, metric, worldtest.Value(t, w, metric), want, 1e-10)
	}
}

// Two equal peers whose work all goes to one take 8 cycles for what needs 4.
func TestRTOOfAKnownImbalance(t *testing.T) {
	w, _ := meddled(t, "peers=2", "types=1", "population.capacity=equal", "load=0.4", "workload.hot_share=1")
	worldtest.Step(t, w, 100)
	near(t, "rto", worldtest.Value(t, w, "rto"), 2.5/4.5, 1e-10)
	near(t, "rto_burst", worldtest.Value(t, w, "rto_burst"), 2.5/4.5, 1e-10)
}

func TestStuckRequestsPullRTODown(t *testing.T) {
	w, _ := meddled(t, "peers=2", "types=2", "population.typing=round-robin", "population.capacity=equal")
	worldtest.Step(t, w, 11)
	worldtest.Do(t, w, world.Event{Do: "kill", Peer: new(1)})
	worldtest.Step(t, w, 200)
	if rto, queued := worldtest.Value(t, w, "rto"), worldtest.Value(t, w, "requests_queued"); rto > 0.4 || queued < 60 {
		t.Errorf("rto %v with %v requests of a dead type waiting", rto, queued)
	}
}

func TestACrashResendsOrDrops(t *testing.T) {
	for _, c := range []struct {
		policy, do string
		loses      bool
	}{{"resend", "kill", false}, {"drop", "kill", true}, {"drop", "leave", false}} {
		w, _ := meddled(t, "workload.on_failure="+c.policy)
		worldtest.Step(t, w, 1)
		worldtest.Do(t, w, world.Event{Do: c.do, Fraction: 0.5})
		worldtest.Step(t, w, 1)
		if lost := worldtest.Value(t, w, "requests_lost"); (lost > 0) != c.loses {
			t.Errorf("%+v lost %v requests", c, lost)
		}
		for _, p := range w.Live() {
			if queue := w.Requests().Queue(p); len(queue) > 0 && queue[len(queue)-1].Arrival != 1 {
				t.Fatalf("%+v: a request lost its arrival time: %v", c, queue)
			}
		}
	}
}

func TestValuesThatDoNotExistAreMissing(t *testing.T) {
	for _, setting := range []string{"load=0", `events=[{at=3, do="kill", fraction=1}]`} {
		w, _ := meddled(t, setting)
		worldtest.Step(t, w, 40)
		for _, metric := range []string{"rto", "converge_cycles", "response_mean", "response_p99", "clusters"} {
			if value, known := w.Summary().Get(metric); known {
				t.Errorf("%s: %s = %v", setting, metric, value)
			}
		}
	}
}

func TestChurnRate(t *testing.T) {
	for _, model := range []string{"periodic", "exponential", "pareto"} {
		w, _ := meddled(t, "load=0", "churn.rate=0.2", "churn.shape=3", "churn.model="+model)
		worldtest.Step(t, w, 1001)
		near(t, model, worldtest.Value(t, w, "peers_departed")/100/1000, 0.2, 0.006)
		near(t, model+" population", float64(len(w.Live())), 1000, 0)
	}
}

func TestSessionsEndAtTheSetRateFromTheStart(t *testing.T) {
	for model, shapes := range map[string][]string{"pareto": {"1.2", "2", "5"}, "weibull": {"0.5", "3"}} {
		for _, shape := range shapes {
			w, _ := meddled(t, "peers=20000", "workload.arrivals=none", "churn.rate=0.1", "churn.model="+model, "churn.shape="+shape)
			for _, cycle := range []float64{25, 50, 75, 100} { // a mean session lasts 100
				worldtest.Step(t, w, 25)
				near(t, fmt.Sprint(model, " ", shape, " at ", cycle), worldtest.Value(t, w, "peers_departed")/20000/cycle, 0.01, 0.001)
			}
		}
	}
}

type idleNode struct{}

func (*idleNode) Start(*node.Context[int, int])                    {}
func (*idleNode) Turn(*node.Context[int, int])                     {}
func (*idleNode) Receive(*node.Context[int, int], node.Peer, *int) {}

func TestNodesAddedInAStepBelongToItsProtocol(t *testing.T) {
	w, m := meddled(t, "protocols=meddler,bystander")
	m.step = func() { node.Add[idleNode, int](w.Network(), new(0), w.Traffic("balance_msgs", "")) }
	w.Step()
	if net := w.Network(); !net.HasNodes("meddler") || net.HasNodes("bystander") {
		t.Error("the nodes belong to the protocol that was built last")
	}
}

func TestMovedRequestsKeepTheirAges(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		w, m := meddled(t, "peers=4", "types=1", "load=2", "workload.arrivals=poisson", fmt.Sprint("seed=", rapid.Uint16().Draw(r, "seed")))
		ages := func() map[int]int {
			count := map[int]int{}
			for _, p := range w.Live() {
				length := 0
				for i, run := range w.Requests().Queue(p) {
					if run.Count <= 0 || i > 0 && w.Requests().Queue(p)[i-1].Arrival >= run.Arrival {
						r.Fatalf("disordered queue %v", w.Requests().Queue(p))
					}
					count[run.Arrival] += run.Count
					length += run.Count
				}
				if length != w.Requests().Length(p) {
					r.Fatalf("length %d, but runs of %d", w.Requests().Length(p), length)
				}
			}
			return count
		}
		m.step = func() {
			before, pick := ages(), rapid.SampledFrom(w.Live())
			from := pick.Draw(r, "from")
			w.MoveRequests(from, pick.Draw(r, "to"), rapid.IntRange(0, w.QueueLength(from)).Draw(r, "n"))
			if after := ages(); fmt.Sprint(before) != fmt.Sprint(after) {
				r.Fatalf("ages %v became %v", before, after)
			}
		}
		worldtest.Step(t, w, 30)
	})
}

func TestCheckersCatchABrokenBalancer(t *testing.T) {
	for name, cheat := range map[string]func(w *world.World){
		"gives to another type": func(w *world.World) { w.Requests().Move(w.Members(0)[0], w.Members(1)[0], 1) },
		"invents requests":      func(w *world.World) { w.Requests().Move(w.Members(0)[0], w.Members(0)[1], 1e6) },
		"moves requests between isolated peers": func(w *world.World) {
			w.Network().Cut(node.Isolate, w.Live())
			w.Requests().Move(w.Members(0)[0], w.Members(0)[1], 1)
		},
		"discards requests": func(w *world.World) { w.Requests().Pack(nil, w.Live()[0], 1, false, 0) },
	} {
		w, m := meddled(t, "seed=7")
		worldtest.Step(t, w, 31)
		m.step = func() { cheat(w) }
		w.Step()
		if first, count := w.Violations(); count != 1 || first[0].Cycle != 32 || first[0].Seed != 7 {
			t.Errorf("a balancer that %s gave %v", name, first)
		}
	}
}

func TestAnEventCanNameTheLastPeerOfTheLargestWorld(t *testing.T) {
	s := worldtest.Scenario(t, "protocols=[]", fmt.Sprint("peers=", world.MaxPeers),
		fmt.Sprintf(`events=[{at=1, do="drop", peer=%d, from=%d}]`, world.MaxPeers-1, world.MaxPeers-2))
	if err := s.Validate(); err != nil {
		t.Error(err)
	}
}

func TestMoveLeavesTheRequestInService(t *testing.T) {
	w, m := meddled(t, "peers=2", "types=1", "load=10", "workload.cost=exponential")
	worldtest.Step(t, w, 1)
	m.step = func() {
		from, to := w.PeerAt(0), w.PeerAt(1)
		all := w.Requests().Length(from)
		if moved := w.Requests().Move(from, to, all); moved != all-1 || w.Requests().Length(from) != 1 {
			t.Errorf("%d of %d requests moved", moved, all)
		}
	}
	worldtest.Step(t, w, 1)
}

func TestOrderHoldsEachLivePeerOnce(t *testing.T) {
	for _, peers := range []string{"peers=100", "peers=5003"} {
		w, m := meddled(t, peers, `events=[{at=2, do="kill", fraction=0.3}]`)
		var previous []world.Peer
		m.step = func() {
			if !slices.Equal(slices.Sorted(slices.Values(w.Order())), slices.Sorted(slices.Values(w.Live()))) || slices.Equal(previous, w.Order()) {
				t.Fatalf("%s: cycle %d has no fresh order of the live peers", peers, w.Cycle())
			}
			previous = slices.Clone(w.Order())
		}
		worldtest.Step(t, w, 4)
	}
}

func TestSummaryCoversTheSecondHalfInBoundedMemory(t *testing.T) {
	w, m := meddled(t, "peers=1", "load=0")
	m.step = func() {
		for range w.Cycle() / 100 {
			m.net.Send(w.Live()[0], w.Live()[0])
		}
	}
	w.Watch()
	worldtest.Step(t, w, 999)
	near(t, "after 999 cycles", worldtest.Value(t, w, "meddler_msgs"), 7, 1e-10)
	worldtest.Step(t, w, 3000)
	_, early := w.Clone()
	worldtest.Step(t, w, 36000)
	near(t, "after 39,999 cycles", worldtest.Value(t, w, "meddler_msgs"), 299.5, 0.8)
	if _, late := w.Clone(); late > 2*early || len(w.History()) != metric.HistoryCycles {
		t.Errorf("grew from %d to %d bytes, with %d rows", early, late, len(w.History()))
	}
}

// One peer at twice its capacity finishes the requests of cycle c/2 in cycle c.
func TestLastingOverloadKeepsQueuesShortAndAgesClose(t *testing.T) {
	const cycles = 40_000
	w, _ := meddled(t, "peers=1", "population.capacity=equal", "load=2", "workload.period=1")
	worldtest.Step(t, w, cycles)
	if runs := len(w.Requests().Queue(w.Live()[0])); runs > 2000 {
		t.Errorf("%d runs in the queue", runs)
	}
	const exact = 0.75*cycles/2 + 1
	near(t, "response_mean", worldtest.Value(t, w, "response_mean"), 1.005*exact, 0.005*exact)
	if value, known := w.Summary().Get("rto_burst"); known {
		t.Errorf("rto_burst = %v, from bursts that were merged", value)
	}
	near(t, "rto", worldtest.Value(t, w, "rto"), 1, 0)
}
