package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/tui/draw"
)

// A Choice is one part of what a view shows, such as its page or its selected
// row, as text. By these a lesson sets up a screen, and a class follows its presenter.
type Choice struct {
	// Name is the key in a lesson's select table, and Help its line in the manual.
	Name, Help string
	Value      string
	// Set takes what Value gives. For "" it goes back to how the screen opens.
	Set func(text string) error
}

// A Chooser is a View that has choices. They are set in their order, all against
// one snapshot, which is a zero one when only the names are wanted.
type Chooser[S any] interface {
	Choices(snapshot *S) []Choice
}

// Among is a choice of one of some values, each of which has a word. The screen opens with the first.
func Among[T comparable](name, help string, value *T, values []T, words []string) Choice {
	c := Choice{Name: name, Help: help, Set: func(text string) error {
		i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) })
		if i < 0 && text != "" {
			return tomlfile.Unknown(name, text, words)
		}
		if len(values) > 0 {
			*value = values[max(i, 0)]
		}
		return nil
	}}
	if i := slices.Index(values, *value); i >= 0 {
		c.Value = words[i]
	}
	return c
}

// OneOf is a choice among words, which index counts from 0.
func OneOf[T ~int](name, help string, index *T, words ...string) Choice {
	indexes := make([]T, len(words))
	for i := range indexes {
		indexes[i] = T(i)
	}
	return Among(name, help, index, indexes, words)
}

// Page is the choice of what the key v switches between.
func Page[T ~int](index *T, pages ...string) Choice {
	return OneOf("view", "One of "+strings.Join(pages, ", ")+".", index, pages...)
}

// Either is a choice of two words, the second of which means true.
func Either(name, help string, on *bool, no, yes string) Choice {
	return Among(name, help, on, []bool{false, true}, []string{no, yes})
}

// WholeNumber is a choice of a number from 0 up, which is 0 at first.
func WholeNumber(name, help string, n *int) Choice {
	return Choice{Name: name, Help: help, Value: strconv.Itoa(*n), Set: func(text string) error {
		number, err := strconv.ParseUint(text, 10, 31)
		if err != nil && text != "" {
			return fmt.Errorf("%s must be a whole number, not %q", name, text)
		}
		*n = int(number)
		return nil
	}}
}

// RowByName is the choice of a cursor's row, by the name of one of the items that it moves over.
func RowByName[T any](name, help string, cursor *draw.Cursor, items []T, nameOf func(T) string) Choice {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = nameOf(item)
	}
	return OneOf(name, help, &cursor.Index, names...)
}
