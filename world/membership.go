package world

// A peer joins and departs in the population, the workload, the network and every protocol at once.

func (w *World) initPopulation() {
	c := w.settings
	w.orderSeed, w.sideRand = int64(w.Stream("order").Uint64()), w.Stream("sides")
	w.liveGauge = w.Gauge("peers_alive", "Live peers.")
	w.contacts = w.Counter("contacts", "Uses of the bootstrap service, which names a random live peer and costs no message.")
	w.reserve(c.Peers, c.Types)
	w.initTraits()
	for len(w.live) < c.Peers && !w.Interrupted() {
		w.join(w.drawTraits())
	}
	w.startTrace()
}

func (w *World) join(t traits) {
	p := w.occupy(w.slotForNewcomer(), t)
	if w.settings.UseRow(p.Slot()) {
		w.network.Configure(w.settings.Conditions())
	}
	w.requests.Join(p)
	w.network.Add(p)
	if w.network.Partitioned() && len(w.live) > 1 {
		// On the side of a random peer, so that churn keeps a partition's proportions.
		w.network.PlaceBeside(p, w.otherThan(p, w.sideRand))
	}
	w.startPeer(p)
}

func (w *World) slotForNewcomer() int {
	if last := len(w.free) - 1; last >= 0 && !w.isAway(int(w.free[last])) {
		return int(w.free[last])
	}
	return w.addSlot()
}

// restart brings back the peer that last had a slot, if that is free. It keeps its type, its
// capacity and its side of any cut. It remembers nothing, and references to its old name stay dead.
func (w *World) restart(slot int) {
	if !w.isFree(slot) {
		return
	}
	p := w.occupy(slot, w.traits[slot])
	w.requests.Join(p)
	w.network.Restore(p)
	w.startPeer(p)
}

func (w *World) startPeer(p Peer) {
	w.drawLifetime(p)
	for _, r := range w.protocols {
		if joiner, ok := r.protocol.(Joiner); ok {
			joiner.Join(p)
		}
	}
	w.network.Start(p)
}

func (w *World) depart(p Peer, graceful bool) {
	for _, r := range w.protocols {
		if leaver, ok := r.protocol.(Leaver); ok {
			leaver.Leave(p, graceful)
		}
	}
	w.network.Remove(p, graceful)
	w.requests.Leave(p, graceful)
	w.vacate(p)
}
