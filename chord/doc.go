// Package chord runs the Chord lookup protocol (Stoica et al., 2001 and 2003)
// on the shared world, with Zave's corrected maintenance and a probe that heals
// split and loopy rings.
//
// A peer hosts one or more nodes. The rules that nodes follow are in lookup.go,
// maintain.go, heal.go, membership.go and store.go; a node reads another's state
// only after a message has reached it. What no node can know, such as a key's
// true owner, is in roster.go and survey.go, and only judges and draws.
package chord
