package table

import (
	"fmt"
	"strings"
	"unicode"
)

// Printable replaces the control characters of a user's text, which a terminal
// would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Escape writes those characters as \uXXXX, for a quoted string of JSON or TOML.
func Escape(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if isControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// InWords joins names as a sentence does, and cuts a long list short.
func InWords(names []string) string {
	const most = 12
	if len(names) > most+1 {
		names = append(names[:most:most], fmt.Sprint(len(names)-most, " others"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
