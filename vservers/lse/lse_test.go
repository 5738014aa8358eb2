package lse_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"pgregory.net/rapid"

	"peerscope/vservers/lse"
)

func edge(lambda1, mu1 float64, m int, lambda2, mu2 float64, threshold, n int) lse.Edge {
	return lse.Edge{
		Sender:   lse.Fall{Lambda: lambda1, Mu: mu1, Steps: m},
		Receiver: lse.Climb{Lambda: lambda2, Mu: mu2, Threshold: threshold, Steps: n},
	}
}

type vector struct {
	Sender, Receiver struct {
		Lambda, Mu          float64
		Overload, Underload int
		Threshold           int `json:"lower_threshold"`
	}
	Times, Survival []float64
	Quantile        float64 `json:"quantile_90"`
	Mean            float64
}

func (v vector) edge() lse.Edge {
	s, r := v.Sender, v.Receiver
	return edge(s.Lambda, s.Mu, s.Overload, r.Lambda, r.Mu, r.Threshold, r.Underload)
}

func vectors(t testing.TB) []vector {
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Cases []vector }
	if err := json.Unmarshal(data, &file); err != nil || len(file.Cases) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	return file.Cases
}

func TestMatchesHighPrecisionVectors(t *testing.T) {
	var survival, quantile, mean float64
	for _, v := range vectors(t) {
		e := v.edge()
		for i, at := range v.Times {
			survival = max(survival, math.Abs(e.Survival(at)-v.Survival[i]))
		}
		quantile = max(quantile, math.Abs(e.Quantile(0.9)/v.Quantile-1))
		mean = max(mean, math.Abs(e.Mean()/v.Mean-1))
		if !(survival < 1e-9 && quantile < 1e-8 && mean < 1e-9) {
			t.Fatalf("%+v: errors: survival %g, quantile %g, mean %g", e, survival, quantile, mean)
		}
	}
	t.Logf("worst errors: survival %.1e, quantile %.1e, mean %.1e", survival, quantile, mean)
}

// race plays both queues event by event until one reaches its threshold.
func race(e lse.Edge, r *rand.Rand) (elapsed float64) {
	s, c := e.Sender, e.Receiver
	over, level := s.Steps, c.Threshold-c.Steps
	total := s.Lambda + s.Mu + c.Lambda + c.Mu
	for over > 0 && level < c.Threshold {
		elapsed += r.ExpFloat64() / total
		switch pick := r.Float64() * total; {
		case pick < s.Lambda:
			over++
		case pick < s.Lambda+s.Mu:
			over--
		case pick < s.Lambda+s.Mu+c.Lambda:
			level++
		default:
			level = max(level-1, 0)
		}
	}
	return elapsed
}

func TestAgreesWithMonteCarlo(t *testing.T) {
	const runs = 40_000
	r := rand.New(rand.NewPCG(1, 2))
	for _, e := range []lse.Edge{
		edge(0.8, 1, 5, 0.8, 1, 4, 2),
		edge(1, 1, 3, 2, 2, 6, 3),
		edge(2, 1, 1, 0.5, 1, 4, 2),
		edge(0, 3, 20, 5, 1, 30, 25),
	} {
		quantile := e.Quantile(0.9)
		var sum, squares, outlasted float64
		for range runs {
			length := race(e, r)
			sum, squares = sum+length, squares+length*length
			if length > quantile {
				outlasted++
			}
		}
		mean := sum / runs
		if math.Abs(mean-e.Mean()) > 4*math.Sqrt((squares/runs-mean*mean)/runs) {
			t.Errorf("%+v: mean %g, simulated %g", e, e.Mean(), mean)
		}
		if share := outlasted / runs; math.Abs(share-0.9) > 4*math.Sqrt(0.9*0.1/runs) {
			t.Errorf("%+v: %g of the runs outlast the 0.9-quantile", e, share)
		}
	}
}

func TestDegenerateEdges(t *testing.T) {
	never := math.Inf(1)
	for _, c := range []struct {
		name                     string
		edge                     lse.Edge
		survival, quantile, mean float64
	}{
		{"no overload", edge(1, 1, 0, 1, 1, 4, 2), 0, 0, 0},
		{"no underload", edge(1, 1, 5, 1, 1, 4, 0), 0, 0, 0},
		{"nothing happens", edge(0, 0, 5, 0, 0, 4, 2), 1, never, never},
		{"one departure", edge(0, 2, 1, 0, 1, 4, 2), math.Exp(-2), -math.Log(0.9) / 2, 0.5},
		{"one arrival", edge(1, 0, 1, 2, 0, 4, 1), math.Exp(-2), -math.Log(0.9) / 2, 0.5},
		{"either", edge(0, 2, 1, 3, 7, 1, 1), math.Exp(-5), -math.Log(0.9) / 5, 0.2},
		{"past the horizon", edge(2, 1, 50, 0.1, 1, 1000, 500), 1, never, never},
	} {
		got := [3]float64{c.edge.Survival(1), c.edge.Quantile(0.9), c.edge.Mean()}
		for i, want := range [3]float64{c.survival, c.quantile, c.mean} {
			if got[i] != want && !(math.Abs(got[i]-want) < 1e-9) {
				t.Errorf("%s: survival, quantile and mean are %v; want %g at index %d", c.name, got, want, i)
			}
		}
	}
}

