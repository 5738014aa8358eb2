package world

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"peerscope/internal/tomlfile"
)

// Setting is one key of a scenario. It comes from a struct field's tags:
//
//	key    its name; a field without one is no setting
//	help   its meaning, in a sentence or two
//	range  "low..high" for numbers, both ends allowed
//	oneof  the words allowed, with spaces between
//	live   "true" if a set event may change it during a run
//
// A field is a bool, an int, a float64, a string, a list of these, or a struct
// or list of structs that is tagged in the same way.
type Setting struct {
	Key, Help string
	// Min and Max are infinite where there is no bound.
	Min, Max float64
	Choices  []string
	Live     bool

	field reflect.Value
}

// SettingError is a bad value, with the path of its key.
type SettingError struct {
	Path  string
	Cause error
}

func (e *SettingError) Error() string { return e.Cause.Error() }
func (e *SettingError) Unwrap() error { return e.Cause }

// Invalid returns the error for the setting with the given full key.
func Invalid(key, format string, args ...any) error {
	return &SettingError{key, fmt.Errorf("%s: %w", key, fmt.Errorf(format, args...))}
}

// settingsOf lists the fields of a struct, and of the structs nested in it.
func settingsOf(prefix string, v reflect.Value) []Setting {
	var settings []Setting
	for i := range v.NumField() {
		tag := v.Type().Field(i).Tag
		if tag.Get("key") == "" {
			continue
		}
		s := Setting{
			Key: tomlfile.Join(prefix, tag.Get("key")), Help: tag.Get("help"),
			Min: math.Inf(-1), Max: math.Inf(1),
			Choices: strings.Fields(tag.Get("oneof")), Live: tag.Get("live") == "true", field: v.Field(i),
		}
		if bounds := tag.Get("range"); bounds != "" {
			if _, err := fmt.Sscan(strings.Replace(bounds, "..", " ", 1), &s.Min, &s.Max); err != nil {
				panic(fmt.Sprintf("world: the range of %s must be low..high", s.Key))
			}
		}
		if s.field.Kind() == reflect.Struct {
			settings = append(settings, settingsOf(s.Key, s.field)...)
		} else {
			settings = append(settings, s)
		}
	}
	return settings
}

// Value returns the current value as a bool, int64, float64, string, []any or,
// inside a list, map[string]any.
func (s Setting) Value() any { return plain(s.field) }

// Range describes the bounds, or is empty.
func (s Setting) Range() string {
	if math.IsInf(s.Min, -1) {
		return ""
	}
	if s.Max >= math.MaxInt64 {
		return strconv.FormatFloat(s.Min, 'f', -1, 64) + " or more"
	}
	return strconv.FormatFloat(s.Min, 'f', -1, 64) + " to " + strconv.FormatFloat(s.Max, 'f', -1, 64)
}

func plain(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		if v.IsNil() {
			return nil
		}
		return plain(v.Elem())
	case v.Kind() == reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = plain(v.Index(i))
		}
		return list
	case v.Kind() == reflect.Struct:
		return tree(settingsOf("", v))
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	}
	return v.Interface()
}

// tree nests settings by the dots in their keys.
func tree(settings []Setting) map[string]any {
	root := map[string]any{}
	for _, s := range settings {
		table, parts := root, strings.Split(s.Key, ".")
		for _, part := range parts[:len(parts)-1] {
			if table[part] == nil {
				table[part] = map[string]any{}
			}
			table = table[part].(map[string]any)
		}
		if value := s.Value(); value != nil {
			table[parts[len(parts)-1]] = value
		}
	}
	return root
}

func findSetting(settings []Setting, key string) (Setting, error) {
	keys := make([]string, len(settings))
	for i, s := range settings {
		if s.Key == key {
			return s, nil
		}
		keys[i] = s.Key
	}
	return Setting{}, &SettingError{key, tomlfile.Unknown("key", key, keys)}
}

// assignTable stores a TOML table's values in the settings that they name.
func assignTable(settings []Setting, path string, table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := tomlfile.Join(path, name)
		s, err := findSetting(settings, key)
		inner, isTable := table[name].(map[string]any)
		isGroup := slices.ContainsFunc(settings, func(s Setting) bool { return strings.HasPrefix(s.Key, key+".") })
		switch {
		case err == nil:
			err = s.assign(table[name])
		case isTable && (isGroup || len(inner) > 0):
			err = assignTable(settings, key, inner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// assign stores a value if it is allowed, and otherwise changes nothing.
func (s Setting) assign(value any) error {
	target := s.field
	s.field = reflect.New(target.Type()).Elem()
	if err := s.convert(value); err != nil {
		return err
	}
	target.Set(s.field)
	return nil
}

func (s Setting) convert(value any) error {
	switch s.field.Kind() {
	case reflect.Interface:
		if value != nil {
			s.field.Set(reflect.ValueOf(value))
		}
		return nil
	case reflect.Pointer:
		s.field.Set(reflect.New(s.field.Type().Elem()))
		s.field = s.field.Elem()
		return s.convert(value)
	case reflect.Struct:
		if table, ok := value.(map[string]any); ok {
			return assignTable(settingsOf(s.Key, s.field), s.Key, table)
		}
		return Invalid(s.Key, "must be a table, not %s", show(value))
	case reflect.Slice:
		return s.convertList(value)
	case reflect.Bool:
		truth, err := strconv.ParseBool(strings.ToLower(fmt.Sprint(value)))
		if err != nil {
			return Invalid(s.Key, "must be true or false, not %s", show(value))
		}
		s.field.SetBool(truth)
		return nil
	case reflect.String:
		return s.convertWord(value)
	}
	return s.convertNumber(value)
}

func (s Setting) convertList(value any) error {
	if text, ok := value.(string); ok {
		value = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;+ []", r) })
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return Invalid(s.Key, "must be a list, not %s", show(value))
	}
	s.field.Set(reflect.MakeSlice(s.field.Type(), list.Len(), list.Len()))
	for i := range list.Len() {
		item := s
		item.Key, item.field = tomlfile.Join(s.Key, i), s.field.Index(i)
		if err := item.convert(plain(list.Index(i))); err != nil {
			return err
		}
	}
	return nil
}

func (s Setting) convertWord(value any) error {
	word, ok := value.(string)
	if !ok {
		return Invalid(s.Key, "must be text in quotes, not %s", show(value))
	}
	if len(s.Choices) > 0 {
		word = strings.ToLower(strings.TrimSpace(word))
		if !slices.Contains(s.Choices, word) {
			return Invalid(s.Key, "%w", tomlfile.Unknown("value", word, s.Choices))
		}
	}
	s.field.SetString(word)
	return nil
}

func (s Setting) convertNumber(value any) error {
	text := strings.TrimSpace(fmt.Sprint(value))
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		text = strings.TrimSpace(percent) + "e-2"
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return Invalid(s.Key, "must be a number, not %s", show(value))
	case number < s.Min || number > s.Max:
		return Invalid(s.Key, "%s is out of range (%s)", show(value), s.Range())
	case s.field.CanFloat():
		s.field.SetFloat(number)
		return nil
	}
	// A float would round a large seed, so digits are read as they stand.
	whole, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		if number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
			return Invalid(s.Key, "must be a whole number, not %s", show(value))
		}
		whole = int64(number)
	}
	s.field.SetInt(whole)
	return nil
}

// show quotes a user's value for an error message.
func show(value any) string {
	switch value.(type) {
	case nil:
		return "nothing"
	case string:
		return fmt.Sprintf("%.64q", value)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return fmt.Sprint(value)
}
