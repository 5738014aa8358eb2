// Package world simulates one population of peers, on which any number of
// protocols run at once. It owns the clock, the network, the overlay's links,
// the workload, churn and the metrics, and it knows no protocol.
//
// A caller builds a Scenario, makes a World from it and steps it:
//
//	s := world.NewScenario()
//	err := s.SetText("peers", "1000")
//	w, err := world.New(s)
//	for w.Cycle() < s.Cycles {
//		w.Step()
//	}
//	rto, known := w.Summary().Get("rto")
//
// A protocol describes itself with Define and becomes selectable through
// Register. Its duties:
//
//  1. Draw random numbers only from its own World.Stream.
//  2. Let a peer act only on its own state and on what a Net delivered to it.
//  3. Keep its state as plain data, so that World.Clone can copy it: no stored
//     functions or channels, no pointers into slices or structs, and no slices
//     that overlap.
//  4. State its invariants in Check.
//
// A World is not safe for concurrent use. Separate worlds share nothing.
package world
