package traces

import (
	"cmp"
	"slices"
	"strings"
)

// node is a span in its trace's tree.
type node struct {
	*Span
	parent   *node
	children []*node
}

func (s *Span) end() float64 { return s.Start + s.Duration }

// repairs counts what was mended or left out.
type repairs struct{ untimed, orphans, skewed, fragments, circular int }

// spellings makes one service of names that differ only in case, as a plan file does.
type spellings map[string]string

func (s spellings) first(name string) string {
	key := strings.ToLower(name)
	if s[key] == "" {
		s[key] = name
	}
	return s[key]
}

// groupByTrace returns each trace's spans by start, and the traces by theirs.
func groupByTrace(spans []Span, counts *repairs) (traces [][]*node) {
	nodes, index, services := make([]node, len(spans)), map[string]int{}, spellings{}
	for i := range spans {
		s := &spans[i]
		if s.Start <= 0 || s.Duration < 0 {
			counts.untimed++
			continue
		}
		s.Service = services.first(cmp.Or(strings.TrimSpace(s.Service), "unknown"))
		if strings.Trim(s.Parent, "0") == "" {
			s.Parent = ""
		}
		at, ok := index[s.Trace]
		if !ok {
			at = len(traces)
			index[s.Trace], traces = at, append(traces, nil)
		}
		nodes[i].Span = s
		traces[at] = append(traces[at], &nodes[i])
	}
	for _, trace := range traces {
		slices.SortStableFunc(trace, func(a, b *node) int {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.Duration, a.Duration))
		})
	}
	slices.SortStableFunc(traces, func(a, b []*node) int { return cmp.Compare(startOf(a), startOf(b)) })
	return traces
}

// startOf is the root's start if there is one, since other services' clocks may be off.
func startOf(trace []*node) float64 {
	return trace[max(0, slices.IndexFunc(trace, func(n *node) bool { return n.Parent == "" }))].Start
}

// link builds a trace's tree and returns its tops: the spans with no parent or,
// if those are missing, the outermost that are there.
func link(trace []*node, counts *repairs) (tops []*node) {
	// Zipkin lets a client and its server share an id. A span may also be in two files.
	type key struct {
		id     string
		server bool
	}
	byID := make(map[key]*node, len(trace))
	trace = slices.DeleteFunc(trace, func(n *node) bool {
		k := key{n.ID, n.Kind == "server"}
		earlier := byID[k]
		byID[k] = cmp.Or(earlier, n)
		return earlier != nil && earlier.Start == n.Start
	})
	for _, n := range trace {
		caller := byID[key{n.ID, false}]
		switch {
		case n.Kind == "server" && caller != nil:
			n.parent = caller
		case n.Parent != n.ID && n.Parent != "":
			n.parent = cmp.Or(byID[key{n.Parent, true}], byID[key{n.Parent, false}])
		}
	}
	adoptOrphans(trace, counts)
	for _, n := range trace {
		if n.parent == nil {
			tops = append(tops, n)
		} else {
			n.parent.children = append(n.parent.children, n)
		}
	}
	if tops == nil {
		counts.circular++
	}
	return tops
}

// adoptOrphans gives a span whose parent is missing to the innermost span that
// was open all through it, or else to the root.
func adoptOrphans(trace []*node, counts *repairs) {
	var root *node
	if i := slices.IndexFunc(trace, func(n *node) bool { return n.parent == nil && n.Parent == "" }); i >= 0 {
		root = trace[i]
	}
	var open []*node
	for _, n := range trace {
		for len(open) > 0 && open[len(open)-1].end() < n.end() {
			open = open[:len(open)-1]
		}
		if n.parent == nil && n.Parent != "" {
			n.parent = cmp.Or(enclosing(open, n), root)
			if n.parent != nil {
				counts.orphans++
			}
		}
		open = append(open, n)
	}
}

// enclosing prefers a span of the orphan's own service, if the orphan is not its
// way in. It passes over that service's other outgoing calls, and over the
// orphan's descendants, which skew can put around it.
func enclosing(open []*node, orphan *node) (found *node) {
	for _, n := range slices.Backward(open[max(0, len(open)-MaxDepth):]) {
		if descends(n, orphan) || (n.Kind == "client" && orphan.Kind != "server" && n.Service == orphan.Service) {
			continue
		}
		if orphan.Kind == "server" || n.Service == orphan.Service {
			return n
		}
		found = cmp.Or(found, n)
	}
	return found
}

func descends(n, from *node) bool {
	for steps := 0; n != nil && n != from && steps < MaxDepth; steps++ {
		n = n.parent
	}
	return n == from
}
