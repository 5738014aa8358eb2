package table

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// A Stream writes rows one at a time, as CSV does. Flush ends it.
type Stream interface {
	Add(cells ...any) error
	Flush() error
}

// aligned is a text table that is written before all its rows are known.
type aligned struct {
	out    *bufio.Writer
	widths []int
	line   []byte
}

// NewAligned starts a table for a terminal. A width is negative for a column
// that is aligned on the left, as in fmt. A cell that does not fit widens its
// column from that row on.
func NewAligned(w io.Writer, widths []int, columns ...string) Stream {
	a, header := &aligned{out: bufio.NewWriter(w), widths: slices.Clone(widths)}, make([]any, len(columns))
	for c, name := range columns {
		header[c] = name
	}
	_ = a.Add(header...) // the writer keeps its error for Add and Flush
	return a
}

func (a *aligned) Add(cells ...any) error {
	const gap = 2
	line := a.line[:0]
	for c, cell := range cells {
		text := Text(cell)
		length, before := cellWidth(text), 0
		if a.widths[c] < 0 {
			a.widths[c] = min(a.widths[c], -length)
		} else {
			a.widths[c] = max(a.widths[c], length)
			before = a.widths[c] - length
		}
		after := max(-a.widths[c]-length, 0) + gap
		line = append(line, strings.Repeat(" ", before)...)
		line = append(append(line, text...), strings.Repeat(" ", after)...)
	}
	a.line = append(bytes.TrimRight(line, " "), '\n')
	_, err := a.out.Write(a.line)
	return err
}

// cellWidth is quick for ASCII, which nearly every cell is.
func cellWidth(printable string) int {
	if utf8.RuneCountInString(printable) == len(printable) {
		return len(printable)
	}
	return ansi.StringWidth(printable)
}

func (a *aligned) Flush() error { return a.out.Flush() }
