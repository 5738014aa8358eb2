package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// CSV writes rows one at a time, for output that is too long to keep.
type CSV struct {
	out    *csv.Writer
	fields []string
}

// NewCSV starts a CSV file with its header. Finish it with Flush.
func NewCSV(w io.Writer, columns ...string) *CSV {
	c := &CSV{out: csv.NewWriter(w)}
	for _, name := range columns {
		c.fields = append(c.fields, Field(name))
	}
	_ = c.out.Write(c.fields) // the writer keeps its error for Add and Flush
	return c
}

// Add writes a row.
func (c *CSV) Add(cells ...any) error {
	c.fields = c.fields[:0]
	for _, cell := range cells {
		c.fields = append(c.fields, Field(cell))
	}
	return c.out.Write(c.fields)
}

// Flush writes what is buffered and returns the first error of any write.
func (c *CSV) Flush() error {
	c.out.Flush()
	return c.out.Error()
}

// WriteCSV writes the table with every digit of its numbers.
func (t *Table) WriteCSV(w io.Writer) error {
	c := NewCSV(w, t.Columns...)
	for _, row := range t.Rows {
		if err := c.Add(row...); err != nil {
			return err
		}
	}
	return c.Flush()
}

// Field returns a cell as CSV holds it. Text that a spreadsheet would run as a
// formula gets a leading apostrophe.
func Field(cell any) string {
	if missing(cell) {
		return ""
	}
	switch v := cell.(type) {
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1e15 {
			return strconv.FormatInt(int64(v), 10)
		}
		return strconv.FormatFloat(v, 'g', -1, 64)
	case string:
		if isFormula(v) {
			v = "'" + v
		}
		return Printable(v)
	case int:
		return strconv.Itoa(v)
	}
	return fmt.Sprint(cell)
}

func isFormula(text string) bool {
	if text == "" || !strings.ContainsAny(text[:1], "=+-@") {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err != nil
}
