package scenario

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"

	"peerscope/internal/tomlfile"
)

// MaxRivals is the most rivals of one scenario.
const MaxRivals = 3

// A Rival is the settings in which a variant differs from its scenario, as a TOML table.
type Rival map[string]any

// Variants returns copies of the scenario and of each of its rivals, which all have its events.
func (s *Scenario) Variants() ([]*Scenario, error) {
	if len(s.Rivals) > MaxRivals {
		return nil, Invalid("rivals", "there are %d, and the limit is %d", len(s.Rivals), MaxRivals)
	}
	own := s.Clone()
	own.Rivals, own.Steps = nil, nil
	variants := []*Scenario{own}
	for i, changes := range s.Rivals {
		rival := own.Clone()
		rival.Name = fmt.Sprintf("rival %d", i+1)
		if err := rival.applyChanges(changes, own); err != nil {
			return nil, &SettingError{Path: tomlfile.Join("rivals", i), Cause: fmt.Errorf("rival %d: %w", i+1, err)}
		}
		variants = append(variants, rival)
	}
	return variants, nil
}

func (s *Scenario) applyChanges(changes Rival, own *Scenario) error {
	if err := tomlfile.AssignTable(s.AllSettings(), "", changes); err != nil {
		return err
	}
	for _, setting := range s.differences(own) {
		if strings.HasSuffix(setting.Key, ".file") && setting.Value() != "" {
			return Invalid(setting.Key, "a rival cannot name a file, nor can a restart")
		}
	}
	return s.Validate()
}

// WithRivals is the inverse of Variants: a copy of s that holds the settings of the others.
func (s *Scenario) WithRivals(rivals ...*Scenario) *Scenario {
	s = s.Clone()
	s.Rivals = nil
	for _, rival := range rivals {
		s.Rivals = append(s.Rivals, tomlfile.Tree(rival.differences(s)))
	}
	return s
}

// differences lists the name, and the settings that a file of the other scenario would not give to s.
func (s *Scenario) differences(other *Scenario) []Setting {
	written := map[string]any{}
	for _, setting := range other.Settings() {
		written[setting.Key] = comparableValue(setting)
	}
	var changed []Setting
	for _, setting := range s.Settings() {
		if setting.Key == "name" || !reflect.DeepEqual(comparableValue(setting), written[setting.Key]) {
			changed = append(changed, setting)
		}
	}
	return changed
}

// comparableValue returns a setting's value or, for data, what identifies it.
func comparableValue(s Setting) any {
	if IsData(s.Key) {
		return fmt.Sprint(s.Value())
	}
	return s.Value()
}

// readRivals takes the value of a file's `rivals` key.
func (s *Scenario) readRivals(value any) error {
	list, isList := value.([]any)
	if !isList {
		return Invalid("rivals", "must be a list of tables, each headed [[rivals]], not %s", tomlfile.Show(value))
	}
	s.Rivals = nil
	for i, item := range list {
		table, isTable := item.(map[string]any)
		if !isTable {
			return Invalid(tomlfile.Join("rivals", i), "must be a table of settings, not %s", tomlfile.Show(item))
		}
		s.Rivals = append(s.Rivals, table)
	}
	return nil
}

func (s *Scenario) writeRivals(out *bytes.Buffer, withRows bool) {
	if len(s.Rivals) == 0 {
		return
	}
	variants, _ := s.Variants() // Validate has reported what is wrong with them
	for i := 1; i < len(variants); i++ {
		fmt.Fprint(out, "\n[[rivals]]\n")
		for _, setting := range variants[i].differences(s) {
			writeSetting(out, setting.Key, setting, withRows)
		}
	}
}
