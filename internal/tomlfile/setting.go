package tomlfile

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Setting is one key of a file. It comes from a struct field's tags:
//
//	key       its name; a field without one is no setting
//	help      its meaning, in a sentence or two
//	range     "low..high" for numbers, both ends allowed
//	oneof     the words allowed, with spaces between
//	required  "true" if a table that lacks it is refused
//	live      "true" if a set event may change it during a run
//	layer     "true" if a scenario's string names a protocol to run beneath this one
//
// A field is a bool, an int, a float64, a string, a pointer to or a list of
// these, or a struct or list of structs that is tagged in the same way. A type
// with an UnmarshalText method reads the value's text for itself.
type Setting struct {
	Key, Help string
	// Min and Max are infinite where there is no bound.
	Min, Max       float64
	Choices        []string
	Required, Live bool
	Layer          bool

	index     []int // of the field in its struct
	readsText bool  // its type has an UnmarshalText method
	field     reflect.Value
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

// Settings lists the fields of the struct that pointer points to, and of the
// structs nested in it. Their keys begin with the prefix.
func Settings(prefix string, pointer any) []Setting {
	v := reflect.ValueOf(pointer).Elem()
	settings := slices.Clone(describe(prefix, v.Type()))
	for i := range settings {
		settings[i] = settings[i].in(v)
	}
	return settings
}

// Select is Settings for those that keep accepts, without the cost of the others.
// Keep sees only what the tags say: it must not ask for a value.
func Select(prefix string, pointer any, keep func(*Setting) bool) []Setting {
	var kept []Setting
	v := reflect.ValueOf(pointer).Elem()
	described := describe(prefix, v.Type())
	for i := range described {
		if keep(&described[i]) {
			kept = append(kept, described[i].in(v))
		}
	}
	return kept
}

// Lookup is Settings for one full key.
func Lookup(prefix string, pointer any, key string) (s Setting, found bool) {
	v := reflect.ValueOf(pointer).Elem()
	described := describe(prefix, v.Type())
	for i := range described {
		if described[i].Key == key {
			return described[i].in(v), true
		}
	}
	return s, false
}

// Field makes a setting of a variable that has no tags.
func Field(key string, pointer any) Setting {
	return Setting{Key: key, Min: math.Inf(-1), Max: math.Inf(1), field: reflect.ValueOf(pointer).Elem()}
}

// settingsAt is Settings for a table at any path, such as one in a long list, which is not worth caching.
func settingsAt(path string, v reflect.Value) []Setting {
	settings := Settings("", v.Addr().Interface())
	for i := range settings {
		settings[i].Key = Join(path, settings[i].Key)
	}
	return settings
}

// in binds a description to its field in a struct.
func (s Setting) in(v reflect.Value) Setting {
	s.field = v.FieldByIndex(s.index)
	return s
}

type describedStruct struct {
	prefix string
	of     reflect.Type
}

// descriptions holds what describe has returned, since every world that is built asks again.
var descriptions sync.Map

// describe reads a struct's tags. The caller must not change the result.
func describe(prefix string, t reflect.Type) []Setting {
	if known, ok := descriptions.Load(describedStruct{prefix, t}); ok {
		return known.([]Setting)
	}
	var settings []Setting
	for f := range t.Fields() {
		switch key := f.Tag.Get("key"); {
		case key == "":
		case f.Type.Kind() == reflect.Struct && !readsText(f.Type):
			for _, s := range describe(Join(prefix, key), f.Type) {
				s.index = slices.Concat(f.Index, s.index)
				settings = append(settings, s)
			}
		default:
			settings = append(settings, describeField(Join(prefix, key), f))
		}
	}
	descriptions.Store(describedStruct{prefix, t}, settings)
	return settings
}

func readsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func describeField(key string, f reflect.StructField) Setting {
	s := Setting{
		Key: key, Help: f.Tag.Get("help"), Min: math.Inf(-1), Max: math.Inf(1),
		Choices: strings.Fields(f.Tag.Get("oneof")), index: f.Index, readsText: readsText(f.Type),
		Required: f.Tag.Get("required") == "true", Live: f.Tag.Get("live") == "true", Layer: f.Tag.Get("layer") == "true",
	}
	if bounds := f.Tag.Get("range"); bounds != "" {
		if _, err := fmt.Sscan(strings.Replace(bounds, "..", " ", 1), &s.Min, &s.Max); err != nil {
			panic(fmt.Sprintf("the range of setting %s must be low..high", s.Key))
		}
	}
	return s
}

// Value returns the current value as a bool, int64, float64, string, []any, Bulk or,
// inside a list, map[string]any.
func (s Setting) Value() any { return plain(s.field) }

// IsZero reports whether the field has its type's zero value.
func (s Setting) IsZero() bool { return s.field.IsZero() }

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

// Find returns the setting with a key. Its error names the nearest right key.
func Find(settings []Setting, key string) (Setting, error) {
	if i := slices.IndexFunc(settings, func(s Setting) bool { return s.Key == key }); i >= 0 {
		return settings[i], nil
	}
	keys := make([]string, len(settings))
	for i, s := range settings {
		keys[i] = s.Key
	}
	return Setting{}, &SettingError{key, Unknown("key", key, keys)}
}
