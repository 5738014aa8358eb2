package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"peerscope/internal/parallel"
)

// tally is how far some work has come.
type tally struct {
	done, total int64
	elapsed     time.Duration
}

// progress puts a tally into one line.
type progress func(tally) string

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
			line := describe(tally{done, total, time.Since(start)})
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
	return func(t tally) string {
		return fmt.Sprintf("%s: %d runs in %s", name, t.done, t.elapsed.Round(time.Second))
	}
}

// bar is the progress of work whose size is known. What was done earlier took
// none of the elapsed time.
func bar(unit string, earlier int64) progress {
	const width = 30
	return func(t tally) string {
		filled := int(width * t.done / max(t.total, 1))
		line := fmt.Sprintf("[%-*s] %d of %d %s", width, strings.Repeat("#", filled), t.done, t.total, unit)
		if t.done > earlier {
			left := t.elapsed.Seconds() * float64(t.total-t.done) / float64(t.done-earlier)
			line += fmt.Sprintf(", %s left", time.Duration(math.Ceil(left))*time.Second)
		}
		return line
	}
}
