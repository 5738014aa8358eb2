package node

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peerscope/internal/deepcopy"
)

func anyone(c *stage) Peer { return c.Contact() }

// The model's worlds are too small to fill a step, so this one crowds the sort and reads ahead.
func TestCrowdedStepsKeepTheirOrder(t *testing.T) {
	for _, jitter := range []Time{0, 3, step, Cycle} {
		r, seen := newRig(1, 300, Conditions{Delay: Delay{Mean: Cycle / 8, Jitter: jitter}}), 0
		var last [3]int64
		layer := r.play(script{
			turn: func(c *stage) { c.After(Cycle-c.Now()%Cycle, -1) },
			receive: func(c *stage, from Peer, m int) {
				for i := 0; m < 0 && i < 30; i++ {
					if to := anyone(c); to != c.Self() {
						c.Send(to, i)
					}
				}
				next := [3]int64{int64(c.Now()), int64(from), int64(m)}
				if slices.Compare(last[:], next[:]) >= 0 {
					t.Fatalf("jitter %d: %v came after %v", jitter, next, last)
				}
				last, seen = next, seen+1
			},
		})
		layer.Reserve(512)
		if r.run(4); !layer.isLarge() || seen < 2*300*30 {
			t.Errorf("jitter %d: only %d events", jitter, seen)
		}
	}
}

func TestDelaysHaveTheirMeanAndFitTheRoundTrip(t *testing.T) {
	for _, d := range []Delay{{Cycle, 0, 0}, {Cycle, 1, 0}, {Cycle / 10, 0.5, Cycle}} {
		r, sum, n := newRig(1, 1000, Conditions{Delay: d}), 0.0, 0.0
		r.play(script{
			turn: func(c *stage) { c.Send(anyone(c), 0) },
			receive: func(c *stage, _ Peer, _ int) {
				if 2*(c.Now()-c.Sent()) >= c.RoundTrip() {
					t.Fatalf("%+v: a message took %d, and a round trip %d", d, c.Now()-c.Sent(), c.RoundTrip())
				}
				sum, n = sum+float64(c.Now()-c.Sent()), n+1
			},
		})
		if r.run(40); math.Abs(sum/n/float64(d.Mean+d.Jitter/2)-1) > 0.04 {
			t.Errorf("%+v: the mean delay is %.0f", d, sum/n)
		}
	}
}

func TestLossAndDuplicatesHaveTheirRatesAndSpareTimers(t *testing.T) {
	const peers, cycles = 100, 200
	r := newRig(1, peers, Conditions{Delay: Delay{Mean: 2}, Loss: 0.2, Duplicates: 0.3})
	var received [2]float64
	r.play(script{
		turn: func(c *stage) {
			c.SendWith(r.names[(c.Self().Slot()+1)%peers], 0, []uint64{7, 8})
			c.After(1, 1)
		},
		receive: func(c *stage, _ Peer, m int) {
			if received[m]++; m == 0 && !slices.Equal(c.Payload(), []uint64{7, 8}) {
				t.Fatalf("the payload is %v", c.Payload())
			}
		},
	})
	r.run(cycles)
	if got, want := received[0]/peers/cycles, 0.8*(1+0.3*0.8); math.Abs(got-want) > 0.02 || received[1] != peers*cycles {
		t.Errorf("%.3f arrived for each message, want %.3f, and %v timers", got, want, received[1])
	}
}

func TestADuplicateIsNoFresherThanItsOriginal(t *testing.T) {
	r, received := newRig(1, 2, Conditions{Delay: Delay{Mean: Cycle / 2}, Duplicates: 1}), 0
	r.play(script{
		turn: func(c *stage) { c.Send(r.names[1-c.Self().Slot()], int(c.Now())) },
		receive: func(c *stage, _ Peer, sent int) {
			received++
			if c.Sent() != Time(sent) {
				t.Fatalf("a message of %v seems to be of %v", Time(sent), c.Sent())
			}
		},
	})
	r.run(10)
	if received < 30 {
		t.Errorf("%d arrived, want most of 20 messages twice", received)
	}
}

type trader struct{ got int }

func (*trader) Start(*Context[int, int]) {}

func (*trader) Turn(c *Context[int, int]) { c.Give(c.Contact(), 0, c.Rand().IntN(c.QueueLength()+1)) }

func (n *trader) Receive(c *Context[int, int], _ Peer, _ *int) {
	n.got += c.Received() + len(c.Payload())
}

