package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// serving returns a system with one queue, and the chains at their rates.
func serving(instances, slots int, dispatch Dispatch, chains []Chain, rates ...float64) *Sim {
	s := New(chains, 1, 1)
	s.Dispatch = dispatch
	for i := range instances {
		s.Bind(s.Add(int32(i), slots), 0)
	}
	for c, rate := range rates {
		s.Entrances[c].Rate = rate
	}
	return s
}

func one(steps ...Step) []Chain { return []Chain{{Steps: steps}} }

func meanOf(s *Sim, chain int32) float64 {
	sum, n := 0.0, 0.0
	for _, o := range s.Ended {
		if o.Chain == chain && !o.Dropped {
			sum, n = sum+o.Response, n+1
		}
	}
	return sum / n
}

type slowNet struct{ delay float64 }

func (n slowNet) Send(_, _ int32) float64 { return n.delay }
func (slowNet) Deliver(h Hop) bool        { return h.To != 13 }
func (slowNet) Interrupted() bool         { return false }

func TestMeansAreTheTextbooks(t *testing.T) {
	exp, fixed, wide := Call(0, 1), Call(0, 1), Call(0, 1)
	fixed.Variation, wide.Variation = 0, 1.5
	sometimes := Step{Gap: 2, Probability: 0.5, Repeat: 2.5, Steps: []Step{exp}}
	both := Step{Probability: 1, Repeat: 1, Parallel: true, Steps: []Step{exp, exp}}
	for name, c := range map[string]struct {
		*Sim
		net  Network
		want float64
	}{
		"M/M/2":                 {serving(2, 1, Competing, one(exp), 1), nil, 4.0 / 3},
		"M/M/2 in an instance":  {serving(1, 2, RandomFIFO, one(exp), 1), nil, 4.0 / 3},
		"two shared slots":      {serving(1, 2, RandomSharing, one(fixed), 1), nil, 4.0 / 3},
		"two M/M/1":             {serving(2, 1, RandomFIFO, one(exp), 1), nil, 2},
		"M/D/1":                 {serving(1, 1, Competing, one(fixed), 0.5), nil, 1.5},
		"M/G/1":                 {serving(1, 1, Competing, one(wide), 0.5), nil, 1 + 3.25/2},
		"M/G/1 sharing":         {serving(1, 1, RandomSharing, one(wide), 0.5), nil, 2},
		"optional and repeated": {serving(1, 99, Competing, one(sometimes), 1), nil, 0.5 * 2.5 * 3},
		"parallel":              {serving(1, 99, Competing, one(both), 1), nil, 1.5},
		"a delay":               {serving(1, 1, RandomFIFO, one(fixed), 0.5), slowNet{3}, 4.5},
		"a delay holds a slot":  {serving(1, 1, Competing, one(fixed), 0.25), slowNet{1}, 3},
	} {
		c.Run(2e5/c.Entrances[0].Rate, c.net)
		if got := meanOf(c.Sim, 0); math.Abs(got/c.want-1) > 0.02 {
			t.Errorf("%s: the mean is %.4g, want %.4g", name, got, c.want)
		}
	}
}

func TestPrioritiesAreCobhams(t *testing.T) {
	s := serving(1, 1, Competing, slices.Repeat(one(Call(0, 1)), 2), 0.3, 0.3)
	s.Route(0, 0, 0, 2)
	s.Route(1, 0, 0, 1)
	s.Run(1e6, nil)
	for chain, want := range []float64{1 + 0.6/0.7, 1 + 0.6/0.7/0.4} {
		if got := meanOf(s, int32(chain)); math.Abs(got/want-1) > 0.02 {
			t.Errorf("chain %d has a mean of %.4g, want %.4g", chain, got, want)
		}
	}
}

