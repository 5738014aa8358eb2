//go:build unix

package alloc

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"peerscope/world/worldtest"
)

func BenchmarkRelax(b *testing.B) {
	p := Family{1000, 600, 0.7, 1, 1.5, 3}.Draw(rand.NewPCG(1, 0))
	began := worldtest.CPUSeconds()
	for b.Loop() {
		Relax(p)
	}
	b.ReportMetric(1000*(worldtest.CPUSeconds()-began)/float64(b.N), "cpu-ms")
}

func BenchmarkSolve(b *testing.B) {
	for _, set := range []struct {
		Family
		problems int
	}{
		{Family{7, 6, 0.7, 1, 1.2, 3}, 5000}, {Family{7, 6, 0.7, 1, 0.8, 1.5}, 5000},
		{Family{1000, 600, 0.7, 1, 1.5, 3}, 20}, {Family{300, 100, 0.6, 1, 1, 1.3}, 10},
	} {
		b.Run(fmt.Sprintf("%dx%d/bounds%g", set.Chains, set.Services, set.BoundLow), func(b *testing.B) {
			var total, slowest, proved, gaps float64
			for b.Loop() {
				for seed := range set.problems {
					p := set.Draw(rand.NewPCG(uint64(seed), 11))
					began := worldtest.CPUSeconds()
					s := Solve(p, 1)
					took := 1000 * (worldtest.CPUSeconds() - began)
					total, slowest = total+took, max(slowest, took)
					if s.Status == Optimal || s.Status == Infeasible {
						proved++
					} else {
						gaps += s.Ceiling - s.Objective
					}
				}
			}
			solves := float64(b.N * set.problems)
			b.ReportMetric(total/solves, "mean-cpu-ms")
			b.ReportMetric(slowest, "slowest-cpu-ms")
			b.ReportMetric(proved/solves, "proved")
			b.ReportMetric(gaps/solves, "mean-gap")
		})
	}
}
