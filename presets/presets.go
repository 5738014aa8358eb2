// Package presets holds the built-in protocols and scenarios, and loads a user's own.
package presets

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/internal/userfile"
	"peerscope/world"
	"peerscope/world/scenario"
)

// Default is the preset that the bare command opens.
const Default = "demo"

// MaxFileBytes is the largest scenario file.
const MaxFileBytes = 16 << 20

// MaxSavedBytes is the largest saved run, which holds every setting and the numbers of every data file.
const MaxSavedBytes = 4*MaxFileBytes + scenario.MaxNumbers*scenario.MaxNumberBytes

//go:embed scenarios/*.toml
var embedded embed.FS

// added holds the presets of users' own protocols.
var added = map[string]*world.Scenario{}

// Names lists the presets: the default, then the rest in alphabetical order.
func Names() []string {
	files, _ := embedded.ReadDir("scenarios") // embedded, so it exists
	var names []string
	for _, file := range files {
		if name := strings.TrimSuffix(file.Name(), ".toml"); name != Default {
			names = append(names, name)
		}
	}
	names = slices.AppendSeq(names, maps.Keys(added))
	slices.Sort(names)
	return append([]string{Default}, names...)
}

// Get returns a fresh copy of a preset. It reads no file.
func Get(name string) (*world.Scenario, error) {
	if s, ok := added[strings.ToLower(name)]; ok {
		return s.Clone(), nil
	}
	file := strings.ToLower(name) + ".toml"
	data, err := embedded.ReadFile("scenarios/" + file)
	if err != nil {
		return nil, tomlfile.Unknown("preset", name, Names())
	}
	s, err := world.ParseScenario(file, data, Get)
	if err != nil {
		return nil, err
	}
	s.AsPreset()
	return s, nil
}

// Load returns the preset of that name or, if there is none, reads a scenario
// file. It then makes the assignments, as Apply does.
func Load(nameOrPath string, assignments ...string) (*world.Scenario, error) {
	s, err := open(nameOrPath)
	if err != nil {
		return nil, err
	}
	return s, Apply(s, assignments...)
}

// open leaves the tables that a file names unread, since an assignment may say how to read them.
func open(nameOrPath string) (*world.Scenario, error) {
	if slices.Contains(Names(), strings.ToLower(nameOrPath)) {
		return Get(nameOrPath)
	}
	data, err := userfile.ReadMarked(nameOrPath, MaxFileBytes, scenario.Heading, MaxSavedBytes)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(nameOrPath, `./\`) {
		return nil, tomlfile.Unknown("preset or file", nameOrPath, Names())
	}
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", nameOrPath)
	}
	s, err := world.ParseScenario(nameOrPath, data, Get)
	if err != nil {
		return openPlan(nameOrPath, data, err)
	}
	return s, resolvePaths(s, nameOrPath)
}

// ReadFile reads a file that a user named, and refuses one above MaxFileBytes.
func ReadFile(path string) ([]byte, error) { return userfile.Read(path, MaxFileBytes) }

// Add makes a scenario a preset, under its lower-case name. Call it at the
// program's start, once every protocol is registered.
func Add(s *world.Scenario) error {
	if slices.Contains(Names(), s.Name) {
		return fmt.Errorf("there is already a preset named %s", s.Name)
	}
	added[s.Name] = s.Clone()
	added[s.Name].AsPreset()
	return added[s.Name].Validate()
}

// Apply changes a scenario by assignments of the form KEY=VALUE, and validates the result.
// It reads the tables that the scenario names, so it is not for the text of remote visitors.
func Apply(s *world.Scenario, assignments ...string) error {
	var keys []string
	for _, assignment := range assignments {
		key, _, ok := strings.Cut(assignment, "=")
		if !ok {
			return fmt.Errorf("%q is not of the form KEY=VALUE", assignment)
		}
		keys = append(keys, strings.ToLower(strings.TrimSpace(key)))
	}
	for _, t := range userTables {
		if err := t.prepare(s, keys); err != nil {
			return err
		}
	}
	for _, assignment := range assignments {
		key, text, _ := strings.Cut(assignment, "=")
		if err := s.SetText(key, text); err != nil {
			return err
		}
	}
	for _, t := range userTables {
		if err := t.load(s); err != nil {
			return err
		}
	}
	return s.Validate()
}
