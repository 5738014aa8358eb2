package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"peerscope/internal/parallel"
	"peerscope/lab"
	"peerscope/world"
)

// status is how far some work has come.
type status struct {
	done, total int64
	elapsed     time.Duration
}

// progress puts a status into one line.
type progress func(status) string

// withProgress runs work and keeps stderr told of the parallel jobs under it:
// on one line that is redrawn in a terminal, and every half minute in a log.
func withProgress(ctx context.Context, describe progress, work func(context.Context) error) error {
	live, every := term.IsTerminal(os.Stderr.Fd()), 30*time.Second
	if live {
		every = 200 * time.Millisecond
		defer fmt.Fprint(os.Stderr, "\r"+ansi.EraseLineRight)
	}
	var meter parallel.Meter
	var printer sync.WaitGroup
	finished := make(chan struct{})
	defer printer.Wait()
	defer close(finished)
	printer.Go(func() {
		start, ticks := time.Now(), time.Tick(every)
		for {
			select {
			case <-finished:
				return
			case <-ticks:
			}
			done, total := meter.Count()
			line := describe(status{done, total, time.Since(start)})
			if live {
				fmt.Fprint(os.Stderr, "\r"+line+ansi.EraseLineRight)
			} else {
				fmt.Fprintln(os.Stderr, line)
			}
		}
	})
	return work(parallel.WithMeter(ctx, &meter))
}

// advance is lab.Advance with a progress bar.
func advance(ctx context.Context, w *world.World, cycles int, afterCycle func() error) error {
	var reached atomic.Int64
	describe := bar("cycles", 0)
	return withProgress(ctx, func(p status) string {
		p.done, p.total = reached.Load(), int64(cycles)
		return describe(p)
	}, func(ctx context.Context) error {
		return lab.Advance(ctx, w, cycles, func() error {
			reached.Add(1)
			if afterCycle != nil {
				return afterCycle()
			}
			return nil
		})
	})
}

// advanceBesideRows leaves out the progress bar where it would break into the rows.
func advanceBesideRows(ctx context.Context, w *world.World, cycles int, afterCycle func() error) error {
	if stdoutIsTerminal() {
		return lab.Advance(ctx, w, cycles, afterCycle)
	}
	return advance(ctx, w, cycles, afterCycle)
}

// counting is the progress of work whose size is not known in advance.
func counting(name string) progress {
	return func(t status) string {
		return fmt.Sprintf("%s: %d runs in %s", name, t.done, t.elapsed.Round(time.Second))
	}
}

// bar is the progress of work whose size is known. Earlier is how much was done
// before the clock started, as in a resumed sweep.
func bar(unit string, earlier int64) progress {
	const width = 30
	return func(t status) string {
		filled := int(width * t.done / max(t.total, 1))
		line := fmt.Sprintf("[%-*s] %d of %d %s", width, strings.Repeat("#", filled), t.done, t.total, unit)
		if t.done > earlier {
			left := t.elapsed.Seconds() * float64(t.total-t.done) / float64(t.done-earlier)
			line += fmt.Sprintf(", %s left", time.Duration(math.Ceil(left))*time.Second)
		}
		return line
	}
}
