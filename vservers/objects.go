package vservers

import (
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"peerscope/chord"
	"peerscope/internal/hugepage"
	"peerscope/world"
)

// An object's weight is both its load and the cost of moving it. Weights are
// Pareto with shape 2, cut off at 100 times the least, and whole numbers so
// that every sum is exact.
const (
	leastWeight = 256
	weightSpan  = 100.0
	meanWeight  = leastWeight * 2 * weightSpan / (weightSpan + 1)
)

const (
	offsetBits = 16
	// mostPerSector is the mean number of objects in a sector at which the sectors are halved.
	mostPerSector = 192
)

// objectSet holds the stored objects. There are hundreds for each peer, so an object
// is only two bytes: its offset within one of the equal sectors of the circle. Its
// weight is a hash of its identifier. Two objects may share an identifier.
type objectSet struct {
	// places has room for the same number of offsets in each sector. They are in no order.
	places []uint16
	counts []uint16 // by sector
	room   int
	shift  uint8 // turns an identifier into its sector
	salt   uint64

	count  int
	weight int64

	scratch []chord.ID `clone:"drop"`
}

func newObjectSet(expected float64, salt uint64) objectSet {
	s, width := objectSet{salt: salt}, bits.Len(uint(expected/mostPerSector))
	mean := math.Ldexp(expected, -width)
	s.resize(width, int(mean+6*math.Sqrt(mean))+8) // so that a sector seldom fills
	return s
}

// resize makes 2^width sectors, with so much room in each.
func (s *objectSet) resize(width, room int) {
	old := *s
	s.places, s.counts = hugepage.Make[uint16](room<<width), make([]uint16, 1<<width)
	s.room, s.shift = room, uint8(64-width)
	for sector := range old.counts {
		for _, offset := range old.offsets(sector) {
			s.put(old.id(sector, offset))
		}
	}
}

func (s *objectSet) offsets(sector int) []uint16 { return s.places[sector*s.room:][:s.counts[sector]] }

func (s *objectSet) id(sector int, offset uint16) chord.ID {
	return (chord.ID(sector)<<offsetBits | chord.ID(offset)) << (s.shift - offsetBits)
}

func (s *objectSet) weightOf(id chord.ID) int64 {
	uniform := float64(rand.NewPCG(s.salt, uint64(id)).Uint64()>>11) / (1 << 53)
	return int64(leastWeight/math.Sqrt(1-uniform*(1-1/(weightSpan*weightSpan))) + 0.5)
}

// An object is one that has just come or gone. In the second case its weight is negative.
type object struct {
	id     chord.ID
	weight int64
}

// add stores an object at the last identifier up to a key that an offset can name.
func (s *objectSet) add(key chord.ID) object {
	for int(s.counts[key>>s.shift]) == s.room {
		s.grow()
	}
	id := s.put(key)
	weight := s.weightOf(id)
	s.count, s.weight = s.count+1, s.weight+weight
	return object{id, weight}
}

func (s *objectSet) put(key chord.ID) chord.ID {
	sector, offset := int(key>>s.shift), uint16(key>>(s.shift-offsetBits))
	s.places[sector*s.room+int(s.counts[sector])] = offset
	s.counts[sector]++
	return s.id(sector, offset)
}

func (s *objectSet) grow() {
	width := 64 - int(s.shift)
	if s.count > mostPerSector<<width {
		s.resize(width+1, s.room)
	} else {
		s.resize(width, s.room+s.room/8)
	}
}

// removeAtRandom empties a random place, which may be empty already.
func (s *objectSet) removeAtRandom(r *world.Rand) (gone object, found bool) {
	sector, place := r.IntN(len(s.counts)), r.IntN(s.room)
	offsets := s.offsets(sector)
	if place >= len(offsets) {
		return object{}, false
	}
	id := s.id(sector, offsets[place])
	offsets[place] = offsets[len(offsets)-1]
	s.counts[sector]--
	weight := s.weightOf(id)
	s.count, s.weight = s.count-1, s.weight-weight
	return object{id, -weight}, true
}

// within visits the objects in the range (from, to], clockwise, a sector at a time. Each list is in no order.
func (s *objectSet) within(from, to chord.ID) iter.Seq[[]chord.ID] {
	return func(yield func([]chord.ID) bool) {
		for {
			last := (from + 1) | (1<<s.shift - 1)
			if to.Within(from, last) {
				last = to
			}
			if !yield(s.inSector(from+1, last)) || last == to {
				return
			}
			from = last
		}
	}
}

// inSector returns the objects from first to last, which lie in one sector. The list lasts until the next call.
func (s *objectSet) inSector(first, last chord.ID) []chord.ID {
	sector := int(first >> s.shift)
	s.scratch = slices.Grow(s.scratch[:0], s.room)
	start, unit, found, n := s.id(sector, 0), s.id(0, 1), s.scratch[:s.room], 0
	for _, offset := range s.offsets(sector) {
		id := start + chord.ID(offset)*unit
		found[n] = id // stored either way, which spares a branch that cannot be predicted
		if id-first <= last-first {
			n++
		}
	}
	return found[:n]
}

// weigh returns the load of the range (from, to].
func (s *objectSet) weigh(from, to chord.ID) (load int64) {
	for ids := range s.within(from, to) {
		for _, id := range ids {
			load += s.weightOf(id)
		}
	}
	return load
}

// front returns the shortest front of the range (from, to] that has the wanted load, or the longest within the room.
func (s *objectSet) front(from, to chord.ID, want, room float64) (front holding) {
	var load int64
	for ids := range s.within(from, to) {
		slices.Sort(ids)
		for i, id := range ids {
			load += s.weightOf(id)
			if float64(front.load) >= want || float64(load) > room {
				return front
			}
			if i+1 == len(ids) || ids[i+1] != id { // no cut parts two objects with one identifier
				front = holding{id: id, load: load}
			}
		}
	}
	return front
}
