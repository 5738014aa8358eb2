package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Graph is a fixed overlay.
type Graph struct {
	// Links has a row of two peers for each, the lower first, in order.
	Links Numbers
	Peers int
	// Names are what the file calls peers 0, 1 and so on, unless it uses their numbers.
	Names []string
	Notes []string
}

// mentions is the peers that a graph's file names: first any that it declares, then the two ends of each link.
type mentions struct {
	names    []string
	lines    []int32
	declared int
}

func (m *mentions) add(name string, line int) {
	m.names, m.lines = append(m.names, name), append(m.lines, int32(line))
}

var (
	sourceHeadings = []string{"source", "from", "src"}
	targetHeadings = []string{"target", "to", "dst", "destination"}
)

// ReadGraph reads GraphML, an edge list, whose rows begin with the two peers of a
// link, or an adjacency list, whose rows hold a peer and then all its neighbours.
func ReadGraph(data []byte, o Options, peers Peers) (Graph, error) {
	data, err := withoutBOM(data)
	if err != nil {
		return Graph{}, err
	}
	s, m, err := readMentions(data, o)
	if err != nil {
		return Graph{}, err
	}
	if len(m.names) == m.declared {
		return Graph{}, errors.New("it has no links")
	}
	if !peers.Fixed {
		peers.Count = 0 // the graph will set it
	}
	n, err := s.numberPeers(m.names, peers, func(i int) int { return int(m.lines[i]) })
	if err != nil {
		return Graph{}, err
	}
	g := Graph{Links: s.links(n.peers[m.declared:], m.lines[m.declared:]), Peers: n.count, Names: n.names}
	if len(g.Links.Values) == 0 {
		return g, errors.New("every link joins a peer to itself")
	}
	taken := fmt.Sprintf("took %s between %d peers", counted(len(g.Links.Values)/2, "two-way link", "two-way links"), n.count)
	g.Notes = slices.Insert(s.Notes(), 0, taken)
	return g, nil
}

func readMentions(data []byte, o Options) (*Sheet, mentions, error) {
	if isXML(data) {
		s := &Sheet{options: o}
		m, err := s.graphML(data)
		return s, m, err
	}
	o.Wide = true
	s, err := Cells(data, o)
	if err != nil {
		return nil, mentions{}, err
	}
	m, err := s.linkRows()
	return s, m, err
}

// links leaves out loops and repeats.
func (s *Sheet) links(ends []int, lines []int32) Numbers {
	var loops lineCount
	pairs := make([]uint64, 0, len(ends)/2)
	for i := 0; i < len(ends); i += 2 {
		if a, b := ends[i], ends[i+1]; a == b {
			loops.add(int(lines[i]))
		} else {
			pairs = append(pairs, uint64(min(a, b))<<32|uint64(max(a, b)))
		}
	}
	all := len(pairs)
	slices.Sort(pairs)
	pairs = slices.Compact(pairs)
	if loops.count > 0 {
		s.note("left out %v, where a peer is linked to itself", loops)
	}
	if all > len(pairs) && !s.isAdjacency { // which names each link from both ends
		s.note("left out %s, in either direction", counted(all-len(pairs), "link that repeats another", "links that repeat others"))
	}
	links := Numbers{make([]float64, 0, 2*len(pairs)), 2}
	for _, pair := range pairs {
		links.Values = append(links.Values, float64(pair>>32), float64(uint32(pair)))
	}
	return links
}

// linkRows reads an edge list or an adjacency list.
func (s *Sheet) linkRows() (mentions, error) {
	s.rows = slices.DeleteFunc(s.rows, func(r row) bool { return strings.HasPrefix(r.cells[0], "%") }) // KONECT's comments
	hasColons := s.splitAdjacencyRows()
	source, target, start, headed := s.edgeHeading()
	if isAdjacencyMatrix(s.rows[start:]) {
		return mentions{}, errors.New("this looks like an adjacency matrix; write a row for each link, with its two peers")
	}
	switch {
	case s.readsAs(Edges):
	case hasColons:
		return s.adjacencyList(0)
	case s.readsAs(Adjacency):
		return s.adjacencyList(start)
	case !headed:
		likely, sure := looksLikeAdjacencyList(s.rows[start:])
		if likely && sure {
			return s.adjacencyList(start)
		}
		if likely {
			return mentions{}, s.ask("read_as", []string{Edges, Adjacency}, "the cells after a row's second could be a link's weights, or more neighbours")
		}
	}
	return s.edgeList(source, target, start)
}

