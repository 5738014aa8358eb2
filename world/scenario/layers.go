package scenario

import (
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
)

// OverlayConfig says which links are the overlay, and how its graph is measured.
type OverlayConfig struct {
	Protocol string `key:"protocol" layer:"true" help:"The protocol whose links are drawn, measured, attacked and balanced on. If empty, the first that keeps links."`
	Period   int    `key:"period" range:"1..1000000" live:"true" help:"Cycles between measurements of the overlay's graph, in a chart or a CSV file. A summary always has its own."`
	Sample   int    `key:"sample" range:"1..4096" live:"true" help:"Peers from which path_length is measured. Sixteen times as many give clustering. With all peers, they are exact."`

	File   string   `key:"file" help:"An edge list, an adjacency list or a GraphML file. Its links are the overlay, and never change."`
	ReadAs []string `key:"read_as" oneof:"names edges adjacency" help:"How to read a file that could mean two things."`
}

// Layers returns the keys by which a protocol names others to run beneath it. Those of "" are the world's.
func (s *Scenario) Layers(protocol string) []Setting {
	table := s.tables[protocol]
	if protocol == "" {
		table = &s.Config
	}
	return tomlfile.Select(protocol, table, func(key *Setting) bool { return key.Layer })
}

// addLayers selects the protocols that keys name as layers, in place of those that they named before.
func (s *Scenario) addLayers() error {
	listed := s.listedProtocols()
	s.Protocols, s.implied = slices.Clone(listed), nil
	for _, name := range append(listed, "") {
		if err := s.addLayersOf([]string{name}); err != nil {
			return err
		}
	}
	return nil
}

// addLayersOf selects the layers beneath the last protocol of a stack, in which each is a layer of the one before.
func (s *Scenario) addLayersOf(stack []string) error {
	for _, key := range s.Layers(stack[len(stack)-1]) {
		given, _ := key.Value().(string)
		name := strings.ToLower(strings.TrimSpace(given))
		if err := key.Assign(name); err != nil {
			return err
		}
		deeper := append(slices.Clip(stack), name)
		switch {
		case name == "":
			continue
		case s.tables[name] == nil:
			return Invalid(key.Key, "%w", tomlfile.Unknown("protocol", given, protocolNames()))
		case slices.Contains(stack, name):
			return Invalid(key.Key, "a protocol cannot be its own layer: %s", strings.Join(deeper[slices.Index(stack, name):], " on "))
		case !s.Runs(name):
			s.Protocols, s.implied = append(s.Protocols, name), append(s.implied, name)
		}
		if err := s.addLayersOf(deeper); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scenario) listedProtocols() []string {
	return slices.DeleteFunc(slices.Clone(s.Protocols), func(name string) bool { return slices.Contains(s.implied, name) })
}

// savedSettings leaves the layers out of protocols, so that a key still swaps them in a saved run.
func (s *Scenario) savedSettings() []Setting {
	saved := *s
	saved.Protocols = s.listedProtocols()
	return saved.settings(s.Runs)
}

// idleOnOverlay asks only the protocols that own one of the keys, since asking is slow.
func (s *Scenario) idleOnOverlay(keys []string) Idle {
	idle := Idle{}
	for _, p := range registry {
		if s.Runs(p.Name) && slices.ContainsFunc(p.OverlayKeys, func(key string) bool { return slices.Contains(keys, key) }) {
			p.IdleOnOverlay(s, idle)
		}
	}
	return idle
}
