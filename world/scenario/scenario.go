// Package scenario holds everything that decides a run: settings, timedRows events,
// their TOML form and the migrations from older formats.
package scenario

import (
	"slices"
	"strings"

	"peerscope/internal/deepcopy"
	"peerscope/internal/tomlfile"
)

// Scenario is everything that decides a run: the world's settings, each
// protocol's, and timedRows events.
type Scenario struct {
	Config
	Events []Event
	// Rivals race it in the terminal UI and in compare. A world runs the scenario alone.
	Rivals []Rival
	// Steps make it a lesson, which the terminal UI and run play. A world ignores them.
	Steps []Step
	// Origins holds, under a name such as "traffic", each user's table that was read into settings.
	Origins map[string]Origin

	tables  map[string]any // protocol name to a pointer to its settings
	chosen  []string       // the keys that the user gave
	implied []string       // the protocols that run only because a key names them as a layer
	savedBy string         // the version that wrote the file, if it says

	memoryGB float64 // takes the place of MaxBytes, unless it is 0
}

// New returns a scenario with every default.
func New() *Scenario {
	s := &Scenario{Config: defaultConfig(), Origins: map[string]Origin{}, tables: map[string]any{}}
	for _, spec := range registry {
		s.tables[spec.Name] = spec.Defaults()
	}
	return s
}

// Clone returns an independent copy.
func (s *Scenario) Clone() *Scenario {
	clone, _ := deepcopy.Of(s)
	return clone
}

// Runs reports whether the protocol is selected.
func (s *Scenario) Runs(protocol string) bool { return slices.Contains(s.Protocols, protocol) }

// Table returns a pointer to the protocol's settings struct.
func (s *Scenario) Table(protocol string) any { return s.tables[protocol] }

// Settings lists the keys of the world and of the selected protocols.
func (s *Scenario) Settings() []Setting { return s.settings(s.Runs) }

// AllSettings lists the keys of the world and of every registered protocol.
func (s *Scenario) AllSettings() []Setting { return s.settings(func(string) bool { return true }) }

func (s *Scenario) settings(include func(protocol string) bool) []Setting {
	settings := tomlfile.Settings("", &s.Config)
	for _, spec := range registry {
		if include(spec.Name) {
			settings = append(settings, tomlfile.Settings(spec.Name, s.tables[spec.Name])...)
		}
	}
	return settings
}

// assignable adds the events, the steps and the memory limit, which are set like a key but listed apart.
func (s *Scenario) assignable() []Setting {
	return append(s.AllSettings(), s.eventsSetting(), s.stepsSetting(), s.memorySetting())
}

func (s *Scenario) eventsSetting() Setting { return tomlfile.Field("events", &s.Events) }

// Setting finds a key, in any letter case. Its error names the nearest right key.
func (s *Scenario) Setting(key string) (Setting, error) {
	key = strings.ToLower(strings.TrimSpace(key))
	// Events ask often, so all keys are listed only if the key's own table lacks it.
	protocol, _, _ := strings.Cut(key, ".")
	table := s.tables[protocol]
	if table == nil {
		protocol, table = "", &s.Config
	}
	if setting, found := tomlfile.Lookup(protocol, table, key); found {
		return setting, nil
	}
	return tomlfile.Find(s.assignable(), key)
}

// Set changes one key, or nothing if the value is not allowed. Validate checks
// that the keys fit each other.
func (s *Scenario) Set(key string, value any) error {
	setting, err := s.Setting(key)
	if err != nil {
		return err
	}
	if err := setting.Assign(value); err != nil {
		return err
	}
	s.choose(setting.Key)
	if setting.Key == "protocols" {
		s.implied = nil
	}
	if table, isData := strings.CutPrefix(setting.Key, "data."); isData {
		delete(s.Origins, table)
	} else if setting.Key == "traffic.rates" {
		delete(s.Origins, "traffic")
	}
	return nil
}

// SetText is Set for what a user typed: a TOML value, a bare word, a percentage
// or a list with commas.
func (s *Scenario) SetText(key, text string) error {
	return s.Set(key, tomlfile.ParseValue(text))
}

// Tree returns the resolved scenario as nested maps with the file's keys.
func (s *Scenario) Tree() map[string]any {
	root := tomlfile.Tree(s.savedSettings())
	root["format"] = FormatVersion
	root["events"] = s.eventsSetting().Value()
	if len(s.Rivals) > 0 {
		root["rivals"] = s.Rivals
	}
	return root
}
