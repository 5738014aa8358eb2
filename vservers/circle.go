package vservers

import (
	"iter"
	"math/bits"

	"peerscope/chord"
	"peerscope/world"
)

// circle is an ordered set of points on the identifier circle, each with a
// value. Identifiers are uniform, so their leading bits index a short sorted
// chain and every operation takes constant time. A point keeps its index for
// life.
type circle[T any] struct {
	points []point[T] // the first is unused, so that index 0 means none
	chains []int32    // the first point of each equal arc of the circle
	shift  uint8      // turns an identifier into its arc
	free   []int32
	warmed chord.ID // keeps the compiler from dropping warm's reads
}

type point[T any] struct {
	id    chord.ID
	next  int32 // within the chain, or vacant
	value T
}

const (
	none   = 0
	vacant = -1
)

func newCircle[T any](expected int) circle[T] {
	c := circle[T]{points: world.Table[point[T]](1 + expected + expected/16)[:1]}
	c.rechain(expected)
	return c
}

func (c *circle[T]) len() int { return len(c.points) - 1 - len(c.free) }

// rechain resizes the index to one or two points a chain.
func (c *circle[T]) rechain(points int) {
	width := bits.Len(uint(points / 2))
	c.chains, c.shift = world.Table[int32](1<<width), uint8(64-width)
	for i := 1; i < len(c.points); i++ {
		if c.points[i].next != vacant {
			c.link(int32(i))
		}
	}
}

func (c *circle[T]) link(i int32) {
	p := &c.points[i]
	link := &c.chains[p.id>>c.shift]
	for *link != none && c.points[*link].id < p.id {
		link = &c.points[*link].next
	}
	p.next, *link = *link, i
}

// insert adds a point and returns its index. Pointers to points go stale.
func (c *circle[T]) insert(id chord.ID, value T) int32 {
	if c.len() > 4*len(c.chains) {
		c.rechain(c.len())
	}
	i := int32(len(c.points))
	if last := len(c.free) - 1; last >= 0 {
		i, c.free = c.free[last], c.free[:last]
	} else {
		c.points = append(c.points, point[T]{})
	}
	c.points[i] = point[T]{id: id, value: value}
	c.link(i)
	return i
}

func (c *circle[T]) remove(i int32) {
	p := &c.points[i]
	link := &c.chains[p.id>>c.shift]
	for *link != i {
		link = &c.points[*link].next
	}
	*link = p.next
	*p = point[T]{next: vacant}
	c.free = append(c.free, i)
	// Rechaining reads every point, so it waits until most chains are empty.
	if c.len() < len(c.chains)/16 {
		c.rechain(c.len())
	}
}

// warm reads the first points that lookups of the keys will need. These reads
// do not depend on each other, so a large circle's cache misses overlap.
func (c *circle[T]) warm(keys []chord.ID) {
	var sum chord.ID
	for _, key := range keys {
		arc := int(key >> c.shift)
		first := &c.points[c.chains[arc]]
		sum += c.points[first.next].id + c.points[c.chains[(arc+1)&(len(c.chains)-1)]].id
	}
	c.warmed = sum
}

// warmArcs is warm for a walk along the circle.
func (c *circle[T]) warmArcs(first, last int) {
	var sum chord.ID
	for _, i := range c.chains[first:max(first, min(last+1, first+64))] {
		sum += c.points[c.points[i].next].id
	}
	c.warmed = sum
}

// successor returns the first point at or after key, or none if there is no point.
func (c *circle[T]) successor(key chord.ID) int32 {
	arc := int(key >> c.shift)
	i := c.chains[arc]
	for i != none && c.points[i].id < key {
		i = c.points[i].next
	}
	if i != none {
		return i
	}
	return c.firstAfter(arc)
}

func (c *circle[T]) firstAfter(arc int) int32 {
	for range c.chains {
		arc = (arc + 1) & (len(c.chains) - 1)
		if i := c.chains[arc]; i != none {
			return i
		}
	}
	return none
}

// after returns the next point clockwise, which is i itself if it is alone.
func (c *circle[T]) after(i int32) int32 {
	if next := c.points[i].next; next != none {
		return next
	}
	return c.firstAfter(int(c.points[i].id >> c.shift))
}

// within visits the points of the arc (from, to] clockwise.
func (c *circle[T]) within(from, to chord.ID) iter.Seq[*point[T]] {
	return func(yield func(*point[T]) bool) {
		c.warmArcs(int(from>>c.shift), int(to>>c.shift))
		i := c.successor(from + 1)
		for range c.len() {
			if !c.points[i].id.Within(from, to) || !yield(&c.points[i]) {
				return
			}
			i = c.after(i)
		}
	}
}
