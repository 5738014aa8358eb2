package world

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"peerscope/world/node"
	"peerscope/world/overlay"
	"peerscope/world/scenario"
)

// Do makes a change now, between cycles, and records it as an event of the next
// cycle. Running the Recorded scenario therefore gives the same results.
func (w *World) Do(e Event) error {
	e.At = w.cycle + 1
	if err := w.settings.CheckEvent(&e, w.PastEvents(), w.events[w.nextEvent:]); err != nil {
		return err
	}
	if e.Peer != nil && *e.Peer >= len(w.ids) {
		return fmt.Errorf("there is no peer %d", *e.Peer)
	}
	if err := w.checkExpectable(e); err != nil {
		return err
	}
	w.observe() // the last cycle's values must not see the change
	w.keepGraph()
	w.applyDueEvents()
	w.events = slices.Insert(w.events, w.nextEvent, e)
	w.applyDueEvents()
	return nil
}

// PastEvents returns the events applied so far, oldest first. The caller must not change them.
func (w *World) PastEvents() []Event { return w.events[:w.nextEvent] }

func (w *World) applyDueEvents() {
	for w.nextEvent < len(w.events) && w.events[w.nextEvent].At <= w.cycle+1 {
		w.apply(w.events[w.nextEvent])
		w.nextEvent++
	}
}

func (w *World) apply(e Event) {
	w.shapeIsNew = false
	switch e.Do {
	case "say": // screens read it from PastEvents
	case "expect", "expect-recovery":
		w.expect(e)
	case "recover":
		for _, slot := range w.departedTargets(e) {
			w.restart(slot)
		}
	case "kill", "leave":
		w.remove(w.targets(e), e.Do == "leave")
	case "replace":
		w.replace(w.targets(e), 0)
	case "join":
		for range min(share(e.Fraction, w.settings.Peers), MaxPeers-len(w.live)) {
			w.join(w.drawTraits())
		}
	case "attack":
		w.remove(w.bestLinked(e.Fraction), false)
	case "partition", "isolate", "mute", "deafen":
		w.network.Cut(scenario.Cuts[e.Do], w.targets(e))
	case "pause", "slow", "drift", "ambush":
		for _, p := range w.targets(e) {
			w.trouble(p, e)
		}
	case "drop", "hold":
		w.intercept(e)
	case "heal":
		w.network.Heal()
	case "set":
		if err := w.settings.Set(e.Key, e.Value); err != nil {
			panic(fmt.Sprintf("world: a validated event failed: %v", err))
		}
		w.network.Configure(w.settings.Conditions())
	default:
		w.passToProtocol(e)
	}
}

func (w *World) trouble(p Peer, e Event) {
	switch e.Do {
	case "pause":
		w.network.Pause(p, node.Cycles(e.Length(w.Config())))
	case "slow":
		w.network.Slow(p, node.Cycles(e.Length(w.Config())))
	case "drift":
		w.network.Drift(p, e.Amount())
	case "ambush":
		w.network.Ambush(p, e.Key, int(e.Amount()))
	}
}

// passToProtocol gives an event to the protocol that declared it, if that runs.
func (w *World) passToProtocol(e Event) {
	if handler, ok := w.Protocol(e.Protocol()).(Handler); ok {
		w.activate(e.Protocol())
		handler.Handle(e)
	}
}

// targets returns the peers that an event hits. A named peer may be dead by now.
func (w *World) targets(e Event) []Peer {
	if e.Peer == nil {
		return w.sample(w.eventRand, share(e.Fraction, len(w.live)))
	}
	if p := w.PeerAt(*e.Peer); p != None {
		return []Peer{p}
	}
	return nil
}

// departedTargets is targets among the slots that have no peer.
func (w *World) departedTargets(e Event) []int {
	if e.Peer != nil {
		return []int{*e.Peer}
	}
	slots := make([]int, len(w.free))
	for i, slot := range w.free {
		slots[i] = int(slot)
	}
	Shuffle(w.eventRand, slots)
	return slots[:share(e.Fraction, len(slots))]
}

// bestLinked returns the victims of an attack: superpeers if there are any, those with most links first.
func (w *World) bestLinked(fraction float64) []Peer {
	targets := slices.DeleteFunc(slices.Clone(w.live), func(p Peer) bool { return w.overlay.Role(p) == overlay.Leaf })
	if len(targets) == 0 {
		targets = slices.Clone(w.live)
	}
	degrees := w.overlay.Degrees()
	slices.SortStableFunc(targets, func(a, b Peer) int { return cmp.Compare(degrees[b.Slot()], degrees[a.Slot()]) })
	return targets[:share(fraction, len(targets))]
}

func share(fraction float64, of int) int { return int(math.Round(fraction * float64(of))) }
