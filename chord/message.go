package chord

import "peerscope/world/node"

// message is a request, its reply, or the timer that waits for the reply. The
// reply and the timer repeat the request, so its sender need only keep the ticket.
type message struct {
	to, from ID // nodes, as a peer may host several
	key      ID
	// note depends on the purpose. In stabilize it is a list's version, and in offer the number of reaches.
	note    int64
	other   ref // a third node; see the kinds
	ticket  node.Ticket
	awaited node.Peer // in a timer, the peer of from

	kind      kind
	phase     phase
	purpose   purpose
	attempt   uint8
	width     Width // for Describe
	unchanged bool  // the asker has this version of the list, so it is left out

	// A lookup's progress. A pass is a step back to a predecessor, which stabilize also counts.
	role                   role
	hops, timeouts, passes uint8
}

type kind uint8

const (
	// Requests, which are repeated until there is a reply.
	find      kind = iota // an iterative lookup: other named the receiver, or in the reply is next
	forward               // a recursive lookup, which other began
	stabilize             // the reply has the predecessor in other, the list, and a digest of keys in key
	ping                  // the reply has the predecessor in other
	put

	// Messages that have no reply.
	notify
	introduce // carries the sender's list
	tipOff    // other is where to probe from
	welcome
	offer    // carries reaches, then keys
	handBack // carries keys
	release  // carries keys
	bequeath // carries keys; other is the leaver's predecessor
	goodbye  // carries the leaver's list

	// Orders from the peer's own user.
	startLookup
	startJoin
)

type phase uint8

const (
	request phase = iota
	reply
	expired
)

// purpose says what the sender of a request will do with the outcome.
type purpose uint8

const (
	upkeep     purpose = iota
	answerUser         // note is when the lookup began
	probeRing
	fixFinger // note is the finger's level
	storeKey  // note is the key
	returnKey // note is the key
	tryCloser
	replacePredecessor // key and note are the identifier and the peer of the candidate
	answerLayer        // note is the other layer's callback
)

// The classes of traffic.
const (
	upkeepTraffic = iota
	lookupTraffic
)

func classify(m *message) int {
	if m.purpose == answerUser || m.purpose == answerLayer {
		return lookupTraffic
	}
	return upkeepTraffic
}
