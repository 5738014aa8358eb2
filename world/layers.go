package world

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"peerscope/world/overlay"
)

func (w *World) buildProtocols() error {
	// A protocol that runs on the overlay waits for one, but only until the second pass.
	for _, secondPass := range []bool{false, true} {
		for _, spec := range registry {
			waits := spec.onOverlay && !w.overlay.Exists() && !secondPass
			if !w.settings.Runs(spec.Name) || waits {
				continue
			}
			if err := w.build(spec.Name); err != nil {
				return err
			}
		}
	}
	for _, check := range w.onceBuilt {
		if err := check(); err != nil {
			return err
		}
	}
	if wanted := w.settings.Overlay.Protocol; wanted != "" && !w.overlay.Exists() && !w.Interrupted() {
		return Invalid("overlay.protocol", "%s keeps no links", wanted)
	}
	for i := 0; i < len(w.live) && !w.Interrupted(); i++ {
		w.network.Start(w.live[i])
	}
	return nil
}

// build builds a protocol once, after the layers that it names.
func (w *World) build(name string) error {
	if name == "" || w.Protocol(name) != nil {
		return nil
	}
	for _, key := range w.settings.Layers(name) {
		if err := w.build(key.Value().(string)); err != nil {
			return err
		}
	}
	if w.Interrupted() {
		return nil
	}
	w.activate(name)
	w.metrics.Building(name)
	w.overlay.Building(name)
	spec := registry[slices.IndexFunc(registry, func(s Spec) bool { return s.Name == name })]
	protocol, err := spec.build(w, w.settings.Table(name))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if linker, ok := protocol.(overlay.Linker); ok {
		w.overlay.ProvideOneWay(linker)
	}
	w.protocols = append(w.protocols, running{name, protocol})
	return nil
}

// activate names the protocol that runs next, which may add nodes then too.
func (w *World) activate(name string) {
	w.active = name
	w.network.Building(name)
}

// Use returns a layer's service, for the nodes of the protocol being built to
// keep in their Env. Call it before adding them.
//
// S is an interface that the layer's Protocol implements, such as overlay.Sampler
// or overlay.Router, or it is overlay.Neighbours. The layer is the value of a
// setting tagged `layer:"true"`, which makes that protocol run and be built first.
// If it is "", Use takes the one protocol built so far that implements S or, failing that, the overlay.
func Use[S any](w *World, layer string) (service S, err error) {
	wanted, key := reflect.TypeFor[S](), w.keyOfLayer(layer)
	if layer == "" {
		layer = onlyLayer[S](w, key)
	}
	w.overlay.Uses(layer)
	if service, ok := w.Protocol(layer).(S); ok {
		return service, nil
	}
	links := w.overlay.Of(layer)
	if service, ok := any(links.Neighbours()).(S); ok && links.Exists() {
		return service, nil
	}
	return service, w.noLayer(wanted, layer, key)
}

// onlyLayer names the layer for a setting that is empty. A second one that offers
// the service may be built later, so that error comes once all have been.
func onlyLayer[S any](w *World, key string) string {
	user := w.active
	w.onceBuilt = append(w.onceBuilt, func() error {
		others := slices.DeleteFunc(offering[S](w), func(name string) bool { return name == user })
		if len(others) > 1 {
			return fmt.Errorf("%s: it needs one %v, but %s each offer one; name one in %s", user, reflect.TypeFor[S](), strings.Join(others, " and "), key)
		}
		return nil
	})
	if built := offering[S](w); len(built) > 0 {
		return built[0]
	}
	return w.overlay.Protocol()
}

func offering[S any](w *World) (names []string) {
	for _, r := range w.protocols {
		if _, ok := r.protocol.(S); ok {
			names = append(names, r.name)
		}
	}
	return names
}

func (w *World) noLayer(wanted reflect.Type, layer, key string) error {
	if w.Protocol(layer) == nil {
		return fmt.Errorf("it needs the service %v, and no protocol beneath it offers that; name one in %s", wanted, key)
	}
	return fmt.Errorf("it needs the service %v, which %s does not offer; name another protocol in %s", wanted, layer, key)
}

// keyOfLayer finds the setting from which the protocol being built has a layer's name.
func (w *World) keyOfLayer(layer string) string {
	var keys []string
	for _, key := range w.settings.Layers(w.active) {
		if key.Value() == layer {
			keys = append(keys, key.Key)
		}
	}
	if len(keys) == 0 {
		return "a setting tagged `layer:\"true\"`"
	}
	return strings.Join(keys, " or ")
}
