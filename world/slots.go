package world

import "peerscope/internal/hugepage"

// Grow extends a slice of per-peer state with zero values until p's slot is in it.
func Grow[T any](state []T, p Peer) []T { return Extend(state, p.Slot()+1) }

// Extend adds zero values until a slice has at least the length.
func Extend[T any](state []T, length int) []T {
	if state == nil {
		return hugepage.Make[T](length)
	}
	return append(state, make([]T, max(0, length-len(state)))...)
}
