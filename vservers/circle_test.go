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
		c, sorted := newCircle[bool](rapid.IntRange(0, 100).Draw(t, "expected")), []chord.ID(nil)
		for step := range 400 {
			// The set grows and then empties, so that the index resizes both ways.
			key := chord.ID(r.Uint64())
			if len(sorted) == 0 || step < 170 && r.Chance(0.9) {
				c.insert(key, true)
				at, _ := slices.BinarySearch(sorted, key)
				sorted = slices.Insert(sorted, at, key)
			} else {
				c.remove(c.successor(key))
				at := chord.Successor(sorted, key)
				sorted = slices.Delete(sorted, at, at+1)
			}
			from, to := chord.ID(r.Uint64()), key
			if step%5 == 0 {
				from = to
			}
			var got, want []chord.ID
			for p := range c.within(from, to) {
				got = append(got, p.id)
			}
			first := chord.Successor(sorted, from+1)
			for _, id := range slices.Concat(sorted[first:], sorted[:first]) {
				if id.Within(from, to) {
					want = append(want, id)
				}
			}
			if c.len() != len(sorted) || !slices.Equal(got, want) {
				t.Fatalf("step %d: (%x, %x] holds %x, want %x", step, from, to, got, want)
			}
		}
	})
}
