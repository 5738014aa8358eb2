package tomlfile

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"peerscope/internal/table"
)

// Text returns the value as TOML that is safe to print.
func (s Setting) Text() string {
	value := s.Value()
	switch value.(type) {
	case bool, int64:
		return fmt.Sprint(value)
	}
	list, _ := value.([]any)
	var out strings.Builder
	encoder := toml.NewEncoder(&out).SetTablesInline(true).SetArraysMultiline(len(list) > 8).EnableMarshalerInterface()
	if err := encoder.Encode(map[string]any{"v": escape(value)}); err != nil {
		panic(fmt.Sprintf("setting %s has a type that TOML cannot hold: %v", s.Key, err))
	}
	return strings.TrimSpace(strings.TrimPrefix(out.String(), "v = "))
}

// escape quotes any text that holds a character which a terminal would obey.
// The library escapes only ASCII's control characters.
func escape(value any) any {
	switch v := value.(type) {
	case string:
		if table.Printable(v) != v {
			return unstable.RawMessage(`"` + table.Escape(strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(v)) + `"`)
		}
	case Bulk:
		return v.String()
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = escape(item)
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for key, member := range v {
			members[table.Printable(key)] = escape(member)
		}
		return members
	}
	return value
}

// ParseValue reads what a user typed for a value. Anything but quoted text or a
// list stays as it was typed, for the setting to read.
func ParseValue(typed string) any {
	if f, err := Parse("", []byte("v = "+typed)); err == nil && len(f.Root) == 1 {
		switch value := f.Root["v"].(type) {
		case string, []any:
			return value
		}
	}
	return typed
}
