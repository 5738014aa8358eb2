// Package tomlfile reads the TOML files that users type, and remembers the
// line of every key so that an error can name its place.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a parsed document. A path into it is its keys and list positions
// joined by dots, such as "events.0.at".
type File struct {
	Name string
	// Root holds the document with every key in lower case.
	Root  map[string]any
	lines map[string]int
}

// Parse reads a document, which may begin with a byte-order mark. The name is
// for error messages.
func Parse(name string, data []byte) (*File, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := &File{Name: name, Root: map[string]any{}, lines: map[string]int{}}
	if line, ok := f.indexLines(text); !ok {
		return nil, fmt.Errorf("%s:%d: a key is too long or nested too deeply; the limit is %d characters with its tables", name, line, longestPath)
	}
	if err := toml.Unmarshal(text, &f.Root); err != nil {
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := placed.Position()
			// The parser names only the first byte of a character such as a curly quote.
			if r, size := utf8.DecodeRune(bytes.Split(text, []byte("\n"))[line-1][column-1:]); size > 1 {
				cause = fmt.Sprintf("%q (%U) cannot stand here; retype it in plain characters", r, r)
			}
			return nil, fmt.Errorf("%s:%d: not valid TOML: %s", name, line, cause)
		}
		return nil, fmt.Errorf("%s: not valid TOML: %s", name, cause)
	}
	return f, f.foldCase(f.Root, "")
}

// Line returns the line of a path, or of its nearest ancestor that the file
// holds, or 0.
func (f *File) Line(path string) int {
	for path != "" {
		if line, ok := f.lines[path]; ok {
			return line
		}
		path = path[:max(strings.LastIndexByte(path, '.'), 0)]
	}
	return 0
}

// Errorf returns an error that begins with the file's name and the path's line.
func (f *File) Errorf(path, format string, args ...any) error {
	place := f.Name
	if line := f.Line(path); line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

// Join extends a path by a key or a list position.
func Join(path string, key any) string {
	if path == "" {
		return fmt.Sprint(key)
	}
	return path + "." + fmt.Sprint(key)
}

func (f *File) foldCase(value any, path string) error {
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			if err := f.foldCase(item, Join(path, i)); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			lower, item := strings.ToLower(key), v[key]
			delete(v, key)
			if _, twice := v[lower]; twice {
				return f.Errorf(Join(path, lower), "%q is given twice, in different letter case", lower)
			}
			v[lower] = item
			if err := f.foldCase(item, Join(path, lower)); err != nil {
				return err
			}
		}
	}
	return nil
}

// longestPath keeps the index, which spells out every path, in proportion to the file.
const longestPath = 500

// lineIndex walks a document as far as it is valid, counting lines as it goes.
type lineIndex struct {
	text         []byte
	offset, line int
	lines        map[string]int
	tables       map[string]int // how many tables each [[list]] has so far
	tooLong      bool
}

// indexLines stops at a path that is too long, and returns the line that it has reached.
func (f *File) indexLines(text []byte) (line int, ok bool) {
	x := lineIndex{text: text, line: 1, lines: f.lines, tables: map[string]int{}}
	var parser unstable.Parser
	parser.Reset(text)
	table := ""
	for !x.tooLong && parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table:
			table = x.key("", node)
		case unstable.ArrayTable:
			list := x.key("", node)
			table = Join(list, x.tables[list])
			x.tables[list]++
			x.lines[table] = x.line
		case unstable.KeyValue:
			x.value(x.key(table, node), node.Value())
		}
	}
	return x.line, !x.tooLong
}

func (x *lineIndex) fits(path string) bool {
	x.tooLong = x.tooLong || len(path) > longestPath
	return !x.tooLong
}

func (x *lineIndex) key(path string, node *unstable.Node) string {
	for parts := node.Key(); x.fits(path) && parts.Next(); {
		part := parts.Node()
		x.advance(part)
		path = Join(path, strings.ToLower(string(part.Data)))
		if _, seen := x.lines[path]; !seen {
			x.lines[path] = x.line
		}
		if count := x.tables[path]; count > 0 && !parts.IsLast() {
			path = Join(path, count-1)
		}
	}
	return path
}

func (x *lineIndex) value(path string, node *unstable.Node) {
	for i, items := 0, node.Children(); x.fits(path) && items.Next(); i++ {
		if item := items.Node(); item.Kind == unstable.KeyValue {
			x.value(x.key(path, item), item.Value())
		} else {
			x.advance(item)
			x.lines[Join(path, i)] = x.line
			x.value(Join(path, i), item)
		}
	}
}

func (x *lineIndex) advance(node *unstable.Node) {
	if to := int(node.Raw.Offset); to > x.offset {
		x.line += bytes.Count(x.text[x.offset:to], []byte{'\n'})
		x.offset = to
	}
}
