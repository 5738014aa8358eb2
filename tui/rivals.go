package tui

import (
	"fmt"
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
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

// rivalList is the dialog that picks a preset to race against.
type rivalList struct {
	m      *Model
	list   []*world.Scenario
	cursor draw.Cursor
}

// newRivals offers the presets that can run on this world and would bring something new to the race.
func newRivals(m *Model) *rivalList {
	d, seen := &rivalList{m: m}, map[string]bool{}
	isNew := func(s *world.Scenario) bool {
		rules := fmt.Sprint(s.Protocols)
		for _, setting := range protocolSettings(s) {
			rules += " " + setting.Text()
		}
		defer func() { seen[rules] = true }()
		return !seen[rules]
	}
	for _, s := range m.frame.Variants {
		isNew(s)
	}
	// The usual ones come first, since of presets with the same rules only one is listed.
	usual := usualBalancers(m.frame.Variants[0])
	first := slices.DeleteFunc(slices.Clone(allPresets()), func(s *world.Scenario) bool { return !slices.Contains(usual, s.Name) })
	for _, preset := range append(first, allPresets()...) {
		if s := withProtocolsOf(preset, m.frame.Variants[0]); s.Validate() == nil && isNew(s) {
			d.list = append(d.list, s)
		}
	}
	return d
}

func (d *rivalList) draw(c draw.Canvas) {
	inside := dialogBox(c, 120, len(d.list)+3, "Race against a preset's protocols", "on this world")
	if len(d.list) == 0 {
		inside.Notice("No other preset suits this world", "")
		return
	}
	selected := d.list[d.cursor.Index]
	rows, detail := withDetail(inside, 2, selected.Name)
	rows.Table(presetTable(d.list, &d.cursor, false))
	detail.Wrap(draw.Plain, selected.About)
}

func (d *rivalList) keys() []screen.Key {
	return append(screen.CursorKeys(&d.cursor, len(d.list), "preset"), screen.Key{Names: "enter", Label: "add", Help: "Add it to the race",
		Off: len(d.list) == 0, Do: do(func() { d.m.succeeded(d.m.addRivals(d.list[d.cursor.Index])) })})
}
