// Package parallel runs numbered, independent jobs on all cores. What it
// returns does not depend on how many cores there are.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A Meter counts the jobs of every Each and Map under one context. It may be
// read while they run.
type Meter struct{ done, total atomic.Int64 }

// Count returns how many jobs have finished and how many have been asked for.
func (m *Meter) Count() (done, total int64) { return m.done.Load(), m.total.Load() }

type meterKey struct{}

// WithMeter returns a context whose jobs are counted by m.
func WithMeter(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// Each calls job for 0 to n-1. After an error, a panic or a cancellation it
// starts no more jobs and waits for the running ones. Jobs start in order, so
// the error it returns, that of the lowest number, is the same on any machine.
func Each(ctx context.Context, n int, job func(i int) error) error {
	meter, ok := ctx.Value(meterKey{}).(*Meter)
	if !ok {
		meter = new(Meter)
	}
	meter.total.Add(int64(n))

	var (
		mu       sync.Mutex
		next     int
		failedAt = n
		failure  error
		workers  sync.WaitGroup
	)
	take := func() (int, bool) {
		mu.Lock()
		defer mu.Unlock()
		next++
		return next - 1, next <= n && failure == nil && ctx.Err() == nil
	}
	if n > 1 {
		defer Occupy()()
	}
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i, ok := take(); ok; i, ok = take() {
				err := Protect(func() error { return job(i) })
				meter.done.Add(1)
				mu.Lock()
				if err != nil && i < failedAt {
					failedAt, failure = i, err
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	if failure != nil {
		return failure
	}
	return ctx.Err()
}

// Map is Each for jobs with a result, which it returns in the jobs' order.
func Map[T any](ctx context.Context, n int, job func(i int) (T, error)) ([]T, error) {
	results := make([]T, n)
	err := Each(ctx, n, func(i int) (err error) {
		results[i], err = job(i)
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// InOrder is Map for more results than are worth keeping. It hands them to take
// one at a time, in the jobs' order, as soon as it can.
func InOrder[T any](ctx context.Context, n int, job func(i int) (T, error), take func(i int, result T)) error {
	var mu sync.Mutex
	early, next := map[int]T{}, 0
	return Each(ctx, n, func(i int) error {
		result, err := job(i)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		early[i] = result
		for result, ok := early[next]; ok; result, ok = early[next] {
			take(next, result)
			delete(early, next)
			next++
		}
		return nil
	})
}

// A Panic is a job's panic as an error.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("panic: %v", p.Value) }

// Protect calls f and returns its panic, if any, as a *Panic. One that has been
// passed on from another goroutine keeps its stack.
func Protect(f func() error) (err error) {
	defer func() {
		v := recover()
		if passedOn, ok := v.(*Panic); ok {
			err = passedOn
		} else if v != nil {
			err = &Panic{Value: v, Stack: debug.Stack()}
		}
	}()
	return f()
}
