package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
)

func TestResultsAndErrorsDoNotDependOnCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2, 16} {
		runtime.GOMAXPROCS(cores)
		var meter Meter
		got, err := Map(WithMeter(t.Context(), &meter), 5, func(i int) (int, error) { return i * i, nil })
		if err != nil || !slices.Equal(got, []int{0, 1, 4, 9, 16}) {
			t.Errorf("%d cores: got %v, %v", cores, got, err)
		}
		if done, total := meter.Count(); done != 5 || total != 5 {
			t.Errorf("%d cores: the meter reads %d of %d", cores, done, total)
		}
		err = Each(t.Context(), 1000, func(i int) error {
			if runtime.Gosched(); i >= 7 {
				return fmt.Errorf("job %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "job 7" {
			t.Errorf("%d cores: got error %v, want that of job 7", cores, err)
		}
	}
}

func TestCancellingStopsNewJobs(t *testing.T) {
	var meter Meter
	ctx, cancel := context.WithCancel(WithMeter(t.Context(), &meter))
	err := Each(ctx, 1_000_000, func(int) error { cancel(); return nil })
	if done, _ := meter.Count(); !errors.Is(err, context.Canceled) || done > int64(runtime.GOMAXPROCS(0)) {
		t.Errorf("got %v after %d jobs", err, done)
	}
}

func TestPanicBecomesError(t *testing.T) {
	err := Each(t.Context(), 3, func(int) error { panic("broken") })
	if p, ok := errors.AsType[*Panic](err); !ok || p.Value != "broken" {
		t.Errorf("got %v", err)
	}
}