func TestABucketProtectsLowerPriorities(t *testing.T) {
	s := serving(10, 1, Competing, slices.Repeat(one(Call(0, 1)), 2), 4, 4)
	s.Route(0, 0, 0, 2)
	s.Route(1, 0, 0, 1)
	s.Limit(0, 100)
	s.Entrances[0].Bucket = Bucket{Rate: 4.4, Burst: 50}
	s.Run(1000, nil)
	if excess := s.Entrances[0].Excess; excess > 0 {
		t.Errorf("%d calm requests ran last", excess)
	}
	s.Entrances[0].Rate = 12
	s.Run(1050, nil)
	s.Ended = nil
	s.Run(3000, nil)
	lost := slices.ContainsFunc(s.Ended, func(o Outcome) bool { return o.Chain == 1 && o.Dropped })
	if mean := meanOf(s, 1); lost || mean > 1.3 {
		t.Errorf("the other chain has a mean of %.3g, and lost requests: %v", mean, lost)
	}
}

func TestNoRequestIsLostOrDoubled(t *testing.T) {
	group := Step{Probability: 0.8, Repeat: 1.5, Parallel: true, Steps: []Step{Call(0, 1), Call(1, 1), {Gap: 1, Probability: 0.5, Repeat: 1}}}
	rapid.Check(t, func(t *rapid.T) {
		s := New(one(Call(1, 1), group, Call(0, 1)), 2, rapid.Uint64().Draw(t, "seed"))
		s.Dispatch, s.InstanceLimit = Dispatch(rapid.IntRange(0, 2).Draw(t, "dispatch")), 3
		s.Entrances[0] = Entrance{Rate: 3, Refused: 0.1, Bucket: Bucket{Rate: 2, Burst: 2}}
		net, instances := slowNet{float64(rapid.IntRange(0, 1).Draw(t, "delay"))}, []Instance{}
		for now := range 30 {
			queue := rapid.IntRange(0, 1).Draw(t, "queue")
			switch action := rapid.IntRange(0, 4).Draw(t, "action"); {
			case action == 0:
				s.Limit(queue, rapid.IntRange(0, 4).Draw(t, "limit"))
			case action == 1:
				s.Route(0, queue, now%2, now%3)
			case action == 2 && len(instances) > 0:
				s.Remove(instances[:1])
				instances = instances[1:]
			default:
				instances = append(instances, s.Add(int32(now), 1+now%2))
				s.Bind(instances[now%len(instances)], queue)
			}
			s.Run(float64(now+1), net)
			if arrived := s.Entrances[0].Arrived; arrived != len(s.Ended)+s.UnderWay() {
				t.Fatalf("%d arrived, %d ended and %d are under way", arrived, len(s.Ended), s.UnderWay())
			}
		}
		s.Entrances[0].Rate = 0
		s.Bind(s.Add(0, 1), 0)
		s.Bind(s.Add(0, 1), 1)
		s.Run(1e6, net)
		if len(s.Ended) != s.Entrances[0].Arrived || slices.ContainsFunc(instances, func(in Instance) bool { return s.Holding(in) != 0 }) {
			t.Fatalf("%d requests are stuck, or an instance stays busy", s.UnderWay())
		}
	})
}

func TestTheCalendarKeepsTheOrderOfTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c calendar
		var pending []float64
		for now := 0.0; now < 5; now++ {
			c.tune(now, now+1)
			// The number and the spread change too much for the tuning to fit.
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			spread := rapid.SampledFrom([]float64{0, 1e-4, 1, 100, 1e300}).Draw(t, "spread")
			for range rapid.SampledFrom([]int{0, 5, 500}).Draw(t, "events") {
				at := now + spread*random.Float64()
				c.push(event{at: at})
				pending = append(pending, at)
			}
			slices.Sort(pending)
			for len(pending) > 0 && pending[0] <= now+1 {
				for c.dayIsOver() {
					c.turnPage()
				}
				if e, ok := c.pop(now + 1); !ok || e.at != pending[0] {
					t.Fatalf("got %v, %v in place of %v", e.at, ok, pending[0])
				}
				pending = pending[1:]
			}
			for c.dayIsOver() && c.today < c.dayOf(now+1) {
				c.turnPage()
			}
			if c.pending != len(pending) {
				t.Fatalf("it counts %d of %d events", c.pending, len(pending))
			}
		}
	})
}

func BenchmarkCall(b *testing.B) {
	s := serving(50, 1, Competing, one(Call(0, 1), Call(0, 1)), 20)
	for until := 0.0; s.Calls < b.N; until += 100 {
		s.Run(until, nil)
		s.Ended = s.Ended[:0]
	}
}
