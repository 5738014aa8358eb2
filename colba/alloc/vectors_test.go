package alloc

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"
)

type vector struct {
	Name     string
	Services []Service
	Chains   []struct {
		Name  string
		Rate  float64 `json:"arrival_rate"`
		Bound float64 `json:"worst_response"`
		Steps []struct {
			Service string
			Time    float64 `json:"service_time"`
		}
	}
	Status        string
	Relaxed       *float64                     `json:"relaxed_objective"`
	RelaxedCounts [][]float64                  `json:"relaxed_allocation"`
	Floor         *float64                     `json:"floor_objective"`
	FloorStatus   string                       `json:"floor_status"`
	Integer       *float64                     `json:"integer_objective"`
	BestKnown     *struct{ Objective float64 } `json:"best_known"`
}

func vectors(t testing.TB) []vector {
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Cases []vector }
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	return file.Cases
}

func (v vector) problem() *Problem {
	p := &Problem{Services: v.Services}
	for _, c := range v.Chains {
		chain := Chain{Name: c.Name, Rate: c.Rate, Bound: c.Bound}
		for _, s := range c.Steps {
			service := slices.IndexFunc(v.Services, func(x Service) bool { return x.Name == s.Service })
			chain.Steps = append(chain.Steps, Step{service, s.Time})
		}
		p.Chains = append(p.Chains, chain)
	}
	return p
}

func wantObjective(t *testing.T, what string, got float64, want *float64) {
	t.Helper()
	if want == nil && feasible(got) {
		t.Errorf("%s objective is %v, want none", what, got)
	}
	if want != nil && !(math.Abs(got-*want) <= 1e-9) {
		t.Errorf("%s objective is %v, want %v", what, got, *want)
	}
}

func TestVectorsRelaxedAndFloored(t *testing.T) {
	for _, v := range vectors(t) {
		t.Run(v.Name, func(t *testing.T) {
			p := v.problem()
			r := Relax(p)
			wantObjective(t, "relaxed", r.Objective, v.Relaxed)
			if v.Relaxed == nil {
				return
			}
			near := func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }
			if !slices.EqualFunc(slices.Concat(r.Counts...), slices.Concat(v.RelaxedCounts...), near) {
				t.Errorf("relaxed counts are %v, want %v", r.Counts, v.RelaxedCounts)
			}
			f := Floor(p, r)
			wantObjective(t, "floored", f.Objective, v.Floor)
			if f.Unstable != (v.FloorStatus == "unstable") {
				t.Errorf("unstable is %v, want %s", f.Unstable, v.FloorStatus)
			}
			if loss := r.Objective - f.Objective; loss > f.LossBound+1e-9 {
				t.Errorf("flooring lost %v, more than its bound of %v", loss, f.LossBound)
			}
		})
	}
}

func TestVectorsSolved(t *testing.T) {
	for _, v := range vectors(t) {
		t.Run(v.Name, func(t *testing.T) {
			s := Solve(v.problem(), 1)
			wantObjective(t, "relaxed", s.Relaxed, v.Relaxed)
			if v.BestKnown != nil {
				if s.Objective < v.BestKnown.Objective-1e-9 {
					t.Errorf("objective is %v, below the known %v", s.Objective, v.BestKnown.Objective)
				}
				t.Logf("%s %v, ceiling %v; known %v", s.Status, s.Objective, s.Ceiling, v.BestKnown.Objective)
				return
			}
			wantObjective(t, "whole", s.Objective, v.Integer)
			want := Infeasible
			if v.Status == "feasible" {
				want = Optimal
			}
			if s.Status != want {
				t.Errorf("status is %s, want %s", s.Status, want)
			}
		})
	}
}
