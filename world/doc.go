// Package world simulates one population of peers, on which any number of
// protocols run at once. It owns the population, churn and faults, and runs the
// protocols, of which it knows none. The packages below it hold the rest:
//
//	node      nodes, their messages, the clock and the network
//	scenario  settings, events and their files
//	requests  arrivals, queues, service and response times
//	overlay   the links between peers, and the services of layers
//	metric    meters and summaries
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
// A cycle has these parts, in order:
//
//  1. Due events and churn change the population, and requests arrive.
//  2. Each protocol's Step runs.
//  3. The nodes take their turns and receive their messages, in order of time.
//  4. Each peer serves its queue.
//  5. Each protocol's Measure and Check run.
//
// A protocol describes itself with Define and becomes selectable through
// Register. Its duties:
//
//  1. Put what a peer does into a node, with node.Add. Keep Step for what is
//     central by nature, and for quick studies, whose Net knows no delay.
//  2. Draw random numbers only from a node's own stream or, outside a node, from
//     World.Stream.
//  3. Keep its state as plain data, so that World.Clone can copy it: no stored
//     functions or channels, no pointers into slices or structs, and no slices
//     that overlap.
//  4. State its invariants in Check.
//
// A World is not safe for concurrent use. Separate worlds share nothing.
package world
