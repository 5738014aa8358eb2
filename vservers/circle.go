package vservers

import (
	"math/bits"

	"peerscope/chord"
	"peerscope/internal/hugepage"
	"peerscope/internal/prefetch"
	"peerscope/world"
)

// server is a virtual server. It owns the range from its predecessor's
// identifier, which it leaves out, to its own.
type server struct {
	id             chord.ID
	load           int64
	next, previous int32 // its neighbours on the circle
	host           world.Peer
	movedIn        int32 // the cycle of its last transfer, or 0
}

// circle holds one or more servers in the order of their identifiers. These are
// uniform, so a key's leading bits lead to within a few servers of its owner, and
// every operation takes constant time. A server keeps its number for life.
type circle struct {
	servers []server
	free    []int32
	// index has the owner of the first identifier of each sector. The sectors divide the circle equally.
	index []int32
	shift uint8 // turns an identifier into its sector
}

// newCircle takes different identifiers in ascending order. Their places become the servers' numbers.
// It makes room for the most servers that are expected.
func newCircle(ids []chord.ID, expected int) circle {
	n := len(ids)
	c := circle{servers: hugepage.Make[server](max(n, expected))[:n]}
	for i, id := range ids {
		c.servers[i] = server{id: id, next: int32((i + 1) % n), previous: int32((i + n - 1) % n)}
	}
	c.reindex(0)
	return c
}

func (c *circle) len() int { return len(c.servers) - len(c.free) }

// from returns the identifier after which a server's range starts.
func (c *circle) from(i int32) chord.ID { return c.servers[c.servers[i].previous].id }

// length is that of a server's range, in 2^-64 of the circle.
func (c *circle) length(i int32) uint64 { return c.from(i).Distance(c.servers[i].id) }

// successor returns the first server at or after a key.
func (c *circle) successor(key chord.ID) int32 {
	sector := key >> c.shift
	start, first := sector<<c.shift, c.index[sector]
	i := first
	for start.Distance(c.servers[i].id) < start.Distance(key) {
		i = c.servers[i].next
		if i == first {
			break
		}
	}
	return i
}

// prefetch asks for the memory that lookups of a few keys will read, so that their cache misses overlap.
func (c *circle) prefetch(keys []chord.ID) {
	var firsts [batchSize]uint64
	keys = keys[:min(len(keys), batchSize)]
	for k, key := range keys {
		firsts[k] = uint64(c.index[key>>c.shift])
	}
	prefetch.Rows(c.servers, 1, 64, firsts[:len(keys)])
}

// insert adds a server at an unused identifier, and returns its number. Pointers to servers go stale.
func (c *circle) insert(id chord.ID) int32 {
	next := c.successor(id)
	previous, i := c.servers[next].previous, int32(len(c.servers))
	if last := len(c.free) - 1; last >= 0 {
		i, c.free = c.free[last], c.free[:last]
	} else {
		c.servers = append(c.servers, server{})
	}
	c.servers[i] = server{id: id, next: next, previous: previous}
	c.servers[previous].next, c.servers[next].previous = i, i
	c.indexRange(i, i)
	if c.len() > 4*len(c.index) {
		c.reindex(i)
	}
	return i
}

// remove takes out a server that is not the only one.
func (c *circle) remove(i int32) {
	s := c.servers[i]
	c.indexRange(i, s.next)
	c.servers[s.previous].next, c.servers[s.next].previous = s.next, s.previous
	c.free = append(c.free, i)
	if c.len() < len(c.index)/16 {
		c.reindex(s.next)
	}
}

// indexRange gives an owner to the sectors that start in a server's range.
func (c *circle) indexRange(i, owner int32) {
	from, to := c.from(i), c.servers[i].id
	start := from >> c.shift << c.shift
	for range c.index {
		start += 1 << c.shift
		if !start.Within(from, to) {
			return
		}
		c.index[start>>c.shift] = owner
	}
}

// reindex makes a sector for every one or two servers. It goes round the circle from the given one.
func (c *circle) reindex(i int32) {
	width := bits.Len(uint(c.len() / 2))
	c.index, c.shift = hugepage.Make[int32](1<<width), uint8(64-width)
	for range c.len() {
		c.indexRange(i, i)
		i = c.servers[i].next
	}
}
