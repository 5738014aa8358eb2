package lab

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"peerscope/internal/table"
	"peerscope/presets"
	"peerscope/world"
)

// MaxCells is the most combinations in a grid.
const MaxCells = 10_000

// Axis is a setting and the values that it takes, each as `--set` reads it.
type Axis struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// Grid is every combination of its axes' values. The last axis changes fastest.
type Grid []Axis

// ParseGrid reads axes of the form KEY=A,B,C.
func ParseGrid(axes []string) (Grid, error) {
	var grid Grid
	for _, text := range axes {
		axis, err := parseAxis(text)
		if err != nil {
			return nil, err
		}
		if slices.Contains(grid.Keys(), axis.Key) {
			return nil, fmt.Errorf("%s is varied twice", axis.Key)
		}
		grid = append(grid, axis)
		if grid.Cells() > MaxCells {
			return nil, fmt.Errorf("the grid has more than %d combinations", MaxCells)
		}
	}
	return grid, nil
}

// SplitAxis reads KEY=A,B,C, in which any value may be a range. It does not ask whether the key exists.
func SplitAxis(text string) (key string, values []string, err error) {
	key, list, ok := strings.Cut(text, "=")
	if !ok || !utf8.ValidString(list) {
		return "", nil, fmt.Errorf("%q is not of the form KEY=A,B,C", text)
	}
	key = strings.ToLower(strings.TrimSpace(key))
	for _, value := range splitValues(list) {
		if value == "" {
			return "", nil, fmt.Errorf("%s: a value in %q is empty", key, list)
		}
		more, err := expand(value)
		if err != nil {
			return "", nil, fmt.Errorf("%s: %w", key, err)
		}
		values = append(values, more...)
		if len(values) > MaxCells {
			return "", nil, fmt.Errorf("%s has more than %d values", key, MaxCells)
		}
	}
	return key, values, nil
}

func parseAxis(text string) (Axis, error) {
	key, values, err := SplitAxis(text)
	if err != nil {
		return Axis{}, err
	}
	scratch := world.NewScenario()
	setting, err := scratch.Setting(key)
	if err != nil {
		return Axis{}, err
	}
	axis := Axis{Key: setting.Key}
	if axis.Key == "seed" {
		return Axis{}, errors.New("seed cannot be varied: --seed gives the first and --seeds their number")
	}
	listed := map[string]bool{}
	for _, value := range values {
		if err := scratch.SetText(key, value); err != nil {
			return Axis{}, err
		}
		value = spell(setting)
		if listed[value] {
			return Axis{}, fmt.Errorf("%s: %s is listed twice", axis.Key, value)
		}
		listed[value], axis.Values = true, append(axis.Values, value)
	}
	return axis, nil
}

// splitValues splits at the commas that are outside brackets and quotes.
func splitValues(list string) []string {
	var values []string
	var quote rune
	start, depth, escaped := 0, 0, false
	for i, r := range list {
		switch {
		case escaped || quote == '"' && r == '\\':
			escaped = !escaped
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case r == ',' && depth == 0:
			values, start = append(values, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(list[start:]))
}

// spell returns a setting's value in the plainest form that SetText reads back.
func spell(setting world.Setting) string {
	switch value := setting.Value().(type) {
	case string:
		if isWord(value) {
			return value
		}
	case []any:
		var words []string
		for _, item := range value {
			if word, ok := item.(string); ok && isWord(word) {
				words = append(words, word)
			}
		}
		if len(words) > 0 && len(words) == len(value) {
			return strings.Join(words, "+")
		}
	default:
		return table.Field(value)
	}
	return strings.ReplaceAll(setting.Text(), "\n", "")
}

func isWord(text string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_-./") == ""
}

// Keys returns the varied keys.
func (g Grid) Keys() []string {
	keys := make([]string, len(g))
	for i, axis := range g {
		keys[i] = axis.Key
	}
	return keys
}

// Cells returns the number of combinations.
func (g Grid) Cells() int {
	cells := 1
	for _, axis := range g {
		cells *= len(axis.Values)
	}
	return cells
}

// Values returns each axis' value in one cell.
func (g Grid) Values(cell int) []string {
	values := make([]string, len(g))
	for i, axis := range slices.Backward(g) {
		values[i], cell = axis.Values[cell%len(axis.Values)], cell/len(axis.Values)
	}
	return values
}

// Settings returns one cell as assignments of the form KEY=VALUE.
func (g Grid) Settings(cell int) []string {
	settings := g.Values(cell)
	for i, axis := range g {
		settings[i] = axis.Key + "=" + settings[i]
	}
	return settings
}

// Scenario returns a copy of base with one cell's settings.
func (g Grid) Scenario(base *world.Scenario, cell int) (*world.Scenario, error) {
	s := base.Clone()
	if err := presets.Apply(s, g.Settings(cell)...); err != nil {
		return nil, fmt.Errorf("with %s: %w", strings.Join(g.Settings(cell), " "), err)
	}
	return s, nil
}

// Each visits every cell's scenario. It refuses a grid that varies a setting
// which has no effect in any cell, since its values would all give the same.
func (g Grid) Each(base *world.Scenario, visit func(cell int, s *world.Scenario)) error {
	idle, because := g.Keys(), world.Idle{}
	for cell := range g.Cells() {
		s, err := g.Scenario(base, cell)
		if err != nil {
			return err
		}
		if len(idle) > 0 {
			because = s.Idle(idle...)
			idle = slices.DeleteFunc(idle, func(key string) bool { return because[key] == "" })
		}
		visit(cell, s)
	}
	if len(idle) > 0 {
		return fmt.Errorf("varying %s would change nothing, because %s", idle[0], because[idle[0]])
	}
	return nil
}
