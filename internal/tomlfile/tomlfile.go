// Package tomlfile reads the TOML files that users type into tagged structs, and
// remembers the line of every key so that an error can name its place.
package tomlfile

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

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
	if bytes.IndexByte(text, '\r') >= 0 {
		text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	}
	return f, f.build(text)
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
	name, isWord := key.(string)
	if !isWord {
		name = fmt.Sprint(key)
	}
	if path == "" {
		return name
	}
	return path + "." + name
}
