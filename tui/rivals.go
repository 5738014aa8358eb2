package tui

import (
	"fmt"
	"slices"
	"strings"

	"peerscope/tui/live"
	"peerscope/world"
)

// usualBalancers lists the rivals that tell most about a world. Where costs differ, the ideal is no bound.
func usualBalancers(s *world.Scenario) []string {
	if s.Continuous() {
		return []string{"mycoload-plus", "stealing", "central", "idle-queue"}
	}
	return []string{"mycoload", "unbalanced", "ideal", "mycoload-plus"}
}

func (t *compare) raceBalancers() {
	own := t.m.frame.Variants[0]
	var chosen []*world.Scenario
	for _, name := range usualBalancers(own) {
		for _, preset := range allPresets() {
			if preset.Name == name && name != own.Name && len(chosen) < live.MaxVariants-1 {
				chosen = append(chosen, withProtocolsOf(preset, own))
			}
		}
	}
	t.m.succeeded(t.m.addRivals(chosen...))
}

// withProtocolsOf returns the world of s, running a preset's protocols with the preset's settings for them.
// Balancing begins when it does in s, so that no rival has a head start.
func withProtocolsOf(preset, s *world.Scenario) *world.Scenario {
	sameStart := s.Runs("dimexchange")
	s = s.Clone()
	s.Name, s.About, s.Protocols = preset.Name, preset.About, preset.Protocols
	for _, setting := range protocolSettings(preset) {
		if !sameStart || setting.Key != "dimexchange.start" {
			_ = s.Set(setting.Key, setting.Value()) // the preset's own value is in range
		}
	}
	return s
}

// protocolSettings returns the settings of the protocols that s runs.
func protocolSettings(s *world.Scenario) []world.Setting {
	return slices.DeleteFunc(s.Settings(), func(setting world.Setting) bool {
		table, _, _ := strings.Cut(setting.Key, ".")
		return !s.Runs(table)
	})
}

func (m *Model) addRivals(rivals ...*world.Scenario) error {
	var names []string
	for _, s := range rivals {
		names = append(names, s.Name)
	}
	err := m.viewer.Race("a race against "+strings.Join(names, ", "), slices.Concat(m.frame.Variants, rivals)...)
	if err == nil {
		m.closeDialog()
	}
	return err
}

// offerRivals lists the presets that can run on this world and would bring something new to the race.
func (m *Model) offerRivals() {
	d := &menu{title: "Race against a preset's protocols", note: "on this world", noun: "preset", verb: "add"}
	seen := map[string]bool{}
	for _, s := range m.frame.Variants {
		seen[rulesOf(s)] = true
	}
	// The usual ones come first, since of presets with the same rules only one is listed.
	usual := usualBalancers(m.frame.Variants[0])
	first := slices.DeleteFunc(slices.Clone(allPresets()), func(s *world.Scenario) bool { return !slices.Contains(usual, s.Name) })
	for _, preset := range append(first, allPresets()...) {
		s := withProtocolsOf(preset, m.frame.Variants[0])
		if s.Validate() == nil && !seen[rulesOf(s)] {
			seen[rulesOf(s)] = true
			d.items = append(d.items, menuItem{s.Name, s.About, func() { m.succeeded(m.addRivals(s)) }})
		}
	}
	if len(d.items) == 0 {
		m.Say("No other preset suits this world.")
		return
	}
	m.dialog, m.dialogKey = d, "a"
}

// rulesOf is the same for scenarios that run the same protocols in the same way.
func rulesOf(s *world.Scenario) string {
	rules := fmt.Sprint(s.Protocols)
	for _, setting := range protocolSettings(s) {
		rules += " " + setting.Text()
	}
	return rules
}
