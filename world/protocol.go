package world

import (
	"slices"

	"peerscope/internal/deepcopy"
	"peerscope/internal/hugepage"
	"peerscope/world/scenario"
)

// Protocol is a set of rules that the peers follow. It may also implement
// Joiner, Leaver, Measurer, Checker, Recoverer, Observer, Handler, Central and overlay.Linker.
// All of these see the whole world, which a protocol's nodes do not.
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

// Handler carries out the events that its Spec lists as Actions.
type Handler interface {
	Handle(e Event)
}

// Spec describes a protocol. Define makes one.
type Spec struct {
	Name, About string
	// Actions are the events that the protocol adds.
	Actions []Action
	// Default makes it run in a scenario that names no protocols.
	Default bool

	delays      bool
	onOverlay   bool
	overlayKeys []string
	defaults    func() any
	build       func(w *World, settings any) (Protocol, error)
}

// Define describes a protocol. S is a struct of settings, tagged as Setting
// explains; they form the scenario's table of the protocol's name. Build gets a
// pointer that it should keep, because live settings change through it.
func Define[S any](name, about string, defaults S, build func(w *World, s *S) (Protocol, error)) Spec {
	return Spec{
		Name: name, About: about,
		defaults: func() any { s, _ := deepcopy.Of(&defaults); return s },
		build:    func(w *World, s any) (Protocol, error) { return build(w, s.(*S)) },
	}
}

// WithActions returns the Spec with events of its own.
func (s Spec) WithActions(actions ...Action) Spec {
	s.Actions = actions
	return s
}

// ByDefault returns the Spec with Default set.
func (s Spec) ByDefault() Spec {
	s.Default = true
	return s
}

var registry []Spec

// Register makes protocols selectable. Call it before any scenario is made.
// Protocols are built and step in the order of registration, however a scenario lists them,
// except that a layer comes before the protocols that name it.
func Register(specs ...Spec) {
	for _, spec := range specs {
		scenario.Register(scenario.Protocol{Name: spec.Name, Actions: spec.Actions, Default: spec.Default, Defaults: spec.defaults, Timed: spec.timed, NoNodes: spec.delays,
			OverlayKeys: spec.overlayKeys, IdleOnOverlay: spec.idleOnOverlay})
		registry = append(registry, spec)
	}
}

// Specs returns the registered protocols.
func Specs() []Spec { return slices.Clone(registry) }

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

// Table is make for large per-peer state that is read at random, which it speeds up.
func Table[T any](length int) []T {
	table := make([]T, length)
	hugepage.Advise(table)
	return table
}

// Grow extends a slice of per-peer state with zero values until p's slot is in it.
func Grow[T any](state []T, p Peer) []T { return Extend(state, p.Slot()+1) }

// Extend adds zero values until a table has at least the length. A nil one starts as a Table.
func Extend[T any](table []T, length int) []T {
	if table == nil {
		return Table[T](length)
	}
	return append(table, make([]T, max(0, length-len(table)))...)
}
