package ring

import (
	"slices"
	"strings"

	"peerscope/chord"
	"peerscope/chord/geometry"
	"peerscope/tui/screen"
	"peerscope/world"
)

func (v *view) Keys(s *snapshot) []screen.Key {
	live := v.page < geometryPage && s.study == nil
	return slices.Concat(
		screen.Disabled(!live || v.page != ringPage || s.total == 0, v.lookupKeys(s)...),
		[]screen.Key{{
			Names: "v", Label: [...]string{"charts", "geometries", "routes", "ring"}[v.page],
			Help: "Switch between the ring, its charts, the six geometries and their routes",
			Do:   func(screen.UI, int) { v.page = (v.page + 1) % pages },
		}},
		screen.Disabled(!live, screen.Changing(slices.Concat(v.faultKeys(s), s.settingKeys())...)...),
		screen.Disabled(v.page != geometryPage, v.geometryKeys()...),
		screen.Disabled(v.page != routesPage, v.routes.keys()...),
	)
}

func (v *view) lookupKeys(s *snapshot) []screen.Key {
	move := func(places int) func(screen.UI, int) {
		return func(_ screen.UI, which int) {
			if s.query == v.query {
				v.selectNode(s.selected.ID)
			}
			v.query.offset += screen.Sign(which) * places
		}
	}
	step := func(by int) {
		if s.query == v.query { // the path may have become shorter
			v.shown = min(v.shown, len(s.trace.Steps))
		}
		v.shown = max(0, v.shown+by)
	}
	return []screen.Key{
		{Names: "/", Label: "look up", Help: "Type a key, and trace its lookup from the selected node",
			Do: func(ui screen.UI, _ int) { v.askForKey(ui, s.notation) }},
		{Names: "enter", Label: "step", Help: "Take the lookup's next step, or start one for the key that is furthest away",
			Do: func(screen.UI, int) {
				if v.query.tracing {
					step(1)
				} else {
					v.trace(s.before(s.selected.ID), "")
				}
			}},
		{Names: "up down", Help: "Go a step back or on in the lookup", Off: !v.query.tracing,
			Do: func(_ screen.UI, which int) { step(screen.Sign(which)) }},
		{Names: "esc", Label: "fingers", Help: "Close the lookup", Off: !v.query.tracing,
			Do: func(screen.UI, int) { v.query.tracing = false }},
		{Names: "left right", Label: "node", Help: "Select the previous or next node", Do: move(1)},
		{Names: "pgup pgdown", Help: "Move a sixteenth of the way round the ring", Do: move(max(1, s.total/16))},
	}
}

func (v *view) askForKey(ui screen.UI, n notation) {
	ui.Ask(n.prompt(), "", func(text string) error { return v.traceText(n, text) })
}

func (v *view) traceText(n notation, text string) error {
	key, hashed, err := n.parse(text)
	if err != nil {
		return err
	}
	if !hashed {
		text = ""
	}
	v.trace(key, strings.TrimSpace(text))
	return nil
}

func (v *view) trace(key chord.ID, name string) {
	v.query.tracing, v.query.key = true, key
	v.keyName, v.shown = name, 0
}

func (v *view) faultKeys(s *snapshot) []screen.Key {
	// Until the snapshot has caught up with the selection, it shows another node.
	unsure := s.total == 0 || s.query != v.query || v.page != ringPage
	return []screen.Key{
		{Names: "K", Label: "kill", Help: "Crash the selected node's peer",
			Off: unsure, Do: screen.Send(world.Event{Do: "kill"}.On(s.selected.Peer))},
		{Names: "G", Help: "Let that peer leave gracefully", Off: unsure, Do: screen.Send(world.Event{Do: "leave"}.On(s.selected.Peer))},
		{Names: "J", Label: "join", Help: "Let one peer join, and select its node", Do: func(ui screen.UI, _ int) {
			v.query.newcomer, v.query.tracing = true, false
			ui.Send(world.Event{Do: "join", Fraction: s.onePeer})
		}},
		{Names: "P", Label: "partition", Help: "Cut half the peers off from the rest",
			Off: s.partitioned, Do: screen.Send(world.Event{Do: "partition", Fraction: 0.5})},
		{Names: "H", Label: "heal", Help: "End every partition", Off: !s.partitioned, Do: screen.Send(world.Event{Do: "heal"})},
		{Names: "t", Help: "Rewire the ring so that it winds twice round the circle", Do: screen.Send(world.Event{Do: "tangle"})},
	}
}

func (s *snapshot) settingKeys() []screen.Key {
	return []screen.Key{
		{Names: "M", Help: "Stop or start the probes that heal split and loopy rings",
			Do: screen.Send(screen.Set("chord.probe", other(s.settings.Probe, chord.DefaultProbe, 0)))},
		{Names: "I", Help: "Switch between iterative and recursive lookups",
			Do: screen.Send(screen.Set("chord.routing", other(s.settings.Routing, "iterative", "recursive")))},
		{Names: "[ ]", Help: "Stabilize less often, down to never, or more often", Do: func(ui screen.UI, which int) {
			ui.Send(screen.Set("chord.stabilize_period", nextPeriod(s.settings.StabilizePeriod, which == 1)))
		}},
	}
}

// other returns first if the value is second, and otherwise second.
func other[T comparable](value, first, second T) T {
	if value == second {
		return first
	}
	return second
}

// nextPeriod steps through 1, 2, 4... and then 0, which is never.
func nextPeriod(period int, sooner bool) int {
	const longest = 32
	switch {
	case sooner && period == 0:
		return longest
	case sooner:
		return max(1, period/2)
	case period >= longest:
		return 0
	}
	return 2 * period
}

func (v *view) geometryKeys() []screen.Key {
	return []screen.Key{
		{Names: "left right", Label: "failed", Help: "Among the geometries, fail fewer or more nodes", Do: func(_ screen.UI, which int) {
			v.tenths = min(max(v.tenths+screen.Sign(which), 0), len(geometry.Tenths)-1)
		}},
		{Names: "r", Label: "rules", Help: "Build the geometries by fitted or textbook rules", Do: func(screen.UI, int) {
			v.study.rules = other(v.study.rules, geometry.Fitted, geometry.Textbook)
		}},
		{Names: "E", Label: "successors", Help: "Give their nodes 16 sequential neighbours, or none", Do: func(screen.UI, int) {
			v.study.sequential = other(v.study.sequential, 0, sequential)
		}},
	}
}
