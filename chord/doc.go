// Package chord runs the Chord lookup protocol on the shared world.
package chord
