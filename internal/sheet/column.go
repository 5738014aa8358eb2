package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"peerscope/internal/tomlfile"
)

// Kind is what a cell holds, or most cells of a column.
type Kind int

// The kinds. Of two that are equally common in a column, the later wins.
const (
	Missing Kind = iota
	Text
	Number
	Time
)

func (k Kind) isValue() bool { return k == Number || k == Time }

var (
	missingWords     = []string{"", "-", "--", "?", "na", "n/a", "nan", "nat", "null", "none", "nil", "undefined", `\n`, "<na>", "–", "—"}
	spreadsheetError = regexp.MustCompile(`^#(N/A|(DIV/0|VALUE|REF|NUM|NULL)!|NAME\?)([,;\t]|$)`)
)

func isMissing(cell string) bool {
	if len(cell) > len("undefined") || cell != "" && isDigit(cell[len(cell)-1]) {
		return false
	}
	return slices.Contains(missingWords, strings.ToLower(cell)) || spreadsheetError.MatchString(cell)
}

func kindOf(cell string) Kind {
	switch {
	case isMissing(cell):
		return Missing
	case isTime(cell):
		return Time
	case isNumber(cell):
		return Number
	}
	return Text
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func countDigits(text string) (n int) {
	for i := range len(text) {
		if isDigit(text[i]) {
			n++
		}
	}
	return n
}

// Column is one column of a sheet.
type Column struct {
	// Kind is that of most of its cells. Numbers and Times refuse any cell of another.
	Kind Kind

	sheet    *Sheet
	index    int
	headings []string // the main one first
}

// Cell returns the text in a row.
func (c *Column) Cell(row int) string { return c.sheet.rows[row].cell(c.index) }

// Heading returns the column's heading, or "".
func (c *Column) Heading() string {
	if len(c.headings) == 0 {
		return ""
	}
	return c.headings[0]
}

// Name is what Find takes for the column: its heading, or else its number from 1.
func (c *Column) Name() string {
	twin := func(other *Column) bool { return other != c && strings.EqualFold(other.Heading(), c.Heading()) }
	if c.Heading() == "" || slices.ContainsFunc(c.sheet.Columns, twin) {
		return strconv.Itoa(c.index + 1)
	}
	return c.Heading()
}

func (c *Column) String() string {
	if name := c.Name(); name != c.Heading() {
		return "column " + name
	}
	return fmt.Sprintf("%.80q", c.Heading())
}

func names(columns []*Column) []string {
	const most = 100 // more than any message lists
	names := make([]string, len(columns))
	for i, c := range columns {
		if i < most {
			names[i] = c.Name()
		} else {
			names[i] = c.Heading() // Name looks at every column
		}
	}
	return names
}

// commonKind looks at the first filled cell of each of some stretches of the column.
func (c *Column) commonKind() Kind {
	var counts [Time + 1]int
	rows := c.sheet.Rows()
	stride := rows/min(sampleSize, 100_000/(c.index+1)+5) + 1
	for from := 0; from < rows; from += stride {
		for i := from; i < min(from+stride, rows); i++ {
			if kind := kindOf(c.Cell(i)); kind != Missing {
				counts[kind]++
				break
			}
		}
	}
	// A title and a heading may outnumber a short table's values.
	common := Missing
	for kind := Text; kind <= Time; kind++ {
		if counts[kind] > 0 && (counts[kind] >= counts[common] || common == Text && kindOf(c.Cell(rows-1)) == kind && rows < 8) {
			common = kind
		}
	}
	return common
}

func (s *Sheet) columnsOf(kind Kind) []*Column { return ofKind(s.Columns, kind) }

func ofKind(columns []*Column, kind Kind) []*Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return c.Kind != kind })
}

// Find returns the column with a heading, in any letter case, or else with a
// number from 1. Key is the setting that gave the name.
func (s *Sheet) Find(key, name string) (*Column, error) {
	name = strings.TrimSpace(name)
	var found []*Column
	for _, c := range s.Columns {
		if slices.ContainsFunc(c.headings, func(heading string) bool { return strings.EqualFold(heading, name) }) {
			found = append(found, c)
		}
	}
	if len(found) > 1 {
		return nil, s.ask(key, names(found), "several columns are headed %.80q", name)
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if i := slices.IndexFunc(s.Columns, func(c *Column) bool { return strconv.Itoa(c.index+1) == name }); i >= 0 {
		return s.Columns[i], nil
	}
	return nil, fmt.Errorf("%s: %w", s.key(key), tomlfile.Unknown("column", name, names(s.Columns)))
}

// Errorf returns an error that begins with a cell's line and text.
func (c *Column) Errorf(row int, format string, args ...any) error {
	return fmt.Errorf("line %d: %.40q %s", c.sheet.Line(row), c.Cell(row), fmt.Sprintf(format, args...))
}
