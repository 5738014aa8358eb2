// Package sheet reads the tables that users bring, as people and their tools
// save them.
//
// Parse finds a table's separator, headings and rows. A Column is then read as
// Numbers or Times, and each kind of table has a reader on top, such as Rates.
// Matrix, Trace, Population, Log and ReadGraph find their own headings.
//
// Nothing is guessed from a single line, or from any but a documented heading. A
// reading must fit the whole file. If two fit, the error is a Question that
// names the key which settles it. Whatever was repaired goes into Notes.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The largest table.
const (
	MaxBytes = 128 << 20
	MaxLines = 5_000_000
	MaxCells = 16_100_000 // a matrix of 4,000 rows, with its labels
)

// Options are a user's answers to the questions that any table can raise.
type Options struct {
	// Table is the scenario's table that names the file, such as "traffic".
	// Questions name keys in it.
	Table string
	// ReadAs holds the words of its read_as key.
	ReadAs []string
	// Wide says that the table cannot be a single column, so that "0,10" is two cells.
	Wide bool
}

// The words of a read_as key.
const (
	OneColumn    = "one-column"
	Columns      = "columns"
	DecimalPoint = "decimal-point"
	DecimalComma = "decimal-comma"
	DayFirst     = "day-first"
	MonthFirst   = "month-first"
	Requests     = "requests"
	Edges        = "edges"
	Adjacency    = "adjacency"
)

// Sheet is the body of a table.
type Sheet struct {
	// Columns leaves out those without a heading or a value.
	Columns []*Column

	options     Options
	separator   rune
	rows        []row
	isRecords   bool // each row is a thing, so a sum among them is an accident
	isAdjacency bool // each row is a peer and its neighbours
	notes       []string
	usedWords   []string // the words of ReadAs that decided something
}

// Numbers is a table that was read, row by row.
type Numbers struct {
	Values []float64
	Width  int
}

type row struct {
	cells []string
	line  int
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// Parse reads a table, which may begin with a byte-order mark.
func Parse(data []byte, o Options) (*Sheet, error) {
	s, err := Cells(data, o)
	if err != nil {
		return nil, err
	}
	return s, s.findBody()
}

// Cells is Parse for a reader that finds its own headings, such as Matrix. The sheet has no Columns yet.
func Cells(data []byte, o Options) (*Sheet, error) {
	for _, pair := range [][2]string{{OneColumn, Columns}, {DecimalPoint, DecimalComma}, {DayFirst, MonthFirst}, {Edges, Adjacency}} {
		if slices.Contains(o.ReadAs, pair[0]) && slices.Contains(o.ReadAs, pair[1]) {
			return nil, fmt.Errorf("%s.read_as has both %s and %s", o.Table, pair[0], pair[1])
		}
	}
	data, err := withoutBOM(data)
	if err != nil {
		return nil, err
	}
	switch text := bytes.TrimSpace(data); {
	case len(text) == 0:
		return nil, errors.New("the file is empty")
	case bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("this is not text; save the table as CSV")
	case text[0] == '{' || text[0] == '[' && text[len(text)-1] == ']':
		return nil, errors.New("this is JSON; save the table as CSV")
	}
	if max(bytes.Count(data, []byte("\n")), bytes.Count(data, []byte("\r"))) > MaxLines {
		return nil, fmt.Errorf("the file has more than the limit of %d lines", MaxLines)
	}
	s := &Sheet{options: o}
	text := s.withoutDecoration(string(data))
	if err := s.chooseSeparator(text); err != nil {
		return nil, err
	}
	s.rows, err = split(text, s.separator)
	return s, err
}

// withoutBOM decodes what a byte-order mark announces, and drops it.
func withoutBOM(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// Rows returns the number of rows below the headings.
func (s *Sheet) Rows() int { return len(s.rows) }

// Line returns a row's line in the file.
func (s *Sheet) Line(row int) int { return s.rows[row].line }
