package tomlfile

import (
	"fmt"
	"reflect"
	"strings"
)

// Plainer is a type that reads itself from text, and that a file holds as a number or a string.
type Plainer interface {
	Plain() any
}

// Bulk is a value too large to copy or show. It reads itself from the text that
// AppendRows gives, never changes, and has a String that is the same only for the same rows.
type Bulk interface {
	fmt.Stringer
	AppendRows(text []byte) []byte
}

func plain(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		if v.IsNil() {
			return nil
		}
		return plain(v.Elem())
	case v.Type().Implements(reflect.TypeFor[Plainer]()):
		return v.Interface().(Plainer).Plain()
	case v.Type().Implements(reflect.TypeFor[Bulk]()):
		if v.IsZero() {
			return ""
		}
	case v.Kind() == reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = plain(v.Index(i))
		}
		return list
	case v.Kind() == reflect.Struct:
		addressable := reflect.New(v.Type())
		addressable.Elem().Set(v)
		return Tree(Settings("", addressable.Interface()))
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	}
	return v.Interface()
}

// Tree nests the settings' values by the dots in their keys.
func Tree(settings []Setting) map[string]any {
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