func TestCargoIsNeverLostOrDoubledAndEveryMessageIsTraced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawConditions(t)
		c.Jitter, c.Loss, c.Duplicates = rapid.SampledFrom(waits).Draw(t, "jitter"), rapid.Float64Range(0, 1).Draw(t, "loss"), rapid.Float64Range(0, 1).Draw(t, "duplicates")
		r := newRig(rapid.Int64().Draw(t, "seed"), 10, c)
		Add[trader, int](r.net, new(int), r.traffic)
		for _, p := range r.live {
			r.queued[p] = 1000
		}
		untraced, _ := deepcopy.Of(r)
		rows, last := 0, Time(0)
		r.net.Trace(nil, func(row *Record) {
			if row.Arrived < last || row.Arrived < row.Sent {
				t.Fatalf("%+v came after time %d", row, last)
			}
			rows, last = rows+1, row.Arrived
		})
		for _, r := range []*rig{r, untraced} {
			r.run(5)
			r.remove(r.live[0], false)
			r.net.Cut(Mute, r.live[:3])
			r.run(15)
		}
		r.net.EndTrace()
		total := r.returned
		r.net.Cargo(func(cargo []uint64) { total += int(cargo[0]) })
		for _, n := range r.queued {
			total += n
		}
		if total != 10*1000 || rows != r.traffic.Sent() || fmt.Sprint(r.queued) != fmt.Sprint(untraced.queued) {
			t.Fatalf("%d requests, %d rows for %d messages, queues %v and untraced %v", total, rows, r.traffic.Sent(), r.queued, untraced.queued)
		}
	})
}

func TestFloodsEndInAViolation(t *testing.T) {
	for name, flood := range map[string]struct {
		delay   Time
		answers int
	}{"an endless conversation": {0, 1}, "instant": {0, 2}, "within a step": {1, 2}, "over steps": {step, 2}} {
		r := newRig(1, 2, Conditions{Delay: Delay{Mean: flood.delay}})
		r.net.maxEvents = 1 << 12
		layer := r.play(script{receive: func(c *stage, _ Peer, _ int) {
			for range flood.answers {
				c.Send(r.names[1-c.Self().Slot()], 0)
			}
		}})
		layer.Post(r.names[0], 0, 0)
		r.run(2)
		layer.Pending(func(Peer, Peer, *int, []uint64) { t.Fatalf("%s: a message is left", name) })
		if len(r.violations) != 1 {
			t.Errorf("%s: the violations are %q", name, r.violations)
		}
	}
}

func TestABusyCycleCanBeInterrupted(t *testing.T) {
	for _, wait := range []Time{0, 1} {
		ctx, cancel := context.WithCancel(t.Context())
		r, played := newRig(1, 1, Conditions{}), 0
		r.play(script{receive: func(c *stage, _ Peer, _ int) {
			cancel()
			played++
			c.After(wait, 0)
		}}).Post(r.names[0], 0, 0)
		if err := r.net.RunCycle(ctx); !errors.Is(err, context.Canceled) || played > 2*interruptEvery {
			t.Errorf("wait %d: %v after %d events", wait, err, played)
		}
		cancel()
	}
}

func TestAMessageCostsNoAllocation(t *testing.T) {
	for _, c := range []Conditions{{}, {Delay: Delay{Cycle / 10, 0.5, Cycle / 10}}, {Delay: Delay{Mean: step / 4}, Loss: 0.1, Duplicates: 0.1, Bandwidth: 1e6}, {Delay: Delay{Mean: 6 * Cycle}}} {
		r, payload := newRig(1, 500, c), make([]uint64, 20)
		r.play(script{
			turn: func(c *stage) { c.SendWith(anyone(c), 1, payload) },
			receive: func(c *stage, from Peer, m int) {
				if m > 0 {
					c.Send(from, m-1)
				}
			},
		})
		r.run(30)
		if n := testing.AllocsPerRun(20, func() { r.run(1) }); n > 0 {
			t.Errorf("%+v: %v allocations a cycle", c, n)
		}
	}
}

func TestLocality(t *testing.T) {
	type (
		own  struct{ List []Peer }
		ring struct{ Next *ring }
	)
	for want, check := range map[string]func(){
		"":                       checkLocality[own, struct{ kind string }, struct{ scratch own }],
		".list ([]int)":          checkLocality[own, struct{ list []int }, int],
		".value (interface {})":  checkLocality[own, struct{ value any }, int],
		".Next (*node.ring)":     checkLocality[ring, int, int],
		".all ([]node.own)":      checkLocality[own, int, struct{ all []own }],
		".all ([9]node.own)":     checkLocality[own, int, struct{ all [9]own }],
		".rows (map[":            checkLocality[own, int, struct{ rows map[Peer]struct{ n own } }],
		".world (*node.rig)":     checkLocality[struct{ world *rig }, int, int],
		".net (node.Network)":    checkLocality[own, int, struct{ net *Network }],
		".queues (node.Queues)":  checkLocality[own, int, struct{ queues Queues }],
		".layer.c.Host.net (nod": checkLocality[own, int, struct{ layer *Layer[ring, int, int] }],
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, want) || want == "" && got != "" {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			check()
		}()
	}
}
