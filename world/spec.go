package world

import (
	"slices"

	"peerscope/internal/deepcopy"
	"peerscope/world/scenario"
)

// Spec describes a protocol. Define makes one.
type Spec struct {
	Name, About string
	// Actions are the events that the protocol adds.
	Actions []Action
	// Default makes it run in a scenario that names no protocols.
	Default bool

	paysDelays  bool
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

// OnOverlay returns the Spec of a protocol that runs on World.Overlay, as a
// balancer does. It is built after whichever protocol keeps the links. If it keeps
// its own when no other does, give their full keys, so that setting one in vain brings a note.
func (s Spec) OnOverlay(keysOfOwn ...string) Spec {
	s.onOverlay, s.overlayKeys = true, keysOfOwn
	return s
}

// WithDelays returns the Spec of a protocol that has no nodes, but pays the
// network's delay itself, through Network.Delay.
func (s Spec) WithDelays() Spec {
	s.paysDelays = true
	return s
}

var registry []Spec

// Register makes protocols selectable. Call it before any scenario is made.
// Protocols are built and step in the order of registration, however a scenario lists them,
// except that a layer comes before the protocols that name it.
func Register(specs ...Spec) {
	for _, spec := range specs {
		scenario.Register(scenario.Protocol{
			Name: spec.Name, Actions: spec.Actions, Default: spec.Default, Defaults: spec.defaults,
			Timed: spec.timed, NoNodes: spec.paysDelays, OverlayKeys: spec.overlayKeys, IdleOnOverlay: spec.idleOnOverlay,
		})
		registry = append(registry, spec)
	}
}

// Specs returns the registered protocols.
func Specs() []Spec { return slices.Clone(registry) }

// timed reports whether the protocol's messages take time in a scenario. Only
// building it shows whether it has nodes, so a world of a few peers is built.
func (s Spec) timed(run *Scenario) bool {
	if s.paysDelays {
		return true
	}
	w, err := buildSmall(run)
	return err != nil || w.network.HasNodes(s.Name)
}

// idleOnOverlay marks the keys of the protocol's own overlay, if another protocol keeps the links.
func (s Spec) idleOnOverlay(run *Scenario, idle Idle) {
	if w, err := buildSmall(run); err == nil {
		idle.If(w.overlay.Protocol() != s.Name, w.overlay.Protocol()+" keeps the links", s.overlayKeys...)
	}
}

func buildSmall(run *Scenario) (*World, error) {
	const fewPeers = 16
	small := *run
	small.Peers, small.Events, small.Rivals, small.Steps = min(small.Peers, fewPeers), nil, nil, nil
	return New(&small)
}
