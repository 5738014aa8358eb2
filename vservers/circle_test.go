package vservers

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"peerscope/chord"
	"peerscope/world"
)

func TestCircleAgreesWithASortedSlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := world.NewRand(rapid.Int64().Draw(t, "seed"), "circle")
		sorted := []chord.ID{chord.ID(r.Uint64())}
		c := newCircle(sorted, 0)
		for step := range 400 {
			// The set grows and then empties, so that the index resizes both ways.
			key := chord.ID(r.Uint64())
			if len(sorted) == 1 || step < 170 && r.Chance(0.9) {
				c.insert(key)
				at, _ := slices.BinarySearch(sorted, key)
				sorted = slices.Insert(sorted, at, key)
			} else {
				c.remove(c.successor(key))
				at := chord.Successor(sorted, key)
				sorted = slices.Delete(sorted, at, at+1)
			}
			for _, key := range []chord.ID{key, key + 1, 0, chord.ID(r.Uint64())} {
				i, at := c.successor(key), chord.Successor(sorted, key)
				if c.len() != len(sorted) || c.servers[i].id != sorted[at] || c.from(i) != sorted[(at+len(sorted)-1)%len(sorted)] {
					t.Fatalf("step %d: %x is in (%x, %x] among %x", step, key, c.from(i), c.servers[i].id, sorted)
				}
			}
		}
	})
}
