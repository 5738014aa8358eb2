package node

import (
	"math"
	"math/bits"
)

// Position is a peer's place on the unit square.
type Position struct{ X, Y float32 }

// The latency model is synthetic: a fixed cost for the last mile plus distance.
// Two random places are 100 ms apart on average.
const (
	accessMillis  = 2
	millisPerUnit = (meanMillis - accessMillis) / meanDistance
	meanMillis    = 100
	meanDistance  = 0.5214054331647207
)

// RandomPosition returns a uniformly chosen place.
func RandomPosition(r *Rand) Position {
	return Position{float32(r.Float64()), float32(r.Float64())}
}

// Latency is the one-way delay from a to b in milliseconds, in a network whose mean is 100.
func (a Position) Latency(b Position) float64 {
	dx, dy := float64(a.X-b.X), float64(a.Y-b.Y)
	return accessMillis + millisPerUnit*math.Sqrt(dx*dx+dy*dy)
}

// A place is a position on a grid. It is computed from the peer's name, so that
// a sender need not wait for the receiver's memory.
type place struct{ x, y int64 }

const placeBits = 16

func placeOf(seed uint64, p Peer) place {
	hi, lo := bits.Mul64((seed^p.salt())*0x9e3779b97f4a7c15, seed^p.salt()<<32^0xe7037ed1a0b428db)
	mixed := hi ^ lo
	return place{int64(mixed >> (64 - placeBits)), int64(mixed >> 24 & (1<<placeBits - 1))}
}

func (a place) distance(b place) float64 {
	dx, dy := a.x-b.x, a.y-b.y
	return math.Sqrt(float64(dx*dx + dy*dy))
}
