package serve

import (
	"fmt"
	"net"
	"net/netip"
	"sync"
)

// The quotas count who is in. They allow more connections than visitors, so that a
// full server can still say so to a client, and let a presenter in.
type quotas struct{ connections, visitors *quota }

const spareConnections = 64

func newQuotas(l Limits) quotas {
	return quotas{
		connections: &quota{what: "connections", most: l.Visitors + spareConnections, mostEach: l.PerAddress + spareConnections/4},
		visitors:    &quota{what: "visitors", most: l.Visitors, mostEach: l.PerAddress},
	}
}

// A quota bounds something in all, and for each origin.
type quota struct {
	what           string
	most, mostEach int

	mu    sync.Mutex
	total int
	each  map[netip.Prefix]int
}

// origin is an IPv4 address or, since one machine may own it all, an IPv6 network.
func origin(from net.Addr) (prefix netip.Prefix, loopback bool) {
	ip := from.(*net.TCPAddr).AddrPort().Addr().Unmap()
	prefix, _ = ip.Prefix(min(ip.BitLen(), 64)) // that length is always valid
	return prefix, ip.IsLoopback()
}

// take returns the function that gives the place back.
func (q *quota) take(from net.Addr) (release func(), err error) {
	prefix, loopback := origin(from)
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.total >= q.most:
		return nil, refusal(fmt.Sprintf("Sorry, this server is full: its limit of %s is %d. Please try again later.", q.what, q.most))
	case q.each[prefix] >= q.mostEach && !loopback:
		return nil, refusal(fmt.Sprintf("Sorry, the limit of %s from one address is %d. The host can raise it with --max-per-address.", q.what, q.mostEach))
	case q.each == nil:
		q.each = map[netip.Prefix]int{}
	}
	q.total++
	q.each[prefix]++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.total--
		q.each[prefix]--
		if q.each[prefix] == 0 {
			delete(q.each, prefix)
		}
	}, nil
}

// A refusal is a whole sentence for the visitor.
type refusal string

func (r refusal) Error() string { return string(r) }
