package world

// Protocol is a set of rules that the peers follow. It may also implement
// Joiner, Leaver, Measurer, Checker, Recoverer, Observer, Refresher, Handler, Central
// and overlay.Linker. All of these see the whole world, which a protocol's nodes do not.
type Protocol interface {
	// Step runs at the start of each cycle, before the nodes. It is for what is
	// central by nature, and for quick studies that step the peers themselves.
	Step()
}

// Central is a protocol that may declare itself to be above the network, as an
// ideal baseline is. No other may move requests where no message can go.
type Central interface {
	Central() bool
}

// Measurer adds to its metrics after every cycle.
type Measurer interface {
	Measure()
}

// Joiner hears of each peer that joins after the start, before its nodes
// start. The first population is in World.Live when the protocol is built.
type Joiner interface {
	Join(p Peer)
}

// Leaver hears of each peer that is about to go, while its nodes still exist.
type Leaver interface {
	Leave(p Peer, graceful bool)
}

// Checker tests its invariants after every cycle and calls World.Violate.
type Checker interface {
	Check()
}

// Recoverer defines what it means for a protocol to have got over its faults.
// An expect-recovery event asks after each cycle, until the answer has been nil for long enough.
type Recoverer interface {
	// Recovered says what is still wrong, or returns nil. It must not affect the run.
	Recovered() error
}

// Observer sets gauges that cost a pass over everything. Observe runs after a
// cycle only when someone wants its values, so it must not affect the run.
type Observer interface {
	Observe()
}

// Refresher is a protocol whose observers keep what they saw at the end of a
// cycle. Refresh brings that up to date within one, in a world that is then thrown away.
type Refresher interface {
	Refresh()
}

// Handler carries out the events that its Spec lists as Actions.
type Handler interface {
	Handle(e Event)
}

// Protocol returns the running protocol of a name, or nil.
func (w *World) Protocol(name string) Protocol {
	for _, r := range w.protocols {
		if r.name == name {
			return r.protocol
		}
	}
	return nil
}

// Find returns the world's protocol of type P, if it runs. While protocols are
// being built, it finds those built earlier.
func Find[P any](w *World) (p P, runs bool) {
	if found := FindAll[P](w); len(found) > 0 {
		return found[0], true
	}
	return p, false
}

// FindAll returns every running protocol that is a P, in the order in which they step.
func FindAll[P any](w *World) []P {
	var found []P
	for _, r := range w.protocols {
		if p, ok := r.protocol.(P); ok {
			found = append(found, p)
		}
	}
	return found
}
