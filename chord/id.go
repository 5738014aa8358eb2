package chord

import (
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// ID is a point on the identifier circle.
//
// Whatever the circle's width, its bits stand at the top of the word. A
// wrapping uint64 is then the circle itself, and no comparison needs the width.
type ID uint64

// Width is the number of bits in an identifier, from 1 to 64.
type Width uint8

// Hash returns the leading bits of the SHA-1 digest of name.
func (w Width) Hash(name []byte) ID {
	digest := sha1.Sum(name)
	return w.Truncate(binary.BigEndian.Uint64(digest[:]))
}

// Truncate returns the identifier made of the leading bits of a word.
func (w Width) Truncate(word uint64) ID { return ID(word) &^ (w.Unit() - 1) }

// Unit is the step from one identifier to the next.
func (w Width) Unit() ID { return 1 << (64 - w) }

// ID returns the identifier that people write as number, modulo 2^w.
func (w Width) ID(number uint64) ID { return ID(number) << (64 - w) }

// Number returns id as people write it, from 0 to 2^w-1.
func (w Width) Number(id ID) uint64 { return uint64(id) >> (64 - w) }

// name writes an identifier as a number or, on a wide ring, by its leading hex digits.
func (w Width) name(id ID) string {
	if w <= narrowWidth {
		return fmt.Sprint(w.Number(id))
	}
	return fmt.Sprintf("%08x", uint64(id>>32))
}

// Distance is the clockwise distance from id to other, in 2^-64 of the circle.
func (id ID) Distance(other ID) uint64 { return uint64(other - id) }

// Between reports whether id is in the open arc (from, to). The arc from a
// point to itself is the rest of the circle.
func (id ID) Between(from, to ID) bool { return id-from-1 < to-from-1 }

// Within reports whether id is in the arc (from, to], the keys that a node at
// to owns when its predecessor is at from. The arc from a point to itself is
// the whole circle.
func (id ID) Within(from, to ID) bool { return id-from-1 <= to-from-1 }

// Share is the part of the circle that the arc (from, to] covers, above 0 and
// at most 1.
func Share(from, to ID) float64 { return math.Ldexp(float64(to-from-1)+1, -64) }

// Turn is how far round the circle id lies, from 0 to 1.
func (id ID) Turn() float64 { return math.Ldexp(float64(id), -64) }

// Successor returns the index of the first identifier at or after key, wrapping
// past zero. The identifiers must be ascending.
func Successor(ascending []ID, key ID) int {
	i, _ := slices.BinarySearch(ascending, key)
	if i == len(ascending) {
		return 0
	}
	return i
}
