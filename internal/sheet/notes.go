package sheet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Notes lists what was taken, repaired and left out so far.
func (s *Sheet) Notes() []string {
	notes := slices.Clone(s.notes)
	for _, word := range s.options.ReadAs {
		if !slices.Contains(s.usedWords, word) {
			notes = append(notes, fmt.Sprintf("%s in %s has no effect on this file", word, s.key("read_as")))
		}
	}
	return notes
}

func (s *Sheet) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *Sheet) key(name string) string { return s.options.Table + "." + name }

// readsAs reports whether read_as holds a word, which then counts as used.
func (s *Sheet) readsAs(word string) bool {
	if !slices.Contains(s.options.ReadAs, word) {
		return false
	}
	s.usedWords = append(s.usedWords, word)
	return true
}

// A Question is the error for a table that can be read in more than one way.
type Question struct {
	Doubt   string
	Key     string
	Choices []string
	// Otherwise is another way out, if there is one.
	Otherwise string
}

func (q *Question) Error() string {
	text := fmt.Sprintf("%s; set %s to one of %s", q.Doubt, q.Key, quoteList(q.Choices))
	if q.Otherwise != "" {
		text += ". " + q.Otherwise
	}
	return text
}

func (s *Sheet) ask(key string, choices []string, format string, args ...any) *Question {
	return &Question{Doubt: fmt.Sprintf(format, args...), Key: s.key(key), Choices: choices}
}

// quoteList quotes the first few names.
func quoteList(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}

// lineCount counts the rows that need one repair.
type lineCount struct{ count, firstLine int }

func (t *lineCount) add(line int) {
	t.count++
	if t.count == 1 || line < t.firstLine {
		t.firstLine = line
	}
}

func (t lineCount) String() string {
	if t.count == 1 {
		return fmt.Sprintf("line %d", t.firstLine)
	}
	return fmt.Sprintf("line %d and %d more", t.firstLine, t.count-1)
}

// noteColumns puts what was taken before all other notes.
func (s *Sheet) noteColumns(taken string, used []*Column) {
	unused := slices.DeleteFunc(slices.Clone(s.Columns), func(c *Column) bool { return slices.Contains(used, c) })
	if len(unused) > 0 && s.Columns[len(s.Columns)-1].Heading() != "" {
		taken += "; left out " + quoteList(names(unused))
	} else if len(unused) > 0 {
		taken += "; left out column " + strings.ReplaceAll(quoteList(names(unused)), `"`, "")
	}
	s.notes = slices.Insert(s.notes, 0, taken)
}

func fourDigits(number float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 4, 64), 64) // it was just written
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func counted(n int, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, several)
}
