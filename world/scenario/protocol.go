package scenario

import (
	"fmt"
	"slices"
	"strings"
)

// Protocol is what a scenario needs to know of a protocol.
type Protocol struct {
	Name    string
	Actions []Action
	// Default makes it run in a scenario that names no protocols.
	Default bool
	// Timed reports whether its messages take time in a scenario. Nil means that they do.
	Timed func(s *Scenario) bool
	// NoNodes is true if it pays the delays itself, so that the troubles of single peers do not reach it.
	NoNodes bool
	// IdleOnOverlay marks the OverlayKeys if another protocol keeps the links. Like Timed, it may build a small world.
	IdleOnOverlay func(s *Scenario, idle Idle)
	OverlayKeys   []string
	// Defaults returns a pointer to a fresh settings struct.
	Defaults func() any
}

// Validator is for a settings struct whose values must fit each other or the
// world's. Invalid makes an error that is reported with the key's line.
// Validate is called again after every set event.
type Validator interface {
	Validate(c *Config) error
}

// OnceValidator is for checks that no set event can affect, and that are too
// slow to repeat after each, such as those of a long list.
type OnceValidator interface {
	ValidateOnce(c *Config) error
}

var (
	registry         []Protocol
	defaultProtocols []string
)

// Register gives a protocol its table in every later scenario. Programs call world.Register.
func Register(p Protocol) {
	if p.Name == "" || strings.Trim(p.Name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		panic(fmt.Sprintf("scenario: protocol name %q must be lower-case letters, digits, _ and -", p.Name))
	}
	if _, taken := New().Tree()[p.Name]; taken || slices.Contains([]string{"base", "version", "rivals", "steps", "memory_gb"}, p.Name) || slices.Contains(protocolNames(), p.Name) {
		panic(fmt.Sprintf("scenario: protocol name %q is taken", p.Name))
	}
	registry = append(registry, p)
	if p.Default {
		defaultProtocols = append(defaultProtocols, p.Name)
	}
}

func protocolNames() []string {
	names := make([]string, len(registry))
	for i, p := range registry {
		names[i] = p.Name
	}
	return names
}