func TestAnyValidEdgeIsConsistent(t *testing.T) {
	logUniform := func(t *rapid.T, low, high float64) float64 {
		return min(max(math.Exp(rapid.Float64Range(math.Log(low), math.Log(high)).Draw(t, "log")), low), high)
	}
	rapid.Check(t, func(t *rapid.T) {
		rate := func() float64 { return logUniform(t, lse.MinRate, lse.MaxRate) }
		steps := func() int { return int(logUniform(t, 1, 3000)) }
		n := steps()
		e := edge(rate(), rate(), steps(), rate(), rate(), n+steps()-1, n)
		early := logUniform(t, 1e-30, 1e60)
		if a, b := e.Survival(early), e.Survival(2*early); !(a <= 1 && b <= a+1e-8 && b >= 0) {
			t.Fatalf("%+v: survival %g at %g, then %g", e, a, early, b)
		}
		beta := rapid.Float64Range(0, 1).Draw(t, "beta")
		soon := logUniform(t, 0.01, 100) / max(e.Sender.Mu, e.Receiver.Lambda)
		if s := e.Survival(soon); math.Abs(s-beta) > 1e-8 && e.Outlasts(soon, beta) != (s >= beta) {
			t.Fatalf("%+v: survival %g at %g, but Outlasts disagrees for beta %g", e, s, soon, beta)
		}
		median, mean := e.Quantile(0.5), e.Mean()
		if s := e.Survival(median); !math.IsInf(median, 1) && !(math.Abs(s-0.5) < 1e-8) {
			t.Fatalf("%+v: survival %g at the median", e, s)
		}
		// Markov's inequality bounds the mean from below, and each side from above.
		if limit := min(e.Sender.Mean(), e.Receiver.Mean()); !math.IsInf(mean, 1) && !(mean >= median/2 && mean <= limit*(1+1e-8)) {
			t.Fatalf("%+v: mean %g, median %g, smaller side's mean %g", e, mean, median, limit)
		}
	})
}

func TestValidateNamesTheField(t *testing.T) {
	for want, e := range map[string]lse.Edge{
		"sender's lambda is -1": edge(-1, 1, 5, 1, 1, 4, 2),
		"receiver's mu is NaN":  edge(1, 1, 5, 1, math.NaN(), 4, 2),
		"overload is -5":        edge(1, 1, -5, 1, 1, 4, 2),
		"underload is 5":        edge(1, 1, 5, 1, 1, 4, 5),
		"threshold is 2000000":  edge(1, 1, 5, 1, 1, 2e6, 2),
	} {
		if err := e.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDecisionDoesNotAllocate(t *testing.T) {
	e := edge(0.8, 1, 5, 0.8, 1, 4, 2)
	if n := testing.AllocsPerRun(10, func() { e.Survival(2) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func BenchmarkDecision(b *testing.B) {
	for _, e := range []lse.Edge{
		edge(0.8, 1, 5, 0.8, 1, 4, 2),
		edge(0.03, 0.031, 12, 0.018, 0.017, 200, 30),
		edge(0.5, 4, 500, 2, 1, 150, 150),
		edge(1, 1, 10_000, 1, 1, 20_000, 10_000),
	} {
		at := e.Quantile(0.9)
		b.Run(fmt.Sprintf("m=%d,n=%d", e.Sender.Steps, e.Receiver.Steps), func(b *testing.B) {
			for b.Loop() {
				e.Survival(at)
			}
		})
	}
}

func ExampleEdge() {
	e := lse.Edge{
		Sender:   lse.Fall{Lambda: 0.8, Mu: 1, Steps: 5},
		Receiver: lse.Climb{Lambda: 0.8, Mu: 1, Threshold: 4, Steps: 2},
	}
	fmt.Printf("%.6f %.5f %.5f\n", e.Survival(2), e.Quantile(0.9), e.Mean())
	// Output: 0.752264 0.86757 7.45217
}

// With no arrivals the fall is an Erlang variable: the sharpest drop that the
// inversion meets, and one with an independent formula.
func TestSharpDropsMatchTheGammaFunction(t *testing.T) {
	for _, m := range []int{1, 3, 10, 30, 100, 300, 1000, 10_000, 100_000} {
		worst := 0.0
		for at := float64(m) / 10; at < 30*float64(m); at *= 1.04 {
			got := lse.Fall{Mu: 1, Steps: m}.Survival(at)
			worst = max(worst, math.Abs(got-mathext.GammaIncRegComp(float64(m), at)))
		}
		if !(worst < 1e-9) {
			t.Errorf("overload %d: error %g", m, worst)
		}
	}
}
