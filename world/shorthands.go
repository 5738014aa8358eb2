package world

import "peerscope/world/overlay"

// These are for a quick study, whose Step plays every peer.

// TotalRate returns how many requests all live peers serve in a cycle.
func (w *World) TotalRate() float64 { return w.requests.Rate() }

// TotalCapacity is TotalRate rounded up.
func (w *World) TotalCapacity() int { return w.requests.Capacity() }

// QueueLength is Requests().Length.
func (w *World) QueueLength(p Peer) int { return w.requests.Length(p) }

// MoveRequests is Requests().Move.
func (w *World) MoveRequests(from, to Peer, n int) { w.requests.Move(from, to, n) }

// Links is Overlay().Links.
func (w *World) Links(p Peer) []overlay.Link { return w.overlay.Links(p) }
