package scenario

import (
	"fmt"
	"path"
	"reflect"
	"strings"

	"peerscope/internal/tomlfile"
)

// FormatVersion is the scenario format that this release writes.
const FormatVersion = 2

// Parse reads a scenario file and validates it. Keys that the file
// leaves out keep their defaults or, if it has a `base` key, the values of the
// scenario that findBase returns for that name.
func Parse(filename string, data []byte, findBase func(name string) (*Scenario, error)) (*Scenario, error) {
	f, err := tomlfile.Parse(filename, data)
	if err != nil {
		return nil, err
	}
	format, err := formatOf(f)
	if err != nil {
		return nil, err
	}
	s, hasBase := New(), f.Root["base"] != nil
	if hasBase {
		s, err = findBase(fmt.Sprint(f.Root["base"]))
		if err != nil {
			return nil, f.Errorf("base", "base: %w", err)
		}
	}
	s.Name, s.About = NameOf(filename), ""
	if err := s.read(f.Root, format, hasBase); err != nil {
		return nil, f.Place(err)
	}
	return s, nil
}

// NameOf returns the name that a scenario takes from its file.
func NameOf(filename string) string {
	file := path.Base(strings.ReplaceAll(filename, `\`, "/"))
	return strings.ToValidUTF8(strings.TrimSuffix(file, path.Ext(file)), "?")
}

// read stores a file's keys, migrates them and validates the result.
func (s *Scenario) read(root map[string]any, format int, hasBase bool) error {
	if rivals, given := root["rivals"]; given {
		if err := s.readRivals(rivals); err != nil {
			return err
		}
	}
	if savedBy, given := root["version"]; given {
		s.savedBy = fmt.Sprint(savedBy)
	}
	for _, key := range []string{"rivals", "version", "format", "base"} {
		delete(root, key)
	}
	if err := s.assignFile(root); err != nil {
		return err
	}
	if err := s.validateProtocols(); err != nil {
		return err
	}
	s.migrate(format, root, hasBase)
	if format == 1 && s.memoryGB == 0 {
		return s.validateFormat1()
	}
	return s.Validate()
}

// assignFile counts as the user's choice only what differs from the base, since
// a saved run lists every key.
func (s *Scenario) assignFile(root map[string]any) error {
	inherited := s.Clone().AllSettings()
	if err := tomlfile.AssignTable(s.assignable(), "", root); err != nil {
		return err
	}
	if root["protocols"] != nil {
		s.implied = nil
	}
	for i, setting := range s.AllSettings() {
		if !reflect.DeepEqual(setting.Value(), inherited[i].Value()) {
			s.choose(setting.Key)
		}
	}
	if root["peers"] != nil {
		s.choose("peers") // so that no file's size overrules it
	}
	return nil
}