func (s *Sheet) edgeList(source, target, start int) (mentions, error) {
	counts, mayLink := s.isSizeRow(start)
	if counts && mayLink {
		return mentions{}, fmt.Errorf("line %d could count the peers and the links, or be a link; delete it, or move it to the end", s.rows[start].line)
	} else if counts {
		start++
	}
	if start > 0 {
		s.note("left out %v, above the links", lineCount{start, s.rows[0].line})
	}
	m := mentions{names: make([]string, 0, 2*len(s.rows)), lines: make([]int32, 0, 2*len(s.rows))}
	var wider lineCount
	for _, r := range s.rows[start:] {
		if start > 0 && slices.Equal(r.cells, s.rows[start-1].cells) {
			continue // exports that were joined
		}
		if r.cell(source) == "" || r.cell(target) == "" {
			return m, fmt.Errorf("line %d: a link needs two peers", r.line)
		}
		if filledWidth(r) > 2 {
			wider.add(r.line)
		}
		m.add(r.cell(source), r.line)
		m.add(r.cell(target), r.line)
	}
	if wider.count > 0 {
		s.note("took the peers in columns %d and %d, and left out the other cells of %v", source+1, target+1, wider)
	}
	return m, nil
}

// isSizeRow reports whether a row gives the numbers of peers and of links below it, and whether it could also join two of those peers.
func (s *Sheet) isSizeRow(at int) (counts, mayLink bool) {
	if at >= len(s.rows)-1 || filledWidth(s.rows[at]) != 2 || s.rows[at].cell(1) != strconv.Itoa(len(s.rows)-at-1) {
		return false, false
	}
	named, peers, links := map[string]bool{}, s.rows[at].cell(0), s.rows[at].cell(1)
	for _, r := range s.rows[at+1:] {
		named[r.cell(0)], named[r.cell(1)] = true, true
	}
	return peers == strconv.Itoa(len(named)), named[peers] && named[links]
}

func isAdjacencyMatrix(rows []row) bool {
	return len(rows) > 2 && !slices.ContainsFunc(rows, func(r row) bool {
		return len(r.cells) < len(rows) || slices.ContainsFunc(r.cells[1:], func(cell string) bool { return cell != "0" && cell != "1" })
	})
}

func headingIndex(cells, headings []string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return slices.Contains(headings, strings.ToLower(cell)) })
}

// edgeHeading returns the columns of a link's ends, the first row of links, and whether a heading names the ends.
func (s *Sheet) edgeHeading() (source, target, start int, headed bool) {
	top := s.rows[:min(len(s.rows), mostTitleRows)]
	for i, r := range top {
		source, target := headingIndex(r.cells, sourceHeadings), headingIndex(r.cells, targetHeadings)
		if source >= 0 && target >= 0 && len(r.cells) <= commonWidth(s.rows) {
			return source, target, i + 1, true
		}
	}
	isNumbered := func(r row) bool { return isNumber(r.cell(0)) || isNumber(r.cell(1)) }
	start = slices.IndexFunc(top, isNumbered)
	if start >= 0 && isNumbered(s.rows[len(s.rows)-1]) {
		// A count of the peers may come first.
		if filledWidth(top[start]) == 1 && start+1 < len(top) {
			start++
		}
		return 0, 1, start, false
	}
	// Among names, a heading shows only by naming peers that no other row has.
	for start = 0; start+2 < len(s.rows) && start < 2 && (start == 0 || filledWidth(top[0]) == 1); start++ {
		mentioned := func(r row) bool {
			return slices.ContainsFunc(r.cells[:min(len(r.cells), 2)], func(cell string) bool { return cell != "" && slices.Contains(top[start].cells, cell) })
		}
		if slices.ContainsFunc(s.rows[start+1:], mentioned) {
			break
		}
	}
	return 0, 1, start, false
}
