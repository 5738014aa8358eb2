// Package ring is the ticket protocol as a pure state machine: no clock, no
// network and no random numbers of its own.
//
// The members of a cluster form a ring in ticket order. Each owns one ticket
// and manages the free ones up to its successor's. What a member claims is
// written in its [Record], which a majority of its witnesses (normally its
// 2k+1 predecessors) must store before it counts. The same witnesses lease the
// claim to it for a few rounds at a time. To take over a silent member's range,
// its predecessor has a majority of those witnesses fence it.
//
// The caller's duties, for each running peer:
//
//  1. Before any call, set [Env.Now] to that peer's own clock, whose rate must
//     be within [Config.Drift] of true time.
//  2. Pass each message to [Node.Receive] as it arrives.
//  3. Once a round, call [Node.Tick], then [Node.Recruit].
//  4. Send [Env.Out]. Messages may be lost, repeated, reordered or delayed for
//     any time, and a peer may pause or crash at any point.
//  5. Ask [Node.Holds] before every use of a ticket.
//
// Comments name the slide of "Dynamic and fault-tolerant cluster management" from
// which a rule comes. Every other rule is our reconstruction.
//
// [Monitor] sees every node. It is for checkers and screens only.
package ring
