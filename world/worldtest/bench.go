//go:build unix

package worldtest

import (
	"testing"

	"peerscope/internal/cputime"
	"peerscope/world"
)

// CPUSeconds is the processor time that the process has used. Unlike wall time,
// it means something on a busy machine.
func CPUSeconds() float64 { return cputime.Used().Seconds() }

// Bench steps a world, and reports the processor time per peer and cycle.
func Bench(b *testing.B, w *world.World) {
	b.ReportAllocs()
	began := CPUSeconds()
	for b.Loop() {
		w.Step()
	}
	b.ReportMetric((CPUSeconds()-began)*1e9/float64(b.N*len(w.Live())), "cpu-ns/peer-cycle")
}
