package presets

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"peerscope/internal/sheet"
	"peerscope/internal/userfile"
	"peerscope/world"
	"peerscope/world/scenario"
)

// A userTable is a kind of file that is read into settings, so that a saved run
// needs no other file.
type userTable struct {
	// name is the scenario's table with the key file, and those that say how to read it.
	name string
	// into is the full key that the file is read into.
	into string
	read func(f *userFile) error
}

// userTables are read in this order, since a file may call peers by the names that an earlier one gave them.
var userTables = []userTable{
	{"network", "data.network", readNetwork},
	{"population", "data.population", readPopulation},
	{"overlay", "data.overlay", readOverlay},
	{"churn", "data.churn", readChurn},
	{"workload", "data.workload", readWorkload},
	{"traffic", "traffic.rates", readTraffic},
}

// userFile is a file that is being read into a scenario.
type userFile struct {
	s       *world.Scenario
	table   string
	data    []byte
	options sheet.Options

	notes []string
	names []string // of the peers, if the file gives them any
}

func (f *userFile) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// replaces notes that the file stands in for a setting, if that was in use.
func (f *userFile) replaces(key string, inUse bool) {
	if inUse {
		f.note("it takes the place of %s", key)
	}
}

// peers returns what the scenario, and the files that are read before this one, say of the peers.
func (f *userFile) peers() sheet.Peers {
	known := sheet.Peers{Count: f.s.Peers, Fixed: f.s.Chose("peers"), Rows: f.s.Data.Network.Len(), Most: world.MaxPeers}
	for _, table := range []string{"network", "population", "overlay"} {
		if table == f.table {
			break
		}
		known.Fixed = known.Fixed || table != "network" && !setting(f.s, "data."+table).IsZero()
		if known.Names == nil {
			known.Names, known.NamedBy = f.s.Origins[table].Names, table+".file"
		}
	}
	return known
}

func (f *userFile) times(column, unit string) sheet.TimeOptions {
	return sheet.TimeOptions{Column: column, Unit: unit, UnitGiven: f.s.Chose(f.table + ".unit"), Most: scenario.MaxSeconds}
}

// resize gives the world the file's number of peers, unless the user or an earlier file has settled it.
func (f *userFile) resize(peers int) {
	if !f.peers().Fixed {
		f.s.Peers = peers
	}
}

// keys lists the table's keys that name the file and say how to read it.
func (t userTable) keys(s *world.Scenario) []string {
	var keys []string
	for _, setting := range s.Settings() {
		if t.owns(setting.Key) {
			keys = append(keys, setting.Key)
		}
	}
	return keys
}

func (t userTable) owns(key string) bool {
	return strings.HasPrefix(key, t.name+".") && scenario.ReadsFile(key)
}

// setting returns a key that is known to exist.
func setting(s *world.Scenario, key string) world.Setting {
	found, err := s.Setting(key)
	if err != nil {
		panic(err)
	}
	return found
}

// resolvePaths makes the paths in a scenario file relative to that file.
func resolvePaths(s *world.Scenario, scenarioPath string) error {
	for _, t := range userTables {
		file := setting(s, t.name+".file")
		if err := file.Assign(userfile.Beside(scenarioPath, file.Value().(string))); err != nil {
			return err
		}
	}
	return nil
}

// prepare readies a scenario for assignments to some keys. If they change how the
// table is read, it must be read again. If they give its content directly, the file is dropped.
func (t userTable) prepare(s *world.Scenario, keys []string) error {
	switch {
	case slices.ContainsFunc(keys, t.owns):
		return t.undoLoad(s, slices.Contains(keys, t.name+".file"))
	case slices.Contains(keys, t.into):
		return t.clearKeys(s)
	}
	return nil
}

// undoLoad puts the settings back as they were before the table was read, except those
// that the user has given. If another file is named, the data of a saved run goes too.
func (t userTable) undoLoad(s *world.Scenario, otherFile bool) error {
	origin, wasRead := s.Origins[t.name]
	earlier := map[string]any{}
	for key, value := range origin.Replaced {
		if !s.Chose(key) {
			earlier[key] = value
		}
	}
	maps.Copy(earlier, origin.Settings)
	if scenario.IsData(t.into) && (wasRead || otherFile) {
		earlier[t.into] = ""
	}
	for key, value := range earlier {
		if err := setting(s, key).Assign(value); err != nil {
			return err
		}
	}
	delete(s.Origins, t.name)
	return nil
}

// clearKeys clears the keys that name a table and say how to read it.
func (t userTable) clearKeys(s *world.Scenario) error {
	defaults := world.NewScenario()
	for _, key := range t.keys(s) {
		if err := setting(s, key).Assign(setting(defaults, key).Value()); err != nil {
			return err
		}
	}
	return nil
}

// load reads the table that a scenario names, if any, and clears the keys that named it.
func (t userTable) load(s *world.Scenario) error {
	path := setting(s, t.name+".file").Value().(string)
	if path == "" {
		return nil
	}
	data, err := userfile.Read(path, sheet.MaxBytes)
	if err != nil {
		return fmt.Errorf("%s.file: %w", t.name, err)
	}
	f := &userFile{s: s, table: t.name, data: data, options: sheet.Options{Table: t.name}}
	for _, word := range setting(s, t.name+".read_as").Value().([]any) {
		f.options.ReadAs = append(f.options.ReadAs, word.(string))
	}
	before := s.Clone()
	if err := t.read(f); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	origin := scenario.Origin{Settings: map[string]any{}, Replaced: map[string]any{}, Names: f.names}
	for _, old := range before.Settings() {
		if !scenario.IsData(old.Key) && !reflect.DeepEqual(old.Value(), setting(s, old.Key).Value()) {
			origin.Replaced[old.Key] = old.Value()
		}
	}
	for _, note := range f.notes {
		origin.Notes = append(origin.Notes, filepath.Base(path)+": "+note)
	}
	for _, key := range t.keys(s) {
		origin.Settings[key] = setting(s, key).Value()
	}
	s.Origins[t.name] = origin
	return t.clearKeys(s)
}
