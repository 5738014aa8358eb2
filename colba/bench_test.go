//go:build unix

package colba_test

import (
	"strings"
	"testing"

	"peerscope/world/worldtest"
)

func BenchmarkCycle(b *testing.B) {
	for _, settings := range []string{"peers=200 churn.rate=0.02", "peers=200 load=1.5", "peers=1000", "peers=100000"} {
		b.Run(settings, func(b *testing.B) {
			w := worldtest.Run(b, alone(b, append(strings.Fields(settings), "cycles=20")...))
			before, began := worldtest.Value(b, w, "colba_steps"), worldtest.CPUSeconds()
			worldtest.Bench(b, w)
			b.ReportMetric((worldtest.Value(b, w, "colba_steps")-before)/(worldtest.CPUSeconds()-began), "steps/cpu-s")
		})
	}
}
