package scenario

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"peerscope/internal/tomlfile"
)

// In format 1, network.delay and network.jitter were whole cycles, the same for
// every pair, and delayMattered only on tickets and on users' own protocols. Chord and
// the virtual servers reckoned with 100 ms by distance, and the rest with no
// delay. A migrated scenario says just that.

var delaysInFormat1 = map[string]ExtraDelay{
	"myconet": {}, "dimexchange": {}, "colba": {},
	"chord":    {Delay: Clock(100 * time.Millisecond), Spread: 1},
	"vservers": {Delay: Clock(100 * time.Millisecond), Spread: 1},
}

// formatOf returns the format that a file states, or 0.
func formatOf(f *tomlfile.File) (int, error) {
	if format, given := f.Root["format"]; given {
		for known := 1; known <= FormatVersion; known++ {
			if fmt.Sprint(format) == fmt.Sprint(known) {
				return known, nil
			}
		}
		return 0, f.Errorf("format", "format %s is not one that this release reads (1 to %d); a newer peerscope may", tomlfile.Show(format), FormatVersion)
	}
	return 0, nil
}

func hasKey(root map[string]any, table, key string) bool {
	inner, _ := root[table].(map[string]any)
	return inner[key] != nil || root[table+"."+key] != nil
}

// migrate brings a scenario that was just read from a file up to today's
// format. One that states none is today's, unless it relies on format 1's delays.
func (s *Scenario) migrate(format int, root map[string]any, hasBase bool) {
	if format == 0 && !hasBase && s.leavesDelayUnsaid(root) {
		format = 1
	}
	if format != 1 {
		return
	}
	// What the file leaves to its base was whole cycles too. Today's bases add fractions.
	n := &s.Network
	if !hasKey(root, "network", "delay") {
		n.Delay = Cycles(max(1, s.wholeCycles(n.Delay)))
	}
	if !hasKey(root, "network", "jitter") {
		n.Jitter = Cycles(s.wholeCycles(n.Jitter))
	}
	s.migrateDelays()
	s.migrateOverlay()
	s.migrateThresholds(root)
}

// migrateThresholds keeps a file's thresholds fixed, although today's vservers-plus lets them follow the load.
func (s *Scenario) migrateThresholds(root map[string]any) {
	relative, err := s.Setting("vservers.relative")
	if err == nil && !hasKey(root, "vservers", "relative") {
		_ = relative.Assign(false) // which a switch cannot refuse
	}
}

// migrateOverlay keeps the balancer of format 1 on its flat overlay, since Chord's links were none then.
func (s *Scenario) migrateOverlay() {
	if s.Runs("chord") && s.Runs("dimexchange") && !s.Runs("myconet") && s.Overlay.Protocol == "" && s.Overlay.File == "" {
		s.Overlay.Protocol = "dimexchange"
	}
}

// validateFormat1 raises the memory limit to what the scenario needs. Messages took
// less memory in format 1, so a file that ran then may now need more than MaxBytes.
func (s *Scenario) validateFormat1() error {
	s.memoryGB = mostMemoryGB
	if err := s.Validate(); err != nil {
		return err
	}
	s.memoryGB = 0
	if bytes := s.Cost().Bytes; bytes > MaxBytes {
		s.memoryGB = math.Ceil(bytes / 1e9)
	}
	return nil
}

func (c *Config) wholeCycles(d Duration) float64 { return math.Floor(d.In(c.CycleTime)) }

// leavesDelayUnsaid is true of a file that says nothing of time, and runs only protocols that format 1 had.
func (s *Scenario) leavesDelayUnsaid(root map[string]any) bool {
	for _, key := range []string{"delay", "jitter", "spread", "extra", "file"} {
		if hasKey(root, "network", key) || slices.ContainsFunc(s.Events, func(e Event) bool { return isSetOf(e, "network."+key) }) {
			return false
		}
	}
	return root["cycle_time"] == nil && s.Data.Network.Len() == 0 && len(s.Rivals) == 0 && !slices.ContainsFunc(s.Protocols, func(name string) bool {
		_, known := delaysInFormat1[name]
		return !known && name != "tickets"
	})
}

func isSetOf(e Event, key string) bool {
	return strings.EqualFold(strings.TrimSpace(e.Do), "set") && strings.EqualFold(strings.TrimSpace(e.Key), key)
}

func (s *Scenario) migrateDelays() {
	n := &s.Network
	old := ExtraDelay{Delay: n.Delay, Jitter: n.Jitter}
	n.Delay, n.Jitter, n.Extra = Duration{}, Duration{}, nil
	extras := s.extrasInFormat1(old)
	delayMattered := slices.ContainsFunc(s.Protocols, func(name string) bool { _, own := delaysInFormat1[name]; return !own })
	// If all protocols had the same delay, network.delay can say it.
	alike := len(extras) == len(s.Protocols) && !slices.ContainsFunc(extras, func(e ExtraDelay) bool {
		e.Protocol = extras[0].Protocol
		return e != extras[0]
	})
	if alike && len(extras) > 0 {
		n.Delay, n.Spread, n.Jitter = extras[0].Delay, extras[0].Spread, extras[0].Jitter
	} else {
		n.Extra = extras
	}
	timing := func(e Event) bool { return isSetOf(e, "network.delay") || isSetOf(e, "network.jitter") }
	switch {
	case !delayMattered:
		s.Events = slices.DeleteFunc(s.Events, timing)
	case !alike:
		for _, i := range s.eventOrder() {
			if timing(s.Events[i]) {
				s.migrateEvent(&s.Events[i], &old)
			}
		}
	}
	s.chosen = slices.DeleteFunc(s.chosen, func(key string) bool { return key == "network.delay" || key == "network.jitter" })
}

func (s *Scenario) extrasInFormat1(old ExtraDelay) []ExtraDelay {
	var extras []ExtraDelay
	for _, name := range s.Protocols {
		extra, own := delaysInFormat1[name]
		if !own {
			extra = old
		}
		if extra != (ExtraDelay{}) {
			extra.Protocol = name
			extras = append(extras, extra)
		}
	}
	return extras
}

// migrateEvent leaves a bad value for Validate to report.
func (s *Scenario) migrateEvent(e *Event, old *ExtraDelay) {
	changed := &old.Delay
	if isSetOf(*e, "network.jitter") {
		changed = &old.Jitter
	}
	if tomlfile.Field(e.Key, changed).Assign(e.Value) == nil {
		extras := s.extrasInFormat1(*old)
		e.Key, e.Value = "network.extra", tomlfile.Field("", &extras).Value()
	}
}
