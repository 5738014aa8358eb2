package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"peerscope/internal/table"
	"peerscope/internal/version"
)

// mostEventNotes keeps a generated list of events from filling the screen.
const mostEventNotes = 5

// An Origin is a user's table that was read into settings.
type Origin struct {
	// Settings holds the keys that named the file and said how to read it.
	Settings map[string]any
	// Replaced holds what the keys that the file changed were before, such as peers.
	Replaced map[string]any
	// Notes say which columns were taken, and what was repaired.
	Notes []string
	// Names are what the file calls peers 0, 1 and so on, if it names them.
	Names []string `clone:"share"`
}

// Warner is for a settings struct with keys that, under other settings, do less than their names suggest.
type Warner interface {
	Warnings(s *Scenario) []string
}

// Notes lists what a user should know before trusting a run of a valid scenario:
// how their tables were read, and which of their settings and events have no
// effect. Each note is one line that is safe to print.
func (s *Scenario) Notes() []string {
	variants := []*Scenario{s}
	if len(s.Rivals) > 0 {
		variants, _ = s.Variants() // Validate reports what is wrong with them
	}
	var notes Notes
	for _, variant := range variants {
		notes.Add(variant)
	}
	return notes.List()
}

// Notes gathers the notes of several variants of one scenario, such as the cells
// of a sweep. What has an effect in any of them gets no note.
type Notes struct {
	read, idle []string
	started    bool
}

// Add takes in one variant.
func (n *Notes) Add(s *Scenario) {
	for _, note := range s.readingNotes() {
		if !slices.Contains(n.read, note) {
			n.read = append(n.read, note)
		}
	}
	if !n.started {
		n.idle, n.started = s.idleNotes(), true
	} else if len(n.idle) > 0 {
		idle := s.idleNotes()
		n.idle = slices.DeleteFunc(n.idle, func(note string) bool { return !slices.Contains(idle, note) })
	}
}

// List returns the notes so far.
func (n *Notes) List() []string {
	notes := slices.Concat(n.read, n.idle)
	for i, note := range notes {
		notes[i] = table.Printable(note)
	}
	return notes
}

func (s *Scenario) readingNotes() []string {
	var notes []string
	if s.savedBy != "" && s.savedBy != version.String() {
		notes = append(notes, fmt.Sprintf("this run was saved by version %.64s, and its results may differ in %s", s.savedBy, version.String()))
	}
	if s.memoryGB > 0 && s.Cost().Bytes > MaxBytes {
		notes = append(notes, fmt.Sprintf("this run may need %.0f GB of memory", s.Cost().Bytes/1e9))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Origins)) {
		notes = append(notes, s.Origins[name].Notes...)
	}
	for _, name := range s.Protocols {
		if table, ok := s.tables[name].(Warner); ok {
			notes = append(notes, table.Warnings(s)...)
		}
	}
	return append(notes, s.dataNotes()...)
}

func (s *Scenario) idleNotes() []string {
	var notes []string
	usage := s.followUsage(s.chosen)
	for _, key := range s.chosen {
		if usage.lastActive[key] < 0 && !s.lacksData(key) {
			notes = append(notes, userKey(key)+" has no effect, because "+usage.because[key])
		}
	}
	events := s.eventNotes(usage)
	if more := len(events) - mostEventNotes; more > 1 {
		events = append(events[:mostEventNotes], fmt.Sprintf("%d more events have no effect", more))
	}
	return append(notes, events...)
}

func (s *Scenario) eventNotes(usage keyUsage) []string {
	var notes []string
	sets, cut, mostPeers := 0, false, float64(s.Peers)
	order := s.eventOrder()
	for n, i := range order {
		e := s.Events[i]
		name := fmt.Sprintf("event %d (%.60s at cycle %d)", i+1, e, e.At)
		if e.At > s.Cycles {
			return append(notes, s.lateNote(name, len(order)-n-1))
		}
		if e.Do == "set" {
			sets++
		}
		because := ""
		switch owner := e.Protocol(); {
		case owner != "" && !s.Runs(owner):
			because = owner + " does not run"
		case e.Do == "set" && usage.lastActive[e.Key] < sets:
			because = usage.because[e.Key]
		case e.Do == "set" && usage.unchanged[i]:
			because = "that is already the value"
		case e.Do == "expect-recovery" && e.Key != "" && !s.Runs(e.Key):
			because = e.Key + " does not run"
		case e.Do == "heal" && !cut:
			because = "no peers are cut off"
		case slices.Contains(nodeFaults, e.Do) && !s.hasNodes():
			because = "no protocol of this run has nodes"
		case e.Fraction == 1 && slices.Contains([]string{"partition", "mute", "deafen"}, e.Do):
			because = "it leaves no peer on the other side"
		case owner == "" && e.Fraction > 0 && e.Fraction*mostPeers < 0.5:
			because = "its fraction is less than half a peer"
		}
		if because != "" {
			notes = append(notes, name+" has no effect, because "+because)
		}
		_, cuts := Cuts[e.Do]
		cut = cuts || slices.Contains(nodeFaults, e.Do) || cut && e.Do != "heal"
		mostPeers += s.joiners(e)
	}
	return notes
}

func (s *Scenario) lateNote(first string, more int) string {
	if more > 0 {
		return fmt.Sprintf("%s and %d more come after the end of a headless run (cycles = %d)", first, more, s.Cycles)
	}
	return fmt.Sprintf("%s comes after the end of a headless run (cycles = %d)", first, s.Cycles)
}

func (s *Scenario) lacksData(key string) bool {
	setting, err := s.Setting(key)
	return err == nil && IsData(key) && setting.IsZero()
}

// userKey returns the key by which a user gave a setting.
func userKey(key string) string {
	if table, isData := strings.CutPrefix(key, "data."); isData {
		return table + ".file"
	}
	return key
}

// Chose reports whether the user gave a key, and not a preset or a default.
func (s *Scenario) Chose(key string) bool { return slices.Contains(s.chosen, key) }

// choose records that the user gave a key.
func (s *Scenario) choose(key string) {
	if !slices.Contains(s.chosen, key) {
		s.chosen = append(s.chosen, key)
	}
}

// AsPreset marks the settings so far as not the user's own, so that they get no notes.
func (s *Scenario) AsPreset() { s.chosen = nil }
