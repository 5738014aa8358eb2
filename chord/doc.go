// Package chord runs the Chord lookup protocol as nodes, with Zave's corrected
// maintenance and a probe that heals split and loopy rings. Sections are those
// of the journal version (Stoica et al., 2003).
//
// A peer hosts one or more nodes. Their rules are the methods of member, in
// route.go, lookup.go, maintain.go, heal.go, membership.go and keys.go, and
// published.go has those of the papers that Zave corrected. A rule never waits.
// It asks, and another rule runs on the reply or on silence: peer.go says which,
// and requests.go keeps the timers.
//
// Ring is the observer. It sets up the first ring, stands for the users, and
// knows what no node can, such as a key's true owner, to judge and to draw.
package chord
