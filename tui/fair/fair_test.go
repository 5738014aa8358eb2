package fair

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on a simulated clock, on which sleeping stands for work.

// hog works until the test ends, and counts its milliseconds.
func hog(t *testing.T, c *Cores, hurried bool) *atomic.Int64 {
	w, worked, done := c.NewWorker(), new(atomic.Int64), make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		defer w.Release()
		for t.Context().Err() == nil {
			if hurried {
				w.Hurry()
			}
			w.Take(t.Context())
			time.Sleep(time.Millisecond)
			worked.Add(1)
		}
	}()
	return worked
}

func waitFor(ctx context.Context, w *Worker) time.Duration {
	began := time.Now()
	w.Take(ctx)
	return time.Since(began)
}

func TestHogsShareTheCoresEvenIfOneKeepsPressingKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(2)
		all := []*atomic.Int64{hog(t, c, true)}
		for range 19 {
			all = append(all, hog(t, c, false))
		}
		time.Sleep(10 * time.Second)
		for i, worked := range all {
			if ms := worked.Load(); ms < 980 || ms > 1020+slack.Milliseconds() {
				t.Errorf("hog %d got %d ms, where its share is 1,000", i, ms)
			}
		}
	})
}

func TestLightWorkWaitsForOneTurnAndAKeyForNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(2)
		for range 50 {
			hog(t, c, false)
		}
		light, keyed := c.NewWorker(), c.NewWorker()
		for range 20 {
			time.Sleep(200*time.Millisecond + time.Microsecond)
			if waited := waitFor(t.Context(), light); waited > turn {
				t.Errorf("light work waited %v", waited)
			}
			light.Release()
			keyed.Hurry()
			if waited := waitFor(t.Context(), keyed); waited > 0 {
				t.Errorf("a key waited %v", waited)
			}
			time.Sleep(time.Millisecond)
			keyed.Release()
		}
	})
}

func TestAWorkerThatNeverAsksAgainBlocksNobodyForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(1)
		stuck, leaver, next := c.NewWorker(), c.NewWorker(), c.NewWorker()
		stuck.Take(t.Context())
		left, leave := context.WithCancel(t.Context())
		leave()
		leaver.Take(left)
		leaver.Release()
		if waited := waitFor(t.Context(), next); waited != longestTurn {
			t.Errorf("it waited %v", waited)
		}
		stuck.Release()
		next.Release()
		if c.free != 1 || len(c.waiting) > 0 {
			t.Errorf("%d cores are free, and %d workers wait", c.free, len(c.waiting))
		}
	})
}
