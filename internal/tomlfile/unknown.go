package tomlfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the work, and the message, for a word that is no typo.
const longestWord = 64

// Unknown returns the error for a word that is not among the right ones, and
// suggests the nearest. Kind says what the word should be, such as "setting".
func Unknown(kind, word string, right []string) error {
	word = fmt.Sprintf("%.*s", longestWord, word)
	if len(right) == 0 {
		return fmt.Errorf("unknown %s %q", kind, word)
	}
	nearest := slices.MinFunc(right, func(a, b string) int { return distance(word, a) - distance(word, b) })
	if len(right) > 1 && len(right) <= 12 {
		return fmt.Errorf("unknown %s %q; did you mean %q? (one of %s)", kind, word, nearest, strings.Join(right, ", "))
	}
	return fmt.Errorf("unknown %s %q; did you mean %q?", kind, word, nearest)
}

// distance also compares the last parts of dotted keys, because the usual slip
// in TOML is the right key under the wrong table.
func distance(word, name string) int {
	last := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
	word, name = strings.ToLower(word), strings.ToLower(name)
	return min(2*levenshtein.ComputeDistance(word, name), 2*levenshtein.ComputeDistance(last(word), last(name))+3)
}
