//go:build unix

package serve_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"peerscope/lab/stats"
)

// A load is a crowd of SSH clients on one server, which runs in a process of its own.
type load struct {
	name          string
	classroom     bool
	visitors      int
	width, height int // 0 gives everyone a different size, from 80x24 to 200x55
	trueColour    bool
	hogs          int // further visitors, who run as much as they may
}

const (
	arrivalGap = 25 * time.Millisecond
	// warmTime lets the charts fill, which makes the frames larger.
	warmTime  = 30 * time.Second
	watchTime = 10 * time.Second
	keysEach  = 8
	thinkTime = 2 * time.Second // on average, between one visitor's keys
)

// BenchmarkLoad takes about a minute for each load. Run it with -benchtime 1x.
func BenchmarkLoad(b *testing.B) {
	for _, l := range []load{
		{name: "class-80x24", classroom: true, visitors: 200, width: 80, height: 24},
		{name: "class-160x48", classroom: true, visitors: 200, width: 160, height: 48},
		{name: "class-mixed", classroom: true, visitors: 200, trueColour: true},
		{name: "class-hogs", classroom: true, visitors: 200, width: 160, height: 48, hogs: 10},
		{name: "private-160x48", visitors: 50, width: 160, height: 48},
		{name: "private-hogs", visitors: 50, width: 160, height: 48, hogs: 10},
	} {
		b.Run(l.name, func(b *testing.B) {
			for b.Loop() {
				l.measure(b)
			}
		})
	}
}

func (l load) measure(b *testing.B) {
	args := []string{}
	if l.classroom {
		args = []string{"--classroom", "--presenters", keyFile(b, newKey())}
	}
	p, began := startProcess(b, args...), time.Now()
	witness := p.open(must(p.dial("witness")), "xterm", 80, 24)
	for range l.hogs {
		hog := p.arrive(160, 48, false)
		// F forks a classroom. Then the world grows to the limit, and sets off for a distant cycle.
		if hog.ask("Fo/peers at the start\r\r10000\rog1000000\r", "1000000") >= never {
			b.Fatal("a hog did not get going")
		}
	}
	var crowd []*robot
	var firstFrames []float64
	for i := range l.visitors {
		width, height := l.width, l.height
		if width == 0 {
			width, height = 80+i*37%121, 24+i*11%32
		}
		r := p.arrive(width, height, l.trueColour)
		crowd, firstFrames = append(crowd, r), append(firstFrames, r.firstFrame)
		time.Sleep(arrivalGap)
	}
	time.Sleep(warmTime)

	cycle := witness.cycle()
	watch(b, crowd)
	b.ReportMetric(float64(witness.cycle()-cycle)/watchTime.Seconds(), "cycles/s")
	keys := press(crowd, keysEach, func() time.Duration { return rand.N(2 * thinkTime) })
	b.ReportMetric(stats.Quantile(keys, 0.5), "key-p50-ms")
	b.ReportMetric(stats.Quantile(keys, 0.99), "key-p99-ms")
	b.ReportMetric(stats.Quantile(press(crowd, 1, func() time.Duration { return thinkTime }), 0.99), "all-at-once-p99-ms")
	b.ReportMetric(slices.Max(firstFrames), "first-frame-max-ms")

	p.terminate()
	state := p.cmd.ProcessState
	b.ReportMetric((state.UserTime()+state.SystemTime()).Seconds()/time.Since(began).Seconds(), "cores")
	if runtime.GOOS == "linux" {
		b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
	}
	b.ReportMetric(0, "ns/op")
}

// watch measures the Overview while nobody presses a key.
func watch(b *testing.B, crowd []*robot) {
	for _, r := range crowd {
		r.bytes.Store(0)
		r.frames.Store(0)
	}
	time.Sleep(watchTime)
	var kilobytes, frames []float64
	for _, r := range crowd {
		kilobytes = append(kilobytes, float64(r.bytes.Load())/1000/watchTime.Seconds())
		frames = append(frames, float64(r.frames.Load())/watchTime.Seconds())
	}
	b.ReportMetric(slices.Max(kilobytes), "max-kB/s")
	b.ReportMetric(stats.Quantile(frames, 0.5), "frames/s")
}

// tour alternates two screens. Each word is drawn only once that screen's snapshot has come.
var tour = [2]struct{ key, word string }{{"3", "successor"}, {"1", "optimality"}}

// press has everyone change screen so many times, and returns each wait in milliseconds.
func press(crowd []*robot, times int, pause func() time.Duration) (waits []float64) {
	var mu sync.Mutex
	var all sync.WaitGroup
	for _, r := range crowd {
		all.Go(func() {
			for i := range times {
				time.Sleep(pause())
				wait := r.ask(tour[i%2].key, tour[i%2].word)
				mu.Lock()
				waits = append(waits, wait)
				mu.Unlock()
			}
		})
	}
	all.Wait()
	return waits
}

// A robot is a client that only looks for words, since 200 emulators would take both cores.
type robot struct {
	net.Conn
	keys          io.Writer
	bytes, frames atomic.Int64 // the bytes are those of TCP, with SSH's own
	wanted        atomic.Pointer[string]
	seen          chan time.Time
	firstFrame    float64
}

// arrive times the first whole frame from before the TCP connection.
func (p *process) arrive(width, height int, trueColour bool) *robot {
	r := &robot{seen: make(chan time.Time, 1)}
	r.firstFrame = r.await("optimality", func() {
		r.Conn = must(net.Dial("tcp", p.address))
		conn, channels, requests, err := ssh.NewClientConn(r, p.address, p.clientConfig("robot"))
		if err != nil {
			p.t.Fatal(err)
		}
		session := must(ssh.NewClient(conn, channels, requests).NewSession())
		if trueColour {
			_ = session.Setenv("COLORTERM", "truecolor")
		}
		session.Stdout, r.keys = robotEyes{r}, must(session.StdinPipe())
		shell(p.t, session, "xterm-256color", width, height)
	})
	return r
}

func (r *robot) ask(keys, word string) (milliseconds float64) {
	return r.await(word, func() { _, _ = io.WriteString(r.keys, keys) })
}

// never is the milliseconds counted for an answer that does not come.
const never = 10_000

func (r *robot) await(word string, cause func()) (milliseconds float64) {
	began := time.Now()
	r.wanted.Store(&word)
	cause()
	select {
	case at := <-r.seen:
		return at.Sub(began).Seconds() * 1000
	case <-time.After(never * time.Millisecond):
		return never
	}
}

func (r *robot) Read(p []byte) (int, error) {
	n, err := r.Conn.Read(p)
	r.bytes.Add(int64(n))
	return n, err
}

type robotEyes struct{ *robot }

func (e robotEyes) Write(p []byte) (int, error) {
	e.frames.Add(1)
	if word := e.wanted.Load(); word != nil && bytes.Contains(p, []byte(*word)) {
		e.wanted.Store(nil)
		e.seen <- time.Now()
	}
	return len(p), nil
}
