package geometry

import (
	"math"

	"peerscope/chord"
)

// stuck stands for the next hop of a route that has none.
const stuck int32 = -1

// A stage only ever advances, so no route can go round in circles.
type stage uint8

const (
	native     stage = iota // the geometry's own rule; a butterfly's climb
	descending              // butterfly only
	closing                 // butterfly only
	clockwise               // round the ring, on sequential neighbours
)

// route is a message on its way.
type route struct {
	*Network
	dead   []bool
	at, to int32
	stage  stage
	hops   int
	millis float64
}

// metric is a distance between identifiers, zero only from one to itself.
type metric func(from, to chord.ID) uint64

// travel forwards the message, never backtracking, and reports whether it arrived.
func (r *route) travel() bool {
	for r.at != r.to {
		if !r.hop() {
			return false
		}
	}
	return true
}

// hop forwards the message once, unless it is stuck.
func (r *route) hop() bool {
	next := stuck
	if r.stage != clockwise {
		next = r.geometry.next(r)
	}
	if next == stuck && r.walksTheRing() {
		r.stage = clockwise
		next = r.greedy(chord.ID.Distance)
	}
	if next == stuck {
		return false
	}
	r.hops++
	r.millis += r.latency(r.at, next)
	r.at = next
	return true
}

// walksTheRing reports whether a stuck route may go on clockwise.
func (r *route) walksTheRing() bool {
	_, cube := r.geometry.(hypercube)
	return r.Sequential > 0 || cube && r.Rules == Fitted
}

// greedy returns the live neighbour closest to the destination, if one is
// closer than the message is now.
func (r *route) greedy(distance metric) int32 {
	goal := r.ids[r.to]
	best, least := stuck, distance(r.ids[r.at], goal)
	for _, neighbour := range r.neighbours(r.at) {
		if d := distance(r.ids[neighbour], goal); d < least && !r.dead[neighbour] {
			best, least = neighbour, d
		}
	}
	return best
}

// choose is greedy or, with PRS, takes the step forward that promises the
// earliest arrival: its own delay, plus the hops likely to remain at the mean
// delay of this node's links.
func (r *route) choose(distance metric, hopsLeft func(from int32) float64) int32 {
	if !r.PRS {
		return r.greedy(distance)
	}
	neighbours, perHop := r.neighbours(r.at), 0.0
	for _, neighbour := range neighbours {
		perHop += r.latency(r.at, neighbour) / float64(len(neighbours))
	}
	goal := r.ids[r.to]
	now := distance(r.ids[r.at], goal)
	best, least := stuck, math.Inf(1)
	for _, neighbour := range neighbours {
		if neighbour == r.to {
			return neighbour
		}
		if r.dead[neighbour] || distance(r.ids[neighbour], goal) >= now {
			continue
		}
		if eta := r.latency(r.at, neighbour) + perHop*hopsLeft(neighbour); eta < least {
			best, least = neighbour, eta
		}
	}
	return best
}

// halfLogHops estimates the hops from a node as half the logarithm of the nodes on the way.
func (r *route) halfLogHops(distance metric) func(int32) float64 {
	return func(from int32) float64 {
		nodesBetween := chord.ID(distance(r.ids[from], r.ids[r.to])).Turn() * float64(r.Nodes)
		return math.Log2(1+nodesBetween) / 2
	}
}

func xorDistance(from, to chord.ID) uint64 { return uint64(from ^ to) }

func twoWayDistance(from, to chord.ID) uint64 { return min(from.Distance(to), to.Distance(from)) }
