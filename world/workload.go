package world

// TotalRate returns how many requests all live peers serve in a cycle.
func (w *World) TotalRate() float64 { return w.requests.Rate() }

// MoveRequests moves the n newest of a peer's requests to another of its type,
// in no time. It is for a protocol's Step, which sends the message that carries
// them. Only a protocol that is Central may move them across a partition.
func (w *World) MoveRequests(from, to Peer, n int) {
	if n > 0 && w.Alive(to) && !w.network.Reaches(from, to) && !w.activeIsCentral() {
		w.Violate(w.active, "it moved requests from %v to %v, which no message can reach, and is not declared central", from, to)
	}
	w.requests.Move(from, to, n)
}

func (w *World) activeIsCentral() bool {
	for _, r := range w.protocols {
		if central, ok := r.protocol.(Central); ok && r.name == w.active {
			return central.Central()
		}
	}
	return false
}
