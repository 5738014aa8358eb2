package sheet

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// peerAndColon begins a row such as "3: 1, 4".
var peerAndColon = regexp.MustCompile(`^[^:\s]+\s*:(\s|$)`)

// splitAdjacencyRows splits the rows again where an adjacency list defeats the
// choice of a separator: if each has a colon after its peer, which it reports,
// or if most hold a peer alone, as the leaves of a tree do.
func (s *Sheet) splitAdjacencyRows() (hasColons bool) {
	hasColons = !slices.ContainsFunc(s.rows, func(r row) bool { return !peerAndColon.MatchString(strings.Join(r.cells, " ")) })
	if !hasColons && s.separator != noSeparator {
		return false
	}
	for i, r := range s.rows {
		line := strings.Join(r.cells, " ")
		if hasColons {
			line = strings.Replace(line, ":", " ", 1)
		}
		if cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,;[]", r) }); len(cells) > 0 {
			s.rows[i].cells = cells
		}
	}
	return hasColons
}

// looksLikeAdjacencyList tells such a list from an edge list with weights or
// labels. It is likely one if its further cells could all be peers, and surely one
// if, besides, each peer has one row and their lengths vary as no edge list's do.
func looksLikeAdjacencyList(rows []row) (likely, sure bool) {
	narrowest, widest := math.MaxInt, 0
	for _, r := range rows {
		narrowest, widest = min(narrowest, filledWidth(r)), max(widest, filledWidth(r))
	}
	if widest < 2 || narrowest == 2 && widest == 2 {
		return false, false
	}
	hasRow := map[string]bool{}
	for _, r := range rows {
		hasRow[r.cells[0]] = true
		if !furtherCellsCouldBePeers(r) {
			return false, false
		}
	}
	oneRowEach := len(hasRow) == len(rows)
	if widest == 2 {
		// A lone peer is more likely a slip, unless every neighbour has a row too.
		whole := oneRowEach && !slices.ContainsFunc(rows, func(r row) bool { return filledWidth(r) == 2 && !hasRow[r.cells[1]] })
		return whole, whole
	}
	varied := narrowest == 1 || widest-narrowest > 1
	return oneRowEach || varied, oneRowEach && varied
}

// furtherCellsCouldBePeers reports whether the cells after the second are like the
// first, whole numbers or else names.
func furtherCellsCouldBePeers(r row) bool {
	_, numbered := wholeNumber(r.cells[0])
	cells := r.cells[:filledWidth(r)]
	for _, cell := range cells[min(2, len(cells)):] {
		_, whole := wholeNumber(cell)
		if numbered && (!whole || strings.Contains(cell, ".")) || !numbered && (isNumber(cell) || strings.HasPrefix(cell, "{")) {
			return false
		}
	}
	return true
}

// adjacencyList declares each row's peer, so that one without neighbours counts too.
func (s *Sheet) adjacencyList(start int) (mentions, error) {
	s.isAdjacency = true
	// A lone number above the list is a peer without neighbours, unless it counts the rows.
	if start > 0 && filledWidth(s.rows[start-1]) == 1 && isNumber(s.rows[start-1].cells[0]) && s.rows[start-1].cells[0] != strconv.Itoa(len(s.rows)-start) {
		start--
	}
	if start > 0 {
		s.note("left out %v, above the links", lineCount{start, s.rows[0].line})
	}
	s.note("took each row as a peer and its neighbours")
	var m mentions
	rows := s.rows[start:]
	for _, r := range rows {
		if r.cells[0] == "" {
			return m, fmt.Errorf("line %d: the peer is missing", r.line)
		}
		m.add(r.cells[0], r.line)
	}
	m.declared = len(m.names)
	for _, r := range rows {
		for _, neighbour := range r.cells[1:] {
			if neighbour != "" {
				m.add(r.cells[0], r.line)
				m.add(neighbour, r.line)
			}
		}
	}
	return m, nil
}
