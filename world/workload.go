package world

// workloadPeers is the world as package requests sees it.
type workloadPeers struct{ *World }

// CheckReach implements requests.Population.
func (w workloadPeers) CheckReach(from, to Peer) {
	if w.network.Reaches(from, to) {
		return
	}
	if central, ok := w.Protocol(w.active).(Central); !ok || !central.Central() {
		w.Violate(w.active, "it moved requests from %v to %v, which no message can reach, and is not declared central", from, to)
	}
}
