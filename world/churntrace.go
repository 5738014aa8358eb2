package world

import "peerscope/world/node"

// startTrace takes away, before any protocol has met them, the peers that are
// down at the start: those whose first row is a later up, or a down at time 0.
func (w *World) startTrace() {
	trace, cycleTime := w.settings.Data.Churn, w.settings.CycleTime
	if trace.Len() == 0 {
		return
	}
	w.away = make([]bool, min(trace.Peers(), len(w.ids)))
	seen := make([]bool, len(w.away))
	for i := range trace.Len() {
		slot, up := trace.Change(i)
		switch at := trace.At(i, cycleTime); {
		case slot >= len(seen):
			continue
		case at == 0:
			w.away[slot], w.nextChange = !up, i+1
		case !seen[slot]:
			w.away[slot] = up && at >= node.Cycle
		}
		seen[slot] = true
	}
	w.removeAway(1) // protocols are built on at least one peer
}

// removeAway removes the peers that are down at the start, until only so many are left.
func (w *World) removeAway(left int) {
	for slot, away := range w.away {
		if p := w.PeerAt(slot); away && p != None && len(w.live) > left {
			w.depart(p, false)
		}
	}
}

// playTrace makes the changes that fall in this cycle, as it begins.
func (w *World) playTrace() {
	trace := w.settings.Data.Churn
	for ; w.nextChange < trace.Len() && trace.At(w.nextChange, w.settings.CycleTime).Cycle() <= w.cycle; w.nextChange++ {
		slot, up := trace.Change(w.nextChange)
		if slot >= len(w.away) {
			continue
		}
		w.away[slot] = !up
		p := w.PeerAt(slot)
		if up {
			w.restart(slot)
		} else if p != None {
			w.remove([]Peer{p}, w.churnRand.Chance(w.settings.Churn.Graceful))
		}
	}
}

func (w *World) isAway(slot int) bool { return slot < len(w.away) && w.away[slot] }
