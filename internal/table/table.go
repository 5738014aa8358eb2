// Package table prints rows of results as aligned text, CSV, JSON or Markdown.
//
// A cell is a string, a bool, an integer, a float64 or nil. Nil, NaN and the
// infinities are values that do not exist: a dash in text, empty in CSV and
// null in JSON.
package table

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Table is a header and rows of as many cells.
type Table struct {
	Columns []string
	Rows    [][]any
}

// New returns a table without rows.
func New(columns ...string) *Table { return &Table{Columns: columns} }

// Add appends a row.
func (t *Table) Add(cells ...any) { t.Rows = append(t.Rows, cells) }

// DropIfEmpty removes each of the named columns in which no row has a value.
func (t *Table) DropIfEmpty(columns ...string) {
	for _, name := range columns {
		c := slices.Index(t.Columns, name)
		if slices.ContainsFunc(t.Rows, func(row []any) bool { return !missing(row[c]) && row[c] != "" }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, c, c+1)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, c, c+1)
		}
	}
}

// WriteText writes the table for a terminal, with numbers rounded and on the right.
func (t *Table) WriteText(w io.Writer) error { return t.WriteWrapped(w, Unlimited) }

// Unlimited is a width at which nothing wraps.
const Unlimited = 1 << 30

// WriteWrapped is WriteText with the last column's words wrapped to fit a width.
func (t *Table) WriteWrapped(w io.Writer, width int) error {
	lines := [][]string{make([]string, len(t.Columns))}
	widths := make([]int, len(t.Columns))
	for c, name := range t.Columns {
		lines[0][c] = Printable(name)
	}
	for _, row := range t.Rows {
		line := make([]string, len(row))
		for c, cell := range row {
			line[c] = Text(cell)
		}
		lines = append(lines, line)
	}
	for _, line := range lines {
		for c, text := range line {
			widths[c] = max(widths[c], ansi.StringWidth(text))
		}
	}
	numeric := t.numericColumns()
	var out bytes.Buffer
	for _, line := range lines {
		indent := 0
		for c, text := range line {
			pad := strings.Repeat(" ", widths[c]-ansi.StringWidth(text))
			switch {
			case numeric[c]:
				line[c] = pad + text
			case c < len(line)-1:
				line[c] = text + pad
			default:
				line[c] = strings.ReplaceAll(ansi.Wordwrap(text, max(width-indent, 20), ""), "\n", "\n"+strings.Repeat(" ", indent))
			}
			indent += widths[c] + 2
		}
		out.WriteString(strings.TrimRight(strings.Join(line, "  "), " ") + "\n")
	}
	_, err := out.WriteTo(w)
	return err
}

// WriteMarkdown writes the table for a Markdown page. Cells may hold markup.
func (t *Table) WriteMarkdown(w io.Writer) error {
	var out bytes.Buffer
	out.WriteString("| " + strings.Join(t.Columns, " | ") + " |\n")
	for _, numeric := range t.numericColumns() {
		out.WriteString("|---")
		if numeric {
			out.WriteString(":")
		}
	}
	out.WriteString("|\n")
	for _, row := range t.Rows {
		for _, cell := range row {
			out.WriteString("| " + strings.ReplaceAll(Text(cell), "|", `\|`) + " ")
		}
		out.WriteString("|\n")
	}
	_, err := out.WriteTo(w)
	return err
}

func (t *Table) numericColumns() []bool {
	numeric := make([]bool, len(t.Columns))
	for _, row := range t.Rows {
		for c, cell := range row {
			switch cell.(type) {
			case string, bool:
			default:
				numeric[c] = true
			}
		}
	}
	return numeric
}

// Text returns a cell as people read it: whole numbers in full, others to four
// significant digits.
func Text(cell any) string {
	if missing(cell) {
		return "-"
	}
	switch v := cell.(type) {
	case string:
		return Printable(v)
	case int:
		return strconv.Itoa(v)
	case float64:
		if size := math.Abs(v); size >= 1000 && size < 1e15 {
			return strconv.FormatFloat(v, 'f', 0, 64)
		}
		return strconv.FormatFloat(v+0, 'g', 4, 64) // adding 0 turns -0 into 0
	}
	return Printable(fmt.Sprint(cell))
}

func missing(cell any) bool {
	v, ok := cell.(float64)
	return cell == nil || ok && (math.IsNaN(v) || math.IsInf(v, 0))
}
