// Package cputime reads the processor time of the process.
package cputime

import "time"

// Used returns the time on all cores so far, or 0 where the system does not tell.
func Used() time.Duration { return used() }
