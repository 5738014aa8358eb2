package world

// DiscardRequest destroys a request, which no protocol can do, so that a test sees the checker catch it.
func DiscardRequest(w *World, p Peer) { w.queues[p.Slot()].takeOldest(1) }
