// Package hunt searches for the settings and faults that break a protocol, and
// shrinks what it finds to a small scenario.
//
// A protocol needs nothing to be hunted but invariants (world.Checker). To get
// more out of it, its settings struct can be a Drawer and a Claimer, and the
// protocol itself a world.Recoverer and an Excuser.
package hunt
