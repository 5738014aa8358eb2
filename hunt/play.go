package hunt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"peerscope/internal/parallel"
	"peerscope/world"
)

// A verdict is how a run went.
type verdict struct {
	cycles    int
	violation *world.Violation
}

const (
	// These stand for the protocol in a violation that no protocol has reported.
	panicked = "panic"
	hung     = "hang"
	// unrecovered begins the text of a missed expect-recovery.
	unrecovered = "it has not recovered"
)

func (v verdict) hangs() bool { return v.violation != nil && v.violation.Protocol == hung }

// sameClass reports whether two violations are of one protocol, and both of safety or both of recovery.
func sameClass(a, b *world.Violation) bool {
	return a != nil && a.Protocol == b.Protocol && strings.HasPrefix(a.Text, unrecovered) == strings.HasPrefix(b.Text, unrecovered)
}

// over reports whether a world has played all that the run needs.
func (r run) over(w *world.World) bool {
	return w.Cycle() >= r.scenario.Cycles || w.Cycle() >= r.settled && !w.Expecting()
}

// A cycle counts as endless after hangTicks of hangTick, plus hangFactor times its declared cost.
// Unlike the clock, ticks do not pile up while the process or the machine is suspended.
const (
	hangTick   = time.Second
	hangTicks  = 20
	hangFactor = 1000
)

// play steps a scenario until over says so between two cycles, or until the first
// violation, panic or endless cycle. Its error is that of a scenario that cannot
// be built. Go cannot stop an endless cycle, so its goroutine is left running.
func (h *Hunt) play(ctx context.Context, s *world.Scenario, over func(w *world.World) bool) (verdict, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		cycle     atomic.Int64 // the one under way
		violation *world.Violation
	)
	ended := make(chan error, 1)
	go func() {
		ended <- parallel.Protect(func() (err error) {
			violation, err = step(ctx, s, over, &cycle)
			return err
		})
	}()
	failed := func(protocol, text string) verdict {
		at := int(cycle.Load())
		return verdict{at, &world.Violation{Cycle: at, Seed: s.Seed, Protocol: protocol, Text: text}}
	}
	ticker := time.NewTicker(h.hangTick)
	defer ticker.Stop()
	for seen, ticks := int64(0), 0; ; ticks++ {
		select {
		case err := <-ended:
			if p, ok := errors.AsType[*parallel.Panic](err); ok {
				return failed(panicked, fmt.Sprint(p.Value)), nil
			}
			return verdict{int(cycle.Load()), violation}, err
		case <-ticker.C:
		}
		if now := cycle.Load(); now != seen {
			seen, ticks = now, 0
		}
		if ticks >= hangTicks+int(hangFactor*s.Cost().Nanoseconds/float64(hangTick)) {
			return failed(hung, "the cycle does not end"), nil
		}
	}
}

func step(ctx context.Context, s *world.Scenario, over func(w *world.World) bool, cycle *atomic.Int64) (*world.Violation, error) {
	w, err := world.NewContext(ctx, s)
	for err == nil {
		if first, count := w.Violations(); count > 0 {
			return &first[0], nil
		}
		if over(w) {
			break
		}
		cycle.Add(1)
		err = w.StepContext(ctx)
	}
	return nil, err
}
