package scenario

import (
	"reflect"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
)

// Limits of users' data.
const (
	// MaxNumbers is the most numbers in all of a scenario's data.
	MaxNumbers = 24_000_000
	// MaxNumberBytes is the most that one of them takes in a saved file.
	MaxNumberBytes = 24
	// MaxRoundTrip is the longest round trip, in milliseconds.
	MaxRoundTrip = 1e9
)

// DataConfig holds what was read from users' files, so that a saved run needs none of them.
type DataConfig struct {
	Network    Matrix     `key:"network" help:"What network.file held: round trips in milliseconds, from a row's peer to a column's."`
	Population PeerList   `key:"population" help:"What population.file held: each peer's type, if it gave any, and capacity."`
	Overlay    EdgeList   `key:"overlay" help:"What overlay.file held: the two peers of each link."`
	Churn      ChurnTrace `key:"churn" help:"What churn.file held: seconds, a peer, and 1 for up or 0 for down."`
	Workload   RequestLog `key:"workload" help:"What workload.file held: each request's seconds and, if it gave any, cost."`
}

// IsData reports whether a key holds what was read from a file.
func IsData(key string) bool { return strings.HasPrefix(key, "data.") }

// ReadsFile reports whether a key names a file, or says how to read one. Such keys act only when a scenario is loaded.
func ReadsFile(key string) bool { return slices.Contains(readingKeys, key) }

var readingKeys = func() (keys []string) {
	for _, setting := range tomlfile.Settings("", &Config{}) {
		_, name, _ := strings.Cut(setting.Key, ".")
		if slices.Contains([]string{"file", "read_as", "series", "unit"}, name) || strings.HasSuffix(name, "column") {
			keys = append(keys, setting.Key)
		}
	}
	return keys
}()

// UnreadFile returns the key of a file that is named but not yet read, or "".
func (s *Scenario) UnreadFile() string {
	for _, setting := range tomlfile.Select("", &s.Config, func(key *Setting) bool { return strings.HasSuffix(key.Key, ".file") }) {
		if !setting.IsZero() {
			return setting.Key
		}
	}
	return ""
}

func (c *DataConfig) numbers() int {
	return len(c.Network.all()) + len(c.Population.all()) + len(c.Overlay.all()) + len(c.Churn.all()) + len(c.Workload.all())
}

func (s *Scenario) validateData() error {
	if count := s.Data.numbers(); count > MaxNumbers {
		return Invalid("data", "the files hold %d numbers together, and the limit is %d", count, MaxNumbers)
	}
	if types := s.Data.Population.Types(); types > s.Types && s.Population.File == "" {
		return Invalid("types", "is %d, but the population's file has %d", s.Types, types)
	}
	if least, most, _ := s.Capacities(); (least/s.Data.Workload.MeanCost() < LeastCapacity || s.MostRate() > MaxCapacity) && s.UnreadFile() == "" {
		return Invalid("workload", "with capacities of %g to %g and a mean cost of %.4g, a peer would not serve %g to %g requests a cycle; give capacities and costs in one unit",
			least, most, s.Data.Workload.MeanCost(), LeastCapacity, MaxCapacity)
	}
	return s.validateReadingKeys()
}

// validateReadingKeys refuses a key that says how to read a file, if no file is named.
func (c *Config) validateReadingKeys() error {
	defaults := defaultConfig()
	for _, key := range readingKeys {
		setting, _ := tomlfile.Lookup("", c, key)
		if setting.IsZero() {
			continue
		}
		table, _, _ := strings.Cut(key, ".")
		usual, _ := tomlfile.Lookup("", &defaults, key)
		file, _ := tomlfile.Lookup("", c, table+".file")
		if file.IsZero() && !reflect.DeepEqual(setting.Value(), usual.Value()) {
			return Invalid(key, "needs %s beside it", file.Key)
		}
	}
	return nil
}
