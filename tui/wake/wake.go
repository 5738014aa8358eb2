// Package wake lets one goroutine tell another that there is something to look at.
package wake

// A Signal is received like any channel. Sending never blocks, and signals that nobody has received yet count as one.
type Signal chan struct{}

// New returns a signal that has not been sent.
func New() Signal { return make(Signal, 1) }

// Send does nothing on a nil Signal.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Clear takes the signal back, and reports whether it had been sent.
func (s Signal) Clear() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}
