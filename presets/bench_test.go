//go:build unix

package presets

import (
	"fmt"
	"runtime"
	"testing"

	"peerscope/world/worldtest"
)

// BenchmarkRun times whole runs at their usual size, set-up and checks included.
func BenchmarkRun(b *testing.B) {
	for _, name := range Names() {
		b.Run(name, func(b *testing.B) {
			s, began := variant(b, name), worldtest.CPUSeconds()
			for b.Loop() {
				worldtest.Run(b, s).Summary()
			}
			b.ReportMetric((worldtest.CPUSeconds()-began)*1e3/float64(b.N), "cpu-ms/run")
		})
	}
}

// BenchmarkScale times the same 50 cycles at each size, after the start-up has passed.
func BenchmarkScale(b *testing.B) {
	const warmUp, cycles = 100, 50
	for _, name := range []string{"mycoload", "mycoload-plus", "link-swap", "chord", "tickets", "vservers", "colba", "demo"} {
		for _, peers := range []int{1000, 10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", peers), func(b *testing.B) {
				s, spent := variant(b, name, fmt.Sprint("peers=", peers), fmt.Sprint("cycles=", warmUp)), 0.0
				for b.Loop() {
					w := worldtest.Run(b, s)
					began := worldtest.CPUSeconds()
					worldtest.Step(b, w, cycles)
					spent += worldtest.CPUSeconds() - began
				}
				b.ReportMetric(spent*1e9/float64(b.N*cycles*peers), "cpu-ns/peer-cycle")
			})
		}
	}
}

// BenchmarkMillion times the first 100 cycles of a million peers, which include the overlay's start-up.
func BenchmarkMillion(b *testing.B) {
	const cycles = 100
	for _, name := range []string{"mycoload", "mycoload-plus"} {
		b.Run(name, func(b *testing.B) {
			s, began := variant(b, name, "peers=1000000", fmt.Sprint("cycles=", cycles)), worldtest.CPUSeconds()
			for b.Loop() {
				w := worldtest.Run(b, s)
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, "live-MB")
				runtime.KeepAlive(w)
			}
			b.ReportMetric((worldtest.CPUSeconds()-began)/float64(b.N*cycles), "cpu-s/cycle")
		})
	}
}

// BenchmarkBuild times what a hunt pays for each of its small worlds before the first cycle.
func BenchmarkBuild(b *testing.B) {
	for _, name := range []string{"mycoload", "chord", "demo"} {
		b.Run(name, func(b *testing.B) {
			s := variant(b, name, "peers=20", `events=[{at=3,do="kill",peer=1},{at=4,do="set",key="network.loss",value=0.1},{at=5,do="join",fraction=0.5},{at=9,do="heal"}]`)
			b.ReportAllocs()
			for b.Loop() {
				worldtest.New(b, s.Clone())
			}
		})
	}
}
