package sheet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

func isXML(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) }

// graphML reads the nodes and edges of every graph in a file, and nothing else about them.
func (s *Sheet) graphML(data []byte) (mentions, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) {
		if utf8.Valid(data) { // whatever it declares, as after a byte-order mark was decoded
			return input, nil
		}
		return charmap.ISO8859_1.NewDecoder().Reader(input), nil
	}
	var nodes, ends mentions
	for isRoot := true; ; {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return joinMentions(nodes, ends)
		}
		if bad, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nodes, fmt.Errorf("line %d: not valid XML: %.100s", bad.Line, bad.Msg)
		} else if err != nil {
			return nodes, err
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		switch name := element.Name.Local; {
		case isRoot && name != "graphml":
			err = fmt.Errorf("this is %.40q, not GraphML; save the graph as GraphML or as an edge list", name)
		case name == "node":
			err = nodes.addAttributes(element, line, "id")
		case name == "edge":
			err = ends.addAttributes(element, line, "source", "target")
		case name == "hyperedge":
			err = errors.New("a hyperedge is not a link between two peers")
		}
		isRoot = false
		if err != nil {
			return nodes, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func (m *mentions) addAttributes(element xml.StartElement, line int, names ...string) error {
	for _, name := range names {
		value := ""
		for _, attribute := range element.Attr {
			if attribute.Name.Local == name {
				value = attribute.Value
			}
		}
		if value == "" {
			return fmt.Errorf("the %s has no %s", element.Name.Local, name)
		}
		m.add(value, line)
	}
	return nil
}

// joinMentions refuses a node that is declared twice, and an edge to one that is not declared.
func joinMentions(nodes, ends mentions) (mentions, error) {
	lines := make(map[string]int32, len(nodes.names))
	for i, name := range nodes.names {
		if first, twice := lines[name]; twice {
			return nodes, fmt.Errorf("line %d: the node %.40q is on line %d too", nodes.lines[i], name, first)
		}
		lines[name] = nodes.lines[i]
	}
	for i, name := range ends.names {
		if _, declared := lines[name]; !declared {
			return nodes, fmt.Errorf("line %d: there is no node %.40q", ends.lines[i], name)
		}
	}
	return mentions{append(nodes.names, ends.names...), append(nodes.lines, ends.lines...), len(nodes.names)}, nil
}
