package scenario

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/internal/version"
)

// Heading begins every file that TOML writes.
const Heading = "# A peerscope scenario."

// TOML returns the scenario as a complete, commented file.
func (s *Scenario) TOML() []byte { return s.toml(s.savedSettings(), true) }

// BriefTOML is TOML without the keys that have their defaults.
func (s *Scenario) BriefTOML() []byte {
	defaults := New()
	return s.toml(slices.DeleteFunc(s.savedSettings(), func(setting Setting) bool { return setting.Key != "protocols" && defaults.Agrees(setting) }), true)
}

// Agrees reports whether a key of another scenario has the same value in this one.
func (s *Scenario) Agrees(theirs Setting) bool {
	ours, err := s.Setting(theirs.Key)
	return err == nil && reflect.DeepEqual(ours.Value(), theirs.Value())
}

// Outline is TOML with a checksum in place of the rows of users' data. It tells scenarios apart, but does not open.
func (s *Scenario) Outline() []byte { return s.toml(s.savedSettings(), false) }

func (s *Scenario) toml(settings []Setting, withRows bool) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s Open it with `peerscope FILE` or `peerscope run FILE`.\nformat = %d\n", Heading, FormatVersion)
	fmt.Fprintf(&out, "# The version that saved it. Another may give other results.\nversion = %q\n", version.String())
	if s.memoryGB > 0 {
		fmt.Fprintf(&out, "# The most memory that the run may expect to need.\nmemory_gb = %s\n", s.memorySetting().Text())
	}
	var tables []string
	byTable := map[string][]Setting{}
	for _, setting := range settings {
		if IsData(setting.Key) && setting.IsZero() {
			continue
		}
		table := setting.Key[:max(0, strings.LastIndexByte(setting.Key, '.'))]
		if byTable[table] == nil {
			tables = append(tables, table)
		}
		byTable[table] = append(byTable[table], setting)
	}
	writeTable := func(table string) {
		if table != "" {
			fmt.Fprintf(&out, "\n[%s]", table)
		}
		for _, setting := range byTable[table] {
			fmt.Fprintf(&out, "\n# %s\n", comment(setting))
			writeSetting(&out, strings.TrimPrefix(setting.Key, table+"."), setting, withRows)
		}
	}
	for _, table := range tables {
		if table != "data" {
			writeTable(table)
		}
	}
	for _, e := range s.Events {
		writeListItem(&out, "events", &e)
	}
	s.writeRivals(&out, withRows)
	for _, step := range s.Steps {
		writeListItem(&out, "steps", &step)
	}
	if byTable["data"] != nil {
		writeTable("data") // last, since it is long
	}
	return out.Bytes()
}

// writeListItem writes the next table of a [[list]], without the fields that are not set.
func writeListItem(out *bytes.Buffer, list string, item any) {
	fmt.Fprintf(out, "\n[[%s]]\n", list)
	for _, field := range tomlfile.Settings("", item) {
		if !field.IsZero() || field.Key == "at" {
			writeSetting(out, field.Key, field, false)
		}
	}
}

// writeSetting writes a line of TOML. Without withRows, users' data is written as a checksum.
func writeSetting(out *bytes.Buffer, name string, setting Setting, withRows bool) {
	if data, isData := setting.Value().(tomlfile.Bulk); isData && withRows {
		fmt.Fprintf(out, "%s = '''\n", name)
		out.Write(data.AppendRows(out.AvailableBuffer()))
		out.WriteString("'''\n")
		return
	}
	fmt.Fprintf(out, "%s = %s\n", name, setting.Text())
}

func comment(s Setting) string {
	switch {
	case len(s.Choices) > 0:
		return s.Help + " (" + strings.Join(s.Choices, ", ") + ")"
	case s.Range() != "":
		return s.Help + " (" + s.Range() + ")"
	}
	return s.Help
}
