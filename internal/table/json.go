package table

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// Object is a JSON object whose members keep their order. Its values are
// cells, or anything else that encoding/json takes.
type Object struct {
	Keys   []string
	Values []any
}

// Set appends a member.
func (o *Object) Set(key string, value any) {
	o.Keys, o.Values = append(o.Keys, key), append(o.Values, value)
}

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) { return appendObject(nil, jsonKeys(o.Keys), o.Values) }

// jsonKeys returns each key in quotes, with its colon.
func jsonKeys(keys []string) []string {
	quoted := make([]string, len(keys))
	for i, key := range keys {
		text, _ := json.Marshal(key) // every string has a JSON form
		quoted[i] = string(text) + ":"
	}
	return quoted
}

func appendObject(out []byte, jsonKeys []string, values []any) ([]byte, error) {
	out = append(out, '{')
	for i, value := range values {
		if missing(value) {
			value = nil
		}
		text, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(out, jsonKeys[i]...), text...)
	}
	return append(out, '}'), nil
}

// MarshalJSON gives the table as a list with an object for each row.
func (t *Table) MarshalJSON() ([]byte, error) {
	objects := make([]Object, len(t.Rows))
	for i, row := range t.Rows {
		objects[i] = Object{t.Columns, row}
	}
	return json.Marshal(objects)
}

// WriteJSON writes any value as indented JSON that is safe to print.
func WriteJSON(w io.Writer, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for line := range strings.SplitSeq(string(text), "\n") {
		fmt.Fprintln(out, Escape(line))
	}
	return out.Flush()
}

// jsonList is a list with an object for each row, on a line of its own.
type jsonList struct {
	out       *bufio.Writer
	keys      []string
	separator string
	row       []byte
}

// NewJSON starts a JSON list of rows.
func NewJSON(w io.Writer, columns ...string) Stream {
	list := &jsonList{out: bufio.NewWriter(w), keys: jsonKeys(columns), separator: "\n  "}
	_ = list.out.WriteByte('[') // the writer keeps its error for Add and Flush
	return list
}

func (l *jsonList) Add(cells ...any) (err error) {
	l.row, err = appendObject(l.row[:0], l.keys, cells)
	if err != nil {
		return err
	}
	_, err = l.out.WriteString(l.separator + Escape(string(l.row)))
	l.separator = ",\n  "
	return err
}

func (l *jsonList) Flush() error {
	_, _ = l.out.WriteString("\n]\n")
	return l.out.Flush()
}
