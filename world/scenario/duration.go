package scenario

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of simulated time: a bare number of cycles, or a time with a unit.
type Duration struct {
	cycles float64
	clock  time.Duration
}

// Cycles returns a Duration of that many cycles.
func Cycles(n float64) Duration { return Duration{cycles: n} }

// Clock returns a Duration that does not depend on the length of a cycle.
func Clock(d time.Duration) Duration { return Duration{clock: d} }

// In returns the duration as a number of cycles of a given length.
func (d Duration) In(cycleTime Duration) float64 {
	return d.cycles + float64(d.clock)/float64(cycleTime.clock)
}

// Clock returns the time of a Duration that has a unit, and otherwise 0.
func (d Duration) Clock() time.Duration { return d.clock }

// IsZero reports whether it is no time at all.
func (d Duration) IsZero() bool { return d == Duration{} }

// splitNumber finds a space that is more likely a slip than part of a number.
var splitNumber = regexp.MustCompile(`[\d.]\s+[\d.]`)

// UnmarshalText reads what a user typed, such as 0.5, "40ms" or "1m30s".
func (d *Duration) UnmarshalText(text []byte) error {
	typed := strings.ToLower(strings.Join(strings.Fields(string(text)), ""))
	var read Duration
	cycles, err := strconv.ParseFloat(typed, 64)
	if err == nil {
		read.cycles = cycles
	} else {
		read.clock, err = time.ParseDuration(typed)
	}
	switch {
	case err != nil || splitNumber.Match(text) || math.IsNaN(read.cycles) || math.IsInf(read.cycles, 0):
		return fmt.Errorf(`must be a number of cycles, or a time with a unit (us, ms, s, m, h) such as "40ms", not %.64q`, text)
	case read.cycles < 0 || read.clock < 0:
		return errors.New("cannot be negative")
	case read.IsZero() && strings.ContainsAny(typed, "123456789"):
		return errors.New("is less than a nanosecond; use 0, or more")
	}
	*d = read
	return nil
}

// Plain returns the value as a file has it.
func (d Duration) Plain() any {
	switch {
	case d.clock != 0:
		return d.clock.String()
	case d.cycles == math.Trunc(d.cycles) && d.cycles < 1<<53:
		return int64(d.cycles)
	}
	return d.cycles
}

func (d Duration) String() string { return fmt.Sprint(d.Plain()) }
