package chord

import (
	"testing"

	"pgregory.net/rapid"
)

func TestArcsAgreeWithWalkingTheCircle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := Width(rapid.IntRange(1, 6).Draw(t, "width"))
		point := rapid.Map(rapid.Uint64(), width.ID)
		from, to, id := point.Draw(t, "from"), point.Draw(t, "to"), point.Draw(t, "id")
		passed, steps := false, 1
		for at := from + width.Unit(); at != to; at += width.Unit() {
			passed = passed || at == id
			steps++
		}
		if id.Between(from, to) != passed || id.Within(from, to) != (passed || id == to) {
			t.Fatalf("Between is %v and Within is %v", id.Between(from, to), id.Within(from, to))
		}
		if got, want := Share(from, to), float64(steps)/float64(int(1)<<width); got != want {
			t.Fatalf("Share is %v, want %v", got, want)
		}
	})
}

func TestHashKeepsTheLeadingBitsOfSHA1(t *testing.T) {
	// FIPS 180 gives SHA-1("abc") as a9993e36 4706816a ...
	for width, want := range map[Width]uint64{6: 42, 16: 0xa999, 64: 0xa9993e364706816a} {
		if got := width.Number(width.Hash([]byte("abc"))); got != want {
			t.Errorf("%d bits: got %#x, want %#x", width, got, want)
		}
	}
}

func TestSuccessorWrapsPastZero(t *testing.T) {
	for key, want := range map[ID]int{0: 0, 8: 0, 9: 1, 21: 1, 22: 0} {
		if got := Successor([]ID{8, 21}, key); got != want {
			t.Errorf("key %d: got %d, want %d", key, got, want)
		}
	}
}
