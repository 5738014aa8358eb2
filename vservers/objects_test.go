package vservers

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func TestObjectSetAgreesWithAList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := world.NewRand(rapid.Int64().Draw(t, "seed"), "objects")
		s, list := newObjectSet(rapid.Float64Range(1, 1000).Draw(t, "expected"), r.Uint64()), []object(nil)
		for range rapid.IntRange(1, 1500).Draw(t, "added") {
			list = append(list, s.add(chord.ID(r.Uint64()>>52<<52))) // so few keys that some repeat
		}
		for range 100 {
			if gone, found := s.removeAtRandom(r); found {
				at := slices.Index(list, object{gone.id, -gone.weight})
				list = slices.Delete(list, at, at+1)
			}
		}
		weigh := func(from, to chord.ID) (load int64) {
			for _, o := range list {
				load += o.weight * int64(oneIf(o.id.Within(from, to)))
			}
			return load
		}
		from := chord.ID(r.Uint64() >> 52 << 52)
		for _, to := range []chord.ID{from, from - 1, from + 1, math.MaxUint64, chord.ID(r.Uint64())} {
			all := weigh(from, to)
			if got := s.weigh(from, to); got != all || s.count != len(list) || s.weight != weigh(0, 0) {
				t.Fatalf("(%x, %x] weighs %d, want %d", from, to, got, all)
			}
			want := r.Float64() * float64(all)
			if front := s.front(from, to, want, unlimited); all > 0 && (float64(front.load) < want || front.load != weigh(from, front.id)) {
				t.Fatalf("the front of (%x, %x] with load %g is %+v", from, to, want, front)
			}
			if front := s.front(from, to, unlimited, want); float64(front.load) > want {
				t.Fatalf("the front of (%x, %x] within %g is %+v", from, to, want, front)
			}
		}
	})
}

func TestObjectsLiveAsLongAsTheSettingSays(t *testing.T) {
	w, b := start(t, "peers=100", "vservers.scheme=none", "vservers.lifetime=100")
	worldtest.Do(t, w, world.Event{Do: "join", Fraction: 1})
	worldtest.Step(t, w, 100)
	if want := 20_000 - 10_000/math.E; math.Abs(float64(b.objects.count)/want-1) > 0.03 {
		t.Errorf("%d objects one lifetime after the arrivals doubled, want %.0f", b.objects.count, want)
	}
}
