package cli

import (
	"cmp"
	"slices"

	"peerscope/internal/tomlfile"
	"peerscope/presets"
	"peerscope/world"
)

// Protocol is a protocol of your own, for Main.
type Protocol struct {
	// Spec comes from world.Define.
	Spec world.Spec
	// Preset is the text of a scenario file, and may be empty. It becomes a
	// preset with the protocol's name, which runs the protocol after any others
	// that the text lists.
	Preset string
}

// firstScenario is what the bare command opens.
var firstScenario = presets.Default

func install(own []Protocol) error {
	for _, p := range own {
		world.Register(p.Spec)
	}
	for _, p := range slices.Backward(own) {
		s, err := p.scenario()
		if err != nil {
			return err
		}
		if err := presets.Add(s); err != nil {
			return err
		}
		firstScenario = s.Name
	}
	return nil
}

func (p Protocol) scenario() (*world.Scenario, error) {
	name := p.Spec.Name
	file := "the preset of " + name
	text, err := tomlfile.Parse(file, []byte(p.Preset))
	if err != nil {
		return nil, err
	}
	s, err := world.ParseScenario(file, []byte(p.Preset), presets.Get)
	if err != nil {
		return nil, err
	}
	if text.Root["protocols"] == nil && text.Root["base"] == nil {
		s.Protocols = nil // and not the default ones
	}
	s.Name, s.About, s.Protocols = name, cmp.Or(s.About, p.Spec.About), append(s.Protocols, name)
	return s, nil
}
