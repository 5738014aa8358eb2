package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// longestPath keeps the index of lines, which spells out every path, in proportion to the file.
const longestPath = 500

// builder puts a document's expressions into nested maps, and notes their lines.
// toml.Unmarshal would compare each key with all before it, and give no lines.
type builder struct {
	file         *File
	parser       unstable.Parser
	offset, line int
}

// section is a map and its path.
type section struct {
	values map[string]any
	path   string
}

func (f *File) build(text []byte) error {
	b := &builder{file: f, line: 1}
	b.parser.Reset(text)
	root := section{f.Root, ""}
	current := root
	for b.parser.NextExpression() {
		var err error
		if node := b.parser.Expression(); node.Kind == unstable.KeyValue {
			err = b.keyValue(current, node)
		} else {
			current, err = b.header(root, node)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", f.Name, b.line, err)
		}
	}
	if bad, ok := errors.AsType[*unstable.ParserError](b.parser.Error()); ok {
		return b.syntaxError(bad)
	}
	return b.parser.Error()
}

// header opens a [table], or the next table of a [[list]].
func (b *builder) header(root section, node *unstable.Node) (section, error) {
	t, name, err := b.follow(root, node)
	if err != nil {
		return t, err
	}
	list, isList := t.values[name].([]any)
	if node.Kind == unstable.ArrayTable && (isList || t.values[name] == nil) {
		t.values[name] = append(list, map[string]any{})
		b.file.lines[Join(Join(t.path, name), len(list))] = b.line
	} else if node.Kind == unstable.ArrayTable || isList {
		return t, givenTwice(t, name)
	}
	return t.enter(name)
}

// follow walks a dotted key to the table that holds its last part.
func (b *builder) follow(t section, node *unstable.Node) (_ section, name string, err error) {
	for parts := node.Key(); err == nil && parts.Next(); {
		b.advance(parts.Node())
		name = strings.ToLower(string(parts.Node().Data))
		err = b.noteLine(Join(t.path, name))
		if err == nil && !parts.IsLast() {
			t, err = t.enter(name)
		}
	}
	return t, name, err
}

// enter returns the table under a name, or the last of a list of tables.
func (t section) enter(name string) (section, error) {
	if t.values[name] == nil {
		t.values[name] = map[string]any{}
	}
	value, path := t.values[name], Join(t.path, name)
	if list, ok := value.([]any); ok && len(list) > 0 {
		value, path = list[len(list)-1], Join(path, len(list)-1)
	}
	if values, ok := value.(map[string]any); ok {
		return section{values, path}, nil
	}
	return t, givenTwice(t, name)
}

func givenTwice(t section, name string) error {
	return fmt.Errorf("%q is given twice", Join(t.path, name))
}

func (b *builder) keyValue(t section, node *unstable.Node) error {
	t, name, err := b.follow(t, node)
	if err != nil {
		return err
	}
	if t.values[name] != nil {
		return givenTwice(t, name)
	}
	t.values[name], err = b.value(Join(t.path, name), node.Value())
	return err
}

func (b *builder) value(path string, node *unstable.Node) (any, error) {
	switch node.Kind {
	case unstable.Array:
		return b.list(path, node)
	case unstable.InlineTable:
		t := section{map[string]any{}, path}
		for pairs := node.Children(); pairs.Next(); {
			if err := b.keyValue(t, pairs.Node()); err != nil {
				return nil, err
			}
		}
		return t.values, nil
	case unstable.String:
		return string(node.Data), nil
	}
	return scalar(string(node.Data))
}

func (b *builder) list(path string, node *unstable.Node) ([]any, error) {
	list := []any{}
	for items := node.Children(); items.Next(); {
		b.advance(items.Node())
		itemPath := Join(path, len(list))
		if err := b.noteLine(itemPath); err != nil {
			return nil, err
		}
		item, err := b.value(itemPath, items.Node())
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

// scalar reads a number, a bool or a date. Plain numbers, which come in long lists, take a short cut.
func scalar(text string) (any, error) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole, nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") {
		return number, nil
	}
	var document struct{ V any }
	if err := toml.Unmarshal([]byte("V = "+text), &document); err != nil {
		return nil, fmt.Errorf("not valid TOML: %s", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return document.V, nil
}

// noteLine records the line on which a path first appears.
func (b *builder) noteLine(path string) error {
	if len(path) > longestPath {
		return fmt.Errorf("a key is too long or nested too deeply; the limit is %d characters with its tables", longestPath)
	}
	if b.file.lines[path] == 0 {
		b.file.lines[path] = b.line
	}
	return nil
}

func (b *builder) advance(node *unstable.Node) {
	if to := int(node.Raw.Offset); to > b.offset {
		b.line += bytes.Count(b.parser.Data()[b.offset:to], []byte{'\n'})
		b.offset = to
	}
}

// windowsPath finds a value in double quotes with a backslash that is no escape.
var windowsPath = regexp.MustCompile(`=\s*"([^"\\]|\\.)*\\([^btnfre"\\uUx]|[uUx][[:xdigit:]]*[^[:xdigit:]"\\ ]|"\s*$)`)

func (b *builder) syntaxError(bad *unstable.ParserError) error {
	text, cause := b.parser.Data(), bad.Message
	at := min(cap(text)-cap(bad.Highlight), len(text))
	source, _, _ := bytes.Cut(text[bytes.LastIndexByte(text[:at], '\n')+1:], []byte{'\n'})
	r, size := utf8.DecodeRune(text[at:])
	switch {
	case windowsPath.Match(source):
		cause = `a backslash between double quotes starts an escape; put a path in single quotes, as in 'C:\data\rates.csv'`
	case size > 1: // the parser names only the first byte of a character such as a curly quote
		cause = fmt.Sprintf("%q (%U) cannot stand here; retype it in plain characters", r, r)
	}
	return fmt.Errorf("%s:%d: not valid TOML: %s", b.file.Name, 1+bytes.Count(text[:at], []byte{'\n'}), cause)
}
