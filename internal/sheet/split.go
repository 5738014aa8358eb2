package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// decoration is a comment, a ruled line, a code fence, Excel's sep= or psql's count of rows.
var decoration = regexp.MustCompile("^(#.*|[-+|=: ]*[-=]{3}[-+|=: ]*|```\\w*|\"?sep=.\"?|\\(\\d+ rows?\\))$")

// hashedRow is a comment that could as well be a row with a label, such as #1 or #general.
var hashedRow = regexp.MustCompile(`^#[^\s,;|]*[,;|\t].*\d`)

// withoutDecoration empties the lines that are no part of a table, which keeps the others' numbers.
func (s *Sheet) withoutDecoration(text string) string {
	var out strings.Builder
	var doubtful lineCount
	number := 0
	out.Grow(len(text))
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")) {
		number++
		bare := strings.TrimSpace(line)
		mayDecorate := bare != "" && (bare[0] < '0' || bare[0] > '9') && !spreadsheetError.MatchString(bare)
		if mayDecorate && decoration.MatchString(bare) {
			line = "\n"
			if hashedRow.MatchString(bare) {
				doubtful.add(number)
			}
		}
		out.WriteString(line)
	}
	if doubtful.count > 0 {
		s.note("left out %v, since # begins a comment", doubtful)
	}
	return out.String()
}

func splitLine(line string, separator rune) []string {
	rows, _ := split(line, separator) // a line that cannot be split has no cells
	if len(rows) == 0 {
		return nil
	}
	return rows[0].cells
}

// split cuts text into rows of trimmed cells, and leaves out the empty rows.
func split(text string, separator rune) ([]row, error) {
	if separator == ' ' {
		return splitAtSpaces(text)
	}
	rows, err := splitCSV(text, separator, false)
	if errors.Is(err, csv.ErrBareQuote) {
		// Only now, since lazy quotes also let an unclosed one swallow the rest of the file.
		rows, err = splitCSV(text, separator, true)
	}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, fmt.Errorf("line %d: a quote is not closed, or text follows it", bad.StartLine)
	}
	return rows, err
}

func splitCSV(text string, separator rune, lazy bool) ([]row, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, lazy, separator != '\t'
	rows := newRowList(text)
	if err := checkSize(strings.Count(text, string(separator))); err != nil {
		return nil, err
	}
	for {
		cells, err := reader.Read()
		if err == io.EOF {
			return rows.rows, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if lazy && slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") }) {
			return nil, &csv.ParseError{StartLine: line, Err: csv.ErrQuote}
		}
		if err := rows.add(cells, line); err != nil {
			return nil, err
		}
	}
}

// splitAtSpaces keeps a date and the clock after it in one cell.
func splitAtSpaces(text string) ([]row, error) {
	rows := newRowList(text)
	line := 0
	for source := range strings.Lines(text) {
		line++
		var cells []string
		for word := range strings.FieldsFuncSeq(source, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
			word = strings.Trim(word, `"`)
			if last := len(cells) - 1; last >= 0 && continuesTime(cells[last], word) {
				cells[last] += " " + word
				continue
			}
			cells = append(cells, word)
			if len(cells) > MaxCells {
				break
			}
		}
		if err := rows.add(cells, line); err != nil {
			return nil, err
		}
	}
	return rows.rows, nil
}

type rowList struct {
	rows  []row
	cells int
}

func newRowList(text string) *rowList {
	return &rowList{rows: make([]row, 0, strings.Count(text, "\n")+1)}
}

func (l *rowList) add(cells []string, line int) error {
	empty := true
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		empty = empty && cells[i] == ""
	}
	if !empty {
		l.rows, l.cells = append(l.rows, row{cells, line}), l.cells+len(cells)
	}
	return checkSize(l.cells)
}

func checkSize(cells int) error {
	if cells > MaxCells {
		return fmt.Errorf("the table has more than the limit of %d cells", MaxCells)
	}
	return nil
}
