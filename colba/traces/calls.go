package traces

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// call is one service's part in a request: a span, with the spans under it that
// stay in the service.
type call struct {
	operation
	host string
	// It lasts from start to end by its caller's clock. Of that time, self is its own
	// work, gap is the way there and back, and the rest is spent in its calls.
	start, end, self, gap float64
	calls                 []*call
	request               int // its number within its chain
}

// operation has no service if it is a wait for something that the traces do not name.
type operation struct{ service, name string }

func (o operation) String() string { return strings.TrimSpace(o.service + " " + o.name) }

// request is a call that nothing waits for.
type request struct {
	*call
	chain, trace string
	sampling     float64
	rootless     bool
}

// requestFinder turns spans into requests.
type requestFinder struct {
	repairs
	requests []request
	names    map[[2]string]string
	sampling float64 // of the present trace
	tooDeep  bool
}

func (f *requestFinder) addTrace(trace []*node) {
	f.sampling = 0
	for _, n := range trace {
		f.sampling = cmp.Or(f.sampling, n.Sampling)
	}
	for _, top := range link(trace, &f.repairs) {
		f.addRequest(top, top.Parent != "" && !top.detached(), 0)
	}
}

func (f *requestFinder) addRequest(n *node, rootless bool, depth int) {
	var c *call
	if n.Kind == "client" {
		c = f.remoteCall(n, depth)
	} else {
		c = f.newCall(n, depth)
	}
	name := c.String()
	if c.service == "" {
		name = n.Service + " calling " + name
	}
	f.requests = append(f.requests, request{c, name, n.Trace, f.sampling, rootless})
}

func (n *node) detached() bool {
	return n.Follows || n.Kind == "consumer" || (n.parent != nil && n.parent.Kind == "producer")
}

func (f *requestFinder) newCall(n *node, depth int) *call {
	c := &call{operation: operation{n.Service, f.nameOf(n.Span)}, host: n.Host, start: n.Start, end: n.end()}
	f.collect(c, n, depth)
	slices.SortStableFunc(c.calls, func(a, b *call) int { return cmp.Compare(a.start, b.start) })
	c.self = n.Duration
	covered := c.start
	for _, inner := range c.calls {
		c.self -= max(0, min(inner.end, c.end)-max(inner.start, covered))
		covered = max(covered, inner.end)
	}
	return c
}

// collect finds the calls that c makes under one of its spans.
func (f *requestFinder) collect(c *call, n *node, depth int) {
	if depth > MaxDepth {
		f.tooDeep = true
		return
	}
	var direct []*call
	for _, child := range n.children {
		local := child.Service == n.Service && child.Kind != "server"
		switch {
		case child.detached() || (local && child.Start+child.Duration/2 > c.end):
			f.addRequest(child, false, depth+1)
		case local && child.Kind == "client":
			c.calls = append(c.calls, f.remoteCall(child, depth+1))
		case local:
			f.collect(c, child, depth+1)
		case child.Duration > 1.1*n.Duration+1000: // it cannot have been waited for
			f.addRequest(child, false, depth+1)
		default:
			direct = append(direct, f.newCall(child, depth+1))
		}
	}
	f.correctSkew(direct, n.Span)
	c.calls = append(c.calls, direct...)
}

// remoteCall reads a client's span. Only durations are compared across it, so
// the two clocks need not agree.
func (f *requestFinder) remoteCall(client *node, depth int) *call {
	wait := f.newCall(client, depth)
	switch {
	case len(wait.calls) == 1:
		served := wait.calls[0]
		served.gap += max(0, client.Duration-(served.end-served.start))
		served.start, served.end = wait.start, wait.end
		return served
	case len(wait.calls) == 0 && strings.TrimSpace(client.Remote) != "":
		wait.service, wait.host = strings.TrimSpace(client.Remote), ""
	default:
		wait.service, wait.gap, wait.self = "", wait.self, 0
	}
	return wait
}

// correctSkew moves calls that another clock timed into their parent. Those of
// one instance move together.
func (f *requestFinder) correctSkew(calls []*call, parent *Span) {
	if !slices.ContainsFunc(calls, func(c *call) bool { return c.start < parent.Start || c.end > parent.end() }) {
		return
	}
	type clock struct{ service, host string }
	early, late := map[clock]float64{}, map[clock]float64{}
	for _, c := range calls {
		k := clock{c.service, c.host}
		early[k], late[k] = max(early[k], parent.Start-c.start), max(late[k], c.end-parent.end())
	}
	for _, c := range calls {
		k := clock{c.service, c.host}
		if shift := early[k] - late[k]; math.Abs(shift) >= 1 {
			c.start, c.end = c.start+shift, c.end+shift
			f.skewed++
		}
	}
}

// identifier finds the parts of a path that differ from request to request.
var identifier = regexp.MustCompile(`/(\d+|[[:xdigit:]-]{16,})\b`)

func (f *requestFinder) nameOf(span *Span) string {
	given := [2]string{span.Name}
	if !strings.ContainsAny(span.Name, "/.") {
		given[1], _, _ = strings.Cut(span.Path, "?") // the name may be only "GET"
	}
	name, ok := f.names[given]
	if !ok {
		name, _, _ = strings.Cut(strings.TrimSpace(given[0]+" "+given[1]), "?")
		name = identifier.ReplaceAllString(name, "/{id}")
		f.names[given] = name
	}
	return name
}
