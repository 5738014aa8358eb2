package cli

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"peerscope/internal/parallel"
)

// progress describes how far some work has come.
type progress func(done, total int64, elapsed time.Duration) string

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
			line := describe(done, total, time.Since(start))
			if live {
				fmt.Fprint(os.Stderr, "\r"+line+ansi.EraseLineRight)
			} else {
				fmt.Fprintln(os.Stderr, line)
			}
		}
	})
	return work(parallel.WithMeter(ctx, &meter))
}

// counting is the progress of work whose size is not known in advance.
func counting(name string) progress {
	return func(done, _ int64, elapsed time.Duration) string {
		return fmt.Sprintf("%s: %d runs in %s", name, done, elapsed.Round(time.Second))
	}
}
