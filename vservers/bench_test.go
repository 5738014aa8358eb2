//go:build unix

package vservers

import (
	"fmt"
	"testing"

	"peerscope/world/worldtest"
)

// BenchmarkCycle runs the default settings, with and without the demo's churn.
func BenchmarkCycle(b *testing.B) {
	for _, churn := range []float64{0, 0.02} {
		for _, peers := range []int{200, 1000, 100_000} {
			b.Run(fmt.Sprint("churn=", churn, "/", peers), func(b *testing.B) {
				w, _ := start(b, fmt.Sprint("peers=", peers), "load=0.7", fmt.Sprint("churn.rate=", churn))
				worldtest.Step(b, w, 100)
				worldtest.Bench(b, w)
			})
		}
	}
}
