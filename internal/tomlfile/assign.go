package tomlfile

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Decode stores the document in the struct that pointer points to, whose tags
// Setting describes. Fields that the document leaves out keep their values. An
// unknown key, a missing one or a bad value is refused with its line.
func (f *File) Decode(pointer any) error {
	return f.Place(AssignTable(Settings("", pointer), "", f.Root))
}

// Place puts the file's name before an error, with the line if it is a SettingError.
func (f *File) Place(err error) error {
	if err == nil {
		return nil
	}
	path := ""
	if bad, ok := errors.AsType[*SettingError](err); ok {
		path = bad.Path
	}
	return f.Errorf(path, "%w", err)
}

// AssignTable stores the values of the table at a path in the settings that they name.
func AssignTable(settings []Setting, path string, table map[string]any) error {
	given := map[string]bool{}
	if err := assignKeys(settings, path, table, given); err != nil {
		return err
	}
	for _, s := range settings {
		if s.Required && !given[s.Key] {
			return Invalid(s.Key, "is missing")
		}
	}
	return nil
}

func assignKeys(settings []Setting, path string, table map[string]any, given map[string]bool) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := Join(path, name)
		inner, isTable := table[name].(map[string]any)
		s, err := Find(settings, key)
		switch {
		case err == nil && given[key]:
			err = Invalid(key, "is given twice")
		case err == nil:
			given[key], err = true, s.Assign(table[name])
		case isTable && (len(inner) > 0 || isGroup(settings, key)):
			err = assignKeys(settings, key, inner, given)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isGroup(settings []Setting, key string) bool {
	return slices.ContainsFunc(settings, func(s Setting) bool { return strings.HasPrefix(s.Key, key+".") })
}

// Assign stores a value if it is allowed, and otherwise changes nothing.
func (s Setting) Assign(value any) error {
	target := s.field
	s.field = reflect.New(target.Type()).Elem()
	if err := s.convert(value); err != nil {
		return err
	}
	target.Set(s.field)
	return nil
}

// Recheck puts every field of a struct to the tests of Assign, and so into its
// standard form. It is for fields that a program may have set directly.
func Recheck(prefix string, pointer any) error {
	v := reflect.ValueOf(pointer).Elem()
	described := describe(prefix, v.Type())
	for i := range described {
		if described[i].isStandard(v.FieldByIndex(described[i].index)) {
			continue
		}
		s := described[i].in(v)
		if err := s.Assign(s.Value()); err != nil {
			return err
		}
	}
	return nil
}

// isStandard is a quick test that Assign would accept a field's value as it is. It may wrongly say no.
func (s *Setting) isStandard(field reflect.Value) bool {
	within := func(number float64) bool { return number >= s.Min && number <= s.Max && !math.IsInf(number, 0) }
	switch {
	case s.readsText:
		return field.Kind() == reflect.Struct && field.IsZero()
	case field.CanInt():
		return within(float64(field.Int()))
	case field.CanFloat():
		return within(field.Float())
	}
	switch field.Kind() {
	case reflect.Bool:
		return true
	case reflect.String:
		return utf8.ValidString(field.String()) && (len(s.Choices) == 0 || slices.Contains(s.Choices, field.String()))
	case reflect.Pointer, reflect.Interface, reflect.Slice:
		return field.IsNil()
	}
	return false
}

func (s Setting) convert(value any) error {
	if reader, ok := s.field.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return s.convertText(reader, value)
	}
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
			return AssignTable(settingsAt(s.Key, s.field), s.Key, table)
		}
		return Invalid(s.Key, "must be a table, not %s", Show(value))
	case reflect.Slice:
		return s.convertList(value)
	case reflect.Bool:
		truth, err := strconv.ParseBool(strings.ToLower(fmt.Sprint(value)))
		if err != nil {
			return Invalid(s.Key, "must be true or false, not %s", Show(value))
		}
		s.field.SetBool(truth)
		return nil
	case reflect.String:
		return s.convertWord(value)
	}
	return s.convertNumber(value)
}

func (s Setting) convertText(reader encoding.TextUnmarshaler, value any) error {
	switch value.(type) {
	case []any, map[string]any:
		return Invalid(s.Key, "must be one value, not %s", Show(value))
	case Bulk:
		if reflect.TypeOf(value) == s.field.Type() {
			s.field.Set(reflect.ValueOf(value))
			return nil
		}
	}
	if err := reader.UnmarshalText(fmt.Append(nil, value)); err != nil {
		return Invalid(s.Key, "%w", err)
	}
	return nil
}

func (s Setting) convertList(value any) error {
	if text, ok := value.(string); ok {
		value = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;+ []", r) })
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return Invalid(s.Key, "must be a list, not %s", Show(value))
	}
	s.field.Set(reflect.MakeSlice(s.field.Type(), list.Len(), list.Len()))
	for i := range list.Len() {
		item := s
		item.Key, item.field = Join(s.Key, i), s.field.Index(i)
		if err := item.convert(plain(list.Index(i))); err != nil {
			return err
		}
	}
	return nil
}

func (s Setting) convertWord(value any) error {
	word, ok := value.(string)
	if !ok {
		return Invalid(s.Key, "must be text in quotes, not %s", Show(value))
	}
	if !utf8.ValidString(word) {
		return Invalid(s.Key, "must be UTF-8 text, not %s", Show(value))
	}
	if len(s.Choices) > 0 {
		word = strings.ToLower(strings.TrimSpace(word))
		if !slices.Contains(s.Choices, word) {
			return Invalid(s.Key, "%w", Unknown("value", word, s.Choices))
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
		return Invalid(s.Key, "must be a number, not %s", Show(value))
	case number < s.Min || number > s.Max:
		return Invalid(s.Key, "%s is out of range (%s)", Show(value), s.Range())
	case s.field.CanFloat():
		s.field.SetFloat(number)
		return nil
	}
	// A float would round a large seed, so digits are read as they stand.
	whole, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		if number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
			return Invalid(s.Key, "must be a whole number, not %s", Show(value))
		}
		whole = int64(number)
	}
	s.field.SetInt(whole)
	return nil
}

// Show quotes a user's value for an error message.
func Show(value any) string {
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
